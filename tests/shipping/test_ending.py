"""The window as a process of its own, which ends in the middle of a run."""

import json
import os
import signal
import subprocess
import sys

import platformdirs
import psutil
import pytest

from tests.support.desktop import desktop, eventually, is_alive, started


@pytest.mark.timeout(400)
@pytest.mark.parametrize("ending", ["closed", "SIGTERM", "Ctrl+C"])
def test_an_end_in_the_middle_of_an_operation_is_clean_and_leaves_no_browser(site, ending):
    command = [sys.executable, "-m", "webtools_gui.ui.app", f"{site.url}/hang"]
    arguments = {"stderr": subprocess.PIPE, "start_new_session": True}
    with desktop() as screen, started(command, env=screen.environment, **arguments) as window:
        eventually(lambda: site.received("/hang") or window.poll() is not None)
        children = psutil.Process(window.pid).children(recursive=True)
        if ending == "closed":
            screen.wait_for("WebTools")
            screen.press("alt+F4")
        elif ending == "SIGTERM":
            window.terminate()
        else:
            os.killpg(window.pid, signal.SIGINT)
        errors = window.communicate(timeout=120)[1]

    assert (window.returncode, "Traceback" in errors) == (0, False), errors
    assert len(children) > 1
    eventually(lambda: not any(map(is_alive, children)))


QUITTING = """
import signal
from PySide6.QtWidgets import QApplication
from webtools_gui.ui.app import main
signal.signal(signal.SIGUSR1, lambda *_: QApplication.quit())
main()
"""


def test_the_desktops_quit_saves_the_storage_state(site, tmp_path):
    """`QApplication.quit` sends the event that the macOS Dock and a log-out do."""
    state = tmp_path / "state.json"
    options = json.dumps({"storage_state_path": str(state)})
    settings = platformdirs.user_config_path("webtools", ensure_exists=True) / "window.ini"
    settings.write_text(f"[General]\noptions={json.dumps(options)}\n")
    url = site.page("<img src=/seen>", headers={"Set-Cookie": "who=ada"})
    with started([sys.executable, "-c", QUITTING, url], stderr=subprocess.PIPE) as window:
        eventually(lambda: site.received("/seen") or window.poll() is not None)
        window.send_signal(signal.SIGUSR1)
        errors = window.communicate(timeout=120)[1]
    assert (window.returncode, "Traceback" in errors) == (0, False), errors
    assert json.loads(state.read_text())["cookies"][0]["name"] == "who"
