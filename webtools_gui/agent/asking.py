"""See `brains/asking.py`."""

from webtools_gui.brains.asking import *  # noqa: F403
