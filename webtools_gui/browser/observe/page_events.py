"""What happened since the last snapshot, to be told with the next."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

from playwright.async_api import Error as PlaywrightError

from webtools_gui.model.errors import Failure
from webtools_gui.model.snapshot import Effect
from webtools_gui.model.text import shorten

_MAX_NOTICES = 20

log = logging.getLogger(__name__)


class PageEvents:
    """Browser events write here, and an operation waits here for the ones that it expects."""

    def __init__(self) -> None:
        self.notices: list[str] = []
        self.effects: list[Effect] = []
        self.failure: Failure | None = None
        """Why a navigation did not happen."""
        self.is_busy = False
        """The wait for the page's answer ran out."""
        self.expected: set[Effect] = set()
        """What a page has announced, and the browser has yet to report."""
        self._changed = asyncio.Event()
        self._tasks: set[asyncio.Task[Any]] = set()

    def note(self, notice: str | None = None, effect: Effect | None = None) -> None:
        if (
            notice
            and len(self.notices) < _MAX_NOTICES
            and (notice := shorten(notice, 4000)) not in self.notices
        ):
            self.notices.append(notice)
        if effect and effect not in self.effects:
            self.effects.append(effect)
        self.expected.discard(effect)
        self.wake()

    def expect(self, effect: Effect) -> None:
        if effect not in self.effects:
            self.expected.add(effect)

    def fail(self, failure: Failure) -> None:
        self.failure = self.failure or failure
        self.expected.clear()
        self.wake()

    def begin(self) -> None:
        """Start an operation. Earlier events are still reported, but not as its effects."""
        self.note(self.failure and self.failure.message)
        self.failure, self.is_busy = None, False
        self.effects.clear()
        self.expected.clear()

    def take(self) -> tuple[tuple[str, ...], tuple[Effect, ...]]:
        taken = tuple(self.notices), tuple(self.effects)
        self.notices, self.effects, self.failure = [], [], None
        return taken

    def wake(self) -> None:
        """Have every `until` test its condition again."""
        self._changed.set()
        self._changed = asyncio.Event()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._changed.wait()

    def spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        """Answer a browser event. The page may be gone by then, which is no failure."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()) and not isinstance(error, PlaywrightError):
            log.error("A browser event could not be handled", exc_info=error)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
