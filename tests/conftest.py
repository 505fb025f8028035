import asyncio
import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from pytest_asyncio import is_async_test

import webtools_gui as w
from tests.support.benches import bench, finished_run, stall  # noqa: F401
from tests.support.chromium import HEADLESS_SHELL, running_chromium
from tests.support.notes import notes  # noqa: F401
from tests.support.site import Site
from tests.support.stores import durable_store_url, store_servers  # noqa: F401
from webtools_gui.browser.launch.factory import sharing_a_driver

os.environ["QT_API"] = "pyside6"
os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
# Tests start Python and Node hundreds of times, and each would compile the same code again.
sys.dont_write_bytecode = False
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["NODE_COMPILE_CACHE"] = str(Path(__file__).parents[1] / ".tools" / "node-cache")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

BROWSER_FIXTURES = {"cdp_url", "site", "shop", "downloads"}
"""A test needs a browser if it asks for one, or for something to open in one."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if BROWSER_FIXTURES.intersection(item.fixturenames):
            item.add_marker("browser")


def pytest_collection_finish():
    """The collector would go through all that the tests import, again and again."""
    gc.freeze()
    gc.set_threshold(10_000, 10, 200)


@pytest.fixture(autouse=True)
def no_unmarked_browser(request, monkeypatch):
    """A test that `./dev check` runs cannot launch a browser unnoticed."""
    if not request.node.get_closest_marker("browser"):
        monkeypatch.setenv("WEBTOOLS_BROWSER", "pytest.mark.browser (which this test lacks)")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """Keep each test, and what it starts, out of the user's own settings and runs."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG_HOME", "DATA_HOME", "STATE_HOME", "RUNTIME_DIR"):
        monkeypatch.setenv(f"XDG_{kind}", str(home))
    monkeypatch.delenv("WEBTOOLS_STORE", raising=False)


@pytest.fixture(autouse=True)
def shared_loop(request):
    """Async tests share a loop, and with it Playwright's driver. Those of the window have a second loop."""
    if is_async_test(request.node):
        if "cdp_url" in request.fixturenames:
            request.getfixturevalue("shared_driver")
        request.getfixturevalue("tidy_loop")


@pytest.fixture(scope="session")
async def shared_driver():
    async with sharing_a_driver():
        yield


@pytest.fixture
async def tidy_loop():
    """Leave the loop to the next test as this one found it."""
    before = asyncio.all_tasks()
    yield
    left = asyncio.all_tasks() - before - {asyncio.current_task()}
    for task in left:
        task.cancel()
    await asyncio.gather(*left, return_exceptions=True)
    asyncio.get_running_loop().set_exception_handler(None)


@pytest.fixture(scope="session")
def cdp_url():
    with running_chromium(HEADLESS_SHELL) as url:
        yield url


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def options():
    return w.BrowserSessionOptions(max_operations=None, max_duration=None, viewport=(1000, 700))


@pytest.fixture
async def browser(cdp_url, options):
    async with w.BrowserSessionFactory(options, cdp_url=cdp_url).create() as browser:
        yield browser


@pytest.fixture
async def session(browser, options):
    async with w.BrowserSession(browser, options) as session:
        yield session
