"""Stopping a held program's timers. The hooks in `resources/hooks/` read this file."""

import math
import struct
import time
from pathlib import Path


class Clock:
    """Three doubles: when the hold began or 0, the seconds held before it, and the time of day of its end."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._since = 0.0
        self._total = 0.0
        path.write_bytes(struct.pack("<ddd", 0, 0, 0))

    def hold(self, is_held: bool) -> None:
        if is_held == bool(self._since):
            return
        now = time.monotonic()
        self._total += 0 if is_held else now - self._since
        self._since = now if is_held else 0
        with self.path.open("r+b") as file:
            file.write(struct.pack("<ddd", self._since, self._total, math.inf if is_held else time.time()))
