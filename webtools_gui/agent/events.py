"""See `engine/events.py`."""

from webtools_gui.engine.events import *  # noqa: F403
