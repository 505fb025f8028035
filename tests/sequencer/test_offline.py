"""The runs of our own agent and of sequences keep their site, and happen again without it."""

import asyncio
import json
import socket

import pytest
from typer.testing import CliRunner

import webtools_gui as w
from tests.support.notes import PASSWORD, SESSION, TOKEN, all_bytes_of
from tests.support.outside import until
from tests.support.scripted import Scripted, act, click, fill, statuses
from webtools_gui.analysis.past_pages import past_page
from webtools_gui.analysis.search import search_run
from webtools_gui.analysis.step_parts import StepParts
from webtools_gui.cli import app
from webtools_gui.exchange.opening import open_file
from webtools_gui.exchange.recording_file import save_recording
from webtools_gui.model.errors import LeftRecordingError, RunError
from webtools_gui.runs.site import StoredSite
from webtools_gui.runs.view import RunView
from webtools_gui.sequencer.offline import OfflineReplay

SHOP = """<button onclick="fetch('/order', {method: 'POST'}).then((r) => r.text())
  .then((t) => said.append(t))">Order</button>
<button>Idle</button> <a href=/help>Help</a> <a href=/other>Other</a> <p id=said></p>
<ul hidden><li><a href=/out>Log out</a></ul>"""


@pytest.fixture
def options(options):
    return options.model_copy(update={"include_screenshot": True})


@pytest.fixture
def shop(site):
    site.route("/order", lambda request: (200, {}, f"Sold out, try {len(site.received('/order'))}"))
    site.page("<h1>Ask us</h1>", "/help")
    site.page("<h1>Other</h1>", "/other")
    return site.page(SHOP)


async def replayed(bench, view, wait_ms=60_000):
    again = await OfflineReplay.of(bench, view, wait_ms)
    await again.start()
    await again.replay.run()
    return await again.judge()


async def test_a_page_with_workers_and_streams_ends_as_it_did(bench, finished_run, notes, tmp_path):
    def look_after(names):
        async def decide(state):
            async with state.session.borrow_page() as page:
                for name in names.split():
                    await page.wait_for_selector(f"#{name}", state="attached")
            await state.session.observe()
            return w.Act(operation=w.BrowserOperation(type="Snapshot"))

        return decide

    loaded = look_after("before broken routed worker frame served first socket")
    script = fill("password", PASSWORD), click("Log in"), loaded
    view = await finished_run(notes.url, Scripted(*script, click("Save"), look_after("after second pushed")))
    assert set(statuses(await view.steps())) == {"done"}
    await save_recording(view.reader, view.run.id, file := tmp_path / "run.webtools", with_site=True)
    held = all_bytes_of(file)
    assert b"onactivate" in held
    assert not [each for each in (SESSION, SESSION[::-1], TOKEN, PASSWORD) if each.encode() in held]

    notes.requests.clear()
    async with await bench.sibling() as colleague:
        verdict = await replayed(colleague, view)
        notices = [each for step in await colleague.view.steps() for each in step.outcome.notices]
        assert (str(verdict), notes.requests) == ("the same as recorded", []), colleague.snapshot.content
        assert not [each for each in notices if "no answer" in each or "lacks" in each]
        assert (colleague.view.run.offline, colleague.view.run.replay) == (view.run.id, verdict)
        await colleague.new_run()
        assert (await colleague.session()).secrets.named == ()


async def test_a_failed_step_fails_again_while_another_session_is_online(bench, finished_run, shop, site):
    wrong = w.Act(operation=w.BrowserOperation(type="Expect", value="Thanks", timeout_ms=200))
    view = await finished_run(shop, Scripted(click("Order"), wrong, click("Help")))
    site.requests.clear()
    async with await bench.sibling() as other:
        assert str(await replayed(other, view)) == "the same as recorded"
        assert statuses(await other.view.steps()) == ["done", "done", "failed", "done"]
        assert site.requests == []
        step = await bench.perform(w.BrowserOperation(type="Navigate", value=f"{site.url}/other"))
        assert step.outcome.ok and site.received("/other")


