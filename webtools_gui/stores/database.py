"""A backend as the rest of the store uses it: with no limit on a write, and failing in plain words."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Iterator, Sequence

from webtools_gui.model.errors import StoreError
from webtools_gui.redaction.credentials import mask_url, masker_for_url
from webtools_gui.stores.backend import (
    MAX_ENTRIES,
    MAX_WRITE_BYTES,
    Backend,
    Compacts,
    Entries,
    KeepsVersions,
    KnowsLatest,
)

TIMEOUT_S = 15.0
_COMPACTING_S = 3600.0

# PyMongo follows the cause with a dump of its own state.
_CLIENT_STATE = re.compile(r"(?: \(configured timeouts|, Timeout: |, full error).*", re.S)


@contextlib.asynccontextmanager
async def reporting(url: str, action: str, seconds: float | None = None) -> AsyncIterator[None]:
    """Turn a failure or a long silence into a `StoreError`."""
    seconds = seconds or TIMEOUT_S
    try:
        async with asyncio.timeout(seconds) as deadline:
            yield
    except Exception as error:
        cause = f"no answer in {seconds:g} s" if deadline.expired() else str(error) or type(error).__name__
        cause = _CLIENT_STATE.sub("", masker_for_url(url).mask(cause))
        # Not chained, because a traceback would show the client's message unmasked.
        raise StoreError(f"Cannot {action} the store {mask_url(url)}: {cause}") from None


class Database:
    def __init__(self, backend: Backend, url: str) -> None:
        self._backend = backend
        self._url = url

    async def open(self) -> None:
        async with reporting(self._url, "open"):
            await self._backend.open()

    async def read(self, run: str, names: Sequence[str]) -> Entries:
        async with reporting(self._url, "read"):
            return await self._backend.read(run, names)

    async def existing(self, run: str, names: Sequence[str]) -> set[str]:
        found: set[str] = set()
        for start in range(0, len(names), MAX_ENTRIES):
            async with reporting(self._url, "write to"):  # It is asked only before a write.
                found |= await self._backend.existing(run, names[start : start + MAX_ENTRIES])
        return found

    async def write(self, run: str, entries: Entries, holder: bytes) -> bool:
        for batch in _batches(entries):
            async with reporting(self._url, "write to"):
                if not await self._backend.write(run, batch, holder):
                    return False
        return True

    async def purge(self, run: str, names: Sequence[str]) -> None:
        if isinstance(self._backend, KeepsVersions):
            for start in range(0, len(names), MAX_ENTRIES):
                async with reporting(self._url, "write to"):
                    await self._backend.purge(run, names[start : start + MAX_ENTRIES])

    async def headers(self, count: int | None = None) -> Entries:
        """Return the runs' headers. At least the `count` that were written last."""
        async with reporting(self._url, "read"):
            backend = self._backend
            if (
                count
                and isinstance(backend, KnowsLatest)
                and len(latest := await backend.latest_headers(count)) >= count
            ):
                return latest
            return await self._backend.headers()

    async def drop(self, run: str) -> None:
        is_gone = False
        while not is_gone:
            async with reporting(self._url, "delete from"):
                is_gone = await self._backend.drop(run)

    async def compact(self, is_in_use: bool) -> bool:
        async with reporting(self._url, "give back the free space of", _COMPACTING_S):
            return await self._backend.compact(is_in_use) if isinstance(self._backend, Compacts) else True

    async def close(self) -> None:
        # Every write was made for good when it returned, so a failure here loses nothing.
        with contextlib.suppress(StoreError):
            async with reporting(self._url, "close"):
                await self._backend.close()


def _batches(entries: Entries) -> Iterator[Entries]:
    batch: dict[str, bytes] = {}
    for name, data in entries.items():
        if len(batch) == MAX_ENTRIES or sum(map(len, batch.values())) + len(data) > MAX_WRITE_BYTES:
            yield batch
            batch = {}
        batch[name] = data
    yield batch
