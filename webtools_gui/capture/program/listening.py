"""`webtools debug --listen`: a browser and a relay for a program that we do not start."""

import asyncio
import os
import signal
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from webtools_gui.browser.devtools_client import Peer
from webtools_gui.browser.launch.executable import find_browser
from webtools_gui.browser.launch.factory import DISABLED_FEATURES
from webtools_gui.capture.sources.devtools_transports import MAX_MESSAGE_BYTES, PipePeer
from webtools_gui.model.errors import BrowserError

_FLAGS = (
    "--remote-debugging-pipe",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
)
_ON_PIPES = 'exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'


@asynccontextmanager
async def piped_browser(*, headed: bool) -> AsyncIterator[Peer]:
    """It has no port that another user could reach, and it ends when its pipe closes, even if we are
    killed.
    """
    if sys.platform == "win32":
        raise BrowserError(
            "On Windows, start a browser with --remote-debugging-port, and name it with --cdp-url"
        )
    flags = [
        *_FLAGS,
        DISABLED_FEATURES,
        *([] if headed else ["--headless"]),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = await asyncio.to_thread(find_browser)
        process = await asyncio.create_subprocess_exec(
            *(
                "/bin/sh",
                "-c",
                _ON_PIPES,
                browser,
                *flags,
                f"--user-data-dir={profile}",
                "--window-size=1280,800",
                "about:blank",
            ),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            limit=MAX_MESSAGE_BYTES,
            start_new_session=True,
        )
        assert process.stdout and process.stdin
        try:
            yield PipePeer(process.stdout, process.stdin)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # Its program may be a script that starts it.
            await process.wait()
