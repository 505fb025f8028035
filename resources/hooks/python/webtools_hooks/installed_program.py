"""Playwright takes nothing in site-packages for the user's code, though the program itself may be there."""

from __future__ import annotations

import functools
import re
import sys
from typing import Any

_PACKAGE = re.compile(r".*[\\/](?:site|dist)-packages[\\/][^\\/]+[\\/]?")


def patch_stack_trace(module: Any) -> None:
    is_users, playwright = module.filter_stack_file, module.core_dir()

    @functools.cache
    def filter_stack_file(file: str) -> bool:
        return is_users(file) or (file.startswith(_own_packages()) and not file.startswith(playwright))

    module.filter_stack_file = filter_stack_file


def _own_packages() -> tuple[str, ...]:
    """Where the main module is installed or, for a console script, the function that it imports."""
    main = vars(sys.modules["__main__"])
    file = main.get("__file__") or ""
    imported = [] if file.endswith(".py") else [*filter(callable, main.values())]
    modules = (sys.modules.get(getattr(each, "__module__", "")) for each in imported)
    files = [file, *(getattr(module, "__file__", None) or "" for module in modules)]
    return tuple(found[0] for found in map(_PACKAGE.match, files) if found)
