"""The browser and the session of an engine: started when first needed, and again if they die."""

import asyncio
from contextlib import AsyncExitStack

from webtools_gui.browser.launch.factory import Browser, BrowserSessionFactory
from webtools_gui.browser.session import BrowserSession
from webtools_gui.browser.site.run_site import RunSite, SiteRecording
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.site import RecordedSite

UNLIMITED = BrowserSessionOptions(max_operations=None, max_duration=None)
"""A run has budgets of its own."""


class BrowserHost:
    """Owns a session and its browser, unless it shares another host's browser or is lent a session."""

    def __init__(
        self,
        options: BrowserSessionOptions,
        cdp_url: str | None = None,
        shared: "BrowserHost | None" = None,
        session: BrowserSession | None = None,
    ) -> None:
        self.options = options
        self.run_hosts: tuple[str, ...] | None = None
        """The allowed hosts of a stored run, which hold in a new session unless the options name others."""
        self.site: RunSite | None = None
        """It outlives a session, since the run does."""
        self.offline: RecordedSite | None = None
        self._left_sites = AsyncExitStack()
        """They close after the session that used them."""
        self._cdp_url = cdp_url
        self._shared = shared
        self.borrowed = session
        self._browser: Browser | None = None
        self._launch = AsyncExitStack()
        self._launching = asyncio.Lock()
        self._session: BrowserSession | None = None
        self._session_browser: Browser | None = None
        self._changing = asyncio.Lock()
        """A session is asked for outside commands too, and must not open twice or on a closing browser."""

    async def browser(self) -> Browser:
        if self._shared:
            return await self._shared.browser()
        async with self._launching:
            if self._browser is None or not self._browser.is_connected:
                await self._launch.aclose()
                factory = BrowserSessionFactory(self.options, cdp_url=self._cdp_url)
                self._browser = await self._launch.enter_async_context(factory.create())
            return self._browser

    async def session(self) -> BrowserSession:
        """The same session for as long as it lives. A new one is blank, but knows the secrets of the last."""
        if self.borrowed:
            return self.borrowed
        async with self._changing:
            browser = await self.browser()
            if self._session is None or browser is not self._session_browser:
                await self._close_session()
                options = self.options
                if options.allowed_hosts is None:
                    options = options.model_copy(update={"allowed_hosts": self.run_hosts})
                if self.site is None and options.include_screenshot:
                    self.site = SiteRecording()
                session = BrowserSession(browser, options)
                session.site = self.site
                session.secrets.uses_stand_ins = bool(session.offline_run)
                await session.open()
                if self._session:
                    session.secrets.update(self._session.secrets)
                self._session, self._session_browser = session, browser
            return self._session

    @property
    def open_session(self) -> BrowserSession | None:
        return self.borrowed or (self._session if self._session_browser else None)

    async def set_options(self, options: BrowserSessionOptions) -> None:
        needs_another_browser = options.headless != self.options.headless
        self.options, self.run_hosts = options, None
        async with self._changing:
            await (self._close_browser() if needs_another_browser else self._close_session())

    async def reset(self, offline: RecordedSite | None = None, *, keeps_steps: bool = False) -> None:
        """Close the session. The next one begins another site, or is answered by `offline`."""
        site = None
        if offline:
            from webtools_gui.browser.site.run_replay import SiteReplay  # Its server is slow to import.

            site = SiteReplay(offline, keeps_steps=keeps_steps)
        async with self._changing:
            self._leave_site()  # Before the closing, so that a cancelled reset is not left half done.
            self.offline, self.site = offline, site
            await self._close_session()

    async def close(self) -> None:
        async with self._changing:
            try:
                await self._close_browser()
            finally:
                self._leave_site()
                await self._left_sites.aclose()

    async def _close_browser(self) -> None:
        try:
            await self._close_session()
        finally:
            self._browser = None
            await self._launch.aclose()

    def _leave_site(self) -> None:
        site, self.site = self.site, None
        if site:
            self._left_sites.push_async_callback(site.close)

    async def _close_session(self) -> None:
        self._session_browser = None
        if self._session:  # Again each time, since an earlier call may have been cancelled.
            await self._session.close()
        await self._left_sites.aclose()
