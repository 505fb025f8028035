"""The window: the only user of Qt and qasync."""

import os

# qasync and qtawesome read this when they are imported.
os.environ["QT_API"] = "pyside6"
