"""The counts of errors on the Console and Network tabs, kept up whether or not those are open."""

from collections import Counter
from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from webtools_gui.model.activity import Activity
from webtools_gui.runs.view import RunView
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.diagnosis.findings import MOST_STEPS_UNASKED


class ErrorCounts(QObject):
    """Counts a run's console and network errors.

    Each step is read once. A long run is counted from its last steps on, and its count ends in a plus.
    """

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context.shell)
        self._context = context
        self._counters: dict[QWidget, Callable[[Activity], int]] = {}
        self._counts: Counter[QWidget] = Counter()
        self._skipped = self._read_to = 0
        context.run_swapped.connect(self._begin)
        context.step_saved.connect(self._catch_up)

    def add_tab(self, tab: QWidget, count: Callable[[Activity], int]) -> None:
        self._counters[tab] = count

    def _begin(self) -> None:
        self._context.tasks.cancel(self)
        self._skipped = self._read_to = max(len(self._context.view or ()) - MOST_STEPS_UNASKED, 0)
        self._counts.clear()
        self._show()
        self._catch_up()

    def _catch_up(self) -> None:
        if (view := self._context.view) and not self._context.tasks.is_running(self):
            # A step that cannot be read says so when it is opened.
            self._context.tasks.start(self._read(view), key=self, report=lambda _: None)

    async def _read(self, view: RunView) -> None:
        while self._read_to < len(view) and (step := await view.step(self._read_to + 1)).outcome:
            activity = await view.activity(step)
            self._counts.update({tab: count(activity) for tab, count in self._counters.items()})
            self._read_to = step.number
        self._show()

    def _show(self) -> None:
        for tab in self._counters:
            count = self._counts[tab]
            self._context.shell.dock_area.set_badge(
                tab, f"{count:,}{'+' if self._skipped else ''}" if count else ""
            )
