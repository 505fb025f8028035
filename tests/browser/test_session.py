"""The session's limits, its lock and its life."""

import asyncio
import gc
import json
import threading

import pytest

import webtools_gui as w
from tests.support.user import User

LOOK = w.BrowserOperation(type="Snapshot")
COUNTER = "<button onclick=\"ask('x', 50).then(() => say(+said.textContent + 1))\">Add</button>"


def navigate(url):
    return w.BrowserOperation(type="Navigate", value=url)


async def in_flight(session, site, path):
    """An operation that has reached the server and waits for its answer."""
    task = asyncio.create_task(session.execute(navigate(site.url + path)))
    await asyncio.to_thread(site.wait_for, path.partition("?")[0])
    return task


async def test_a_launched_browser_keeps_playwrights_features_off_and_uploads_by_path(site, tmp_path):
    (path := tmp_path / "note.txt").write_text("birch")
    async with w.BrowserSessionFactory().create() as browser, w.BrowserSession(browser) as session:
        cdp = await browser.playwright_browser.new_browser_cdp_session()
        words = (await cdp.send("SystemInfo.getInfo"))["commandLine"].split()
        lists = [set(word.partition("=")[2].split(",")) for word in words if "--disable-features=" in word]
        theirs, ours = [each for each in lists if "PaintHolding" in each][:2]
        assert theirs < ours

        user = User(session, site)
        await user.open("<input aria-label=Note type=file onchange='say([event.isTrusted, files[0].size])'>")
        assert "true,5" in (await user.do("Upload", "Note", str(path))).content


async def test_a_launched_browser_outlives_its_sessions_which_share_nothing(site):
    async with w.BrowserSessionFactory().create() as browser:
        for _ in range(2):
            async with w.BrowserSession(browser) as session:
                page = await User(session, site).open(
                    "<script>say(`[${document.cookie}]`); document.cookie = 'a=1'</script>"
                )
            assert page.content == "[]"
            assert browser.is_connected
        assert (await session.execute(LOOK)).error == "The session is closed"
    assert not browser.is_connected


async def test_operations_are_limited_until_a_reset(browser, site):
    async with w.BrowserSession(browser, w.BrowserSessionOptions(max_operations=2)) as session:
        await session.start(site.page("Hi"))
        pages = [await session.execute(LOOK) for _ in range(3)]
        assert [page.error for page in pages] == [None, None, "Operation limit reached (2)"]
        assert (pages[-1].content, session.operation_history) == ("Hi", [LOOK, LOOK])
        await session.reset()
        page = await session.execute(LOOK)
        assert (page.error, page.url, session.operation_history) == (None, "about:blank", [LOOK])


async def test_a_deadline_ends_an_operation_and_leaves_the_page_open(browser, site):
    async with w.BrowserSession(browser, w.BrowserSessionOptions(max_duration=3)) as session:
        await session.start(site.page("Hi"))
        for operation in (navigate(f"{site.url}/hang"), LOOK):
            page = await session.execute(operation)
            assert (page.error, page.content) == ("Session duration limit reached (3 s)", "Hi")


async def test_concurrent_calls_take_turns(user):
    await user.open(COUNTER)
    click = user.operation("Click", "Add")
    pages = await asyncio.gather(*(user.session.execute(click) for _ in range(4)))
    assert [page.content[0] for page in pages] == ["1", "2", "3", "4"]


@pytest.mark.parametrize("ending", ["close", "reset"])
async def test_closing_and_resetting_wait_for_the_operation_in_flight(session, site, ending):
    task = await in_flight(session, site, "/echo?delay=400&text=arrived")
    await getattr(session, ending)()
    assert ((await task).error, (await task).content) == (None, "arrived")


async def test_cancellation_is_raised_and_the_session_goes_on(user, site):
    await user.open(COUNTER)
    task = await in_flight(user.session, site, "/hang")
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert (await user.do("Click", "Add")).content.startswith("1")


async def test_a_wait_that_is_cancelled_logs_nothing(user, caplog):
    await user.open(COUNTER)
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(0.1):
            await user.session.wait_for_change(30)
    assert (await user.do("Click", "Add")).content.startswith("1")
    gc.collect()  # asyncio reports a forgotten failure when its future is collected
    assert "never retrieved" not in caplog.text


async def test_a_browser_that_goes_is_an_error_in_the_snapshot(browser, session, site):
    task = await in_flight(session, site, "/hang")
    await browser.close()
    assert "closed" in (await task).error
    assert (await session.execute(LOOK)).error == "The browser is closed"


