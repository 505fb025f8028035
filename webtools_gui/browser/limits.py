"""A session's allowance of operations and time."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.options import BrowserSessionOptions


class Limits:
    """The clock starts with the first operation and stands still during a pause."""

    def __init__(self, options: BrowserSessionOptions) -> None:
        self._options = options
        self._pauses = 0
        self.reset()

    def reset(self) -> None:
        self._operations = 0
        self._spent = 0.0
        self._since: float | None = None

    @property
    def seconds_left(self) -> float:
        self._tick()
        return (self._options.max_duration or math.inf) - self._spent

    @property
    def out_of_time(self) -> Failure:
        return Failure(
            f"Session duration limit reached ({self._options.max_duration:g} s)", FailureKind.LIMIT
        )

    def admit(self, *, counted: bool) -> Failure | None:
        """Let an operation begin, or say why it may not."""
        self._since = self._since or time.monotonic()
        if self.seconds_left <= 0:
            return self.out_of_time
        if self._operations >= (self._options.max_operations or math.inf):
            return Failure(f"Operation limit reached ({self._options.max_operations})", FailureKind.LIMIT)
        self._operations += counted
        return None

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._tick()
        self._pauses += 1
        try:
            yield
        finally:
            self._tick()
            self._pauses -= 1

    def _tick(self) -> None:
        if self._since is not None:
            now = time.monotonic()
            self._spent += 0 if self._pauses else now - self._since
            self._since = now
