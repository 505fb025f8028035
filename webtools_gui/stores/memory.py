"""`memory:`, which lasts as long as the store object."""

from collections.abc import Sequence
from itertools import islice

from webtools_gui.stores.backend import HEADER, HOLDER, Entries


class MemoryBackend:
    def __init__(self, url: str) -> None:
        self._runs: dict[str, dict[str, bytes]] = {}

    async def open(self) -> None:
        pass

    async def read(self, run: str, names: Sequence[str]) -> Entries:
        entries = self._runs.get(run, {})
        return {name: entries[name] for name in names if name in entries}

    async def existing(self, run: str, names: Sequence[str]) -> set[str]:
        return set(await self.read(run, names))

    async def write(self, run: str, entries: Entries, holder: bytes) -> bool:
        if self._runs.get(run, {}).get(HOLDER, b"") != holder:
            return False
        self._runs.setdefault(run, {}).update(entries)
        if HEADER in entries:
            self._runs[run] = self._runs.pop(run)
        return True

    async def headers(self) -> Entries:
        return {run: entries[HEADER] for run, entries in self._runs.items() if HEADER in entries}

    async def latest_headers(self, count: int) -> Entries:
        headers = (
            (run, entries[HEADER]) for run, entries in reversed(self._runs.items()) if HEADER in entries
        )
        return dict(islice(headers, count))

    async def drop(self, run: str) -> bool:
        self._runs.pop(run, None)
        return True

    async def close(self) -> None:
        pass
