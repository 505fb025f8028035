import asyncio

import pytest

import webtools_gui as w
from tests.support.scripted import Scripted, click, fill, operation, statuses
from webtools_gui.agent.events import Noticed
from webtools_gui.analysis.diff import diff_runs
from webtools_gui.exchange.opening import open_file
from webtools_gui.exchange.recording_file import save_recording
from webtools_gui.runs.view import RunView


def ordering():
    script = w.Follow(url="/welcome"), w.Follow(url="/form"), fill("Name", "Ada"), click("Place order")
    return Scripted(*script, w.Extract(records=[{"said": "Thank you"}]), tokens=10)


def answering(answer, asked):
    async def confirm(steps):
        asked.extend(step.number for step in steps)
        return answer

    return confirm


async def test_a_fork_has_the_earlier_steps_and_their_state_for_nothing(bench, finished_run, stall, site):
    parent = await finished_run(stall, ordering())
    store, header, steps = await bench.store(), parent.run, await parent.steps()
    brain = Scripted(w.Follow(url="/whoami"), tokens=10)

    assert await bench.fork(parent, 4, brain=brain, hint="Do not order", goal="only look") is True
    state = brain.states[0]
    assert (state.step, state.hints, state.goal) == (4, ("Do not order",), "only look")
    assert (list(state.history), state.snapshot.elements[0].value) == (steps[:3], "Ada")
    result = await bench.run()

    assert (bench.view.run.parent_id, bench.view.run.forked_at, result.tokens) == (header.id, 4, 20)
    assert ("member" in bench.snapshot.content, len(site.received("/order"))) == (True, 1)
    assert (await store.load_run(header.id), await store.load_steps(header.id)) == (header, steps)
    assert (await diff_runs(parent, bench.view)).first_difference == 4
    await store.delete_run(header.id)
    assert (await bench.view.snapshot(result.history[1].after)).title == "Order"


async def test_a_fork_with_another_decision_rebuilds_what_lived_only_in_the_page(bench, finished_run, stall):
    parent = await finished_run(stall, Scripted(click("Basket"), click("Oak"), click("Birch")))
    recorded = await parent.snapshot((await parent.step(3)).before)
    assert await bench.fork(parent, 3, decision=w.Act(operation=operation("Click", recorded, "Maple")))
    step = (await bench.run()).history[2]
    assert ("Birch" in step.proposed.describe(), "Maple" in step.decision.describe()) == (True, True)
    assert [name in bench.snapshot.content for name in ("Birch", "Maple", "Oak")] == [True, False, False]


async def test_a_decision_for_a_page_that_has_changed_finds_its_element(bench, finished_run, stall, site):
    parent = await finished_run(stall, Scripted(click("Prices")))
    recorded = await parent.snapshot((await parent.step(1)).before)
    site.page("<a href=/new>New</a> <a href=/prices>Prices</a> <a href=/form>Buy</a>")
    events = []
    bench.subscribe(events.append)

    assert await bench.fork(parent, 1, decision=w.Act(operation=operation("Click", recorded, "Buy"))) is False
    assert Noticed("The restored page differs from the recorded one.") in events
    assert (await bench.step()).history[0].after.title == "Order"


async def test_a_fork_pauses_before_sending_what_its_parent_sent(bench, finished_run, stall, site):
    parent = await finished_run(stall, ordering())
    await bench.fork(parent, 3, brain=Scripted(fill("Name", "Bo"), click("Place order")))
    await bench.run()
    assert ("Step 4 of the parent" in bench.pending.warning, len(site.received("/order"))) == (True, 1)
    await bench.run()
    assert [order.form["name"] for order in site.received("/order")] == ["Ada", "Bo"]


@pytest.mark.parametrize(("agrees", "orders"), [(False, 1), (True, 2)])
async def test_a_recording_is_replayed_but_sends_again_only_if_agreed(
    bench, finished_run, stall, site, tmp_path, agrees, orders
):
    run_id, path, asked = (await finished_run(stall, ordering())).run.id, tmp_path / "run.webtools", []
    await save_recording(await bench.store(), run_id, path)
    with await open_file(path) as opened:
        view = await RunView.open(opened.reader, opened.run_id)
        await bench.fork(view, 5, confirm=answering(agrees, asked))
        with pytest.raises(w.RunError, match="Fork this one"):
            await bench.resume(view)
    posts = [request for request in site.received("/order") if request.method == "POST"]
    assert (asked, len(posts), bench.snapshot.title, len(bench.view)) == ([4], orders, "Thanks", 4)


async def test_a_fork_from_a_step_that_does_not_exist_leaves_the_live_run(bench, finished_run, stall):
    view = await finished_run(stall, Scripted())
    with pytest.raises(w.RunError, match="no step 7"):
        await bench.fork(view, 7)
    assert bench.view is view


async def test_a_resumed_run_asks_before_repeating_a_step_in_doubt(bench, site):
    url = site.page("<form method=post action=/hang><button>Pay</button></form>")
    await bench.start_agent("pay", Scripted(click("Pay")), url=url)
    running = asyncio.create_task(bench.run())
    await asyncio.to_thread(site.wait_for, "/hang")
    await bench.stop()
    await running

    await bench.resume(bench.view, Scripted(click("Pay")))
    await bench.run()
    assert (statuses(await bench.view.steps()), len(site.received("/hang"))) == (["in_doubt"], 1)
    assert "Step 1 of this run" in bench.pending.warning


async def test_a_fork_does_not_replay_a_step_on_another_element(bench, finished_run, site):
    def page(label):
        script = f"fetch('/{label}'); said.append('!')"
        return site.page(f'<button id=go onclick="{script}">{label}</button><p id=said>')

    parent = await finished_run(page("Keep"), Scripted(click("Keep")))
    page("Delete")
    assert await bench.fork(parent, 2) is False
    assert site.received("/Delete") == []


async def test_a_fork_and_a_resume_have_the_runs_viewport(bench, finished_run, site):
    url = site.page(
        "<button onclick='this.after(` Open at ${innerWidth}`)'>Menu</button><button>Idle</button>"
    )
    usual = bench.options
    await bench.set_options(usual.model_copy(update={"viewport": (500, 400)}))
    view = await finished_run(url, Scripted(click("Menu"), click("Idle")), max_steps=2)
    await bench.new_run()
    await bench.set_options(usual)
    assert await bench.fork(view, 2) and "Open at 500" in bench.snapshot.content
    await bench.resume(view)
    assert bench.snapshot.viewport == (500, 400)
    await bench.new_run()
    assert (await bench.session()).options.viewport == usual.viewport
