"""The window's life: shown, filled, and closed with all that it started.

Only Qt is loaded before the first screen shows. The features, and all below them, load behind it.
"""

import asyncio
import gc
import importlib
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import qasync
from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QApplication

from webtools_gui.ui.core.settings import Settings
from webtools_gui.ui.shell.shell import Shell

if TYPE_CHECKING:
    from webtools_gui.ui.core.context import WindowContext


@asynccontextmanager
async def open_window(
    *, store: str | None = None, cdp_url: str | None = None, shell: Shell | None = None
) -> AsyncIterator["WindowContext"]:
    """Show the window. Leaving the block ends its tasks, and closes its browser and its store."""
    shell = shell or Shell(Settings())
    shell.show()
    await shell.first_paint()
    await asyncio.to_thread(importlib.import_module, "webtools_gui.ui.features")
    context = _fill(shell, store, cdp_url)
    try:
        await asyncio.sleep(0)  # Qt shows at its next turn what is added to a window that is up.
        yield context
    finally:
        shell.close()
        try:
            await context.close()
        finally:
            await shell.settings.until_written()


def _fill(shell: Shell, store: str | None, cdp_url: str | None) -> "WindowContext":
    from webtools_gui.ui.core.actions import UserAction
    from webtools_gui.ui.core.context import WindowContext
    from webtools_gui.ui.features import FEATURES
    from webtools_gui.ui.options import dialog
    from webtools_gui.ui.start.opening import StartScreen
    from webtools_gui.workbench import Workbench

    chosen = shell.settings.value(dialog.SETTING, dialog.DEFAULTS)
    context = WindowContext(Workbench(chosen, store=store, cdp_url=cdp_url), shell)
    for install in FEATURES:
        install(context)
    context.actions.add(UserAction("window.quit", "Quit", shell.close, "File", shortcut="Ctrl+Q"))
    shell.welcome.set_actions(context.part(StartScreen))
    return context


def prioritise_event_loop() -> None:
    """Keep the interpreter from holding up the window while a thread works on a large page."""
    # Painting enters Python hundreds of times, and each time waits this long for a busy thread.
    sys.setswitchinterval(0.0002)
    # A full collection stops every thread, and by default each large snapshot sets one off.
    gc.set_threshold(10_000, 10, 200)


class _Application(QApplication):
    quit_asked = Signal()
    """By the macOS Dock, or by a log-out."""

    def event(self, event: QEvent) -> bool:
        if event.type() is not QEvent.Type.Quit:
            return super().event(event)
        event.ignore()  # Qt would stop the loop at once, and the clean-up needs it.
        self.quit_asked.emit()
        return True


def run_window(target: Path | str | None, *, demo: bool) -> None:
    """Run the application on a file, an address or the demo shop, until it is closed or signalled."""
    app = _Application(["webtools-gui"])
    app.setApplicationName("WebTools")
    app.setDesktopFileName("webtools")
    app.setQuitOnLastWindowClosed(False)
    prioritise_event_loop()
    with qasync.QEventLoop(app) as loop:
        asyncio.set_event_loop(loop)
        loop.run_until_complete(_serve(app, target, demo))


async def _serve(app: _Application, target: Path | str | None, demo: bool) -> None:
    shell, ended = Shell(Settings()), asyncio.Event()
    shell.closed.connect(ended.set)
    app.quit_asked.connect(ended.set)
    if sys.platform != "win32":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, ended.set)
    if isinstance(target, str):
        shell.welcome.address.setText(target)
        shell.welcome.ask_for_address(target)
    elif demo:
        shell.welcome.ask_for_demo()
    async with open_window(shell=shell) as context:
        from webtools_gui.ui.start.opening import open_path

        _show_failures(context)
        if isinstance(target, Path):
            context.tasks.start(open_path(context, target))
        elif context.is_free:
            context.tasks.start(context.workbench.start())
        await ended.wait()


def _show_failures(context: "WindowContext") -> None:
    """Report what escapes from a slot or from a callback of the loop."""

    def show(error: BaseException | None) -> None:
        if error:
            context.tasks.report(error)

    sys.excepthook = lambda kind, error, traceback: show(error)
    asyncio.get_running_loop().set_exception_handler(lambda loop, details: show(details.get("exception")))
