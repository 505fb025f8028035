"""Puts the parts of the debugger into the window."""

from webtools_gui.ui.context import Context
from webtools_gui.ui.debug import (
    activity,
    breakpoints,
    changes,
    chart,
    demos,
    diagnosis,
    diff,
    filmstrip,
    fork,
    marks,
    palette,
    pause,
    prompt,
    search,
)

# In the order of the Debug menu.
_PARTS = (
    pause,
    breakpoints,
    diagnosis,
    prompt,
    diff,
    fork,
    filmstrip,
    marks,
    changes,
    activity,
    chart,
    search,
    palette,
    demos,
)


def install(context: Context) -> None:
    for part in _PARTS:
        part.install(context)
