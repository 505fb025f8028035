import contextlib
import subprocess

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


@pytest.fixture
def certificate(tmp_path):
    """A made-up certificate's file, and its key's."""
    certificate, key = str(tmp_path / "own.pem"), str(tmp_path / "own.key")
    making = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    naming = [
        "-subj",
        "/CN=own",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
        "-keyout",
        key,
        "-out",
        certificate,
    ]
    subprocess.run([*making, *naming], check=True, capture_output=True)
    return certificate, key
