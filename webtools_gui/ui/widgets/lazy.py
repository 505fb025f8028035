"""Work that a panel needs only while it can be seen."""

from collections.abc import Awaitable, Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from webtools_gui.ui.core.tasks import TaskRunner


class WhenVisible(QObject):
    """Runs `load` after `invalidate`, but only once `widget` is visible, and never twice at a time."""

    def __init__(self, widget: QWidget, tasks: TaskRunner, load: Callable[[], Awaitable[None]]) -> None:
        super().__init__(widget)
        self._widget, self._tasks, self._load = widget, tasks, load
        self._is_stale = self._is_loading = False
        widget.installEventFilter(self)

    def invalidate(self) -> None:
        self._is_stale = True
        self._start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._start()
        return False

    def _start(self) -> None:
        if self._is_stale and not self._is_loading and self._widget.isVisible():
            self._is_loading = True
            self._tasks.start(self._catch_up())

    async def _catch_up(self) -> None:
        try:
            while self._is_stale:
                self._is_stale = False
                await self._load()
        finally:
            self._is_loading = False
