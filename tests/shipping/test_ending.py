"""The window as a process of its own, which ends in the middle of a run."""

import os
import signal
import subprocess
import sys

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