async def test_a_page_that_ends_otherwise_is_not_called_the_same(bench, finished_run, site):
    url = site.page(
        "<button onclick='this.after(crypto.getRandomValues(new Uint8Array(9)).join(` `))'>Roll</button>"
    )
    view = await finished_run(url, Scripted(click("Roll")))
    assert (
        str(await replayed(bench, view, 300))
        == "diverged at step 1: it ends on a page that says something else"
    )


@pytest.mark.parametrize("is_refused", [True, False])
async def test_a_navigation_that_failed_fails_again(bench, finished_run, notes, is_refused):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/" if is_refused else "/broken"
        view = await finished_run(notes.url, Scripted(act("Navigate", value=address)))
    then = (await view.step(1)).outcome
    assert str(await replayed(bench, view)) == "the same as recorded"
    assert (await bench.view.step(2)).outcome.error_kind is then.error_kind is w.FailureKind.NETWORK


async def test_an_offline_fork_sends_nothing_and_stops_where_the_recording_ends(
    bench, finished_run, shop, site
):
    view = await finished_run(shop, Scripted(click("Order"), click("Help")))
    site.requests.clear()
    assert await bench.fork(view, 2, brain=Scripted(click("Other")), offline=True)
    assert "Sold out, try 1" in bench.snapshot.content
    with pytest.raises(LeftRecordingError, match=r"at step 2, with GET .*/other"):
        await bench.run()
    fork = bench.view
    await bench.new_run()
    await bench.resume(fork, Scripted(click("Order")))
    await bench.run()
    assert site.requests == []
    await bench.new_run()
    await (await bench.store()).delete_run(view.run.id)
    await bench.resume(fork, Scripted(click("Order")), max_steps=9)
    assert (bench.view.run.offline, site.requests) == (view.run.id, [])


async def test_an_offline_run_outlives_the_file_that_answered_it(
    bench, browser, finished_run, site, tmp_path
):
    picture = '<svg xmlns="http://www.w3.org/2000/svg" width="70" height="70"/>'
    site.route("/logo.svg", lambda request: (200, {"Content-Type": "image/svg+xml"}, picture))
    view = await finished_run(site.page("<img src=/logo.svg><button>Idle</button>"), Scripted(click("Idle")))
    await save_recording(view.reader, view.run.id, tmp_path / "a.webtools", with_site=True)
    await bench.new_run()
    await (await bench.store()).delete_run(view.run.id)
    site.requests.clear()
    for source, copy in ("ab", "bc"):
        with await open_file(tmp_path / f"{source}.webtools") as file:
            verdict = await replayed(bench, await RunView.open(file.reader, file.run_id))
        assert (str(verdict), bench.view.run.offline) == ("the same as recorded", view.run.id)
        await save_recording(
            bench.view.reader, bench.view.run.id, tmp_path / f"{copy}.webtools", with_site=True
        )
    last = await bench.view.step(len(bench.view))
    async with past_page(browser, bench.view, last.before) as past, past.borrow_page() as page:
        assert await page.evaluate("document.images[0].naturalWidth") == 70

    await save_recording(bench.view.reader, bench.view.run.id, tmp_path / "bare.webtools")
    await bench.new_run()
    with await open_file(tmp_path / "bare.webtools") as file, pytest.raises(RunError, match="was offline"):
        await bench.fork(await RunView.open(file.reader, file.run_id), 2)
    assert site.requests == []


async def test_a_new_run_that_is_cancelled_while_the_old_page_closes_is_blank_and_online(
    bench, finished_run, shop, site
):
    await replayed(bench, await finished_run(shop, Scripted(click("Help")), max_steps=1))
    async with (await bench.session()).borrow_page():
        beginning = asyncio.ensure_future(bench.new_run())
        await until(lambda: bench.open_session is None)
        await bench.cancel()
    await beginning
    assert bench.snapshot.url == "about:blank"
    step = await bench.perform(w.BrowserOperation(type="Navigate", value=f"{site.url}/other"))
    assert (step.outcome.error, bench.view.run.offline) == (None, None)


