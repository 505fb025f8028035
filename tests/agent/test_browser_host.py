import asyncio

import pytest

from webtools_gui.agent.browser_host import UNLIMITED, BrowserHost
from webtools_gui.model.errors import BrowserError


@pytest.fixture
async def host(cdp_url):
    host = BrowserHost(UNLIMITED, cdp_url)
    yield host
    await host.close()


async def test_two_callers_at_once_get_one_session(host):
    first, second = await asyncio.gather(host.session(), host.session())
    assert first is second is host.open_session


@pytest.mark.parametrize("closing", [BrowserHost.close, BrowserHost.reset])
async def test_a_session_asked_for_while_the_last_one_closes_works(host, site, closing):
    earlier = await host.session()
    _, session = await asyncio.gather(closing(host), host.session())
    assert session is not earlier
    assert "Open" in (await session.start(site.page("Open"))).content


async def test_a_session_whose_closing_was_cancelled_is_closed_before_the_next_opens(host):
    async with (await host.session()).borrow_page() as page:
        resetting = asyncio.create_task(host.reset())
        await asyncio.sleep(0)
        resetting.cancel()
    await host.session()
    assert resetting.cancelled() and page.is_closed()


async def test_a_page_that_cannot_be_opened_is_told_in_plain_words(host):
    session = await host.session()
    async with session.borrow_page() as page:
        await page.context.close()
    with pytest.raises(BrowserError, match="could not open a page"):
        async with session.borrow_page():
            pass
