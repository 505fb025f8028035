"""`mongodb://` and `mongodb+srv://`: one collection, with a document for each entry.

A standalone server has no transactions. So each change of holder starts an epoch, each document
notes the epoch that wrote it, and no write replaces a document of a later epoch.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pymongo import AsyncMongoClient, ReadPreference, ReplaceOne, WriteConcern
from pymongo.errors import BulkWriteError, DuplicateKeyError, OperationFailure

from webtools_gui.stores.addresses import require_encoded_password
from webtools_gui.stores.backend import CONNECT_S, HEADER, HOLDER, Entries

_DUPLICATE_KEY = 11000


class MongoBackend:
    def __init__(self, url: str) -> None:
        require_encoded_password(url)
        options: dict[str, Any] = {}
        if "serverselectiontimeoutms" not in url.lower():
            options["serverSelectionTimeoutMS"] = CONNECT_S * 1000
        self._client = AsyncMongoClient[dict[str, Any]](url, **options)

    async def open(self) -> None:
        await self._client.aconnect()  # For mongodb+srv, the database's name is known only after this.
        hello = await self._client.admin.command("hello")
        # Asked for a majority, a standalone server answers before its journal is written.
        is_replicated = "setName" in hello or hello.get("msg") == "isdbgrid"
        durable = WriteConcern("majority" if is_replicated else 1, j=True)
        self._entries = self._client.get_default_database("webtools").get_collection(
            "webtools", write_concern=durable, read_preference=ReadPreference.PRIMARY
        )
        # Asking first lets a user who may only read open the store.
        if "name_1" not in await self._entries.index_information():
            await self._entries.create_index("name", partialFilterExpression={"name": HEADER})
        with suppress(OperationFailure):
            await self._entries.create_index("written", sparse=True)

    async def read(self, run: str, names: Sequence[str]) -> Entries:
        return {entry["name"]: entry["data"] async for entry in self._entries.find(_named(run, names))}

    async def existing(self, run: str, names: Sequence[str]) -> set[str]:
        return {entry["name"] async for entry in self._entries.find(_named(run, names), ["name"])}

    async def write(self, run: str, entries: Entries, holder: bytes) -> bool:
        while (epoch := await self._epoch(run, holder)) is not None:
            if await self._replace(run, entries, epoch):
                if HOLDER in entries:
                    return await self._hand_over(run, holder, entries[HOLDER])
                return await self._epoch(run, holder) is not None
        return False

    async def headers(self) -> Entries:
        return {entry["run"]: entry["data"] async for entry in self._entries.find({"name": HEADER})}

    async def latest_headers(self, count: int) -> Entries:
        latest = self._entries.find({"written": {"$gt": 0}}, sort=[("written", -1)], limit=count)
        return {entry["run"]: entry["data"] async for entry in latest}

    async def drop(self, run: str) -> bool:
        others = {"_id": {"$regex": f"^{run}/"}, "name": {"$nin": [HEADER, HOLDER]}}
        if some := [entry["name"] async for entry in self._entries.find(others, ["name"], limit=500)]:
            await self._entries.delete_many(_named(run, some))
            return False
        # The holder's document stays, so that the epochs go on rising if the id is used again.
        await self._entries.delete_one(_named(run, [HEADER]))
        return True

    async def compact(self, is_in_use: bool) -> bool:
        # A hosted server may forbid it, and then uses the space again for new runs.
        with suppress(OperationFailure):
            await self._entries.database.command("compact", self._entries.name)
        return True

    async def close(self) -> None:
        await self._client.close()

    async def _epoch(self, run: str, holder: bytes) -> int | None:
        """The present epoch, if it is this holder's."""
        entry = await self._entries.find_one(_named(run, [HOLDER])) or {"data": b"", "epoch": 0}
        return int(entry["epoch"]) if entry["data"] == holder else None

    async def _replace(self, run: str, entries: Entries, epoch: int) -> bool:
        """Return False if another writer came first."""
        writes = [
            ReplaceOne(
                {"_id": f"{run}/{name}", "epoch": {"$lte": epoch}},
                {"run": run, "name": name, "data": data, "epoch": epoch}
                | ({"written": time.time()} if name == HEADER else {}),
                upsert=True,
            )
            for name, data in entries.items()
            if name != HOLDER
        ]
        try:
            if writes:
                await self._entries.bulk_write(writes)
        except BulkWriteError as error:
            # The error's own text quotes the document, which may hold cookies.
            first = (error.details["writeErrors"] or error.details["writeConcernErrors"])[0]
            if first["code"] != _DUPLICATE_KEY:
                raise OSError(first["errmsg"]) from None
            return False
        return True

    async def _hand_over(self, run: str, holder: bytes, successor: bytes) -> bool:
        try:
            result = await self._entries.update_one(
                {"_id": f"{run}/{HOLDER}", "data": holder},
                {"$set": {"run": run, "name": HOLDER, "data": successor}, "$inc": {"epoch": 1}},
                upsert=not holder,
            )
        except DuplicateKeyError:
            return False
        return bool(result.matched_count or result.did_upsert)


def _named(run: str, names: Sequence[str]) -> dict[str, Any]:
    return {"_id": {"$in": [f"{run}/{name}" for name in names]}}
