import os

import pytest
from hypothesis import settings

import webtools_gui as w
from tests.support.benches import bench, finished_run, stall  # noqa: F401
from tests.support.chromium import running_chromium
from tests.support.site import Site
from tests.support.stores import durable_store_url, store_servers  # noqa: F401

os.environ["QT_API"] = "pyside6"
os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """Keep each test, and what it starts, out of the user's own settings and runs."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG_HOME", "DATA_HOME", "STATE_HOME", "RUNTIME_DIR"):
        monkeypatch.setenv(f"XDG_{kind}", str(home))
    monkeypatch.delenv("WEBTOOLS_STORE", raising=False)


@pytest.fixture(scope="session")
def cdp_url():
    with running_chromium() as url:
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
