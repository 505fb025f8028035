"""The window's life: put together, shown, and closed with all that it started."""

import asyncio
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import qasync
from PySide6.QtWidgets import QApplication

from webtools_gui.ui import options
from webtools_gui.ui.actions import Action
from webtools_gui.ui.context import Context
from webtools_gui.ui.features import FEATURES
from webtools_gui.ui.opening import open_path
from webtools_gui.ui.page.navigation import navigate
from webtools_gui.ui.settings import Settings
from webtools_gui.ui.tasks import describe_failure
from webtools_gui.workbench import Workbench


@asynccontextmanager
async def open_window(*, store: str | None = None, cdp_url: str | None = None) -> AsyncIterator[Context]:
    """Show the window. Leaving the block ends its tasks, and closes its browser and its store."""
    settings = Settings()
    workbench = Workbench(settings.value(options.SETTING, options.DEFAULTS), store=store, cdp_url=cdp_url)
    context = Context(workbench, settings)
    for install in FEATURES:
        install(context)
    context.actions.add(Action("window.quit", "Quit", context.shell.close, "File", shortcut="Ctrl+Q"))
    context.shell.show()
    try:
        yield context
    finally:
        context.shell.close()
        await context.close()


def run(target: Path | str | None, *, demo: bool) -> None:
    """Run the application on a file, an address or the demo shop, until it is closed or signalled."""
    app = QApplication(["webtools-gui"])
    app.setApplicationName("WebTools")
    app.setQuitOnLastWindowClosed(False)
    # Painting enters Python hundreds of times, and each time waits this long for a busy thread.
    sys.setswitchinterval(0.0002)
    with qasync.QEventLoop(app) as loop:
        asyncio.set_event_loop(loop)
        loop.run_until_complete(_serve(target, demo))


async def _serve(target: Path | str | None, demo: bool) -> None:
    loop, ended = asyncio.get_running_loop(), asyncio.Event()
    if sys.platform != "win32":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            loop.add_signal_handler(number, ended.set)
    async with open_window() as context:
        _show_failures(context)
        context.shell.closed.connect(ended.set)
        if isinstance(target, Path):
            context.tasks.start(open_path(context, target))
        elif target:
            navigate(context, target)
        elif demo:
            context.actions["open.demo"].trigger()
        else:
            context.tasks.start(context.workbench.start())
        await ended.wait()


def _show_failures(context: Context) -> None:
    """Send to the banner what escapes from a slot or from a callback of the loop."""

    def show(error: BaseException | None) -> None:
        if error:
            context.shell.banner.say(describe_failure(error))

    sys.excepthook = lambda kind, error, traceback: show(error)
    asyncio.get_running_loop().set_exception_handler(lambda loop, details: show(details.get("exception")))
