"""A session's own browser context. A reset replaces it whole."""

import asyncio
from contextlib import suppress
from typing import Any, Self, cast

from playwright.async_api import Browser
from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.launch import tab_control
from webtools_gui.browser.launch.remote import RemoteDownloads
from webtools_gui.browser.launch.tabs import OwnedTabs
from webtools_gui.browser.network.chain import InterceptorChain
from webtools_gui.browser.network.credentials import CredentialsAndHeaders
from webtools_gui.browser.network.host_guard import HostGuard
from webtools_gui.browser.network.navigation_responses import DownloadsAndErrorPages
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.isolated_world import script
from webtools_gui.browser.observe.page_events import PageEvents
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.redaction.secrets import Secrets

_STORAGE_SECONDS = 10


class OwnedContext(WatchedContext):
    access: CredentialsAndHeaders
    interceptors: InterceptorChain
    is_remote = False
    _downloads: RemoteDownloads | None = None

    @classmethod
    async def open(
        cls,
        browser: Browser,
        options: BrowserSessionOptions,
        secrets: Secrets,
        storage: dict[str, Any] | None,
        *,
        is_remote: bool = False,
    ) -> Self:
        width, height = options.viewport
        created = await browser.new_context(
            viewport={"width": width, "height": height},
            storage_state=cast(Any, storage),
            **cast(Any, options.emulation.options),
        )
        context = cls(
            tabs := OwnedTabs(browser, created, PageEvents(), options.download_folder), options, secrets
        )
        context.is_remote = is_remote
        context.interceptors = tabs.interceptors
        context.access = CredentialsAndHeaders(tabs.interceptors, tabs, options, secrets)
        try:
            await created.add_init_script(script("long_text") + script("hooks"))
            await tabs.interceptors.add(DownloadsAndErrorPages(tabs))
            if options.allowed_hosts is not None:
                await tabs.interceptors.add(HostGuard(options.allowed_hosts, tabs))
            await tabs.interceptors.add(context.access)
            tab = await tab_control.active_or_new(context.tabs)
            if is_remote and options.download_folder:
                context._downloads = await RemoteDownloads.begin(browser, tab.context_id)
                tabs.save_download = context._downloads.save
        except BaseException:
            await context.close()
            raise
        return context

    async def close(self) -> None:
        with suppress(PlaywrightError):
            await self.tabs.context.close()
        with suppress(PlaywrightError):
            if self._downloads:
                await self._downloads.close()
        with suppress(PlaywrightError):
            await self.interceptors.close()
        await super().close()

    async def storage(self) -> dict[str, Any] | None:
        """Cookies and local storage, or None if the browser is gone."""
        with suppress(PlaywrightError, TimeoutError):
            for tab in self.tabs.open:
                if tab.dialog:
                    await tab.dialog.dismiss()
                    tab.dialog = None
            await tab_control.revive(self.tabs)
            return dict(await asyncio.wait_for(self.tabs.context.storage_state(), _STORAGE_SECONDS))
        return None
