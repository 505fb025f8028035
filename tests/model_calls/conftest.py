import pytest

from tests.capture.conftest import browser_path, certificate, link_server, model, programs  # noqa: F401
from tests.support.provider import Provider


@pytest.fixture
async def provider():
    async with Provider() as provider:
        yield provider
