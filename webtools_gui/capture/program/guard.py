"""A process that ends a program and all that it started, if `webtools debug` goes without a word."""

import sys
import threading
from contextlib import suppress

import psutil

_LOOK_SECONDS = 0.5
_GRACE_SECONDS = 3


def guard(pid: int) -> None:
    """It ends them when its standard input closes."""
    family: set[psutil.Process] = set()
    reading = threading.Thread(target=sys.stdin.read, daemon=True)
    reading.start()
    with suppress(psutil.Error):
        family.add(psutil.Process(pid))
    while True:
        is_last = not reading.is_alive()
        # A browser whose program has died is nobody's child, so they are noted while it lives.
        family = _with_children({each for each in family if each.is_running()})
        if is_last:
            break
        reading.join(_LOOK_SECONDS)
    for signal in (psutil.Process.terminate, psutil.Process.kill):
        for process in family:
            with suppress(psutil.Error):
                signal(process)
        family = _with_children(set(psutil.wait_procs(family, _GRACE_SECONDS)[1]))


def _with_children(family: set[psutil.Process]) -> set[psutil.Process]:
    pids, found = {each.pid for each in family}, set(family)
    for process in family:
        with suppress(psutil.Error):
            if process.ppid() not in pids:
                found.update(process.children(recursive=True))
    return found
