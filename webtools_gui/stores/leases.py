"""One driver for each run. Every write names the holder, so a driver that was replaced cannot write."""

import asyncio
import contextlib
import functools
import os
import secrets
import socket
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Self

import psutil

from webtools_gui.model.base import Value
from webtools_gui.model.errors import RunError, StoreError
from webtools_gui.stores.backend import CONNECT_S, HOLDER, Entries
from webtools_gui.stores.database import Database
from webtools_gui.stores.layout import key_of

LEASE_S = 30.0
EXPIRY = "expiry"

_tokens_in_use: set[str] = set()


@functools.cache
def pid_namespace() -> str:
    """Return a name for this namespace of process ids.

    Equal for processes that see each other's ids. Containers and cloned machines share host names.
    """
    space = socket.gethostname()
    with contextlib.suppress(OSError):
        space += Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        space += Path("/proc/self/ns/pid").readlink().name
    return space


class Leaseholder(Value):
    host: str
    space: str
    pid: int
    token: str

    @classmethod
    def new(cls) -> Self:
        token = secrets.token_hex(16)
        return cls(host=socket.gethostname(), space=pid_namespace(), pid=os.getpid(), token=token)

    def is_known_gone(self) -> bool:
        if self.space != pid_namespace():
            return False
        if self.pid == os.getpid():
            return self.token not in _tokens_in_use
        try:
            return psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE
        except psutil.Error as error:
            return isinstance(error, psutil.NoSuchProcess)


class Leases:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: dict[str, bytes] = {}

    async def is_taken(self, run_id: str) -> bool:
        return _driver(await self._database.read(key_of(run_id), [HOLDER, EXPIRY])) is not None

    @contextlib.asynccontextmanager
    async def hold(self, run_id: str) -> AsyncIterator[None]:
        holder = Leaseholder.new()
        claim = holder.model_dump_json().encode()
        async with contextlib.AsyncExitStack() as undo:
            _tokens_in_use.add(holder.token)
            undo.callback(_tokens_in_use.discard, holder.token)
            await self._write_unheld(run_id, {**_expiry(), HOLDER: claim})
            undo.push_async_callback(self._release, run_id, claim)
            self._held[run_id] = claim
            undo.callback(asyncio.create_task(self._keep_renewing(run_id, claim)).cancel)
            yield

    async def write(self, run_id: str, entries: Entries) -> None:
        """Write as the run's driver, or while it has none."""
        if run_id not in self._held:
            await self._write_unheld(run_id, entries)
        elif not await self._database.write(key_of(run_id), entries, self._held[run_id]):
            raise StoreError(f"The lease on run {run_id!r} was lost: another process may be driving it now.")

    async def require_free(self, run_id: str) -> bytes:
        """Raise if the run has a driver. Otherwise return the claim that its last one left behind, if any."""
        lease = await self._database.read(key_of(run_id), [HOLDER, EXPIRY])
        if driver := _driver(lease):
            raise RunError(
                f"Run {run_id!r} is in use: process {driver.pid} on {driver.host} holds its lease. "
                "Stop it there, or wait for it to end."
            )
        return lease.get(HOLDER, b"")

    async def _write_unheld(self, run_id: str, entries: Entries) -> None:
        while True:
            if former := await self.require_free(run_id):
                await self._database.write(key_of(run_id), {HOLDER: b""}, former)
            elif await self._database.write(key_of(run_id), entries, b""):
                return

    async def _keep_renewing(self, run_id: str, claim: bytes) -> None:
        while True:
            await asyncio.sleep(LEASE_S / 6)
            with contextlib.suppress(StoreError):  # The store may be back before the lease runs out.
                if not await self._database.write(key_of(run_id), _expiry(), claim):
                    return

    async def _release(self, run_id: str, claim: bytes) -> None:
        if self._held.get(run_id) == claim:
            del self._held[run_id]
        with contextlib.suppress(StoreError, TimeoutError):  # Then it runs out, or ends with this process.
            await asyncio.wait_for(self._database.write(key_of(run_id), {HOLDER: b""}, claim), CONNECT_S)


def _expiry() -> Entries:
    return {EXPIRY: str(time.time() + LEASE_S).encode()}


def _driver(lease: Entries) -> Leaseholder | None:
    try:
        holder = Leaseholder.model_validate_json(lease[HOLDER])
        expiry = float(lease[EXPIRY])
    except (KeyError, ValueError):
        return None
    return None if expiry < time.time() or holder.is_known_gone() else holder
