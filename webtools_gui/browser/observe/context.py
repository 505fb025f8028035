"""A browser context, with all that watches it. It may be one that another program drives."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.failures import DocumentGoneError
from webtools_gui.browser.observe.activity import ActivityLog
from webtools_gui.browser.observe.observer import Observer
from webtools_gui.browser.observe.tabs import Tabs
from webtools_gui.browser.observe.targets import Targets
from webtools_gui.model.operation import BrowserOperation
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.target import DialogPart
from webtools_gui.redaction.secrets import Secrets
from webtools_gui.waiting import first_of

_SHORTEST_WAIT_SECONDS = 0.03  # a page that changes all the time must not make its watcher spin


class WatchedContext:
    def __init__(self, tabs: Tabs, options: BrowserSessionOptions, secrets: Secrets) -> None:
        self.tabs = tabs
        self.events = tabs.events
        self.options = options
        self.secrets = secrets
        self.observer = Observer(options, secrets)
        self.activity = ActivityLog(secrets)
        self.activity.watch(tabs.context)

    async def close(self) -> None:
        await self.events.close()

    def targets(self) -> Targets:
        return Targets(self.tabs.require_active().page, self.observer, self.secrets)

    def dialog_part_of(self, operation: BrowserOperation) -> DialogPart | None:
        """The control of the open dialog that an operation names."""
        if operation.element_index is None:
            return operation.target.dialog if operation.target else None
        return dict(enumerate(self.observer.dialog_parts, 1)).get(operation.element_index)

    async def until_dialog(self, work: Coroutine[Any, Any, object]) -> None:
        """Do `work`, unless a confirm or a prompt opens: the page answers nothing while it is open."""
        await first_of(work, self.events.until(lambda: self.tabs.dialog))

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
