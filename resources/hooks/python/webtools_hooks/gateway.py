"""The way to the `webtools debug` that started this program: see gateway.py and hook_state.py there."""

from __future__ import annotations

import functools
import json
import mmap
import os
import socket

_GREETING_BYTES = 1024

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


def connect(role: str) -> socket.socket:
    """Raises `OSError` if the debugger has gone."""
    connection = socket.socket()
    try:
        connection.settimeout(None)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.connect(("127.0.0.1", SETTINGS["port"]))
        greeting = json.dumps({"token": SETTINGS["token"], "role": role})
        connection.sendall(greeting.ljust(_GREETING_BYTES).encode())
    except OSError:
        connection.close()
        raise
    return connection
