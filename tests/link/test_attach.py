"""`attach` behaves as a session does, by itself and in a window."""

import asyncio
import functools
import inspect
import json
import re

import pytest

import webtools_gui as w
from tests.support.outside import click, receiving, stored_runs
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.model.run import Source


@pytest.fixture(params=["alone", "in a window"])
async def attach(request, cdp_url):
    if request.param == "alone":
        yield functools.partial(w.attach, cdp_url=cdp_url)
    else:
        async with w.Workbench(cdp_url=cdp_url) as bench, receiving(bench) as link_server:
            yield w.attach
            assert link_server.connections


def test_it_has_every_method_of_a_session_with_the_same_parameters():
    for_the_workbench = (
        "add_access",
        "add_interceptor",
        "ask",
        "borrow_page",
        "emulate",
        "execute_early",
        "open",
    )
    for name, method in inspect.getmembers(w.BrowserSession, inspect.isfunction):
        if not name.startswith("_") and name not in for_the_workbench:
            ours = getattr(w.AttachedSession, name)
            assert list(inspect.signature(ours).parameters) == list(inspect.signature(method).parameters)
            assert inspect.iscoroutinefunction(ours) == inspect.iscoroutinefunction(method)


async def test_it_answers_as_a_session_does(attach, session, options, plants):
    password = w.BrowserOperation(type="Fill", element_index=3, value="hunter-2000")

    async def tour(session):
        pages = [await session.start(plants)]
        for operation in (click(1), click(1), click(1), click(9), password):
            pages.append(await session.execute(operation))
        pages.append(await session.observe())
        target = (await session.prepare(click(2))).target
        box = session.snapshot.element(2).box
        found = [await ask(target) for ask in (session.index_of, session.is_visible, session.count_of)]
        looks = await session.fingerprints(), await session.element_at(box.x + 1, box.y + 1)
        fetched = [request.url for request in session.take_activity().requests if request.kind == "fetch"]
        await session.wait_for_change(0.01)
        history = session.operation_history
        state = await session.capture_state()
        await session.reset()
        assert (session.snapshot.url, session.operation_history) == ("about:blank", [])
        pages.append(await session.restore_state(state))
        await session.close()
        pages.append(await session.execute(click(1)))
        return pages, found, looks, fetched, history

    async with attach(options=options) as attached:
        assert await tour(attached) == await tour(session)
    assert [run.stop_reason for run, _ in await stored_runs()] == ["stopped", "stopped"]


async def test_it_records_each_annotation_with_the_next_step(attach, plants):
    messages = [{"role": "system", "content": "Be brief"}, {"role": "user", "content": "Type hunter-2000"}]
    async with attach(goal="choose a plant") as session:
        await session.start(plants)
        session.annotate(prompt="first try", reply="nonsense \ud83d", tokens=12)
        session.annotate(prompt=messages, reply=object(), reason="It asks for one", tokens=800, cost=0.5)
        await session.execute(w.BrowserOperation(type="Fill", element_index=3, value="hunter-2000"))
        await session.execute(click(1))
        session.annotate(reply="null", tokens=100)
    ((run, steps),) = await stored_runs()
    assert (run.id, run.goal, run.source) == (session.run_id, "choose a plant", Source.OUTSIDE)
    assert (run.usage.tokens, run.usage.cost, run.stop_reason) == (912, 0.5, "stopped")
    assert [(s.decision.reason, s.usage.tokens) for s in steps] == [
        ("", 0),
        ("It asks for one", 812),
        ("", 0),
    ]
    assert all(step.source is Source.OUTSIDE and step.after.screenshot for step in steps)
    async with w.Workbench() as bench:
        first, second = await (await w.RunView.open(await bench.store(), run.id)).calls(steps[1])
    assert (first.request, first.answer) == ("first try", "nonsense ?")
    parts = [(part.name, part.text) for part in second.prompt.parts]
    assert parts == [("system", "Be brief"), ("user", "Type {{secret:PASSWORD}}")]


