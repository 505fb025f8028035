"""A session's own browser context, with all that watches it. A reset replaces it whole."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, Self, cast

from playwright.async_api import Browser, BrowserContext, CDPSession
from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.failures import DocumentGoneError
from webtools_gui.browser.launch.host_guard import HostGuard
from webtools_gui.browser.launch.tabs import Tabs
from webtools_gui.browser.observe.activity import ActivityLog
from webtools_gui.browser.observe.news import Journal
from webtools_gui.browser.observe.observer import Observer
from webtools_gui.browser.observe.targets import Targets
from webtools_gui.browser.observe.world import script
from webtools_gui.model.operation import BrowserOperation
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.target import DialogPart
from webtools_gui.redaction.secrets import Secrets

_STORAGE_SECONDS = 10
_SHORTEST_WAIT_SECONDS = 0.03  # a page that changes all the time must not make its watcher spin


class Context:
    def __init__(
        self, playwright_context: BrowserContext, options: BrowserSessionOptions, secrets: Secrets
    ) -> None:
        self.playwright_context = playwright_context
        self.options = options
        self.secrets = secrets
        self.journal = Journal()
        self.observer = Observer(options, secrets)
        self.tabs = Tabs(playwright_context, self.journal, options.download_folder)
        self.activity = ActivityLog(secrets)
        self.activity.watch(playwright_context)
        self._guard: CDPSession | None = None

    @classmethod
    async def open(
        cls,
        browser: Browser,
        options: BrowserSessionOptions,
        secrets: Secrets,
        storage: dict[str, Any] | None,
    ) -> Self:
        width, height = options.viewport
        created = await browser.new_context(
            viewport={"width": width, "height": height}, storage_state=cast(Any, storage)
        )
        context = cls(created, options, secrets)
        try:
            await created.add_init_script(script("hooks"))
            if options.allowed_hosts is not None:
                context._guard = await HostGuard(options.allowed_hosts, context.tabs, context.journal).watch(
                    browser
                )
            await context.tabs.active_or_new()
        except BaseException:
            await context.close()
            raise
        return context

    async def close(self) -> None:
        with suppress(PlaywrightError):
            await self.playwright_context.close()
        with suppress(PlaywrightError):
            if self._guard:
                await self._guard.detach()
        await self.journal.close()

    async def storage(self) -> dict[str, Any] | None:
        """Cookies and local storage, or None if the browser is gone."""
        with suppress(PlaywrightError, TimeoutError):
            for tab in self.tabs.open:
                if tab.dialog:
                    await tab.dialog.dismiss()
                    tab.dialog = None
            await self.tabs.revive()
            return dict(await asyncio.wait_for(self.playwright_context.storage_state(), _STORAGE_SECONDS))
        return None

    def targets(self) -> Targets:
        return Targets(self.tabs.require_active().page, self.observer, self.secrets)

    def dialog_part_of(self, operation: BrowserOperation) -> DialogPart | None:
        """The control of the open dialog that an operation names."""
        if operation.element_index is None:
            return operation.target.dialog if operation.target else None
        return dict(enumerate(self.observer.dialog_parts, 1)).get(operation.element_index)

    async def until_dialog(self, work: Coroutine[Any, Any, None]) -> None:
        """Do `work`, unless a confirm or a prompt opens: the page answers nothing while it is open."""
        working = asyncio.ensure_future(work)
        asking = asyncio.ensure_future(self.journal.until(lambda: self.tabs.dialog))
        try:
            await asyncio.wait([working, asking], return_when=asyncio.FIRST_COMPLETED)
        finally:
            working.cancel()
            asking.cancel()
            await asyncio.gather(working, asking, return_exceptions=True)
        if not working.cancelled():
            working.result()

    async def look(self) -> None:
        while tab := self.tabs.active:
            try:
                if not tab.dialog:
                    await self.until_dialog(self.observer.look(tab))
                if self.tabs.dialog:
                    await self.observer.look(self.tabs.require_active())
                return
            except DocumentGoneError:
                continue
            except PlaywrightError:
                if await self.tabs.is_alive(tab):
                    raise
        self.observer.forget_elements()

    async def wait_for_change(self, timeout_seconds: float) -> None:
        waits = [asyncio.sleep(min(_SHORTEST_WAIT_SECONDS, timeout_seconds))]
        if self.observer.documents and not self.tabs.dialog:
            waits.append(self.observer.documents[0].world.call("nextChange", timeout_seconds * 1000))
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_seconds + 1):
                await asyncio.gather(*waits, return_exceptions=True)
