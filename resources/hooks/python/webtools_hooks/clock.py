"""Stops asyncio's clock while the program is held."""

from __future__ import annotations

import functools
import struct
import time
from typing import Any

from webtools_hooks.callers import patch_loop
from webtools_hooks.gateway import state

_SHORTEST_HOLD_SECONDS = 0.001


def patch_asyncio(module: Any) -> None:
    module.BaseEventLoop.time = _unheld_time
    patch_loop(module.BaseEventLoop)


def patch_uvloop(module: Any) -> None:
    """Its timers run in C, so one that a hold has cut short is set again for what is left."""
    patch_loop(module.Loop)
    schedule = module.Loop.call_later

    class Timer:
        def __init__(self, loop: Any, when: float, callback: Any, arguments: Any, context: Any) -> None:
            self._loop, self._when, self._context = loop, when, context
            self._call = functools.partial(callback, *arguments)
            self._set()

        def __getattr__(self, name: str) -> Any:
            return getattr(self._handle, name)

        def when(self) -> float:
            return self._when

        def _set(self) -> None:
            self._held_before = time.monotonic() - self._loop.time()
            self._handle = schedule(
                self._loop, self._when - self._loop.time(), self._run, context=self._context
            )

        def _run(self) -> None:
            was_held = time.monotonic() - self._loop.time() - self._held_before > _SHORTEST_HOLD_SECONDS
            (self._set if was_held and self._loop.time() < self._when else self._call)()

    def call_at(loop: Any, when: float, callback: Any, *arguments: Any, context: Any = None) -> Timer:
        return Timer(loop, when, callback, arguments, context)

    def call_later(loop: Any, delay: float, callback: Any, *arguments: Any, context: Any = None) -> Timer:
        return Timer(loop, loop.time() + delay, callback, arguments, context)

    module.Loop.time, module.Loop.call_at, module.Loop.call_later = _unheld_time, call_at, call_later


def _unheld_time(loop: object) -> float:
    since, total = struct.unpack_from("<dd", state())
    return float((since or time.monotonic()) - total)
