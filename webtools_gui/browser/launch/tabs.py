"""The tabs of a context of our own: we answer their alerts, keep their downloads and bound their number."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, BrowserContext, Dialog, Download, Page
from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.failures import cause_of
from webtools_gui.browser.network.chain import InterceptorChain
from webtools_gui.browser.observe.page_events import PageEvents
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.browser.observe.tabs import Tabs
from webtools_gui.model.snapshot import Effect

MAX_TABS = 20
_DOCUMENTS_BETWEEN_COLLECTIONS = 50  # left to itself, Chromium keeps a gigabyte of pages that it has left


class OwnedTabs(Tabs):
    def __init__(
        self, browser: Browser, context: BrowserContext, events: PageEvents, download_folder: Path | None
    ) -> None:
        super().__init__(context, events)
        self.interceptors = InterceptorChain(browser, self)
        self._download_folder = download_folder
        self.save_download: Callable[[Download, Path], Awaitable[None]] = Download.save_as
        self._saving: set[Path] = set()

    async def adopt(self, page: Page) -> LiveTab:
        tab, documents = await super().adopt(page), itertools.count(1)

        def collect(event: dict[str, Any]) -> None:
            if event["frame"]["id"] == tab.frame_id and next(documents) % _DOCUMENTS_BETWEEN_COLLECTIONS == 0:
                self.events.spawn(tab.cdp.send("HeapProfiler.collectGarbage"))

        tab.cdp.on("Page.frameNavigated", collect)
        self.interceptors.attach(tab)
        return tab

    async def _on_popup(self, page: Page) -> None:
        if len(self.context.pages) <= MAX_TABS:
            await super()._on_popup(page)
            return
        self.events.expected.discard(Effect.OPENED_TAB)
        self.events.note(f"A new tab was closed, because {MAX_TABS} are open")
        await page.close()

    def _on_crash(self, tab: LiveTab) -> None:
        super()._on_crash(tab)
        self.events.spawn(tab.page.close())

    def _on_dialog(self, dialog: Dialog) -> None:
        self.events.spawn(self._answer(dialog))

    async def _answer(self, dialog: Dialog) -> None:
        """Answer an alert or a `beforeunload`.

        A confirm or a prompt is left open, for an operation to answer.
        """
        if dialog.type == "alert":
            self.events.note(f"Alert: {dialog.message}", Effect.ALERT)
        elif dialog.type == "beforeunload":
            self.events.note('The page asked "Leave this page?", and was left. Unsaved changes may be lost')
        if dialog.type in ("alert", "beforeunload"):
            await dialog.accept()
            return
        # A pop-up can ask before it has been adopted.
        with suppress(TimeoutError):
            await asyncio.wait_for(self.events.until(lambda: self.holding(dialog.page)), 5)
        if self.holding(dialog.page):
            super()._on_dialog(dialog)
        else:
            await dialog.dismiss()

    async def _receive(self, download: Download) -> str:
        notice = await super()._receive(download)
        if self._download_folder is None:
            return notice
        path = _unused_path(self._download_folder / Path(download.suggested_filename).name, self._saving)
        self._saving.add(path)
        try:
            await self.save_download(download, path)
            self._saving.discard(path)
        except (PlaywrightError, OSError) as error:
            cause = cause_of(error) if isinstance(error, PlaywrightError) else error.strerror
            return f"{notice} could not be saved in {self._download_folder}: {cause}"
        finally:
            if path in self._saving:  # A part of a file must not pass for the whole.
                with suppress(OSError):
                    path.unlink()
        return f"{notice}, saved as {path}"


def _unused_path(path: Path, taken: set[Path]) -> Path:
    numbered = (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if each not in taken and not each.exists())
