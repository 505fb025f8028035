"""A store that is down, silent, full or throttled."""

import asyncio
import contextlib
import os
import signal
import sqlite3
import traceback

import pytest
import redis

import webtools_gui as w
from tests.support import cosmos
from tests.support.stored_runs import blobs_of, decided, files_limited_to, save_steps
from tests.support.stores import PASSWORD
from webtools_gui.stores import database, mongodb

RUN = w.Run(id="faults")
SERVERS = ["redis", "mongodb", "cosmos"]


@contextlib.contextmanager
def failing(match, *secrets):
    with pytest.raises(w.StoreError, match=match) as caught:
        yield
    told = "".join(traceback.format_exception(caught.value))
    assert not [secret for secret in (PASSWORD, cosmos.KEY, *secrets) if secret in told]
    assert len(str(caught.value)) < 400


@pytest.mark.parametrize("kind", SERVERS)
async def test_a_server_that_was_killed_works_again_once_it_is_back(kind, store_servers, opened, monkeypatch):
    url, server = store_servers.new_url(kind), store_servers.server(kind)
    store = await opened(url)
    monkeypatch.setattr(mongodb, "CONNECT_S", 0.2)
    try:
        async with store.lease(RUN.id):
            steps = await save_steps(store, RUN, 2)
            server.stop()
            with failing(f"Cannot write to the store {kind}://.*127.0.0.1"):
                await store.save_step(RUN, decided(3), {})
            with failing("Cannot open the store .*127.0.0.1"):
                await opened(url)
    finally:
        server.start()

    async with store.lease(RUN.id):
        steps.append(decided(3))
        await store.save_step(RUN, steps[-1], {})
    assert await store.load_steps(RUN.id) == steps


@pytest.mark.parametrize("kind", ["redis", "cosmos"])
async def test_a_restart_between_two_steps_goes_unnoticed(kind, store_servers, opened):
    store, server = await opened(store_servers.new_url(kind)), store_servers.server(kind)
    async with store.lease(RUN.id):
        await store.save_step(RUN, decided(1), {})
        server.stop()
        server.start()
        await store.save_step(RUN, decided(2), {})
    assert len(await store.load_steps(RUN.id)) == 2


@pytest.mark.parametrize("kind", ["redis", "mongodb"])
async def test_a_silent_server_is_given_up_on(kind, store_servers, opened, monkeypatch):
    store, process = await opened(store_servers.new_url(kind)), store_servers.server(kind).process
    await store.save_run(RUN)
    with monkeypatch.context() as impatient:
        impatient.setattr(database, "TIMEOUT_S", 0.2)
        process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED)
        try:
            with failing("no answer in 0.2 s"):
                await store.load_run("another")
        finally:
            process.send_signal(signal.SIGCONT)
    assert await store.load_run(RUN.id) == RUN


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("redis", "invalid username-password"),
        ("mongodb", "Authentication failed"),
        ("cosmos", "Unauthorized"),
    ],
)
async def test_a_wrong_password_is_named_and_not_shown(kind, cause, store_servers, opened):
    wrong = "d3Jvbmcga2V5"
    user = "nobody" if kind == "mongodb" else ""
    address = store_servers.new_url(kind).partition("://")[2].rpartition("@")[2]
    with failing(cause, wrong):
        await opened(f"{kind}://{user}:{wrong}@{address}")


@pytest.mark.parametrize("kind", ["file", "sqlite"])
async def test_a_full_disk_loses_only_the_write_that_met_it(kind, store_servers, opened):
    store = await opened(store_servers.new_url(kind))
    async with store.lease(RUN.id):
        steps = await save_steps(store, RUN, 2)
        for step, blobs in [(decided(3), blobs_of(bytes(400_000))), (decided(3, "long" * 100_000), {})]:
            with failing("Cannot write to the store"), files_limited_to(300_000):
                await store.save_step(RUN, step, blobs)
            assert await store.load_steps(RUN.id) == steps
        await store.save_step(RUN, step, {})
    assert await store.load_steps(RUN.id) == [*steps, step]


async def test_a_full_redis_says_so_and_can_be_read(store_servers, opened):
    url = store_servers.new_url("redis")
    store = await opened(url)
    steps = await save_steps(store, RUN, 1)
    with redis.Redis.from_url(url) as admin:
        admin.config_set("maxmemory", 1)
        try:
            with failing("maxmemory"):
                await store.save_step(RUN, decided(2), {})
            assert await store.load_steps(RUN.id) == steps
            await store.delete_run(RUN.id)
        finally:
            admin.config_set("maxmemory", 0)
    assert await store.list_runs() == []


async def test_a_full_cosmos_partition_says_so_and_can_be_deleted(store_servers, opened, monkeypatch):
    store = await opened(store_servers.new_url("cosmos"))
    await save_steps(store, RUN, 1)
    monkeypatch.setattr(store_servers.server("cosmos"), "is_full", True)
    with failing("maximum size"):
        await store.save_step(RUN, decided(2), {})
    await store.delete_run(RUN.id)
    assert await store.list_runs() == []


async def test_cosmos_waits_out_throttling_and_follows_pages(store_servers, opened, monkeypatch):
    store, server = await opened(store_servers.new_url("cosmos")), store_servers.server("cosmos")
    monkeypatch.setattr(server, "page_size", 2)
    server.throttled = 12
    steps = await save_steps(store, RUN, 7)
    server.throttled += 3
    assert await store.load_steps(RUN.id) == steps
    assert server.throttled == 0


async def test_waiting_for_a_locked_sqlite_file_leaves_the_event_loop_free(tmp_path, opened):
    store = await opened(f"sqlite:///{tmp_path}/runs.db")
    with contextlib.closing(sqlite3.connect(tmp_path / "runs.db")) as other:
        async with store.lease(RUN.id):
            other.execute("BEGIN IMMEDIATE")
            saving = asyncio.create_task(store.save_run(RUN))
            assert (await asyncio.wait([saving], timeout=0.05))[1] == {saving}
            other.rollback()
            await saving
    assert await store.load_run(RUN.id) == RUN
