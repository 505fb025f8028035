"""A list of a store's runs that stays up to date while a widget that shows it can be seen."""

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from webtools_gui.runs.listing import FIRST_SCREEN, ListedRun, list_runs
from webtools_gui.stores.protocol import RunStore
from webtools_gui.ui.core.context import WindowContext

_REST_MS = 2000
_ROUNDS_BETWEEN_FULL_READS = 30


class RunListPoller(QObject):
    changed = Signal()

    def __init__(self, context: WindowContext, widget: QWidget, *, only_latest: bool = False) -> None:
        super().__init__(widget)
        self._only_latest = only_latest
        self._rounds = 0
        self.url: str | None = None
        """None for the window's own store."""
        self.store: RunStore | None = None
        """None until it has been read."""
        self.runs: list[ListedRun] = []
        self.problem = ""
        self._context, self._widget = context, widget
        self._timer = QTimer(self, interval=_REST_MS, singleShot=True)
        self._timer.timeout.connect(self._look)
        self._timer.start(0)
        widget.installEventFilter(self)

    def switch_to(self, url: str | None) -> None:
        self.url, self.store, self.runs, self.problem = url, None, [], ""
        self.changed.emit()
        self.refresh()

    def refresh(self) -> None:
        self._rounds = 0
        self._look()

    def _look(self) -> None:
        self._timer.stop()
        if self._widget.isVisible():
            self._context.tasks.start(self._read(), key=self, report=self._fail)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._timer.start(0)
        return False

    async def _read(self) -> None:
        store = await self._context.own_workbench.store(self.url)
        latest = await list_runs(store, self.runs, FIRST_SCREEN)
        is_all, ids = len(latest) < FIRST_SCREEN or self._only_latest, {each.run.id for each in latest}
        self._show(
            store, latest if is_all else [*latest, *(each for each in self.runs if each.run.id not in ids)]
        )
        if not is_all and self._rounds % _ROUNDS_BETWEEN_FULL_READS == 0:
            self._show(store, await list_runs(store, self.runs))
        self._rounds += 1
        self._timer.start(_REST_MS)

    def _show(self, store: RunStore, runs: list[ListedRun]) -> None:
        if (store, runs, "") != (self.store, self.runs, self.problem):
            self.store, self.runs, self.problem = store, runs, ""
            self.changed.emit()

    def _fail(self, cause: str) -> None:
        self.problem = cause
        self.changed.emit()
        if self.store:  # It answered before, so it may well come back.
            self._timer.start(_REST_MS)
