import asyncio
import contextlib
import time
from types import SimpleNamespace

import pytest

import webtools_gui as w
from tests.support.stored_runs import decided
from webtools_gui.stores import leases
from webtools_gui.stores.layout import key_of

RUN = w.Run(id="shared")


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=time.time(), time=lambda: clock.now)
    monkeypatch.setattr(leases, "time", clock)
    return clock


@pytest.fixture
async def pair(durable_store_url, opened):
    return await opened(durable_store_url), await opened(durable_store_url)


async def test_only_the_holder_writes(pair):
    first, second = pair
    async with first.lease(RUN.id):
        assert await second.is_leased(RUN.id)
        with pytest.raises(w.RunError, match="in use"):
            await second.save_run(RUN)
    async with second.lease(RUN.id):
        await second.save_run(RUN)
    assert await first.list_runs() == [RUN]


async def test_one_of_many_contenders_wins(durable_store_url, opened):
    stores = [await opened(durable_store_url) for _ in range(4)]
    for _ in range(5):
        async with contextlib.AsyncExitStack() as held:
            attempts = [held.enter_async_context(store.lease(RUN.id)) for store in stores]
            results = await asyncio.gather(*attempts, return_exceptions=True)
            assert sum(isinstance(result, w.RunError) for result in results) == 3
            await stores[results.index(None)].save_run(RUN)


async def test_another_machine_loses_its_lease_by_expiry_and_can_write_no_more(pair, clock, monkeypatch):
    far, near = pair
    monkeypatch.setattr(leases, "LEASE_S", 6000)  # So that it is not renewed during the test.
    async with contextlib.AsyncExitStack() as far_lease:
        with monkeypatch.context() as elsewhere:
            elsewhere.setattr(leases, "pid_namespace", lambda: "another machine")
            elsewhere.setattr(leases, "os", SimpleNamespace(getpid=lambda: 2**30))
            await far_lease.enter_async_context(far.lease(RUN.id))
        clock.now += 5999
        assert await near.is_leased(RUN.id)
        clock.now += 2

        async with near.lease(RUN.id):
            step = decided(1, "near")
            await near.save_step(RUN, step, {})
            with pytest.raises(w.StoreError, match="was lost"):
                await far.save_step(RUN, decided(1, "far"), {})
            await far_lease.aclose()
            assert await far.is_leased(RUN.id)
            assert await near.load_steps(RUN.id) == [step]


async def test_a_lease_is_renewed_while_its_holder_is_idle(pair, clock, monkeypatch):
    holder, watcher = pair
    monkeypatch.setattr(leases, "LEASE_S", 0.1)
    async with holder.lease(RUN.id), asyncio.timeout(30):
        clock.now += 3600
        while not await watcher.is_leased(RUN.id):
            pass
        await holder.save_run(RUN)


async def test_a_cancelled_driver_gives_up_its_lease(store):
    holding = asyncio.Event()

    async def drive():
        async with store.lease(RUN.id):
            holding.set()
            await asyncio.Future()

    task = asyncio.create_task(drive())
    await holding.wait()
    task.cancel()
    await asyncio.wait([task])
    assert await store._database.read(key_of(RUN.id), ["holder"]) == {"holder": b""}


async def test_mongodb_refuses_a_write_that_passed_its_check_before_a_takeover(store_servers, opened):
    store = await opened(store_servers.new_url("mongodb"))
    backend, run = store._database._backend, key_of(RUN.id)
    stale_epoch = await backend._epoch(run, b"")
    async with store.lease(RUN.id):
        await store.save_run(RUN)
        assert not await backend._replace(run, {"run": b"stale"}, stale_epoch)
    assert await store.load_run(RUN.id) == RUN
