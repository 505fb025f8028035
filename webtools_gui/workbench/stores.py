"""The stores that a workbench has opened."""

import asyncio
from contextlib import AsyncExitStack

from webtools_gui.model.errors import RunError
from webtools_gui.runs.view import RunView
from webtools_gui.stores.protocol import RunStore
from webtools_gui.stores.registry import absolute_url, default_store_url, open_store


class OpenStores:
    """Opens each store once. One that it was handed is not its to close."""

    def __init__(self, main: str | RunStore | None, lender: "OpenStores | None" = None) -> None:
        """A `lender` opens and closes them in its place, so that a run can be read after this has closed."""
        self._main = main
        self._lender = lender
        self._opened: dict[str, RunStore] = {}
        self._opening = asyncio.Lock()

    @property
    def main_url(self) -> str | None:
        wanted = self._main or default_store_url()
        return absolute_url(wanted) if isinstance(wanted, str) else None

    async def open(self, url: str | None = None) -> RunStore:
        wanted = url or self._main or default_store_url()
        if not isinstance(wanted, str):
            return wanted
        if self._lender:
            return await self._lender.open(wanted)
        if wanted not in self._opened:
            async with self._opening:
                if wanted not in self._opened:
                    self._opened[wanted] = await open_store(wanted)
        return self._opened[wanted]

    def holding(self, view: RunView, done: str = "resumed. Fork this one to go on from it.") -> RunStore:
        for store in (self._main, *self._opened.values()):
            if store is view.reader and not isinstance(store, str | None):
                return store
        if self._lender:
            return self._lender.holding(view, done)
        raise RunError(f"Only a run in a store can be {done}")

    async def close(self) -> None:
        async with AsyncExitStack() as closing:
            while self._opened:
                closing.push_async_callback(self._opened.popitem()[1].close)
