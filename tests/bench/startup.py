"""From the start of a process until its window is painted and takes a key, against a bare PySide6 window."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from tests.support.desktop import desktop, started

ROUNDS = 9
# Both programs get this: after the first paint it posts a key, and reports when the field has taken it.
PROBE = """
import time
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QMainWindow

def mark(*_):
    print(time.time(), flush=True)

class Probe(QObject):
    def eventFilter(self, field, event):
        if event.type() == QEvent.Type.Paint:
            field.removeEventFilter(self)
            field.textEdited.connect(mark)
            key = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_A, Qt.KeyboardModifier.NoModifier, "a")
            QApplication.postEvent(field, key)
        return False

def show(window):
    window.findChild(QLineEdit).installEventFilter(Probe(window))
    window.setVisible(True)
"""
BARE = """
app, window = QApplication([]), QMainWindow()
window.setCentralWidget(QLineEdit())
window.resize(1440, 900)
show(window)
app.exec()
"""
WEBTOOLS = """
from webtools_gui.ui import app, shell, welcome

shell.Shell.show = show
grant = welcome.Welcome.set_actions
welcome.Welcome.set_actions = lambda self, ways: (grant(self, ways), mark())
app.main()
"""


def marks(code, count, environment):
    begun = time.time()
    with started([sys.executable, "-c", PROBE + code], env=environment, stdout=subprocess.PIPE) as process:
        return [(float(process.stdout.readline()) - begun) * 1000 for _ in range(count)]


async def main():
    with tempfile.TemporaryDirectory() as home, desktop() as screen:
        # With bytecode, as after an installation.
        private = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "PYTHONPYCACHEPREFIX"), home)
        environment = screen.environment | private | {"PYTHONDONTWRITEBYTECODE": "", "WEBTOOLS_STORE": ""}
        rounds = [marks(BARE, 1, environment) + marks(WEBTOOLS, 2, environment) for _ in range(ROUNDS + 1)]
    print(f"median of {ROUNDS}, load {os.getloadavg()[0]:.1f}{'ms':>28}{'ratio':>8}")
    for column, name in enumerate(
        ("a bare window takes a key", "the first screen takes a key", "all panels are built")
    ):
        times, ratios = zip(*((each[column], each[column] / each[0]) for each in rounds[1:]), strict=True)
        print(f"{name:<42}{statistics.median(times):>7.0f}{statistics.median(ratios):>8.2f}")
