"""Hooks that run in the program's own Python, so they need only the standard library of 3.9 or later."""

from __future__ import annotations

import contextlib
import importlib
import sys
from types import ModuleType
from typing import Any

_PATCHES = {
    "asyncio.base_events": "clock:patch_asyncio",
    "uvloop": "clock:patch_uvloop",
    "selenium.webdriver.remote.remote_connection": "webdriver:patch_connection",
    "playwright._impl.transport": "callers:patch_playwright",
    "playwright._impl._transport": "callers:patch_playwright",
    "patchright._impl.transport": "callers:patch_playwright",
    "patchright._impl._transport": "callers:patch_playwright",
    "playwright._impl.utils.stack_trace": "installed_program:patch_stack_trace",
    "_pytest.runner": "pytest_tests:patch_runner",
    "subprocess": "children:patch_subprocess",
    "httpx": "httpx_calls:patch",
    "httpx2": "httpx_calls:patch",
    "aiohttp.client": "aiohttp_calls:patch",
    "http.client": "http_client_calls:patch_http_client",
    "urllib3.connectionpool": "http_client_calls:patch_urllib3",
    "browser_use.agent.service": "browser_use:patch_agent",
    "browser_use.browser.session": "browser_use:patch_session",
    "cdp_use.client": "sockets:patch_cdp_use",
    "websockets.client": "sockets:patch_protocol",
    "websockets.asyncio.client": "sockets:patch_asyncio_client",
    "websockets.legacy.client": "sockets:patch_legacy_client",
    "websockets.sync.client": "sockets:patch_sync_client",
    "websocket._core": "sockets:patch_websocket_client",
}
"""For each module, the function in this package that patches it."""


def install() -> None:
    sys.meta_path.insert(0, _PatchingFinder())
    for name in _PATCHES.keys() & sys.modules.keys():
        _patch(sys.modules[name], name)
    # So that what the program prints stands under the step after which it was printed.
    with contextlib.suppress(AttributeError):
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]


def _patch(module: ModuleType, name: str) -> None:
    file, function = _PATCHES[name].split(":")
    # A release that is laid out in another way goes unrecorded, but must still be imported.
    with contextlib.suppress(AttributeError):
        getattr(importlib.import_module(f"{__name__}.{file}"), function)(module)


class _PatchingFinder:
    """Patches a module when the program imports it, and imports none itself."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name not in _PATCHES:
            return None
        others = (each for each in sys.meta_path if each is not self and hasattr(each, "find_spec"))
        spec = next(filter(None, (each.find_spec(name, path, target) for each in others)), None)
        if spec and spec.loader:
            spec.loader = _PatchingLoader(spec.loader)  # type: ignore[assignment]
        return spec


class _PatchingLoader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        name = module.__spec__.name
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _patch(module, name)