async def test_a_resumed_run_has_its_whole_site_once(bench, finished_run, shop):
    view = await finished_run(shop, Scripted(click("Order")), max_steps=1)
    await bench.new_run()
    await bench.resume(await RunView.open(view.reader, view.run.id), Scripted(click("Help")), max_steps=9)
    await bench.run()
    assert [bool(step.site) for step in await bench.view.steps()] == [False, False, True]
    # The resumed page lacks what the order had written, so the replay waits for it in vain.
    assert str(await replayed(bench, bench.view, wait_ms=3000)) == "the same as recorded"


async def test_a_secret_that_is_learnt_later_leaves_the_site(bench, site, tmp_path):
    site.route("/hint", lambda request: (200, {}, f"It is {PASSWORD}"))
    url = site.page("<script>fetch('/hint').then((r) => r.text())</script><input type=password>")
    await bench.perform(w.BrowserOperation(type="Navigate", value=url))
    await bench.store_site()
    first = (await bench.view.step(1)).site
    await bench.perform(w.BrowserOperation(type="Fill", element_index=1, value=PASSWORD))
    await bench.store_site()
    stored = await StoredSite.require(bench.view)
    (hint,) = (each for each in stored.site.exchanges if each.url.endswith("/hint"))
    assert await stored.body(hint.body) == b"It is {{secret:PASSWORD}}"
    assert await bench.view.reader.load_blob(bench.view.run.id, first[0]) == b""


async def test_a_past_page_of_our_agent_has_its_hidden_parts(bench, browser, finished_run, shop):
    view = await finished_run(shop, Scripted(click("Order"), click("Help")))
    async with past_page(browser, view, (await view.step(1)).after) as past, past.borrow_page() as page:
        assert await page.locator("ul a").text_content() == "Log out"
        assert await page.locator("#said").text_content() == "Sold out, try 1"


async def test_what_a_refused_call_was_answered_is_shown_and_found(finished_run, site):
    site.route("/save", lambda request: (503, {}, f"Locked\n\x1b by job {len(site.received('/save'))}"))
    url = site.page(
        "<button onclick=\"fetch('/save', {method: 'POST'}).then((r) => r.text())\">Save</button>"
    )
    view = await finished_run(url, Scripted(click("Save"), click("Save")))
    assert "/save 503 Locked by job 1" in await StepParts(view, await view.step(1)).summary()
    assert [(each.step, each.place) for each in await search_run(view, "by job 2")] == [(2, "network")]


async def test_the_commands_work_on_a_recorded_site(shop, site, cdp_url, tmp_path, monkeypatch):
    async def webtools(*words):
        result = await asyncio.to_thread(CliRunner().invoke, app, list(words))
        return result.exit_code, result.output

    monkeypatch.chdir(tmp_path)
    clicks = [{"Type": "Click", "ElementIndex": index} for index in (2, 1, 2)]
    (tmp_path / "in.json").write_text(json.dumps([{"Type": "Navigate", "Value": shop}, *clicks]))
    browser = "--cdp-url", cdp_url
    status, said = await webtools("run", "in.json", "--record", "a.webtools", "--with-site", *browser)
    assert status == 0 and site.url.removeprefix("http://") in said.partition("site's responses")[2]
    site.requests.clear()

    status, said = await webtools("run", "a.webtools", "--offline", *browser)
    assert status == 0 and "Replay: the same as recorded." in said
    status, said = await webtools(
        "shrink", "a.webtools", "--offline", "--shows", "Sold out", "-o", "b.json", *browser
    )
    assert status == 0 and "2 of 4 steps are needed" in said
    status, said = await webtools("run", "b.json", "--site", "a.webtools", *browser)
    assert status == 0 and "Sold out, try 1" in said
    status, said = await webtools("agent", f"{site.url}/other", "look", "--site", "a.webtools", *browser)
    assert status == 1 and "/other" in said
    task = (
        'name = "order"\nsequence = "b.json"\noffline = "a.webtools"\nexpect = { text = "Sold out, try 1" }'
    )
    (tmp_path / "tasks.toml").write_text(f"[[task]]\n{task}")
    assert (await webtools("batch", "tasks.toml", "--times", "2", *browser))[0] == 0
    assert site.requests == []

    assert (await webtools("export", "a.webtools", "--to", "recording", "-o", "bare.webtools"))[0] == 0
    status, said = await webtools("run", "bare.webtools", "--offline", *browser)
    assert status == 1 and "--with-site" in said
