"""The program's browsers, each watched through a session of ours."""

import asyncio
from contextlib import AsyncExitStack, suppress

from webtools_gui.browser.launch.factory import Browser, BrowserSessionFactory, start_driver
from webtools_gui.browser.watched_session import WatchedSession
from webtools_gui.model.errors import BrowserError
from webtools_gui.model.options import BrowserSessionOptions


class _SharedDriver:
    """One Playwright driver for all the runs that are being recorded, since each takes 100 MB."""

    def __init__(self) -> None:
        self.users = 0
        self.closing = AsyncExitStack()
        self.started = asyncio.ensure_future(start_driver(self.closing))  # It starts beside the program.


_drivers: dict[asyncio.AbstractEventLoop, _SharedDriver] = {}


class WatchedBrowsers:
    def __init__(self, options: BrowserSessionOptions) -> None:
        self.placeholder = WatchedSession(Browser(options, None, watched=True))
        """Stands in until there is a browser. Its secrets are those of every session."""
        self._options = options
        self._sessions: dict[str, asyncio.Task[WatchedSession | None]] = {}
        self._closing = AsyncExitStack()
        if (loop := asyncio.get_running_loop()) not in _drivers:
            _drivers[loop] = _SharedDriver()
        self._driver = _drivers[loop]
        self._driver.users += 1
        self._closing.push_async_callback(self._leave_driver)

    def watch(self, browser: str) -> asyncio.Task[WatchedSession | None]:
        """Connect to a browser. The task returns None if the browser has closed."""

        async def connect() -> WatchedSession | None:
            driver = await asyncio.shield(self._driver.started)
            with suppress(BrowserError):
                factory = BrowserSessionFactory(self._options, cdp_url=browser)
                session = WatchedSession(await self._closing.enter_async_context(factory.watch(driver)))
                session.secrets = self.placeholder.secrets
                return await self._closing.enter_async_context(session)
            return None

        if browser not in self._sessions:
            self._sessions[browser] = asyncio.ensure_future(connect())
        return self._sessions[browser]

    async def close(self) -> None:
        for each in self._sessions.values():
            each.cancel()
        await asyncio.gather(*self._sessions.values(), return_exceptions=True)
        await self._closing.aclose()

    async def _leave_driver(self) -> None:
        self._driver.users -= 1
        if not self._driver.users:
            del _drivers[asyncio.get_running_loop()]
            await asyncio.gather(self._driver.started, return_exceptions=True)
            await self._driver.closing.aclose()
