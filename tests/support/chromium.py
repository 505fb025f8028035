"""A Chromium process that tests reach over CDP, which is quicker than launching one each time."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import threading

from webtools_gui.browser.launch.executable import find_browser
from webtools_gui.browser.launch.factory import DISABLED_FEATURES

FLAGS = [
    "--headless",
    DISABLED_FEATURES,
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
def running_chromium():
    """Yield the browser's DevTools address."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [find_browser(), *FLAGS, f"--user-data-dir={profile}", "about:blank"]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
        try:
            port = next(found[1] for line in process.stderr if (found := re.search(r"ws://.*:(\d+)/", line)))
            threading.Thread(target=process.stderr.read, daemon=True).start()
            yield f"http://127.0.0.1:{port}"
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
