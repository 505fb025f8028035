"""The offer to fetch a browser, when the machine has none."""

from PySide6.QtWidgets import QProgressBar

from webtools_gui.browser.launch.install import install_browser
from webtools_gui.model.errors import NoBrowserError
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.widgets.basics import button
from webtools_gui.ui.widgets.messages import Banner

_OFFER = (
    "No browser was found. WebTools can fetch Playwright's Chromium, or use Chrome or Edge once installed."
)


def install(context: WindowContext) -> None:
    offer = BrowserOffer(context)
    context.shell.add_banner(offer)
    context.tasks.on_failure(NoBrowserError, lambda: offer.ask(_OFFER, "warning"))


class BrowserOffer(Banner):
    def __init__(self, context: WindowContext) -> None:
        progress = QProgressBar(textVisible=False)
        progress.setAccessibleName("Download")
        progress.setProperty("tone", "meter")
        fetch = button("Fetch a browser", self._start, primary=True)
        cancel = button("Cancel the download", self._cancel)
        super().__init__("Browser", progress, fetch, cancel, closable=False)
        self._context, self.progress, self._fetch, self._cancel_button = context, progress, fetch, cancel

    def ask(self, text: str, tone: str = "error") -> None:
        if not self._context.tasks.is_running(self):
            self._show(text, tone, is_fetching=False)

    def _start(self) -> None:
        self._follow("Chromium", 0)
        self._context.tasks.start(self._install_and_retry(), key=self, report=self.ask)

    def _cancel(self) -> None:
        self._context.tasks.cancel(self)
        self.ask(_OFFER, "warning")

    async def _install_and_retry(self) -> None:
        await install_browser(self._follow)
        await self._context.workbench.start()
        self.clear()
        self._context.shell.welcome.run_request()

    def _follow(self, part: str, percent: int) -> None:
        self.progress.setValue(percent)
        self._show(f"Fetching {part}: {percent}%", "info", is_fetching=True)

    def _show(self, text: str, tone: str, *, is_fetching: bool) -> None:
        self._fetch.setVisible(not is_fetching)
        self._cancel_button.setVisible(is_fetching)
        self.progress.setVisible(is_fetching)
        self.show_message(text, tone)