async def test_a_login_outlives_the_session(browser, site, tmp_path):
    options = w.BrowserSessionOptions(storage_state_path=tmp_path / "new" / "state.json")
    async with w.BrowserSession(browser, options) as session:
        await User(session, site).open(
            "<script>localStorage.theme = 'dark'</script>", headers={"Set-Cookie": "me=ines"}
        )
        with pytest.raises(w.StorageStateError, match="in use by another session"):
            await w.BrowserSession(browser, options).start(site.url)
    assert options.storage_state_path.stat().st_mode & 0o777 == 0o600
    async with w.BrowserSession(browser, options) as session:
        page = await User(session, site).open("<script>say(document.cookie + localStorage.theme)</script>")
    assert page.content == "me=inesdark"


async def test_a_cancelled_reset_keeps_the_login_and_leaves_no_page_behind(browser, site, tmp_path):
    options = w.BrowserSessionOptions(storage_state_path=tmp_path / "state.json")
    async with w.BrowserSession(browser, options) as session:
        await User(session, site).open("Hello", headers={"Set-Cookie": "me=ines"})
        async with session.borrow_page() as old_page:
            resetting = asyncio.create_task(session.reset())
        await asyncio.sleep(0)
        resetting.cancel()
        page = await User(session, site).open("<script>say(document.cookie)</script>")
        assert (resetting.cancelled(), old_page.is_closed(), page.content) == (True, True, "me=ines")


@pytest.mark.parametrize("damaged", ["", '{"cookies": [', "[]", json.dumps({"cookies": [{"name": "a"}]})])
async def test_a_damaged_storage_state_is_refused_and_left_alone(browser, tmp_path, damaged):
    (path := tmp_path / "state.json").write_text(damaged)
    with pytest.raises(w.StorageStateError, match="is damaged"):
        async with w.BrowserSession(browser, w.BrowserSessionOptions(storage_state_path=path)):
            pass
    assert path.read_text() == damaged


async def test_a_captured_state_comes_back_in_another_session(browser, site, user):
    await user.open("""<div style="height:2000px"><input aria-label=City><input type=checkbox
        aria-label=Gift></div>
        <script>say(`${document.cookie} ${sessionStorage.step}`); document.cookie = 'a=1';
        sessionStorage.step = 2</script>""")
    await user.do("Fill", "City", "Oslo")
    await user.do("Click", "Gift")
    await user.do("ScrollDown")
    async with w.BrowserSession(browser) as other:
        page = await other.restore_state(await user.session.capture_state())
    assert (page.content, page.elements) == ("a=1 2", user.page.elements)


async def test_the_activity_of_an_operation_is_kept_with_credentials_masked(user, site):
    await user.open(
        """<button onclick="console.warn('careful'); fetch('/gone?token=abc123'); boom()">Go</button>"""
    )
    user.session.take_activity()
    await user.do("Click", "Go")
    activity = user.session.take_activity()
    assert {"warning", "pageerror"} <= {entry.level for entry in activity.console}
    assert (f"{site.url}/gone?token=***", 404) in [(entry.url, entry.status) for entry in activity.requests]


async def test_the_browsers_own_request_for_an_icon_is_no_error_of_the_page(session, site):
    async with session.borrow_page() as page:
        pass
    async with page.expect_console_message(lambda message: message.location["url"].endswith("/favicon.ico")):
        # The browser does not always ask, so the page asks too.
        await page.goto(site.page("<img src=/missing.png><img src=/icons/favicon.ico>"))
    assert [entry.level for entry in session.take_activity().console] == ["error"]


async def test_cancelling_the_capture_of_state_opens_no_tab(session, site):
    released = threading.Event()
    site.route("/held", lambda request: (200, {}, str(released.wait())))
    await session.start(site.page("<p>Here"))
    async with session.borrow_page() as page:
        # A blocked page keeps Playwright in the middle of reading its storage.
        ask = "call = new XMLHttpRequest(); call.open('GET', '/held', false); call.send()"
        blocked = asyncio.ensure_future(page.evaluate(ask))
    await asyncio.to_thread(site.wait_for, "/held")
    capture = asyncio.ensure_future(session.capture_state())
    for _ in range(5):
        await page.context.cookies()
    capture.cancel()
    await asyncio.wait([capture])
    released.set()
    await blocked
    await (await page.context.new_page()).close()  # Any page that was asked for earlier has now opened.
    assert page.context.pages == [page]
