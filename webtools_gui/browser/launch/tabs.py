"""The tabs of a session's browser context, and the dialogs and downloads that they open."""

import asyncio
import itertools
from contextlib import suppress
from pathlib import Path

from playwright.async_api import BrowserContext, Dialog, Download, Page, Request
from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.failures import PAGE_CLOSED, OperationError
from webtools_gui.browser.observe.news import Journal
from webtools_gui.browser.observe.tab import Tab
from webtools_gui.model import snapshot
from webtools_gui.model.snapshot import Effect
from webtools_gui.model.text import quote

MAX_TABS = 20


class Tabs:
    """A new tab becomes the active one, and when that closes, the one before it is active again."""

    def __init__(self, context: BrowserContext, journal: Journal, download_folder: Path | None) -> None:
        self.open: list[Tab] = []
        self._by_recency: list[Tab] = []
        self._context = context
        self._journal = journal
        self._download_folder = download_folder
        self._is_opening_own = False
        context.on("page", self._on_page)
        context.on("dialog", lambda dialog: journal.spawn(self._on_dialog(dialog)))
        context.on("request", self._on_request)

    @property
    def active(self) -> Tab | None:
        return self._by_recency[-1] if self._by_recency else None

    @property
    def dialog(self) -> Dialog | None:
        return self.active.dialog if self.active else None

    def require_active(self) -> Tab:
        if self.active is None:
            raise OperationError(PAGE_CLOSED)
        return self.active

    async def active_or_new(self) -> Tab:
        if self.active:
            return self.active
        self._is_opening_own = True
        try:
            return await self._adopt(await self._context.new_page())
        finally:
            self._is_opening_own = False

    def describe(self) -> tuple[snapshot.Tab, ...]:
        return tuple(
            snapshot.Tab(number=number, url=tab.page.url, title=tab.title, active=tab is self.active)
            for number, tab in enumerate(self.open, 1)
        )

    async def switch(self, wanted: str) -> None:
        """Go to the tab with this number, or the only one with these words in its title or URL."""
        wanted = wanted.strip()
        if wanted.isdecimal():
            found = self.open[int(wanted) - 1 : int(wanted)]
        else:
            found = [tab for tab in self.open if wanted.lower() in f"{tab.title}\n{tab.page.url}".lower()]
        if len(found) != 1:
            listing = ", ".join(f"{tab.number}: {quote(tab.title)} {tab.url}" for tab in self.describe())
            raise OperationError(
                f"{'Several tabs match' if found else 'No tab matches'} {quote(wanted)} ({listing})"
            )
        self._activate(found[0])
        await found[0].page.bring_to_front()

    async def is_alive(self, tab: Tab) -> bool:
        """After a call to a tab has failed: the news that it closed may still be on its way."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._journal.until(lambda: tab not in self.open), 1)
        return tab in self.open

    async def revive(self) -> None:
        """After a timeout, make the active tab answer again, by the mildest means that works."""
        if (tab := self.active) is None or tab.dialog:
            return
        await tab.stop_loading()
        if await tab.answers():
            return
        await tab.stop_script()
        if await tab.answers():
            self._journal.note("A script that did not end was stopped")
            return
        self.give_up(tab, "The page did not answer, and was closed")

    def give_up(self, tab: Tab, notice: str) -> None:
        self._journal.note(notice)
        self._on_close(tab)
        self._journal.spawn(tab.page.close())

    def _activate(self, tab: Tab) -> None:
        self._by_recency = [*(other for other in self._by_recency if other is not tab), tab]

    async def _adopt(self, page: Page) -> Tab:
        tab = await Tab.attach(page, self._journal)
        self.open.append(tab)
        self._activate(tab)
        page.on("close", lambda _: self._on_close(tab))
        page.on("crash", lambda _: self._on_crash(tab))
        if page.is_closed():
            self._on_close(tab)
        return tab

    def _on_page(self, page: Page) -> None:
        page.on("download", lambda download: self._journal.spawn(self._on_download(download)))
        if not self._is_opening_own:
            self._journal.expected.add(Effect.OPENED_TAB)
            self._journal.spawn(self._on_popup(page))

    async def _on_popup(self, page: Page) -> None:
        if len(self._context.pages) > MAX_TABS:
            self._journal.expected.discard(Effect.OPENED_TAB)
            self._journal.note(f"A new tab was closed, because {MAX_TABS} are open")
            await page.close()
            return
        with suppress(PlaywrightError):
            await self._adopt(page)
        if page.is_closed():
            self._journal.note(effect=Effect.OPENED_TAB)
            self._journal.note("A pop-up opened and closed itself", Effect.CLOSED_TAB)
        else:
            self._journal.note(f"A new tab opened, and is now the active one: {page.url}", Effect.OPENED_TAB)

    def _on_close(self, tab: Tab) -> None:
        if tab in self.open:
            was_active = tab is self.active
            self.open.remove(tab)
            self._by_recency.remove(tab)
            self._journal.note(f"A tab closed: {tab.page.url}", Effect.CLOSED_TAB if was_active else None)

    def _on_crash(self, tab: Tab) -> None:
        self._journal.failure = None  # a navigation that failed just now was a mere symptom
        self._journal.fail("The page crashed. Navigate opens a new one")
        self._on_close(tab)
        self._journal.spawn(tab.page.close())

    def _on_request(self, request: Request) -> None:
        if request.method not in ("GET", "HEAD", "OPTIONS") and request.resource_type != "ping":
            self._journal.note(effect=Effect.SENT_DATA)

    async def _on_dialog(self, dialog: Dialog) -> None:
        if dialog.type == "alert":
            self._journal.note(f"Alert: {dialog.message}", Effect.ALERT)
        if dialog.type in ("alert", "beforeunload"):
            await dialog.accept()
            return
        # A pop-up can ask before it has been adopted.
        with suppress(TimeoutError):
            async with asyncio.timeout(5):
                await self._journal.until(lambda: any(tab.page is dialog.page for tab in self.open))
        if (tab := next((tab for tab in self.open if tab.page is dialog.page), None)) is None:
            await dialog.dismiss()
            return
        tab.dialog = dialog
        self._activate(tab)
        self._journal.note(effect=Effect.DIALOG)

    async def _on_download(self, download: Download) -> None:
        name = Path(download.suggested_filename).name
        self._journal.expected.discard(Effect.OPENED_TAB)  # a tab that was opened for it never shows
        self._journal.expected.add(Effect.DOWNLOAD)
        notice = f"Download: {name}"
        if self._download_folder:
            path = _unused_path(self._download_folder / name)
            try:
                await download.save_as(path)
                notice += f", saved as {path}"
            except PlaywrightError:
                notice += f" could not be saved in {self._download_folder}"
        self._journal.note(notice, Effect.DOWNLOAD)


def _unused_path(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))
    return next(candidate for candidate in itertools.chain([path], numbered) if not candidate.exists())
