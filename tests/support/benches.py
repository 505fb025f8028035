"""Fixtures for runs. To use them, import them into a conftest.py or a test file."""

import pytest

from tests.support.stall import open_stall
from webtools_gui.workbench import Workbench


@pytest.fixture
def stall(site):
    return open_stall(site)


@pytest.fixture
async def bench(cdp_url, options):
    async with Workbench(options, store="memory:", cdp_url=cdp_url) as bench:
        yield bench


@pytest.fixture
def finished_run(bench):
    """Run a brain to its end on the bench, and return the view of its run."""

    async def run(url, brain, goal="look around", **limits):
        await bench.start_agent(goal, brain, url=url, **limits)
        await bench.run()
        return bench.view

    return run
