"""Stores that real processes share."""

import asyncio
import os
import subprocess
import sys

import pytest

import webtools_gui as w


@pytest.fixture
def start_writer(pytestconfig):
    writers = []

    def start(url, run_id, count):
        command = [sys.executable, "-m", "tests.stores.writer", url, run_id, str(count)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        writers.append(subprocess.Popen(command, cwd=pytestconfig.rootpath, text=True, **pipes))
        return writers[-1]

    yield start
    for writer in writers:
        with writer:
            writer.kill()


async def test_a_run_is_followed_live_and_taken_over_when_its_process_is_killed(
    durable_store_url, start_writer, opened
):
    writer = start_writer(durable_store_url, "live", 10_000)
    store = await opened(durable_store_url)
    assert await asyncio.to_thread(writer.stdout.readline) == "1\n"

    seen = []
    while len(seen) < 20:
        for step in await store.load_steps("live", len(seen) + 1, 10):
            assert (await store.load_blob("live", step.state)).startswith(b"page %d" % step.number)
            seen.append(step.number)
    assert seen == list(range(1, len(seen) + 1))
    with pytest.raises(w.RunError, match=f"process {writer.pid} "):
        async with store.lease("live"):
            pass

    writer.kill()
    os.waitid(os.P_PID, writer.pid, os.WEXITED | os.WNOWAIT)  # Dead, though its parent has not noticed.
    confirmed = max(map(int, ["1", *writer.stdout]))
    async with store.lease("live"):
        steps = await store.load_steps("live")
        assert len(steps) >= confirmed
        assert all(step.outcome for step in steps[:confirmed])
        assert await store.load_blob("live", steps[-1].state)
        assert len(steps) - (await store.load_run("live")).steps in (0, 1)


@pytest.mark.parametrize("kind", ["file", "sqlite"])
async def test_processes_create_and_fill_one_store_at_once(kind, store_servers, start_writer, opened):
    url = store_servers.new_url(kind)
    writers = [start_writer(url, f"worker {number}", 25) for number in range(3)]
    for writer in writers:
        writer.communicate()
        assert writer.returncode == 0

    store = await opened(url)
    assert [len(await store.load_steps(run.id)) for run in await store.list_runs()] == [25, 25, 25]
