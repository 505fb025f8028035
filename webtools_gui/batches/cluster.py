"""Attempts on the workers of a Dask cluster. Dask gives the attempt of a worker that dies to another."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from webtools_gui.batches.attempts import OPTIONS, TaskAttempt, make_attempt
from webtools_gui.installation import how_to_add
from webtools_gui.model.errors import RunError
from webtools_gui.model.run import Run
from webtools_gui.workbench import Workbench

_CONNECT_SECONDS = 10


@asynccontextmanager
async def on_cluster(address: str) -> AsyncIterator[Callable[[TaskAttempt], Awaitable[Run]]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise RunError(
            f"--cluster needs the extra webtools-gui[cluster]. Run: {how_to_add('cluster')}"
        ) from None

    async def make(attempt: TaskAttempt) -> Run:
        try:
            run: Run = await client.submit(_on_worker, attempt, pure=False)
        except KilledWorker:
            raise RunError(f"Each worker that took the attempt {attempt.run_id} died") from None
        return run

    try:
        client = await Client(address, asynchronous=True, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RunError(f"The Dask scheduler at {address} cannot be reached: {error}") from None
    async with client:
        yield make


def _on_worker(attempt: TaskAttempt) -> Run:
    """Make an attempt on a worker. With the worker's own browser, and the keys of its own environment."""

    async def make() -> Run:
        async with Workbench(OPTIONS, store=attempt.store_url) as host:
            return await make_attempt(attempt, host)

    return asyncio.run(make())
