"""Puts the parts of the debugger into the window."""

from webtools_gui.ui import palette
from webtools_gui.ui.context import Context
from webtools_gui.ui.debug import demos
from webtools_gui.ui.debug.prompts import prompt
from webtools_gui.ui.debug.retrying import diff, fork
from webtools_gui.ui.debug.seeing import activity, changes, chart, diagnosis, filmstrip, marks, search
from webtools_gui.ui.debug.stopping import breakpoints, pause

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
