"""Keeps the hooks in a child that is given its own environment, as an MCP server is."""

from __future__ import annotations

import functools
import json
import os
from typing import Any

from webtools_hooks.callers import caller
from webtools_hooks.gateway import SETTINGS


def patch_subprocess(module: Any) -> None:
    original = module.Popen.__init__

    @functools.wraps(original)
    def start(process: Any, *arguments: Any, **options: Any) -> None:
        if options.get("env") is not None:
            options["env"] = _with_hooks(options["env"])
        original(process, *arguments, **options)

    module.Popen.__init__ = start


def _with_hooks(given: Any) -> dict[str, str]:
    variables = {os.fsdecode(name): given[name] for name in given}
    if SETTINGS["token"] in os.fsdecode(
        variables.get("WEBTOOLS_TAP", SETTINGS["token"])
    ):  # Or it is another debugger's.
        variables["WEBTOOLS_TAP"] = json.dumps(SETTINGS | {"caller": caller()})
    for name, (loader, separator) in SETTINGS["loaders"].items():
        own = os.fsdecode(variables.get(name, ""))
        if loader not in own:
            variables[name] = separator.join(filter(None, [loader, own]))
    return variables
