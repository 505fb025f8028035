import pytest

import webtools_gui as w
from tests.support.long_run import write_steps
from tests.support.scripted import Scripted, click, fill
from webtools_gui.analysis.search import search_run
from webtools_gui.matching.changes import changes_between
from webtools_gui.runs.view import RunView
from webtools_gui.stores.registry import open_store


@pytest.fixture
async def store():
    store = await open_store("memory:")
    await write_steps(store, "long", range(1, 251))
    yield store
    await store.close()


async def test_only_the_steps_near_the_one_shown_are_loaded(store):
    view = await RunView.open(store, "long")
    step = await view.step(130)
    assert (len(view), (await view.snapshot(step.after)).elements[0].text) == (250, "Item 130.1")
    assert [number for number in range(1, 251) if view.cached(number)] == [*range(121, 141), 250]
    assert [step.number for step in await view.steps()] == list(range(1, 251))


async def test_a_view_follows_a_run_that_another_is_writing(store):
    view = await RunView.open(store, "long")
    assert not await view.refresh()
    await write_steps(store, "long", [251, 252])
    assert await view.refresh()
    assert (await view.step(len(view))).number == 252


async def test_the_steps_count_when_the_header_lags(store):
    await store.save_run(w.Run(id="long", steps=249))
    assert len(await RunView.open(store, "long")) == 250


async def test_a_missing_run_or_step_is_named(store):
    with pytest.raises(w.RunError, match="no run 'short'"):
        await RunView.open(store, "short")
    with pytest.raises(w.RunError, match="no step 251"):
        await (await RunView.open(store, "long")).step(251)


async def test_a_steps_state_is_what_the_brain_was_told(finished_run, stall):
    brain = Scripted(click("Prices"), w.Extract(records=[{"name": "Birch"}]))
    state, told = await (await finished_run(stall, brain)).state_at(3), brain.states[2]
    for name in ("goal", "step", "snapshot", "records", "last_outcome"):
        assert getattr(state, name) == getattr(told, name)
    assert list(state.history) == list(told.history)


async def test_search_finds_words_in_each_part_of_a_run(finished_run, stall, site):
    site.page("<button onclick=\"console.log('Maple log'); fetch('/echo?text=maple')\">Go</button>", "/noisy")
    brain = Scripted(
        click("Prices", reason="Maple is there"),
        w.Extract(records=[{"name": "Maple"}]),
        w.Follow(url="/noisy"),
        click("Go"),
        tokens=1,
    )
    view = await finished_run(stall, brain)
    assert [(hit.step, hit.place) for hit in await search_run(view, "MAPLE")] == [
        (1, "decision"),
        (1, "content"),
        (2, "records"),
        (2, "prompt"),
        (3, "prompt"),
        (4, "console"),
        (4, "network"),
    ]
    assert "Maple $12" in (await search_run(view, "maple  $12"))[0].excerpt
    assert len(await search_run(view, "maple", limit=2)) == 2
    assert await search_run(view, ".*") == await search_run(view, " ") == []


async def test_what_a_step_changed(finished_run, stall):
    script = (
        click("Idle"),
        click("Basket"),
        click("Birch"),
        click("Oak"),
        w.Follow(url="/form"),
        fill("Name", "Ada"),
    )
    view = await finished_run(stall, Scripted(*script))
    idle, moved, first, last_twin, _, typed, _ = [
        changes_between(await view.snapshot(step.before), await view.snapshot(step.after))
        for step in await view.steps()
    ]
    assert (bool(idle), idle.describe(), moved.navigated) == (False, "no change", True)
    for changes, name in ((first, "Birch"), (last_twin, "Oak")):
        [removed] = changes.removed
        assert (name in removed.context, changes.added) == (True, [])
        assert any(name in line for line in changes.removed_lines)
    assert [(bool(old.value), new.value) for old, new in typed.changed] == [(False, "Ada")]
