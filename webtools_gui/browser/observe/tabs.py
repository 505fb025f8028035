"""The tabs of a browser context, and the dialogs and downloads that they open. It only takes note."""

import asyncio
from contextlib import suppress
from pathlib import Path

from playwright.async_api import BrowserContext, Dialog, Download, Page, Request
from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.failures import PAGE_CLOSED, OperationError
from webtools_gui.browser.observe.page_events import PageEvents
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.model import snapshot
from webtools_gui.model.activity import READING_METHODS
from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.snapshot import Effect

TAB_CLOSED = "A tab closed"


class Tabs:
    """A new tab becomes the active one, and when that closes, the one before it is active again."""

    def __init__(self, context: BrowserContext, events: PageEvents) -> None:
        self.context = context
        self.events = events
        self.open: list[LiveTab] = []
        self.is_opening_own = False
        """While it is set, a new page is no pop-up, and whoever opened it adopts it."""
        self._by_recency: list[LiveTab] = []
        context.on("page", self._on_page)
        # With no listener, Playwright would answer each dialog itself.
        context.on("dialog", self._on_dialog)
        context.on("request", self._on_request)

    @property
    def active(self) -> LiveTab | None:
        return self._by_recency[-1] if self._by_recency else None

    @property
    def dialog(self) -> Dialog | None:
        return self.active.dialog if self.active else None

    def require_active(self) -> LiveTab:
        if self.active is None:
            raise OperationError(*PAGE_CLOSED)
        return self.active

    def describe(self) -> tuple[snapshot.Tab, ...]:
        return tuple(
            snapshot.Tab(number=number, url=tab.page.url, title=tab.title, active=tab is self.active)
            for number, tab in enumerate(self.open, 1)
        )

    async def is_alive(self, tab: LiveTab) -> bool:
        """Return whether the tab is still open.

        After a call to a tab has failed: its close event may still be on its way.
        """
        with suppress(TimeoutError):
            await asyncio.wait_for(self.events.until(lambda: tab not in self.open), 1)
        return tab in self.open

    def holding(self, page: Page | None) -> LiveTab | None:
        return next((tab for tab in self.open if tab.page is page), None)

    def activate(self, tab: LiveTab) -> None:
        self._by_recency = [*(other for other in self._by_recency if other is not tab), tab]

    async def adopt(self, page: Page) -> LiveTab:
        tab = await LiveTab.attach(page, self.events)
        self.open.append(tab)
        self.activate(tab)
        page.on("close", lambda _: self.forget(tab))
        page.on("crash", lambda _: self._on_crash(tab))
        if page.is_closed():
            self.forget(tab)
        return tab

    def forget(self, tab: LiveTab) -> None:
        if tab in self.open:
            was_active = tab is self.active
            self.open.remove(tab)
            self._by_recency.remove(tab)
            self.events.note(f"{TAB_CLOSED}: {tab.page.url}", Effect.CLOSED_TAB if was_active else None)

    def _on_page(self, page: Page) -> None:
        page.on("download", lambda download: self.events.spawn(self._on_download(download)))
        if not self.is_opening_own:
            self.events.expected.add(Effect.OPENED_TAB)
            self.events.spawn(self._on_popup(page))

    async def _on_popup(self, page: Page) -> None:
        with suppress(PlaywrightError):
            (await self.adopt(page)).is_popup = True
        if page.is_closed():
            self.events.note(effect=Effect.OPENED_TAB)
            self.events.note("A pop-up opened and closed itself", Effect.CLOSED_TAB)
        else:
            self.events.note(f"A new tab opened, and is now the active one: {page.url}", Effect.OPENED_TAB)

    def _on_crash(self, tab: LiveTab) -> None:
        self.events.failure = None  # a navigation that failed just now was a mere symptom
        self.events.fail(Failure("The page crashed. Navigate opens a new one", FailureKind.BROWSER_GONE))
        self.forget(tab)

    def _on_request(self, request: Request) -> None:
        if request.method not in READING_METHODS and request.resource_type != "ping":
            self.events.note(effect=Effect.SENT_DATA)

    def _on_dialog(self, dialog: Dialog) -> None:
        if dialog.type == "alert":
            self.events.note(f"Alert: {dialog.message}", Effect.ALERT)
        if tab := self.holding(dialog.page):
            tab.dialog = dialog
            self.activate(tab)
            self.events.note(effect=None if dialog.type == "alert" else Effect.DIALOG)

    async def _on_download(self, download: Download) -> None:
        self.events.expected.discard(Effect.OPENED_TAB)  # a tab that was opened for it never shows
        self.events.expected.add(Effect.DOWNLOAD)
        self.events.wake()
        self.events.note(await self._receive(download), Effect.DOWNLOAD)

    async def _receive(self, download: Download) -> str:
        """Return the notice of a download."""
        return f"Download: {Path(download.suggested_filename).name}"


class WatchedTabs(Tabs):
    """A tab that the program itself opens is no pop-up: it becomes the active one when the program uses
    it.
    """

    def _on_page(self, page: Page) -> None:
        if page.url:  # A tab that was opened for a download never gets a document.
            super()._on_page(page)

    async def _on_popup(self, page: Page) -> None:
        if await page.opener():
            await super()._on_popup(page)
            return
        self.events.expected.discard(Effect.OPENED_TAB)
        await self.adopt(page)
        self._by_recency.insert(0, self._by_recency.pop())
        self.events.wake()
