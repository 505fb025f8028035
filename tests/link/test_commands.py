"""What the person's commands do to an outside run, and what the agent is told."""

import asyncio
import random
from types import SimpleNamespace

import pytest

import webtools_gui as w
from tests.support.outside import click, until
from tests.support.scripted import statuses
from webtools_gui.agent.events import Status


@pytest.fixture
async def run(link_server, plants, site):
    """An agent on the page of plants. `await run.hold(operation)` gives its call, paused at a breakpoint."""
    tasks = []

    def later(work):
        tasks.append(asyncio.ensure_future(work))
        return tasks[-1]

    async def hold(operation):
        point = w.Breakpoint(on="step", value=len(bench.view) + 1)
        bench.breakpoints.put(point)
        call = later(agent.execute(operation))
        await until(lambda: bench.status is Status.PAUSED)
        bench.breakpoints.remove(point)
        return call

    def chosen():
        return [request.path for request in site.requests if request.path in ("/birch", "/fern")]

    async with w.attach(goal="choose") as agent:
        await agent.start(plants)
        bench = link_server.connections[0].bench
        yield SimpleNamespace(agent=agent, bench=bench, hold=hold, later=later, chosen=chosen)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def test_a_breakpoint_holds_the_call_and_step_holds_the_next(run):
    call = await run.hold(click(1))
    await until(lambda: run.agent.waiting == "Paused in the WebTools window before step 2")
    assert not call.done() and not run.chosen()
    stepping = run.later(run.bench.step())
    assert "chose birch" in (await call).content
    assert run.agent.waiting is None
    call = run.later(run.agent.execute(click(2)))
    await stepping
    assert (run.bench.pending.number, run.chosen()) == (3, ["/birch"])
    run.later(run.bench.run())
    assert "chose fern" in (await call).content
    assert (await run.agent.execute(click(1))).error is None


@pytest.mark.parametrize("command", ["pause", "step"])
async def test_a_running_agent_is_held_at_its_next_call(run, command):
    if command == "pause":
        run.bench.pause()
    else:
        run.later(run.bench.step())
    call = run.later(run.agent.execute(click(1)))
    await until(lambda: run.agent.waiting)
    assert run.bench.pending and not call.done() and not run.chosen()


async def test_an_edit_is_told(run):
    call = await run.hold(click(1))
    await run.bench.edit(click(2))
    run.later(run.bench.run())
    page = await call
    assert page.error is None and run.chosen() == ["/fern"]
    assert 'changed your decision, Click "Birch", to Click "Fern"' in page.describe()
    assert run.agent.operation_history == [click(1)]


async def test_a_skip_is_told(run):
    call = await run.hold(click(1))
    run.later(run.bench.skip())
    assert (await call).error == 'Skipped: Click "Birch" did not run'
    assert statuses(await run.bench.view.steps()) == ["done", "skipped"] and not run.chosen()


async def test_asking_again_sends_the_hint_and_holds_the_next_call(run):
    call = await run.hold(click(1))
    asking = run.later(run.bench.ask_again("Take the fern"))
    assert (await call).error.endswith("asks you to decide again, and says: Take the fern")
    call = run.later(run.agent.execute(click(2)))
    await asking
    run.later(run.bench.run())
    assert (await call).error is None
    step = await run.bench.view.step(2)
    assert (step.proposed.describe(), step.hints) == ('Click "Birch"', ("Take the fern",))
    assert run.chosen() == ["/fern"] and run.agent.operation_history == [click(2)]


@pytest.mark.parametrize("was_held", [True, False])
async def test_a_call_does_not_run_on_a_page_that_the_person_has_worked(run, was_held):
    call = await run.hold(click(1)) if was_held else None
    await run.bench.perform(click(2))
    call = call or run.later(run.agent.execute(click(1)))
    await until(lambda: run.agent.waiting == "The person has taken over in the WebTools window")
    run.later(run.bench.run())
    page = await call
    assert page.error.startswith("Your Click did not run: the person took over")
    assert page.notices == ('The person took over and did: Click "Fern" (done)',)
    assert "chose fern" in page.content and run.chosen() == ["/fern"]
    again = await run.agent.execute(click(1))
    assert (again.error, again.notices) == (None, ())


async def test_a_take_over_with_no_step_changes_nothing(run):
    call = await run.hold(click(1))
    await run.bench.take_over()
    run.later(run.bench.run())
    assert (await call).error is None and run.chosen() == ["/birch"]


async def test_stop_ends_the_agent_and_leaves_the_page_to_the_person(run, link_server):
    call = await run.hold(click(1))
    await run.bench.stop()
    for each in (call, run.agent.execute(click(1))):
        with pytest.raises(w.RunError, match="The person stopped this run"):
            await each
    await run.agent.close()
    assert (await link_server.connections[0].bench.perform(click(2))).outcome.ok
    assert run.chosen() == ["/fern"]


async def test_a_cancelled_call_never_runs_and_the_next_is_held(run):
    (await run.hold(click(1))).cancel()
    await until(lambda: run.bench.pending is None)
    call = run.later(run.agent.execute(click(2)))
    await until(lambda: run.bench.status is Status.PAUSED)
    run.later(run.bench.run())
    await call
    assert run.chosen() == ["/fern"] and len(run.bench.view) == 2


async def test_cancelling_ends_an_operation_under_way(run):
    call = run.later(run.agent.execute(w.BrowserOperation(type="WaitFor", value="#no", timeout_ms=600_000)))
    await until(lambda: len(run.bench.view) == 2)
    call.cancel()
    assert (await run.agent.execute(click(1))).error is None
    await run.agent.observe()  # by which the last step is stored
    assert statuses(await run.bench.view.steps()) == ["done", "failed", "done"]


async def test_a_cancellation_at_any_moment_leaves_the_run_whole(run):
    moments = random.Random(1)
    for _ in range(25):
        call = run.later(run.agent.execute(click(1)))
        await asyncio.wait([call], timeout=moments.random() ** 2 * 0.3)
        call.cancel()
    assert "chose fern" in (await run.agent.execute(click(2))).content
    await run.agent.observe()
    steps = await run.bench.view.steps()
    assert [step.number for step in steps if step.outcome] == list(range(1, len(steps) + 1))


async def test_indexes_follow_a_page_that_the_agent_has_not_seen(run, site):
    script = "window.grow = () => document.body.prepend(more.cloneNode(true))"
    await run.agent.start(
        site.page(f"<a id=more href=#>More</a><button>Fern</button><script>{script}</script>")
    )
    async with (await run.bench.session()).borrow_page() as page:
        await page.evaluate("grow()")
    assert await run.agent.screenshot()
    assert (await run.agent.execute(click(2))).error is None
    assert (await run.bench.view.step(3)).decision.describe() == 'Click "Fern"'


async def test_time_at_a_breakpoint_is_not_counted(link_server, plants):
    async with w.attach(options=w.BrowserSessionOptions(max_duration=1000)) as agent:
        bench = link_server.connections[0].bench
        bench.pause()
        call = asyncio.ensure_future(agent.start(plants))
        await until(lambda: agent.waiting)
        left = agent._limits.seconds_left
        await bench.edit(w.BrowserOperation(type="Navigate", value=plants))
        assert agent._limits.seconds_left == left
        call.cancel()
