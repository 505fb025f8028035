"""The findings of the runs in a list, worked out one run at a time for the visible rows."""

from datetime import datetime

from PySide6.QtCore import QObject, Signal

from webtools_gui.analysis.diagnosis import Finding, diagnose
from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.run import Run
from webtools_gui.runs.listing import ListedRun
from webtools_gui.runs.view import RunView
from webtools_gui.ui.core.tasks import TaskRunner
from webtools_gui.ui.diagnosis.findings import MOST_STEPS_UNASKED
from webtools_gui.ui.runs.polling import RunListPoller

_MOST_WAITING = 50


class Diagnoses(QObject):
    """Findings are not stored, so that older runs have them too, and always by today's rules."""

    changed = Signal()

    def __init__(self, watch: RunListPoller, tasks: TaskRunner) -> None:
        super().__init__(watch)
        self._watch, self._tasks = watch, tasks
        self._known: dict[str, tuple[datetime, list[Finding] | None]] = {}
        self._waiting: dict[str, Run] = {}

    def known(self, run: Run) -> list[Finding] | None:
        """Return the run's findings, or None if it has not been diagnosed as it is now."""
        then, findings = self._known.get(run.id, (None, None))
        return findings if then == run.updated_at else None

    def ask_for(self, listed: ListedRun) -> None:
        run = listed.run
        is_known = run.id in self._known and self._known[run.id][0] == run.updated_at
        if is_known or listed.is_driven or not 0 < run.steps <= MOST_STEPS_UNASKED:
            return
        self._waiting[run.id] = run
        if len(self._waiting) > _MOST_WAITING:  # The oldest has been scrolled past.
            del self._waiting[next(iter(self._waiting))]
        if not self._tasks.is_running(self):
            self._tasks.start(self._read(), key=self)

    async def _read(self) -> None:
        while self._waiting and (store := self._watch.store):
            run = self._waiting.pop(next(iter(self._waiting)))
            try:
                findings = await diagnose(RunView(store, run))
            except WebToolsError:
                findings = None  # Opening the run says what is wrong with it.
            self._known[run.id] = run.updated_at, findings
            self._waiting.pop(run.id, None)
            self.changed.emit()
