import contextlib

import pytest

from tests.support.model_server import ModelServer
from tests.support.outside import link_server  # noqa: F401
from tests.support.programs import Programs
from webtools_gui.browser.launch.executable import find_browser


@pytest.fixture(scope="session")
def browser_path():
    return find_browser()


@pytest.fixture
async def programs(browser_path, tmp_path, site):
    async with contextlib.AsyncExitStack() as stack:
        yield Programs(tmp_path, site, browser_path, stack)


@pytest.fixture
def model(programs):
    with ModelServer() as server:
        programs.env["OPENAI_BASE_URL"] = server.model_url
        yield server
