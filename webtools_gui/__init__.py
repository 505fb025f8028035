"""WebTools: a debugger for browser agents.

Each name loads on first use, so importing the package costs nothing.
"""

import importlib.util
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from webtools_gui.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # `from webtools_gui import files` asks here first, and must not load the whole API.
    is_module = not name.startswith("_") and importlib.util.find_spec(f"{__name__}.{name}")
    if is_module or (name.startswith("_") and name != "__all__"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("webtools_gui.api"), name)


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))
