import pytest

from tests.support.chromium import running_chromium
from tests.support.user import User


@pytest.fixture(scope="session")
def cdp_url():
    """What a page does is tested in the whole browser, which is what users get."""
    with running_chromium() as url:
        yield url


@pytest.fixture
def user(session, site):
    return User(session, site)
