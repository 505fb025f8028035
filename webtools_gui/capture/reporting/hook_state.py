"""A small file from which the hooks in `resources/hooks/` learn our state without having to ask."""

import math
import struct
import time
from pathlib import Path

_INTERCEPTS_AT, _REPLAYS_AT = 24, 25


class HookState:
    """Three doubles and two flags.

    The doubles stop a held program's timers: when the hold began or 0, the seconds held before it, and the
    time of day of its end. The flags say that a model call must ask first, and that replies are replayed.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._holders: set[object] = set()
        self._since = 0.0
        self._total = 0.0
        path.write_bytes(bytes(_REPLAYS_AT + 1))

    def hold(self, run: object, is_held: bool) -> None:
        """The program is held while any of its runs is."""
        (self._holders.add if is_held else self._holders.discard)(run)
        if (is_held := bool(self._holders)) == bool(self._since):
            return
        now = time.monotonic()
        self._total += 0 if is_held else now - self._since
        self._since = now if is_held else 0
        self._write(0, struct.pack("<ddd", self._since, self._total, math.inf if is_held else time.time()))

    def intercept_calls(self) -> None:
        """It stays on, since a retry may come for a reply that was held."""
        self._write(_INTERCEPTS_AT, b"\1")

    def set_replaying(self, is_replaying: bool) -> None:
        self._write(_REPLAYS_AT, bytes([is_replaying]))
        if is_replaying:
            self.intercept_calls()

    def _write(self, offset: int, data: bytes) -> None:
        with self.path.open("r+b") as file:
            file.seek(offset)
            file.write(data)
