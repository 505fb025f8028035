"""Stores by URL. A new store is a backend and a line in `_KINDS`."""

import asyncio
import os
import pkgutil
import re
from typing import NamedTuple
from urllib.parse import quote

import platformdirs

from webtools_gui.installation import how_to_add
from webtools_gui.model.errors import StoreError, StoreUrlError
from webtools_gui.redaction.credentials import mask_url
from webtools_gui.stores.addresses import local_path
from webtools_gui.stores.backend import Backend, OnDisk
from webtools_gui.stores.database import Database, reporting
from webtools_gui.stores.protocol import RunStore
from webtools_gui.stores.store import Store


class _Kind(NamedTuple):
    backend: str
    extra: str | None = None


_KINDS = {
    "memory": _Kind("memory:MemoryBackend"),
    "file": _Kind("file:FileBackend"),
    "sqlite": _Kind("sqlite:SqliteBackend"),
    "redis": _Kind("redis:RedisBackend", "redis"),
    "rediss": _Kind("redis:RedisBackend", "redis"),
    "mongodb": _Kind("mongodb:MongoBackend", "mongodb"),
    "mongodb+srv": _Kind("mongodb:MongoBackend", "mongodb"),
    "cosmos": _Kind("cosmos:CosmosBackend", "cosmos"),
}


def default_store_url() -> str:
    """The store of the window and the command line."""
    path = platformdirs.user_data_path("webtools", appauthor=False) / "runs.db"
    return os.environ.get("WEBTOOLS_STORE", "").strip() or f"sqlite:///{quote(path.as_posix(), safe='/: ')}"


def absolute_url(url: str) -> str:
    """The same store, for a process that has another working folder."""
    found = re.fullmatch(r"(?i:(sqlite:///|file:(?://)?))(?!/|:memory:|localhost/)(.+)", url.strip())
    if not found:
        return url
    start = "sqlite:///" if found[1].lower().startswith("sqlite") else "file://"
    return start + quote(local_path(found[2]).as_posix(), safe="/: ")


async def open_store(url: str, *, create: bool = True) -> RunStore:
    """Open the store that `url` names. The caller closes it.

    A new store is created. Without `create`, a file or folder that is not there is a `StoreUrlError`.
    """
    scheme, colon, rest = url.strip().partition(":")
    scheme = scheme.lower()
    if not colon or scheme not in _KINDS:
        raise StoreUrlError(
            f"{mask_url(url)!r} is not a store's URL. Use memory:, file:///dir, sqlite:///file.db, "
            "redis://host, mongodb://host or cosmos://host."
        )
    url = f"{scheme}:{rest}"
    backend_class = await asyncio.to_thread(_import_backend, _KINDS[scheme])
    async with reporting(url, "open"):
        backend: Backend = await asyncio.to_thread(backend_class, url)
        is_missing = not create and isinstance(backend, OnDisk) and not await backend.is_there()
    if is_missing:
        raise StoreUrlError(f"There is no store at {absolute_url(url)}. Check its path.")
    store = Store(Database(backend, url))
    try:
        await store.open()
    except BaseException:
        await store.close()
        raise
    return store


def _import_backend(kind: _Kind) -> type:
    try:
        backend_class: type = pkgutil.resolve_name(f"{__package__}.{kind.backend}")
    except ImportError as error:
        raise StoreError(
            f"This store needs the extra webtools-gui[{kind.extra}] ({error}). "
            f"Run: {how_to_add(str(kind.extra))}"
        ) from error
    return backend_class
