"""The way to the `webtools debug` that started this program: see gateway.py and hook_state.py there."""

from __future__ import annotations

import contextlib
import functools
import json
import mmap
import os
import socket
from typing import Any

_GREETING_BYTES = 1024
_RECEIPT_SECONDS = 15

SETTINGS = json.loads(os.environ.get("WEBTOOLS_TAP", "{}"))


@functools.cache
def state() -> mmap.mmap | bytes:
    try:
        with open(SETTINGS["state"], "rb") as file:  # noqa: PTH123
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError:  # The debugger has gone.
        return bytes(26)


def is_intercepting() -> bool:
    """Whether replies are replayed or may be held. Otherwise a call never waits for the debugger."""
    return bool(state()[24])


def is_replaying() -> bool:
    return bool(state()[25])


def tell(**message: Any) -> None:
    """Waits for the receipt, so that it is known before the next action."""
    with contextlib.suppress(OSError), connect("driver") as gateway:
        gateway.settimeout(_RECEIPT_SECONDS)
        gateway.sendall(f"{json.dumps({'id': 0, **message})}\0".encode())
        gateway.recv(1024)


def connect(role: str, **more: Any) -> socket.socket:
    """Raises `OSError` if the debugger has gone."""
    connection = socket.socket()
    try:
        connection.settimeout(None)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.connect(("127.0.0.1", SETTINGS["port"]))
        greeting = json.dumps({"token": SETTINGS["token"], "role": role, **more})
        connection.sendall(greeting.ljust(_GREETING_BYTES).encode())
    except OSError:
        connection.close()
        raise
    return connection
