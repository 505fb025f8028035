"""The one way in which the window starts asynchronous work."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Hashable
from typing import Any

from pydantic import ValidationError
from PySide6.QtCore import QObject

from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.text import explain


def describe_failure(error: BaseException) -> str:
    """Return one line for the person.

    An unexpected failure's traceback is logged, which `--verbose` shows.
    """
    if isinstance(error, WebToolsError):
        return str(error)
    if isinstance(error, ValidationError):
        return explain(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    logging.getLogger(__name__).debug("Unexpected failure", exc_info=error)
    return f"Unexpected {type(error).__name__}: {error}"


class TaskRunner:
    """Keeps each task alive until it ends, and reports its failure."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._running: set[asyncio.Task[Any]] = set()
        self._latest: dict[Hashable, asyncio.Task[Any]] = {}
        self._remedies: dict[type[BaseException], Callable[[], None]] = {}
        self._closed = False

    @property
    def idle(self) -> bool:
        return not self._running

    def start(
        self,
        work: Coroutine[Any, Any, Any],
        *,
        key: Hashable = None,
        report: Callable[[str], None] | None = None,
    ) -> None:
        """Run `work` in place of any earlier work with this `key`. `report` shows a failure in place.

        Work whose key is a widget is cancelled when the widget is destroyed, as with its dialog.
        """
        if self._closed:
            work.close()
            return
        task = asyncio.ensure_future(work)
        self._running.add(task)
        if key is not None:
            self.cancel(key)
            self._latest[key] = task
        if isinstance(key, QObject):
            tie = key.destroyed.connect(lambda: task.cancel())
            task.add_done_callback(lambda _: QObject.disconnect(tie))
        task.add_done_callback(lambda _: self._finish(task, key, report))

    def on_failure(self, kind: type[BaseException], offer: Callable[[], None]) -> None:
        """Have `offer` put forward a way on, in place of the report of a failure of this kind."""
        self._remedies[kind] = offer

    def report(self, error: BaseException) -> None:
        if offer := self._remedies.get(type(error)):
            offer()
        else:
            self._report(describe_failure(error))

    def is_running(self, key: Hashable) -> bool:
        return key in self._latest

    def cancel(self, key: Hashable) -> None:
        if task := self._latest.pop(key, None):
            task.cancel()

    async def close(self) -> None:
        """Cancel everything, and wait until it has ended."""
        self._closed = True
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    def _finish(self, task: asyncio.Task[Any], key: Hashable, report: Callable[[str], None] | None) -> None:
        self._running.discard(task)
        if self._latest.get(key) is task:
            del self._latest[key]
        if not task.cancelled() and (error := task.exception()):
            if report:
                report(describe_failure(error))
            else:
                self.report(error)
