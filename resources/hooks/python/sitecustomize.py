"""`webtools debug` has every Python process of a program load this first.

It leads DevTools connections through the gateway, and stops asyncio's clock while the program is held. It
runs in the program's own Python, so it needs nothing but the standard library of any recent version.
"""

from __future__ import annotations

import functools
import importlib.machinery
import importlib.util
import json
import mmap
import os
import struct
import sys
import time
from types import ModuleType
from typing import Any, Callable  # noqa: UP035
from urllib.parse import urlencode

import _webtools_secrets

_TAP = json.loads(os.environ.get("WEBTOOLS_TAP", "{}"))


def _stop_clock(module: ModuleType) -> None:
    """See clock.py."""
    try:
        with open(_TAP["clock"], "rb") as file:  # noqa: PTH123
            clock = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError:  # The debugger has gone.
        return

    def unheld_time(loop: object) -> float:
        since, total = struct.unpack_from("<dd", clock)
        return float((since or time.monotonic()) - total)

    module.BaseEventLoop.time = unheld_time


def _detour(owner: Any, name: str, keyword: str, position: int = 1, always: bool = False) -> None:
    """Have a function that connects to a WebSocket go through the gateway, if that leads to a browser."""
    original = getattr(owner, name)

    def through_gateway(url: Any) -> Any:
        is_browser = (always or "/devtools/browser" in str(url)) and not str(url).startswith(_TAP["url"])
        return f"{_TAP['url']}/devtools?{urlencode({'to': str(url)})}" if is_browser else url

    @functools.wraps(original)
    def connect(*arguments: Any, **options: Any) -> Any:
        if keyword in options:
            options[keyword] = through_gateway(options[keyword])
        given = [through_gateway(each) if at == position else each for at, each in enumerate(arguments)]
        return original(*given, **options)

    setattr(owner, name, connect)


_PATCHES: dict[str, Callable[[ModuleType], None]] = {
    "asyncio.base_events": _stop_clock,
    "browser_use.agent.service": _webtools_secrets.patch_agent,
    "cdp_use.client": lambda module: _detour(module.CDPClient, "__init__", "url", always=True),
    "websockets.asyncio.client": lambda module: _detour(module.connect, "__init__", "uri"),
    "websockets.legacy.client": lambda module: _detour(module.Connect, "__init__", "uri"),
    "websockets.sync.client": lambda module: _detour(module, "connect", "uri", position=0),
    "websocket._core": lambda module: _detour(module.WebSocket, "connect", "url"),
}


class _Patcher:
    """Patches a module when the program imports it, and imports none itself."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path) if name in _PATCHES else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_patch(module: ModuleType) -> None:
                execute(module)
                _PATCHES[name](module)

            spec.loader.exec_module = execute_and_patch
        return spec


def _load_the_programs_own() -> None:
    here = os.path.dirname(__file__)  # noqa: PTH120
    sys.path[:] = [folder for folder in sys.path if folder != here]
    spec = importlib.machinery.PathFinder.find_spec(__name__)
    if spec and spec.loader:
        sys.modules[__name__] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


if _TAP:
    sys.meta_path.insert(0, _Patcher())
_load_the_programs_own()
