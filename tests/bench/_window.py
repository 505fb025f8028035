"""Runs a benchmark that needs the window, in a process and in folders of its own."""

import asyncio
import os
import subprocess
import sys
import tempfile

import qasync
from PySide6.QtWidgets import QApplication


def in_own_process(module):
    with tempfile.TemporaryDirectory() as home:
        private = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), home) | {
            "WEBTOOLS_STORE": "",
            "QT_QPA_PLATFORM": "offscreen",
            "QT_LOGGING_RULES": "*.warning=false",
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        subprocess.run([sys.executable, "-m", module], env=os.environ | private, check=True)


def on_qt_loop(measure):
    app = QApplication([])
    app.setQuitOnLastWindowClosed(False)
    with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(app)) as runner:
        runner.run(measure())
