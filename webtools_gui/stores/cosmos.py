"""`cosmos://:KEY@host/database/container`: a partition for each run, and an item for each entry."""

import base64
import os
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote, urlsplit

import aiohttp  # noqa: F401  (The SDK needs it, but would say so only at its first request.)
from azure.cosmos import PartitionKey
from azure.cosmos.aio import CosmosClient
from azure.cosmos.exceptions import CosmosBatchOperationError, CosmosResourceNotFoundError

from webtools_gui.stores.backend import CONNECT_S, HEADER, HOLDER, MAX_ENTRIES, Entries

_INDEXING: dict[str, Any] = {"includedPaths": [{"path": "/*"}], "excludedPaths": [{"path": "/data/?"}]}
_HOLDER_CHANGED = (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT, HTTPStatus.PRECONDITION_FAILED)


class CosmosBackend:
    def __init__(self, url: str) -> None:
        # Split by hand, so that a key can be pasted as Azure shows it, slashes and all.
        credentials, _, rest = url.removeprefix("cosmos://").rpartition("@")
        key = unquote(credentials.rpartition(":")[2]) or os.environ.get("WEBTOOLS_COSMOS_KEY")
        address = urlsplit(f"//{rest}")
        names = [unquote(name) for name in address.path.split("/") if name]
        if not address.hostname or len(names) > 2 or address.query not in ("", "tls=true", "tls=false"):
            raise ValueError("write cosmos://HOST/DATABASE/CONTAINER, with ?tls=false for an emulator")
        if not key:
            raise ValueError("put the account's key in WEBTOOLS_COSMOS_KEY, or write cosmos://:KEY@HOST")
        if len(key) % 4:
            raise ValueError("the account's key is not whole: copy it again")
        self._database_name, self._container_name = names + ["webtools", "runs"][len(names) :]
        scheme = "http" if address.query == "tls=false" else "https"
        self._client = CosmosClient(
            f"{scheme}://{address.netloc}",
            key,
            connection_timeout=CONNECT_S,
            retry_connect=1,
            retry_read=1,
            retry_throttle_total=1000,  # The store's own deadline ends the waiting.
            no_response_on_write=True,
            enable_endpoint_discovery=scheme == "https",
        )

    async def open(self) -> None:
        await self._client.__aenter__()
        database = await self._client.create_database_if_not_exists(self._database_name)
        self._container = await database.create_container_if_not_exists(
            self._container_name, PartitionKey("/run"), indexing_policy=_INDEXING
        )
        if (await self._container.read())["partitionKey"]["paths"] != ["/run"]:
            raise ValueError("the container's partition key must be /run")

    async def read(self, run: str, names: Sequence[str]) -> Entries:
        return {item["id"]: _data(item) for item in await self._select("c.id, c.data", run, names)}

    async def existing(self, run: str, names: Sequence[str]) -> set[str]:
        return {item["id"] for item in await self._select("c.id", run, names)}

    async def write(self, run: str, entries: Entries, holder: bytes) -> bool:
        writes = [("upsert", (_item(run, name, data),)) for name, data in entries.items() if name != HOLDER]
        successor = _item(run, HOLDER, entries.get(HOLDER, holder))
        while True:
            guard: tuple[str, tuple[Any, ...], dict[str, Any]]
            try:
                current = await self._container.read_item(HOLDER, run)
                found, guard = (
                    _data(current),
                    ("replace", (HOLDER, successor), {"if_match_etag": current["_etag"]}),
                )
            except CosmosResourceNotFoundError:
                found, guard = b"", ("create", (successor,), {})
            if found != holder:
                return False
            try:
                await self._container.execute_item_batch([guard, *writes], run)
                return True
            except CosmosBatchOperationError as error:
                if error.error_index != 0 or error.status_code not in _HOLDER_CHANGED:
                    raise

    async def headers(self) -> Entries:
        return await self._headers_by("SELECT c.run, c.data FROM c WHERE c.id = @id")

    async def latest_headers(self, count: int) -> Entries:
        return await self._headers_by(
            f"SELECT TOP {count} c.run, c.data FROM c WHERE c.id = @id ORDER BY c._ts DESC"
        )

    async def _headers_by(self, query: str) -> Entries:
        items = self._container.query_items(query, parameters=[{"name": "@id", "value": HEADER}])
        return {item["run"]: _data(item) async for item in items}

    async def drop(self, run: str) -> bool:
        items = self._container.query_items(f"SELECT TOP {MAX_ENTRIES} c.id FROM c", partition_key=run)
        names = {item["id"] async for item in items}
        is_last = len(names) < MAX_ENTRIES
        if deletions := [("delete", (name,)) for name in (names if is_last else names - {HEADER, HOLDER})]:
            await self._container.execute_item_batch(deletions, run)
        return is_last

    async def close(self) -> None:
        await self._client.close()

    async def _select(self, fields: str, run: str, names: Sequence[str]) -> list[dict[str, Any]]:
        items = self._container.query_items(
            f"SELECT {fields} FROM c WHERE ARRAY_CONTAINS(@names, c.id)",
            parameters=[{"name": "@names", "value": list(names)}],
            partition_key=run,
        )
        return [item async for item in items]


def _item(run: str, name: str, data: bytes) -> dict[str, str]:
    return {"id": name, "run": run, "data": base64.b64encode(data).decode()}


def _data(item: dict[str, Any]) -> bytes:
    return base64.b64decode(item["data"])
