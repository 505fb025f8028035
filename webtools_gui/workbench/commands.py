"""Running commands one at a time, so that the one under way can be cancelled."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

T = TypeVar("T")


class CommandQueue:
    """A queue of awaited calls. After each, `settle` runs, and is told whether the call was cancelled."""

    def __init__(self, settle: Callable[[bool], Awaitable[None]]) -> None:
        self._settle = settle
        self._turn = asyncio.Lock()
        self._current: asyncio.Future[Any] | None = None
        self._queued: set[asyncio.Future[Any]] = set()

    @property
    def busy(self) -> bool:
        return self._current is not None

    async def run(self, command: Callable[[], Awaitable[T]]) -> T | None:
        """Wait for a turn and run the command. None if `cancel()` ended it."""
        task = asyncio.ensure_future(self._run_queued(command))
        self._queued.add(task)
        task.add_done_callback(self._queued.discard)
        try:
            return await task
        except asyncio.CancelledError:
            caller = asyncio.current_task()
            if caller and caller.cancelling():
                raise
            return None

    def interrupt(self) -> None:
        """Cancel the command under way, and leave those that wait."""
        if self._current:
            self._current.cancel()

    async def cancel(self) -> None:
        """Cancel every command, and return when all have ended."""
        if tasks := set(self._queued):
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _run_queued(self, command: Callable[[], Awaitable[T]]) -> T:
        async with self._turn:
            self._current, cancelled = asyncio.current_task(), False
            try:
                return await command()
            except asyncio.CancelledError:
                cancelled = True
                raise
            finally:
                self._current = None
                await self._settle(cancelled)
