"""Keeping a session's pages from sending data."""

from playwright.async_api import Route

from webtools_gui.browser.observe.tabs import READING_METHODS
from webtools_gui.browser.session import BrowserSession


async def withhold_data(session: BrowserSession) -> list[str]:
    """From now on, abort each request that is no mere read.

    The list that it gives names them as they come.
    """
    withheld: list[str] = []

    async def judge(route: Route) -> None:
        if route.request.method in READING_METHODS:
            await route.fallback()
        else:
            withheld.append(f"{route.request.method} {session.secrets.mask(route.request.url)}")
            await route.abort("aborted")

    async with session.borrow_page() as page:
        await page.context.route("**/*", judge)
    return withheld