async def test_start_is_not_counted_against_the_limit(attach, plants):
    async with attach(options=w.BrowserSessionOptions(max_operations=1, include_screenshot=True)) as session:
        assert (await session.start(plants)).screenshot
        assert (await session.execute(click(1))).error is None
        refused = await session.execute(click(2))
    assert refused.error == "Operation limit reached (1)"
    assert "chose birch" in refused.content


async def test_an_exception_of_the_agent_is_kept_with_the_run(attach, plants):
    with pytest.raises(KeyError):
        async with attach(options=w.BrowserSessionOptions(secrets={"KEY": "sk-1234"})) as session:
            await session.start(plants)
            raise KeyError("sk-1234")
    ((run, steps),) = await stored_runs()
    assert (run.error, run.stop_reason) == ("The agent ended with KeyError: '{{secret:KEY}}'", None)
    assert steps[0].outcome.ok


async def test_the_storage_state_is_saved_when_the_block_ends(attach, site, tmp_path):
    url = site.page("Hello", headers={"Set-Cookie": "who=ada"})
    options = w.BrowserSessionOptions(storage_state_path=tmp_path / "state.json")
    async with attach(options=options) as session:
        await session.start(url)
        with pytest.raises(w.StorageStateError):
            await attach(options=options).start(url)
    assert json.loads(options.storage_state_path.read_text())["cookies"][0]["value"] == "ada"
    async with attach(options=options) as session:
        await session.start(url)
    assert site.received("/")[-1].headers["Cookie"] == "who=ada"


async def test_a_step_is_stored_whole_when_execute_returns(attach, site):
    async with attach() as session:
        await session.start(site.page("<button onclick=\"this.textContent += '!'\">Go</button>"))
        await session.execute(click(1))
        ((_, steps),) = await stored_runs()
        assert [bool(step.outcome and step.after.screenshot) for step in steps] == [True, True]


async def test_a_step_that_was_answered_early_is_stored_whole_when_the_block_ends(attach, site):
    async with attach(answer_early=True) as session:
        await session.start(site.page("<button>Go</button>"))
        await session.execute(click(1))
    ((_, steps),) = await stored_runs()
    assert steps[1].outcome.ok and steps[1].after.screenshot


async def test_an_export_sends_the_sessions_headers_or_says_that_it_cannot(cdp_url, site):
    options = w.BrowserSessionOptions(extra_headers={site.url: {"X-Key": "tulip-9"}})
    async with w.attach(options=options, cdp_url=cdp_url) as session:
        await session.start(site.page("Hello"))
        script, csharp = await session.export(), await session.export("webtools-csharp")
    assert not script.problems and re.search(rf'let_in\(\s*page,\s*"{site.url}",[^)]*"X-Key"', script.text)
    (problem,) = csharp.problems
    assert site.url in problem.message and "tulip-9" not in script.text + csharp.text + problem.message


async def test_a_step_is_answered_before_its_picture_but_the_next_waits_until_it_is_stored(
    cdp_url, site, monkeypatch
):
    url = site.page("<button onclick=\"fetch('/pressed'); this.textContent += '!'\">Go</button>")
    take_picture, may_picture = LiveTab.screenshot, asyncio.Event()

    async def held_back(tab):
        await may_picture.wait()
        return await take_picture(tab)

    monkeypatch.setattr(LiveTab, "screenshot", held_back)
    async with w.Workbench(cdp_url=cdp_url) as bench, receiving(bench) as link_server:
        may_picture.set()
        async with w.attach(answer_early=True) as session:
            await session.start(url)
            await session.observe()
            may_picture.clear()
            assert (await session.execute(click(1))).content == "Go!"
            view = link_server.connections[0].view
            assert (await view.step(2)).outcome is None

            second = asyncio.create_task(session.execute(click(1)))
            may_picture.set()
            assert (await second).content == "Go!!"
            stored = await view.step(2)
            assert stored.outcome.ok
            assert stored.after.screenshot
            assert [request.url for request in (await view.activity(stored)).requests] == [f"{url}pressed"]
