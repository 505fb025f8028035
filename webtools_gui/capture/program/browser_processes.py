"""Finds the browsers that a program starts, also through a daemon that has left its process tree."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import psutil

from webtools_gui.capture.attribution import Caller

_LOOK_SECONDS = 0.04
_EXEC_SECONDS = 2
"""For this long, a new process may still become a browser, as a script that starts one does."""
_PORT_SECONDS = 30
_BROWSERS = re.compile(
    r"chrom(?!edriver|e-devtools|e_crashpad)|headless_shell|google chrome"
    r"|msedge(?!driver)|firefox|.*webkit|minibrowser",
    re.I,
)


class BrowserProcesses:
    def __init__(self, token: str, on_port: Callable[[int, Caller], Awaitable[None]]) -> None:
        """`token` is in the environment of the program's processes. `on_port` hears of each DevTools port."""
        self.has_found = False
        self._token = token
        self._on_port = on_port
        self._known = set(psutil.pids())
        self._young: dict[int, float] = {}

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            while True:  # No event tells of a new process.
                for browser in await asyncio.to_thread(self._new_browsers):
                    self.has_found = True
                    group.create_task(self._follow(browser))
                await asyncio.sleep(_LOOK_SECONDS)

    def _new_browsers(self) -> list[psutil.Process]:
        pids, now, found = set(psutil.pids()), time.monotonic(), []
        self._young = {pid: seen for pid, seen in self._young.items() if now - seen < _EXEC_SECONDS}
        self._young |= dict.fromkeys(pids - self._known, now)
        self._known = pids
        for pid in list(self._young):
            with suppress(psutil.Error):
                if _BROWSERS.match((process := psutil.Process(pid)).name()):
                    del self._young[pid]
                    is_main = not _BROWSERS.match(((parent := process.parent()) and parent.name()) or "")
                    if is_main and self._is_programs(process):
                        found.append(process)
        return found

    def _is_programs(self, browser: psutil.Process) -> bool:
        """Chromium writes over its own environment, so its parent's may have to tell."""
        for process in (browser, *browser.parents()[:1]):
            with suppress(psutil.Error):
                if self._token in process.environ().get("WEBTOOLS_TAP", ""):
                    return True
        return False

    async def _follow(self, browser: psutil.Process) -> None:
        with suppress(psutil.Error):
            flags = " ".join(browser.cmdline())
            if "--remote-debugging-port" not in flags or "--remote-debugging-pipe" in flags:
                return
            caller, deadline = (
                tuple(str(each.pid) for each in browser.parents()[:1]),
                time.monotonic() + _PORT_SECONDS,
            )
            while time.monotonic() < deadline:
                if port := await asyncio.to_thread(_port_of, browser):
                    await self._on_port(port, caller)
                    return
                await asyncio.sleep(_LOOK_SECONDS / 2)


def _port_of(browser: psutil.Process) -> int | None:
    """The process may be a script that has started the browser as its child."""
    for process in (browser, *browser.children()):
        with suppress(psutil.Error):  # A script's other children come and go.
            for each in process.net_connections("tcp4"):
                if each.status == psutil.CONN_LISTEN and each.laddr:
                    return each.laddr.port
    return None
