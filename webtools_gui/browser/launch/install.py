"""Fetching Playwright's own Chromium, for a machine that has no browser."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from subprocess import DEVNULL, PIPE, STDOUT

import psutil

# `python -m playwright` runs the same two, but a desktop bundle has no Python to run.
from playwright._impl._driver import compute_driver_executable, get_driver_env

from webtools_gui.model.errors import BrowserError
from webtools_gui.model.text import shorten

_PART = re.compile(r"Downloading (.+?) \(playwright")
_PROGRESS = re.compile(r"(\d+)% of (.+)")
_CAUSE = re.compile(r"\w*Error: (.+)")


async def install_browser(report: Callable[[str, int], None]) -> None:
    """Download the browser into Playwright's folder. `report` is called with the part and its percentage."""
    process = await asyncio.create_subprocess_exec(
        *compute_driver_executable(),
        *("install", "chromium", "--no-shell", "--no-remove"),
        env=get_driver_env() | {"FORCE_COLOR": "0"},
        stdin=DEVNULL,
        stdout=PIPE,
        stderr=STDOUT,
    )
    assert process.stdout is not None
    part, cause = "Chromium", ""
    try:
        async for data in process.stdout:
            line = data.decode(errors="replace").strip()
            if found := _PART.match(line):
                part = found[1]
                report(part, 0)
            elif found := _PROGRESS.search(line):
                report(f"{part}, {found[2]}", int(found[1]))
            elif not cause and (found := _CAUSE.match(line)):
                cause = found[1]
    except BaseException:
        _end(process.pid)
        raise
    finally:
        await process.wait()
    if process.returncode:
        raise BrowserError(
            f"The browser could not be fetched: {shorten(cause or 'the download was cut off', 200)}. "
            "Check the network and any HTTPS_PROXY, or install Chromium, Chrome or Edge."
        )


def _end(pid: int) -> None:
    """The installer downloads in a process of its own."""
    with suppress(psutil.NoSuchProcess):
        installer = psutil.Process(pid)
        for process in (installer, *installer.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                process.terminate()
