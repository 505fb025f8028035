"""Tells `webtools debug` of the `sensitive_data` that a program gives browser-use."""

from __future__ import annotations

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


def _pairs(given: Any) -> list[tuple[str, str]]:
    """From values by name, or by site and then by name."""
    if not isinstance(given, dict):
        return []
    own = [(str(name), value) for name, value in given.items() if isinstance(value, str) and value]
    return own + [pair for value in given.values() for pair in _pairs(value)]
