"""The one `RunStore`. Its backend decides where the entries go."""

import asyncio
import contextlib
import itertools
import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import TypeVar, cast

from webtools_gui.model.batch import parse_header
from webtools_gui.model.errors import StoreError
from webtools_gui.model.run import Run, Step
from webtools_gui.stores import layout
from webtools_gui.stores.backend import HEADER, MAX_ENTRIES
from webtools_gui.stores.blobs import digest_of
from webtools_gui.stores.database import Database
from webtools_gui.stores.layout import key_of
from webtools_gui.stores.leases import Leases
from webtools_gui.stores.migrations import upgrade_step

V = TypeVar("V", bound=Run | Step)

_DIGEST = re.compile("[0-9a-f]{64}")
_log = logging.getLogger(__name__)


class DamagedError(StoreError):
    """An entry is missing, or is not what was written."""


class Store:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._leases = Leases(database)

    async def open(self) -> None:
        await self._database.open()
        if marker := await self._database.read(layout.OWN_KEY, [layout.MARKER]):
            with contextlib.suppress(ValueError):  # Each entry has its version too.
                layout.unwrap(marker[layout.MARKER])
        else:
            await self._database.write(layout.OWN_KEY, {layout.MARKER: layout.wrap()}, b"")

    async def list_runs(self, limit: int | None = None) -> list[Run]:
        runs = []
        for key, data in (await self._database.headers(limit)).items():
            try:
                runs.append(await self._decode(key, data, Run, f"The header of the run under {key}"))
            except DamagedError as error:
                _log.warning("%s", error)
            await asyncio.sleep(0)
        return sorted(runs, key=lambda run: run.updated_at, reverse=True)[:limit]

    async def load_run(self, run_id: str) -> Run | None:
        if entries := await self._database.read(key_of(run_id), [HEADER]):
            return await self._decode(key_of(run_id), entries[HEADER], Run, f"The header of run {run_id!r}")
        return None

    async def load_steps(self, run_id: str, start: int = 1, limit: int | None = None) -> list[Step]:
        key, steps = key_of(run_id), list[Step]()
        wanted = itertools.islice(itertools.count(max(start, 1)), None if limit is None else max(limit, 0))
        while numbers := list(itertools.islice(wanted, MAX_ENTRIES)):
            entries = await self._database.read(key, [layout.step_name(number) for number in numbers])
            for number in numbers[: len(entries)]:
                what = f"Step {number} of run {run_id!r}"
                # A writer may add steps while they are read, so a gap gets a second look.
                name = layout.step_name(number)
                data = entries.get(name) or (await self._database.read(key, [name])).get(name)
                if data is None:
                    raise DamagedError(f"{what} is missing from the store.")
                steps.append(await self._decode(key, data, Step, what))
            if len(entries) < len(numbers):
                break
            await asyncio.sleep(0)  # The memory store never waits, and the window shares this loop.
        return steps

    async def load_blob(self, run_id: str, digest: str) -> bytes:
        return await self._load_blob(key_of(run_id), digest, f"Blob {digest} of run {run_id!r}")

    async def save_run(self, run: Run) -> None:
        await self._leases.write(run.id, layout.value_entries(HEADER, run))

    async def save_step(self, run: Run, step: Step, blobs: Mapping[str, bytes]) -> None:
        if not all(map(_DIGEST.fullmatch, blobs)):
            raise StoreError("A blob must be named by its SHA-256 hash.")
        names = [*map(layout.piece_name, blobs), *map(layout.successor_name, blobs)]
        stored = await self._database.existing(key_of(run.id), names)
        entries: dict[str, bytes] = {}
        for digest, data in blobs.items():
            if layout.piece_name(digest) not in stored or layout.successor_name(digest) in stored:
                entries |= layout.blob_entries(digest, data)
        entries |= layout.value_entries(layout.step_name(step.number), step)
        entries |= layout.value_entries(HEADER, run)
        await self._leases.write(run.id, entries)

    async def erase_replaced(
        self, run_id: str, numbers: Sequence[int], successors: Mapping[str, str | None]
    ) -> None:
        for digest, successor in successors.items():
            data = await self.load_blob(run_id, digest)
            emptied = dict.fromkeys(layout.blob_entries(digest, data), b"")
            await self._leases.write(
                run_id, {layout.successor_name(digest): (successor or "").encode(), **emptied}
            )
        await self._database.purge(key_of(run_id), [HEADER, *map(layout.step_name, numbers)])

    async def delete_run(self, run_id: str) -> None:
        async with contextlib.AsyncExitStack() as stack:
            await self._leases.require_free(run_id)
            # A full store cannot grant a lease, yet deleting is how it is repaired.
            with contextlib.suppress(StoreError):
                await stack.enter_async_context(self.lease(run_id))
            await self._database.drop(key_of(run_id))

    async def compact(self, *, is_in_use: bool = True) -> bool:
        return await self._database.compact(is_in_use)

    def lease(self, run_id: str) -> AbstractAsyncContextManager[None]:
        return self._leases.hold(run_id)

    async def is_leased(self, run_id: str) -> bool:
        return await self._leases.is_taken(run_id)

    async def close(self) -> None:
        await self._database.close()

    async def _decode(self, key: str, data: bytes, kind: type[V], what: str) -> V:
        try:
            fields = layout.unwrap(data)
            if "blob" in fields:
                fields = layout.unwrap(await self._load_blob(key, str(fields["blob"]), what))
            value = fields.get("value")
            if kind is Step:
                return cast(V, Step.model_validate(upgrade_step(value, fields["format"])))
            return cast(V, parse_header(value))
        except ValueError as error:
            raise DamagedError(f"{what} is damaged in the store.") from error

    async def _load_blob(self, key: str, digest: str, what: str) -> bytes:
        pieces: list[bytes] = []
        while not pieces or len(pieces[-1]) == layout.PIECE_BYTES:
            name = layout.piece_name(digest, len(pieces))
            if not _DIGEST.fullmatch(digest) or not (found := await self._database.read(key, [name])):
                raise DamagedError(f"{what} is missing from the store.")
            pieces.append(found[name])
        data = b"".join(pieces)
        if await asyncio.to_thread(digest_of, data) == digest:
            return data
        name = layout.successor_name(digest)
        if (successor := (await self._database.read(key, [name])).get(name)) is None:
            raise DamagedError(f"{what} is damaged in the store.")
        return successor and await self._load_blob(key, successor.decode(errors="replace"), what)
