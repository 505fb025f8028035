"""Attempts on the workers of a Dask cluster. Dask gives the attempt of a worker that dies to another."""

import asyncio
import pickle
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from webtools_gui.batches.attempts import OPTIONS, TaskAttempt, make_attempt
from webtools_gui.installation import how_to_add
from webtools_gui.model.errors import RunError, WebToolsError
from webtools_gui.model.run import Run
from webtools_gui.workbench import Workbench

_CONNECT_SECONDS = 10


@asynccontextmanager
async def on_cluster(address: str) -> AsyncIterator[Callable[[TaskAttempt], Awaitable[Run]]]:
    try:
        from distributed import Client, KilledWorker
        from distributed.protocol.pickle import dumps
    except ImportError:
        raise RunError(
            f"--cluster needs the extra webtools-gui[cluster]. Run: {how_to_add('cluster')}"
        ) from None

    # A scheduler unpickles what it passes on. So it gets bytes, and a local function, which goes by value.
    def on_worker(pickled: bytes) -> tuple[bool, str]:
        try:
            from webtools_gui.batches.cluster import make_pickled
        except ImportError as error:
            return False, f"A Dask worker cannot load WebTools ({error}). Install it on each worker"
        return make_pickled(pickled)

    async def make(attempt: TaskAttempt) -> Run:
        try:
            is_made, said = await client.submit(on_worker, dumps(attempt), pure=False)
        except KilledWorker:
            raise RunError(f"Each worker that took the attempt {attempt.run_id} died") from None
        if not is_made:
            raise RunError(said)
        return Run.model_validate_json(said)

    try:
        client = await Client(address, asynchronous=True, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RunError(f"The Dask scheduler at {address} cannot be reached: {error}") from None
    async with client:
        yield make


def make_pickled(pickled: bytes) -> tuple[bool, str]:
    """Make an attempt with a worker's own browser and keys. Return True and its header, or False and why."""
    attempt: TaskAttempt = pickle.loads(pickled)

    async def make() -> Run:
        async with Workbench(OPTIONS, store=attempt.store_url) as host:
            return await make_attempt(attempt, host)

    try:
        return True, asyncio.run(make()).model_dump_json()
    except WebToolsError as error:
        return False, str(error)
