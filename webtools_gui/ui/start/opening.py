"""Ways to begin: the demo shop, an address, a file or a new run, and the first screen that offers them."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout

from webtools_gui.runs.view import RunView
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.actions import UserAction
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.page.navigation import navigate
from webtools_gui.ui.programs.launching import debug_typed
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import button, column, framed, label

_SLOW_SECONDS = 0.5
"""A trace takes longer, as its pages are rebuilt."""
_KINDS = "Recordings, traces and sequences (*.webtools *.zip *.json *.jsonl);;All files (*)"


def install(context: WindowContext) -> None:
    screen, shell = StartScreen(context), context.shell
    context.shell.dropped.connect(lambda path: context.tasks.start(open_path(context, path)))
    add = context.actions.group("open", "File")
    add("debug", "Debug My Agent…", screen.ask_for_command, "Ctrl+Shift+A", "debug-alt")
    add("new", "New Run", screen.new_run, "Ctrl+N", "add")
    add("file", "Open…", lambda: choose_file(context), "Ctrl+O", "folder-opened")
    add("demo", "Open the Demo Shop", screen.open_demo, icon="beaker")
    add("start", "First Screen", lambda: shell.show_screen(shell.welcome), icon="home")


async def choose_file(context: WindowContext) -> None:
    if path := await dialogs.file_to_open(context.shell, "Open", _KINDS):
        await open_path(context, path)


async def open_path(context: WindowContext, path: Path) -> None:
    """Show what a file holds, and run none of it."""
    from webtools_gui.exchange.opening import open_file

    banner, waiting = context.shell.banner, f"Reading {path.name}…"
    saying = asyncio.get_running_loop().call_later(_SLOW_SECONDS, banner.show_message, waiting, "info")
    try:
        opened = context.closing.enter_context(await open_file(path))
    finally:
        saying.cancel()
        if banner.text == waiting:
            banner.clear()
    warnings = [*opened.warnings]
    if opened.reader and opened.run_id:
        context.show_run(view := await RunView.open(opened.reader, opened.run_id))
        warnings += view.run.warnings
        if view.run.error and not len(view):  # No step is there to show it.
            warnings.append(view.run.error)
    context.shell.banner.show_message(" ".join(warnings), "warning")
    context.file_opened.emit(opened, path)


class StartScreen(QObject):
    """Carries out what the first screen offers."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context.shell)
        self._context = context
        self._demo_url: str | None = None
        self._demos = QGridLayout()
        self._demos.setSpacing(theme.GAP)
        self._demo_section = framed(
            column(label("Or debug a broken run, with no key and no network", "strong"), self._demos)
        )
        self._demo_section.hide()
        context.shell.welcome.add_section(self._demo_section)
        context.actions.added.connect(self._offer_demo)

    def _offer_demo(self, action: UserAction, shown: QAction) -> None:
        if action.id.startswith("demo."):
            self._demos.addWidget(button(action.title, shown.trigger), *divmod(self._demos.count(), 2))
            self._demo_section.show()

    def ask_for_command(self) -> None:
        shell = self._context.shell
        shell.show_screen(shell.welcome)
        shell.welcome.command.setFocus()
        shell.welcome.command.selectAll()

    def debug_command(self, typed: str, folder: str, *, pauses: bool) -> None:
        async def debug() -> None:
            await debug_typed(self._context, typed, folder, pauses=pauses)
            if self._context.view is None and self._context.is_free:  # It left no step to look at.
                self.ask_for_command()

        self._context.tasks.start(debug())

    def choose_folder(self) -> None:
        async def choose() -> None:
            field = self._context.shell.welcome.folder
            if folder := await dialogs.folder_to_use(self._context.shell, "Run the Agent In", field.text()):
                field.setText(str(folder))

        self._context.tasks.start(choose())

    def new_run(self) -> None:
        self._context.show_own_session()
        self._context.command(self._context.workbench.new_run())

    def open_address(self, typed: str) -> None:
        if typed.strip():
            self._context.show_own_session()
            navigate(self._context, typed)

    def open_file(self) -> None:
        self._context.tasks.start(choose_file(self._context))

    def demo_url(self) -> str:
        """Starts the demo shop if need be. It runs until the window closes."""
        if self._demo_url is None:
            from webtools_gui.demo import DemoShop

            self._demo_url = self._context.closing.enter_context(DemoShop(None)).url
        return self._demo_url

    def serve_if_demo(self, url: str) -> None:
        """The demo shop ends with its window, so a later one starts it again for a run that was there."""
        from webtools_gui.demo.server import USUAL_PORT

        if f"{url}/".startswith(f"http://127.0.0.1:{USUAL_PORT}/"):
            self.demo_url()

    def open_demo(self) -> None:
        self.open_address(self.demo_url())
