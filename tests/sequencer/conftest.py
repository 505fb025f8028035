import pytest

from webtools_gui.demo import DemoShop
from webtools_gui.workbench import Workbench


@pytest.fixture
def shop():
    with DemoShop() as shop:
        yield shop


@pytest.fixture
async def bench(options, cdp_url):
    async with Workbench(options, store="memory:", cdp_url=cdp_url) as bench:
        yield bench
