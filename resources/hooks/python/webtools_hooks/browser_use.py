"""Tells `webtools debug` of browser-use's `sensitive_data`, and that its browser is about to end."""

from __future__ import annotations

import asyncio
import functools
from types import ModuleType
from typing import Any

from webtools_hooks.gateway import tell


def patch_agent(module: ModuleType) -> None:
    original = module.Agent.__init__

    @functools.wraps(original)
    def init(agent: Any, *arguments: Any, **options: Any) -> None:
        original(agent, *arguments, **options)
        if secrets := _pairs(getattr(agent, "sensitive_data", None)):
            tell(secrets=secrets)

    module.Agent.__init__ = init


def patch_session(module: ModuleType) -> None:
    """browser-use ends its browser by a signal, so no DevTools command says that its page is about to go."""
    original = module.BrowserSession.kill

    @functools.wraps(original)
    async def kill(session: Any, *arguments: Any, **options: Any) -> Any:
        await asyncio.to_thread(tell, killing=True)
        return await original(session, *arguments, **options)

    module.BrowserSession.kill = kill


def _pairs(given: Any) -> list[tuple[str, str]]:
    """From values by name, or by site and then by name."""
    if not isinstance(given, dict):
        return []
    own = [(str(name), value) for name, value in given.items() if isinstance(value, str) and value]
    return own + [pair for value in given.values() for pair in _pairs(value)]
