"""Keeps the hooks in a child that is given its own environment, as an MCP server is."""

from __future__ import annotations

import functools
import os
from typing import Any

from webtools_hooks.gateway import SETTINGS

_TAP = os.environ.get("WEBTOOLS_TAP", "")


def patch_subprocess(module: Any) -> None:
    original = module.Popen.__init__

    @functools.wraps(original)
    def start(process: Any, *arguments: Any, **options: Any) -> None:
        if options.get("env") is not None:
            options["env"] = _with_hooks(options["env"])
        original(process, *arguments, **options)

    module.Popen.__init__ = start


def _with_hooks(given: Any) -> dict[str, str]:
    variables = {"WEBTOOLS_TAP": _TAP} | {os.fsdecode(name): given[name] for name in given}
    for name, (loader, separator) in SETTINGS["loaders"].items():
        own = os.fsdecode(variables.get(name, ""))
        if loader not in own:
            variables[name] = separator.join(filter(None, [loader, own]))
    return variables
