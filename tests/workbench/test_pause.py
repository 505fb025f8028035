import asyncio

import pytest

import webtools_gui as w
from tests.support.scripted import Scripted, click, fill, operation, statuses


@pytest.fixture
def pause_at(bench, stall, site):
    """Start a scripted agent, and pause at its first decision."""

    async def pause_at(*script, path="/"):
        brain = Scripted(*script, tokens=10)
        await bench.start_agent("shop", brain, url=site.url + path)
        await bench.step()
        return brain

    return pause_at


async def change_page(bench, script):
    async with (await bench.session()).borrow_page() as page:
        await page.evaluate(script)


def never(asked):
    async def decide(state):
        asked.set()
        await asyncio.Event().wait()

    return decide


async def test_step_shows_a_decision_and_the_next_carries_it_out(bench, pause_at, site):
    await pause_at(click("Prices", reason="It lists them"), click("Home"))
    pending = bench.pending
    assert (bench.status, pending.number, pending.decision.reason) == ("paused", 1, "It lists them")
    assert (pending.elements[0].text, len(bench.pending_calls)) == ("Prices", 1)
    assert (len(bench.view), site.received("/prices")) == (0, [])

    await bench.step()
    assert (len(bench.view), bench.snapshot.title, bench.pending.number) == (1, "Prices", 2)
    assert (await bench.view.step(1)).outcome.notices == ()
    assert (await bench.run()).stop_reason == "stopped"
    assert (bench.status, bench.brain, bench.view.run.stop_reason) == ("idle", None, "stopped")


async def test_run_until_a_step_and_pause_while_running(bench, pause_at):
    await pause_at(w.Extract(), w.Extract(), w.Extract(), lambda state: bench.pause() or w.Extract())
    await bench.run(until=3)
    assert bench.pending.number == 3
    await bench.run()
    assert (bench.pending.number, len(bench.view)) == (4, 3)


async def test_an_edit_keeps_both_decisions_and_tells_the_brain(bench, pause_at):
    brain = await pause_at(click("Prices"))
    await bench.edit(operation("Click", bench.snapshot, "Buy"))
    await bench.edit(operation("Click", bench.snapshot, "Basket"))
    step = (await bench.run()).history[0]
    assert (step.proposed.describe(), step.decision.describe()) == ('Click "Prices"', 'Click "Basket"')
    assert step.after.title == "Basket"
    assert 'Click "Prices", to Click "Basket"' in str(brain.states[1].last_outcome)


async def test_a_skipped_step_is_recorded_and_does_not_run(bench, pause_at, site):
    brain = await pause_at(click("Prices"), w.Stop(), click("Buy"))
    await bench.skip()
    await bench.skip()
    assert (statuses(await bench.view.steps()), site.received("/prices")) == (["skipped"] * 2, [])
    assert "skipped" in str(brain.states[1].last_outcome)
    assert bench.pending.decision.describe() == 'Click "Buy"'


async def test_asking_again_gives_the_brain_the_hint_and_counts_both_calls(bench, pause_at):
    brain = await pause_at(click("Prices"), click("Basket"))
    await bench.ask_again("Try the basket")
    assert (brain.states[1].step, brain.states[1].hints) == (1, ("Try the basket",))
    step = (await bench.step()).history[0]
    assert (step.proposed.describe(), step.hints) == ('Click "Prices"', ("Try the basket",))
    assert (step.after.title, len(step.calls), step.usage.tokens) == ("Basket", 2, 20)


async def test_a_decision_follows_its_element_when_the_page_changed(bench, pause_at):
    brain = await pause_at(click("Maple"), path="/basket")
    await change_page(bench, "document.querySelector('tr').remove()")
    step = (await bench.run()).history[0]
    assert (step.outcome.ok, step.decision.operation.element_index) == (True, 1)
    assert ("Maple" in bench.snapshot.content, "Oak" in bench.snapshot.content) == (False, True)
    assert "changed during the pause" in str(brain.states[1].last_outcome)


@pytest.mark.parametrize("rows", ["[1]", "[0, 1]"])
async def test_a_decision_whose_element_has_gone_does_not_run(bench, pause_at, rows):
    await pause_at(click("Maple"), path="/basket")
    await change_page(
        bench, f"{{const all = document.querySelectorAll('tr'); {rows}.map(i => all[i].remove())}}"
    )
    step = (await bench.run()).history[0]
    assert "no longer there" in step.outcome.error
    assert "Oak" in bench.snapshot.content


async def test_the_person_takes_over_and_hands_back(bench, pause_at, site):
    brain = await pause_at(w.Follow(url="/gone"), w.Follow(url="/whoami"), path="/login")
    await bench.take_over()
    assert (bench.status, bench.pending) == ("taken_over", None)
    await bench.perform(operation("Fill", bench.snapshot, "Password", "hunter2-xyz"))
    await bench.perform(operation("Click", bench.snapshot, "Enter"))
    result = await bench.run()

    assert [step.source for step in result.history] == ["person", "person", "custom", "custom"]
    assert (len(brain.states[1].history), site.received("/gone")) == (2, [])
    assert "member" in bench.snapshot.content
    assert result.tokens == sum(step.usage.tokens for step in result.history) == 30


async def test_an_operation_takes_over_from_a_brain_that_is_thinking(bench, pause_at):
    asked = asyncio.Event()
    await pause_at(click("Prices"), never(asked))
    running = asyncio.create_task(bench.run())
    await asked.wait()
    step = await bench.perform(operation("Click", bench.snapshot, "Home"))
    assert (await running, step.number, bench.status) == (None, 2, "taken_over")


async def test_taking_over_lets_an_operation_under_way_finish(bench, pause_at, site):
    brain = await pause_at(w.Follow(url="/prices?delay=300"), click("Home"))
    running = asyncio.create_task(bench.run())
    await asyncio.to_thread(site.wait_for, "/prices")
    await bench.take_over()
    await running
    assert (statuses(await bench.view.steps()), bench.status) == (["done"], "taken_over")
    assert bench.brain is brain


async def test_stop_dismisses_the_brain_and_keeps_what_it_spent(bench, pause_at):
    asked = asyncio.Event()
    await pause_at(click("Prices"), never(asked))
    running = asyncio.create_task(bench.run())
    await asked.wait()
    await bench.stop()
    assert (await running, bench.status, bench.brain) == (None, "idle", None)
    assert (await (await bench.store()).load_run(bench.view.run.id)).usage.tokens == 20


async def test_a_brain_that_failed_shows_its_calls_and_can_be_asked_again(bench, pause_at):
    def fail(state):
        raise w.BrainError("The reply was not a decision")

    with pytest.raises(w.BrainError):
        await pause_at(fail, click("Prices"))
    assert (bench.view.run.error, len(bench.pending_calls)) == ("The reply was not a decision", 1)
    assert ((await bench.run()).steps, bench.view.run.error) == (2, None)


async def test_an_outside_agents_indexes_are_not_renumbered_behind_its_back(bench, stall, site):
    brain = Scripted(fill("Name", "Ada"), w.Act(operation={"Type": "Fill", "ElementIndex": 1, "Value": "Bo"}))
    brain.source = "outside"
    await bench.start_agent("shop", brain, url=f"{site.url}/form")
    await change_page(bench, "document.body.insertAdjacentHTML('afterbegin', '<input name=new>')")
    result = await bench.run(until=2)
    assert result.history[0].decision.describe() == 'Fill "Name" with "Ada"'
    assert len(brain.states[0].snapshot.elements) == 2
    assert (await bench.run()).steps == 2, "its Stop is not a step"
