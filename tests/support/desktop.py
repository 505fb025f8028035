"""A real desktop, Xvfb with a window manager, on which an installed program is used by its keys."""

import contextlib
import os
import subprocess
import time

import psutil


def eventually(condition, timeout=180):
    """Block until `condition()` holds, and return its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "The program never came to the awaited state"
        time.sleep(0.1)
    return value


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextlib.contextmanager
def started(command, **arguments):
    with subprocess.Popen(command, text=True, **arguments) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def desktop():
    """Yield a `Desktop` on a display that is free."""
    quiet = {"stderr": subprocess.DEVNULL}
    screen = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1440x900x24"]
    with started(screen, stdout=subprocess.PIPE, **quiet) as server:
        made = Desktop(f":{server.stdout.readline().strip()}")
        manager = ["openbox", "--startup", "echo ready"]
        with started(manager, env=made.environment, stdout=subprocess.PIPE, **quiet) as process:
            next(line for line in process.stdout if line == "ready\n")
            yield made


class Desktop:
    def __init__(self, display):
        self._display = display

    @property
    def environment(self):
        return os.environ | {"DISPLAY": self._display, "QT_QPA_PLATFORM": "xcb"}

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout

    def wait_for(self, words):
        """Until the title of the window that has the keys holds `words`."""
        eventually(lambda: words in self.xdotool("getactivewindow", "getwindowname"))

    def press(self, *keys):
        self.xdotool("key", *keys)

    def enter(self, text):
        """Replace the text of the field that has the keys, and press Return."""
        self.press("ctrl+a")
        self.xdotool("type", "--", text)
        self.press("Return")

    def start_agent(self, goal):
        self.press("F10")  # With no goal, Step asks for one.
        self.enter(goal)
