import functools

import pytest
import qasync
from PySide6.QtWidgets import QApplication

from tests.capture.conftest import browser_path  # noqa: F401
from tests.support.window import at_window
from webtools_gui.demo import DemoShop


def _qt_loop():
    app = QApplication.instance() or QApplication([])
    app.setQuitOnLastWindowClosed(False)
    return qasync.QEventLoop(app)


def pytest_asyncio_loop_factories(config, item):
    return {"qt": _qt_loop}


@pytest.fixture
def window(qtbot, cdp_url):
    """`async with window(url) as person:` opens the window on a page."""
    return functools.partial(at_window, qtbot, cdp_url=cdp_url)


@pytest.fixture
def shop():
    with DemoShop() as shop:
        yield shop
