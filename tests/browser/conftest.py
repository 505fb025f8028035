import pytest

from tests.support.user import User


@pytest.fixture
def user(session, site):
    return User(session, site)
