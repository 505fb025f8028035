import contextlib
import os

import pytest

from tests.support.stores import DURABLE_KINDS, durable_store_url, store_servers  # noqa: F401
from webtools_gui.stores.registry import open_store

ACCOUNT = ["cosmos-account"] if os.environ.get("WEBTOOLS_TEST_COSMOS") else []


@pytest.fixture
async def opened():
    """Like `open_store`, and closes the store after the test."""
    async with contextlib.AsyncExitStack() as stack:

        async def opened(url):
            store = await open_store(url)
            stack.push_async_callback(store.close)
            return store

        yield opened


@pytest.fixture(params=["memory", *DURABLE_KINDS, *ACCOUNT])
async def store(request, store_servers, opened):  # noqa: F811
    store = await opened(store_servers.new_url(request.param))
    # An account's container is used again by each test, and must not be one with somebody's runs in it.
    assert await store.list_runs() == [], "The tests need an empty store"
    yield store
    if request.param in ACCOUNT:
        for run in await store.list_runs():
            await store.delete_run(run.id)
