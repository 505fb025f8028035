"""The little that differs between stores: named entries of bytes, grouped by run."""

import asyncio
import functools
from collections.abc import Callable, Coroutine, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, runtime_checkable

HEADER = "run"
HOLDER = "holder"
BLOB_PREFIX = "blob-"

CONNECT_S = 4

MAX_WRITE_BYTES = 1_000_000
"""Cosmos DB takes 2 MB in an item and in a batch, and base64 adds a third."""
MAX_ENTRIES = 90
"""Cosmos DB takes 100 operations in a batch."""

Entries = Mapping[str, bytes]


class Backend(Protocol):
    """What `Store` needs of a database. Any exception means that the database failed.

    `run` and the names are short, of lower-case letters, digits, `-` and `.`. A call has at most
    `MAX_ENTRIES` names, and a write at most `MAX_WRITE_BYTES`. Only a blob may hold a line break.
    """

    async def open(self) -> None: ...

    async def read(self, run: str, names: Sequence[str]) -> Entries:
        """Return those of the entries that exist."""

    async def existing(self, run: str, names: Sequence[str]) -> set[str]:
        """Return those of the names that exist, without the cost of reading them."""

    async def write(self, run: str, entries: Entries, holder: bytes) -> bool:
        """Write the entries in order and for good, but only while the run's `HOLDER` entry is `holder`.

        A run with no such entry has the holder `b""`.
        """

    async def headers(self) -> Entries:
        """The `HEADER` entry of each run."""

    async def drop(self, run: str) -> bool:
        """Remove some or all of a run's entries, and say if none is left. A long run may take many calls.

        The header goes last, so that what a crash leaves is still listed.
        """

    async def close(self) -> None: ...


@runtime_checkable
class KeepsVersions(Protocol):
    """A backend whose files still hold an entry after it was written over."""

    async def purge(self, run: str, names: Sequence[str]) -> None:
        """Leave only the latest version of these entries, and of every blob."""


@runtime_checkable
class KnowsLatest(Protocol):
    """A backend that finds the runs last written without reading the others."""

    async def latest_headers(self, count: int) -> Entries:
        """Return the latest headers.

        It may miss runs that an earlier release wrote. All headers are then read.
        """


@runtime_checkable
class Compacts(Protocol):
    """A backend whose files do not shrink by themselves when runs are dropped."""

    async def compact(self, is_in_use: bool) -> bool:
        """Give the free space back, unless that would hold up other writers, if `is_in_use`."""


@runtime_checkable
class OnDisk(Protocol):
    """A backend that `open` makes a file or a folder for."""

    async def is_there(self) -> bool:
        """Return whether the store's file or folder exists. It is asked before `open`."""


class Blocking:
    """A backend whose calls block. They run in order, on a thread of its own."""

    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1, thread_name_prefix="store")


B = TypeVar("B", bound=Blocking)
P = ParamSpec("P")
R = TypeVar("R")


def in_thread(method: Callable[Concatenate[B, P], R]) -> Callable[Concatenate[B, P], Coroutine[Any, Any, R]]:
    @functools.wraps(method)
    async def awaitable(self: B, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await asyncio.wrap_future(self.thread.submit(method, self, *args, **kwargs))

    return awaitable
