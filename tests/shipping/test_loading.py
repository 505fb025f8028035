"""What is loaded, and when. Unlike a time, this holds on any machine."""

import subprocess
import sys

import pytest

SDKS = {"pydantic_ai", "openai", "anthropic", "google", "mcp", "redis", "pymongo", "azure", "keyring"}
HELP = """
import contextlib, sys
from {module} import main
sys.argv[1:] = ["--help"]
with contextlib.suppress(SystemExit), contextlib.redirect_stdout(None):
    main()
"""
FIRST_SCREEN = """
from PySide6.QtWidgets import QApplication
from webtools_gui.ui import app, window
application = QApplication([])
shell = window.Shell(window.Settings())
shell.grab()
"""


def packages_loaded_by(code):
    listing = f"{code}\nimport sys\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    assert "webtools_gui" in loaded
    return {name.partition(".")[0] for name in loaded}


@pytest.mark.parametrize("module", ["webtools_gui.cli", "webtools_gui.ui.app"])
def test_help_loads_no_qt_playwright_or_sdk(module):
    assert not packages_loaded_by(HELP.format(module=module)) & {"PySide6", "playwright", *SDKS}


def test_the_first_screen_needs_only_qt():
    loaded = packages_loaded_by(FIRST_SCREEN) - packages_loaded_by("import webtools_gui, PySide6.QtWidgets")
    outside = {name for name in loaded - sys.stdlib_module_names if not name.startswith("_")}
    assert outside == {"platformdirs", "qasync"}


def test_the_features_load_no_sdk_and_no_icon():
    """They are imported on a thread, where nothing of Qt's may be made."""
    assert not packages_loaded_by("import webtools_gui.ui.features") & {"qtawesome", *SDKS}
