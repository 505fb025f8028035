"""A past page, made again with no script and no network. The page's half is js/rebuild.js."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import JSHandle, Page, Route

from webtools_gui.browser.failures import cause_of
from webtools_gui.browser.launch.factory import Browser
from webtools_gui.browser.observe.isolated_world import script
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.errors import BrowserError, FileFormatError
from webtools_gui.model.operation import Point
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.snapshot import Dom, Snapshot

Files = Callable[[str], Awaitable[tuple[str, bytes] | None]]
"""Returns the content type and the body of a picture, a font or a style sheet, if it was kept."""

_ADDRESS = "http://past.invalid/"
_HEADERS = {
    "Content-Security-Policy": "script-src 'none'; connect-src 'none'; object-src 'none'; form-action 'none'",
    "X-DNS-Prefetch-Control": "off",
}
_BUILD_SECONDS = 20
_DEEPEST_MENU = 5
_LARGEST_SIDE = 10_000


class Rebuilder:
    """Shows one past page after another in a session of its own."""

    def __init__(self, browser: Browser, files: Files) -> None:
        self.session = BrowserSession(browser, BrowserSessionOptions(include_screenshot=False))
        self._files = files
        self._commands: JSHandle | None = None
        self._is_routed = self._is_quirks = self._is_pointing = False
        self._styles: str | None = None

    async def show(self, dom: Dom, viewport: tuple[int, int], pointer: Point | None = None) -> None:
        """`pointer` is where the pointer was, for a copy that does not tell."""
        async with self.session.borrow_page() as tab:
            try:
                await asyncio.wait_for(self._build(tab, dom, viewport, pointer), _BUILD_SECONDS)
            except (PlaywrightError, TimeoutError) as error:
                self._commands = None
                cause = cause_of(error) if isinstance(error, PlaywrightError) else "it took too long"
                raise BrowserError(f"The past page could not be rebuilt: {cause}") from None

    async def call(self, command: str, argument: object = None) -> Any:
        """Run one of the commands of js/rebuild.js."""
        assert self._commands is not None
        return await self._commands.evaluate("(all, [name, it]) => all[name](it)", [command, argument])

    async def _build(self, tab: Page, dom: Dom, viewport: tuple[int, int], pointer: Point | None) -> None:
        if not self._is_routed:
            await tab.context.route("**/*", self._answer)
            self._is_routed = True
        width, height = (min(side, _LARGEST_SIDE) for side in viewport)
        if min(width, height) > 0 and tab.viewport_size != {"width": width, "height": height}:
            await tab.set_viewport_size({"width": width, "height": height})
        if self._is_pointing:
            await tab.mouse.move(-1, -1)
        is_quirks = '"quirks":true' in dom.tree.partition('"root"')[0]
        if self._commands is None or is_quirks != self._is_quirks:
            self._is_quirks, self._styles = is_quirks, None
            await tab.goto(_ADDRESS)
            self._commands = await tab.evaluate_handle(script("rebuild"))
        styles, self._styles = None if dom.styles == self._styles else dom.styles, dom.styles
        point = await self.call("show", {"tree": dom.tree, "styles": styles}) or pointer
        self._is_pointing = bool(point)
        for _ in range(_DEEPEST_MENU):
            if not point:
                break
            await tab.mouse.move(*point)
            point = None if (following := await self.call("nextPoint")) == point else following

    async def _answer(self, route: Route) -> None:
        request, file = route.request, None
        with suppress(PlaywrightError):  # It has closed.
            if request.url == _ADDRESS and request.is_navigation_request():
                body = "" if self._is_quirks else "<!doctype html>"
                await route.fulfill(body=body, content_type="text/html; charset=utf-8", headers=_HEADERS)
                return
            with suppress(FileFormatError):  # The page does without a damaged picture.
                file = None if request.is_navigation_request() else await self._files(request.url)
            if file:
                headers = {"Access-Control-Allow-Origin": "*"}
                await route.fulfill(content_type=file[0], body=file[1], headers=headers)
            else:
                await route.abort()


@asynccontextmanager
async def rebuilt(browser: Browser, page: Snapshot, dom: Dom, files: Files) -> AsyncIterator[BrowserSession]:
    """Yield a session that shows the page. It has no listeners, so it may list fewer elements."""
    rebuilder = Rebuilder(browser, files)
    async with rebuilder.session as session:
        await rebuilder.show(dom, page.viewport)
        await session.observe()
        yield session
