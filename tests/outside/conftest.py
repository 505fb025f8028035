import pytest

from tests.support.benches import bench  # noqa: F401
from tests.support.outside import PLANTS, receiving


@pytest.fixture
async def reception(bench):  # noqa: F811
    async with receiving(bench) as reception:
        yield reception


@pytest.fixture
def plants(site):
    return site.page(PLANTS)
