"""Reading a page that another program drives."""

import asyncio

import pytest
from playwright.async_api import async_playwright

import webtools_gui as w
from tests.support.chromium import running_chromium
from tests.support.outside import until
from tests.support.site import Site


@pytest.fixture(scope="module")
def their_browser():
    with running_chromium() as url:
        yield url


@pytest.fixture
async def driven(their_browser):
    """Another program's page, and a session that watches its browser."""
    async with async_playwright() as playwright:
        theirs = await playwright.chromium.connect_over_cdp(their_browser)
        page = await (await theirs.new_context()).new_page()
        async with w.BrowserSessionFactory(cdp_url=their_browser).watch() as browser:
            session = w.BrowserSession(browser)
            yield page, session, await theirs.new_browser_cdp_session()
            await session.close()
        assert not page.is_closed()


async def test_it_is_read_with_no_context_or_page_of_ours(driven, site):
    page, session, cdp = driven
    await page.goto(site.page("<h1>Theirs</h1><button>Buy</button>"))
    before = await cdp.send("Target.getBrowserContexts"), await cdp.send("Target.getTargets")
    await session.observe()
    snapshot = await session.execute(w.BrowserOperation(type="SwitchTab", value=site.url))
    await session.capture_state()
    assert "Theirs" in snapshot.content and [each.text for each in snapshot.elements] == ["Buy"]
    prepared = await session.prepare(w.BrowserOperation(type="Click", element_index=1))
    assert prepared.target.locators[0].name == "Buy"
    pointed = await session.prepare(w.BrowserOperation(type="Click", x=20, y=30))
    assert (pointed.target.describe(), pointed.offset[0]) == ('"Theirs"', 12)
    after = await cdp.send("Target.getBrowserContexts"), await cdp.send("Target.getTargets")
    assert after[0] == before[0] and len(after[1]["targetInfos"]) == len(before[1]["targetInfos"])


async def test_its_dialogs_and_its_failures_stay_its_own(driven, site):
    page, session, _ = driven
    await page.goto(site.page("<button onclick=\"alert('Hello'); this.textContent = 'Done'\">Go</button>"))
    await session.execute(w.BrowserOperation(type="SwitchTab", value=site.url))
    dialogs = []
    page.on("dialog", lambda dialog: dialogs.append(dialog))
    clicking = asyncio.ensure_future(page.click("button"))
    await until(lambda: dialogs and session._context.tabs.dialog)
    assert "Alert: Hello" in (await session.observe()).notices
    await dialogs[0].accept()  # It fails if we have answered.
    await clicking
    await until(lambda: not session._context.tabs.dialog)
    assert (await session.observe()).elements[0].text == "Done"
    with pytest.raises(Exception, match=r"ERR_EMPTY_RESPONSE|ERR_CONNECTION"):  # Ours would be ERR_ABORTED.
        await page.goto(closed_address())


def closed_address():
    with Site() as gone:
        return gone.url
