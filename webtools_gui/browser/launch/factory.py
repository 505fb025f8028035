"""Starting a browser, or reaching one that runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Self

from playwright.async_api import Browser as PlaywrightBrowser
from playwright.async_api import BrowserType, Playwright, async_playwright
from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.failures import cause_of
from webtools_gui.browser.launch.executable import choose_browser
from webtools_gui.browser.launch.remote import accepted_address
from webtools_gui.model.errors import BrowserError
from webtools_gui.model.options import BrowserSessionOptions

# Even headless, Chromium gives each context an address bar made of web pages: over a second of CPU.
_OWN_INTERFACE = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,PreloadTopChromeWebUI"
)
# The flag replaces Playwright's, so these repeat what it turns off: surprises, and calls to Google.
# A test compares them with the list of the Playwright that is installed.
_AS_PLAYWRIGHT = (
    "AvoidUnnecessaryBeforeUnloadCheckSync,AvoidCorsURLLoaderRestartOnRedirect,DestroyProfileOnBrowserClose,"
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding,ThirdPartyStoragePartitioning,"
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch,"
    "SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin,msForceBrowserSignIn,"
    "msEdgeUpdateLaunchServicesPreferredVersion"
)
DISABLED_FEATURES = f"--disable-features={_OWN_INTERFACE},{_AS_PLAYWRIGHT}"

_shared_drivers: dict[asyncio.AbstractEventLoop, Playwright] = {}


@asynccontextmanager
async def sharing_a_driver() -> AsyncIterator[None]:
    """Share one Playwright driver.

    In this block, the browsers that this loop reaches over CDP use one driver, which is slow to start.

    A browser that is launched keeps a driver of its own, whose end is sure to end it.
    """
    loop = asyncio.get_running_loop()
    async with async_playwright() as _shared_drivers[loop]:
        try:
            yield
        finally:
            del _shared_drivers[loop]


async def start_driver(closing: AsyncExitStack) -> Playwright:
    playwright = async_playwright()
    # Registered first, so that a start which is cancelled leaves no driver behind.
    closing.push_async_exit(playwright)
    return await playwright.start()


class Browser:
    """A browser for sessions to share. It runs for the length of an `async with`."""

    def __init__(
        self,
        options: BrowserSessionOptions,
        cdp_url: str | None,
        *,
        watched: bool = False,
        driver: Playwright | None = None,
    ) -> None:
        self._driver = driver
        self.options = options
        self.is_watched = watched
        """Another program drives it, and a session only looks on."""
        self._cdp_url = cdp_url
        self._browser: PlaywrightBrowser | None = None
        self._cleanup = AsyncExitStack()

    @property
    def is_remote(self) -> bool:
        """Whether it is reached over CDP, and so may not see this machine's files."""
        return bool(self._cdp_url)

    @property
    def is_connected(self) -> bool:
        return self._browser is not None and self._browser.is_connected()

    @property
    def playwright_browser(self) -> PlaywrightBrowser:
        if self._browser is None or not self._browser.is_connected():
            raise BrowserError("The browser is closed")
        return self._browser

    async def check_connection(self) -> None:
        """Bring `is_connected` up to date. Playwright sends no event when its own driver dies."""
        try:
            if self._browser:
                await (await self._browser.new_browser_cdp_session()).detach()
        except PlaywrightError:
            self._browser = None

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as cleanup:
            driver = self._driver or (
                _shared_drivers.get(asyncio.get_running_loop()) if self._cdp_url else None
            )
            driver = driver or await start_driver(cleanup)
            self._browser = await self._reach(driver.chromium)
            self._cleanup = cleanup.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """End a browser that was launched, or let go of one that was reached over CDP."""
        browser, self._browser = self._browser, None
        async with self._cleanup:
            if browser:
                with suppress(PlaywrightError):
                    await browser.close()

    async def _reach(self, chromium: BrowserType) -> PlaywrightBrowser:
        try:
            if self._cdp_url:
                address = await accepted_address(self._cdp_url)
                return await chromium.connect_over_cdp(address, no_defaults=self.is_watched)
            return await chromium.launch(
                executable_path=choose_browser(chromium.executable_path),
                headless=self.options.headless,
                args=[DISABLED_FEATURES],
                handle_sigint=False,  # Ctrl+C is the caller's: it may still want to save the storage state
            )
        except PlaywrightError as error:
            action = "reached over CDP" if self._cdp_url else "started"
            raise BrowserError(f"The browser could not be {action}: {cause_of(error)}") from error


class BrowserSessionFactory:
    """Makes browsers that share nothing with each other."""

    def __init__(self, options: BrowserSessionOptions | None = None, *, cdp_url: str | None = None) -> None:
        self.options = options or BrowserSessionOptions()
        self.cdp_url = cdp_url

    def create(self) -> Browser:
        """A browser that the caller owns: enter it with `async with`."""
        return Browser(self.options, self.cdp_url)

    def watch(self, driver: Playwright | None = None) -> Browser:
        """The browser at `cdp_url`, as another program drives it.

        A session on it reads that program's pages: it makes no context, answers no dialog and intercepts no
        request.
        """
        if self.cdp_url is None:
            raise BrowserError("To watch a browser, give its cdp_url")
        return Browser(self.options, self.cdp_url, watched=True, driver=driver)
