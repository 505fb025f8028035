"""Tells `webtools debug` of the `sensitive_data` that a program gives browser-use."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import socket
from types import ModuleType
from typing import Any

_GREETING_BYTES = 1024
_SECONDS = 5


def patch_agent(module: ModuleType) -> None:
    original = module.Agent.__init__

    @functools.wraps(original)
    def init(agent: Any, *arguments: Any, **options: Any) -> None:
        original(agent, *arguments, **options)
        if secrets := _pairs(getattr(agent, "sensitive_data", None)):
            _send(secrets)

    module.Agent.__init__ = init


def _pairs(given: Any) -> list[tuple[str, str]]:
    """From values by name, or by site and then by name."""
    if not isinstance(given, dict):
        return []
    own = [(str(name), value) for name, value in given.items() if isinstance(value, str) and value]
    return own + [pair for value in given.values() for pair in _pairs(value)]


def _send(secrets: list[tuple[str, str]]) -> None:
    """Waits for the receipt, so that they are known before the first step is stored."""
    tap = json.loads(os.environ.get("WEBTOOLS_TAP", "{}"))
    with contextlib.suppress(OSError, KeyError):
        greeting = json.dumps({"token": tap["token"], "role": "driver"}).ljust(_GREETING_BYTES)
        with socket.create_connection(("127.0.0.1", tap["port"]), _SECONDS) as gateway:
            gateway.sendall(f"{greeting}{json.dumps({'id': 0, 'secrets': secrets})}\0".encode())
            gateway.recv(1024)
