"""Says who makes a call, so that agents at work in one process get a run each: see capture/attribution.py."""

from __future__ import annotations

import contextvars
import functools
import itertools
import os
import threading
from typing import Any

from webtools_hooks.gateway import SETTINGS

_DEEPEST = 16
_tasks: contextvars.ContextVar[tuple[str, ...]] = contextvars.ContextVar("webtools_tasks")
_numbers = itertools.count()


def process() -> list[str]:
    return [*SETTINGS.get("caller", ())[:_DEEPEST], str(os.getpid())]


def caller() -> list[str]:
    return [*process(), *_own_tasks()]


def patch_loop(loop: Any) -> None:
    """A task copies the context in which it is made, and so its place among the others."""
    original = loop.create_task

    @functools.wraps(original)
    def create_task(self: Any, coro: Any, **options: Any) -> Any:
        frame = getattr(coro, "cr_frame", None)
        if frame and frame.f_globals.get("__name__", "").startswith(("playwright.", "patchright.")):
            return original(self, coro, **options)  # It is one call of whoever awaits it.
        token = _tasks.set((*_own_tasks(), str(next(_numbers)))[:_DEEPEST])
        try:
            return original(self, coro, **options)
        finally:
            _tasks.reset(token)

    loop.create_task = create_task


def patch_playwright(module: Any) -> None:
    """The hook in the driver reads this key, and the driver ignores it."""
    send = module.PipeTransport.send

    @functools.wraps(send)
    def send_with_caller(transport: Any, message: Any) -> Any:
        return send(transport, {**message, "caller": caller()})

    module.PipeTransport.send = send_with_caller


def _own_tasks() -> tuple[str, ...]:
    thread = threading.current_thread()
    return _tasks.get(() if thread is threading.main_thread() else (f"t{thread.ident}",))
