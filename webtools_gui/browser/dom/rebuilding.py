"""A past page, made again with no script and no network. The page's half is js/rebuild.js."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Route

from webtools_gui.browser.failures import cause_of
from webtools_gui.browser.launch.factory import Browser
from webtools_gui.browser.observe.isolated_world import script
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.errors import BrowserError
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.snapshot import Dom, Snapshot

Files = Callable[[str], Awaitable[tuple[str, bytes] | None]]
"""Returns the content type and the body of a picture, a font or a style sheet, if it was kept."""

_ADDRESS = "http://past.invalid/"
_POLICY = "script-src 'none'; connect-src 'none'; object-src 'none'; form-action 'none'"
_BUILD_SECONDS = 20


@asynccontextmanager
async def rebuilt(browser: Browser, page: Snapshot, dom: Dom, files: Files) -> AsyncIterator[BrowserSession]:
    """Yield a session that shows the page. It has no listeners, so it may list fewer elements."""

    async def answer(route: Route) -> None:
        with suppress(PlaywrightError):  # It has closed.
            if route.request.url == _ADDRESS:
                body = "" if '"quirks":true' in dom.tree.partition('"root"')[0] else "<!doctype html>"
                await route.fulfill(
                    body=body, content_type="text/html", headers={"Content-Security-Policy": _POLICY}
                )
            elif file := await files(route.request.url):
                await route.fulfill(
                    content_type=file[0], body=file[1], headers={"Access-Control-Allow-Origin": "*"}
                )
            else:
                await route.abort()

    size = {"viewport": page.viewport} if all(page.viewport) else {}
    async with BrowserSession(browser, BrowserSessionOptions(include_screenshot=False, **size)) as session:
        async with session.borrow_page() as tab:
            try:
                await tab.context.route("**/*", answer)
                await tab.goto(_ADDRESS)
                building = tab.evaluate(script("rebuild"), {"dom": dom.tree, "styles": dom.styles})
                await asyncio.wait_for(building, _BUILD_SECONDS)
            except (PlaywrightError, TimeoutError) as error:
                cause = cause_of(error) if isinstance(error, PlaywrightError) else "it took too long"
                raise BrowserError(f"The past page could not be rebuilt: {cause}") from None
        await session.observe()
        yield session
