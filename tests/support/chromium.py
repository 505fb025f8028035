"""A Chromium process that tests reach over CDP, which is quicker than launching one each time."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading

from webtools_gui.browser.launch.executable import find_browser
from webtools_gui.browser.launch.factory import DISABLED_FEATURES

HEADLESS_SHELL = shutil.which("chromium-headless-shell")
"""It draws pages as Chromium does, but makes no window around each context. None if it is not installed."""
FLAGS = [
    "--headless",
    f"{DISABLED_FEATURES},SpareRendererForSitePerProcess",  # most tests end before they use the spare
    "--no-sandbox",
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--remote-debugging-port=0",
]


@contextlib.contextmanager
def running_chromium(program=None, launcher=()):
    """Yield the DevTools address of `program`, or else of the browser that WebTools would launch."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [*launcher, program or find_browser(), *FLAGS, f"--user-data-dir={profile}", "about:blank"]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
        try:
            port = next(found[1] for line in process.stderr if (found := re.search(r"ws://.*:(\d+)/", line)))
            threading.Thread(target=process.stderr.read, daemon=True).start()
            yield f"http://127.0.0.1:{port}"
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
