"""A session's own browser context. A reset replaces it whole."""

import asyncio
from contextlib import AsyncExitStack, suppress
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
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.browser.site.run_site import RunSite
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.redaction.secrets import Secrets

_STORAGE_SECONDS = 10


class OwnedContext(WatchedContext):
    access: CredentialsAndHeaders
    interceptors: InterceptorChain
    is_remote = False
    _downloads: RemoteDownloads | None = None
    _site: RunSite | None = None
    _following: AsyncExitStack
    _storage_reads = 0

    @classmethod
    async def open(
        cls,
        browser: Browser,
        options: BrowserSessionOptions,
        secrets: Secrets,
        storage: dict[str, Any] | None,
        *,
        is_remote: bool = False,
        site: RunSite | None = None,
    ) -> Self:
        width, height = options.viewport
        created = await browser.new_context(
            viewport={"width": width, "height": height},
            storage_state=cast(Any, storage),
            **cast(Any, options.emulation.options | (await site.context_options() if site else {})),
        )
        context = cls(
            tabs := OwnedTabs(browser, created, PageEvents(), options.download_folder), options, secrets
        )
        context.is_remote, context._site, context._following = is_remote, site, AsyncExitStack()
        context.observer.keeps_dom = site is not None
        context.interceptors = tabs.interceptors
        context.access = CredentialsAndHeaders(tabs.interceptors, tabs, options, secrets)
        try:
            await created.add_init_script(script("long_text") + script("hooks"))
            await tabs.interceptors.add(DownloadsAndErrorPages(tabs, site.note_failure if site else None))
            if options.allowed_hosts is not None:
                await tabs.interceptors.add(HostGuard(options.allowed_hosts, tabs))
            await tabs.interceptors.add(context.access)
            tab = await tab_control.active_or_new(context.tabs)
            if site:
                await context._follow_site(browser, site, tab)
            if is_remote and options.download_folder:
                context._downloads = await RemoteDownloads.begin(browser, tab.context_id)
                tabs.save_download = context._downloads.save
        except BaseException:
            await context.close()
            raise
        return context

    async def _follow_site(self, browser: Browser, site: RunSite, first: LiveTab) -> None:
        def is_own(target: dict[str, Any]) -> bool:
            is_playwrights = self._storage_reads and target["type"] == "page" and "openerId" not in target
            return target.get("browserContextId") == first.context_id and not is_playwrights

        await self._following.enter_async_context(site.following(browser, self, is_own))
        if site.offline_run:
            # Of a tab's DevTools sessions the first is nearest to the network, where the answers belong.
            await tab_control.open_tab(self.tabs)
            await tab_control.close_tab(self.tabs, first)
            self.events.take()

    async def close(self) -> None:
        if self._site:
            await self._site.settle()
        with suppress(PlaywrightError):
            await self.tabs.context.close()
        await self._following.aclose()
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
            return await asyncio.wait_for(self.read_storage(), _STORAGE_SECONDS)
        return None

    async def read_storage(self) -> dict[str, Any]:
        """Playwright opens a page of its own for this, which is no part of the run."""
        self._storage_reads += 1
        try:
            return dict(await self.tabs.context.storage_state())
        finally:
            self._storage_reads -= 1
