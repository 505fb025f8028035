"""Benchmarks of the window. Each runs in a process of its own, as the loop of Qt must be the only one."""

import asyncio
import os
import sys
import tempfile


async def in_own_process(module):
    """Run `python -m module`, whose `__main__` block calls `on_qt_loop`."""
    process = await asyncio.create_subprocess_exec(sys.executable, "-m", module)
    assert await process.wait() == 0


def on_qt_loop(work):
    """Run the coroutine function `work` as the application would, with settings and a store of its own."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(
            dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"), home),
            QT_API="pyside6",
            QT_QPA_PLATFORM="offscreen",
            PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring",
        )
        os.environ.pop("WEBTOOLS_STORE", None)
        import qasync
        from PySide6.QtCore import qInstallMessageHandler
        from PySide6.QtWidgets import QApplication

        from webtools_gui.ui.window import prioritise_event_loop

        qInstallMessageHandler(lambda *_: None)  # The offscreen platform lists what it cannot do.
        app = QApplication([])
        app.setQuitOnLastWindowClosed(False)
        prioritise_event_loop()
        with qasync.QEventLoop(app) as loop:
            asyncio.set_event_loop(loop)
            loop.run_until_complete(work())


async def drawn(context):
    """Wait until the window has loaded, and painted, all that is in sight."""
    while True:
        await asyncio.sleep(0.001)
        if context.tasks.idle:
            context.shell.repaint()
            if context.tasks.idle:
                return
