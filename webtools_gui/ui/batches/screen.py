"""The screen of a batch: a grid of its attempts, the ways in which they fail, and the map of their routes."""

from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtWidgets import QAbstractItemView, QFrame

from webtools_gui.batches.failures.grouping import FailureGroup
from webtools_gui.batches.report import AttemptResult, BatchReport, TaskReport, read_batch
from webtools_gui.model.verdict import Judgement
from webtools_gui.runs.view import RunView
from webtools_gui.stores.protocol import RunStore
from webtools_gui.ui.batches.route_map import RouteMap
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import counted
from webtools_gui.ui.diff.screen import show_diff
from webtools_gui.ui.widgets.basics import bar, button, column, framed, label, row, splitter
from webtools_gui.ui.widgets.lines import ElidedLabel
from webtools_gui.ui.widgets.messages import EmptyState
from webtools_gui.ui.widgets.tables import Role, RowsModel, Table

_REST_MS = 1000
_FIRST_ATTEMPT = 2
_MARKS = {
    Judgement.PASSED: ("Passed", "pass-filled", "good"),
    Judgement.FAILED: ("Failed", "error", "error"),
    Judgement.BROKEN: ("Broke, and is not counted", "debug-disconnect", "warning"),
}
_NO_FAILURE = "No attempt at this task has failed."
_NO_ROUTE = "The routes appear as attempts end."


def show_batch(
    context: WindowContext, store: RunStore, batch_id: str, *, is_starting: bool = False
) -> "BatchScreen":
    screen = context.shell.findChild(BatchScreen) or BatchScreen(context)
    screen.switch_to(store, batch_id, is_starting)
    screen.bring_to_front()
    return screen


def _mark_of(attempt: AttemptResult) -> tuple[str, str, str]:
    if attempt.judgement:
        return _MARKS[attempt.judgement]
    return (
        ("Begun", "play-circle", "accent") if attempt.has_begun else ("Not begun", "circle-small", "disabled")
    )


class _Attempts(RowsModel[TaskReport]):
    def text(self, row: TaskReport, column: int) -> str:
        return (row.task.label, row.describe(), "")[min(column, _FIRST_ATTEMPT)]

    def tip(self, row: TaskReport, column: int) -> str:
        if (attempt := self.attempt(row, column)) is None:
            return row.figures()
        return "\n".join(
            filter(None, [_mark_of(attempt)[0], attempt.verdict.reason if attempt.verdict else None])
        )

    def decorate(self, row: TaskReport, column: int, role: int) -> object:
        if attempt := self.attempt(row, column):
            words, icon, colour = _mark_of(attempt)
            return (
                theme.icon(icon, colour)
                if role == Role.DecorationRole
                else words
                if role == Role.AccessibleTextRole
                else None
            )
        return None

    def attempt(self, row: TaskReport, column: int) -> AttemptResult | None:
        return (
            row.attempts[column - _FIRST_ATTEMPT]
            if 0 <= column - _FIRST_ATTEMPT < len(row.attempts)
            else None
        )


class _Groups(RowsModel[FailureGroup]):
    def text(self, row: FailureGroup, column: int) -> str:
        differed = row.differed.value if row.differed and row.pair else ""
        return (str(row.count), row.title, row.evidence, str(row.step or ""), differed)[column]

    def tip(self, row: FailureGroup, column: int) -> str:
        return f"{row.title}\nEvidence: {row.evidence}"


class BatchScreen(QFrame):
    """Stands in place of the docks.

    It reads the store, so it also follows a batch that another process runs.
    """

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self.setProperty("tone", "surface")
        self._context = context
        self._store: RunStore | None = None
        self._id = ""
        self._own: set[str] = set()
        self._is_reading = False
        self.report: BatchReport | None = None
        self.heading, self.figures = ElidedLabel("strong"), ElidedLabel("muted")
        self._attempts, self._groups = (
            _Attempts("Task", "Result"),
            _Groups("Runs", "Cause", "Evidence", "Step", "Differed"),
        )
        self.grid = Table("Attempts", self._attempts, 170, 300)
        self.grid.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.groups = Table("Failure groups", self._groups, 56, 0, 0, 56, 84)
        self.groups.stretch(1, 2)
        self.map = RouteMap(context.theme)
        self._causes, self._routes = (
            EmptyState(self.groups, "pass", _NO_FAILURE),
            EmptyState(self.map, "type-hierarchy", _NO_ROUTE),
        )
        self._stop = button("Stop", lambda: context.tasks.cancel(self._id))
        self._show_run = button("Open a run", self._open_group)
        self._diff = button("Diff with a pass", lambda: context.tasks.start(self._diff_group()))
        self._lay_out()
        self._timer = QTimer(self, interval=_REST_MS)
        self._timer.timeout.connect(self.refresh)
        self._timer.start()
        self.grid.clicked.connect(self._open_attempt)
        self.grid.activated.connect(self._open_attempt)
        self.grid.selectionModel().currentRowChanged.connect(self._show_task)
        self.groups.activated.connect(self._open_group)
        self.map.chosen.connect(self._open)
        context.actions.group("batch", "Debug")(
            "show", "Show the Batch", self.bring_to_front, "Ctrl+Alt+B", "layers"
        )

    def switch_to(self, store: RunStore, batch_id: str, is_own: bool) -> None:
        self._store, self._id, self.report = store, batch_id, None
        self._own |= {batch_id} if is_own else set()
        self._context.tasks.cancel(self)
        self._is_reading = False
        self._fill()
        QTimer.singleShot(0, self, self.refresh)

    def bring_to_front(self) -> None:
        self._context.shell.banner.clear()  # It would go on giving the verdict of one attempt.
        self._context.shell.show_screen(self)

    def note_end(self, batch_id: str) -> None:
        self._own.discard(batch_id)
        self._stop.setVisible(self._id in self._own)
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible() and self._store and not self._is_reading:
            self._is_reading = True
            self._context.tasks.start(self._read(self._store), key=self)

    def _lay_out(self) -> None:
        close = button("Close", lambda: self._context.shell.show_screen(None))
        self.heading.setContentsMargins(theme.TIGHT, 0, 0, 0)
        self.figures.setContentsMargins(theme.TIGHT, 0, 0, 0)
        causes = column(
            bar(self.figures, self._show_run, self._diff, grow=self.figures),
            self._causes,
            gap=0,
            grow=self._causes,
        )
        legend = label(
            "Routes: thick where many went, red at the cause of a failure. Click an action to open a run.",
            "muted",
        )
        routes = column(framed(row(legend, margin=theme.GAP), "bar"), self._routes, gap=0, grow=self._routes)
        body = splitter(
            splitter(self.grid, framed(causes), 42, stacked=True), framed(routes), 52, stacked=True
        )
        self.setLayout(
            column(bar(self.heading, self._stop, close, grow=self.heading), body, gap=0, grow=body)
        )

    async def _read(self, store: RunStore) -> None:
        try:
            is_stored = self._id not in self._own or await store.load_run(self._id)
            if is_stored and (report := await read_batch(store, self._id, self.report)) != self.report:
                self.report = report
                self._fill()
        finally:
            self._is_reading = False

    def _fill(self) -> None:
        tasks, chosen = self.report.tasks if self.report else [], max(self.grid.currentIndex().row(), 0)
        most, scrolled = (
            max((len(task.attempts) for task in tasks), default=0),
            self.grid.horizontalScrollBar().value(),
        )
        self._attempts.set_rows(tasks, ["Task", "Result", *map(str, range(1, most + 1))])
        header = self.grid.horizontalHeader()
        header.setStretchLastSection(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        # A label ends with its model, which is what tells two rows apart.
        widest = max(
            (self.grid.fontMetrics().horizontalAdvance(task.task.label) for task in tasks), default=0
        )
        labels = min(max(170, widest + 2 * theme.WIDE), 480)
        for place, width in enumerate([labels, 300, *[34 if most < 100 else 50] * most]):
            self.grid.setColumnWidth(place, width)
        self.grid.setCurrentIndex(self._attempts.index(min(chosen, len(tasks) - 1), 0))
        self.grid.horizontalScrollBar().setValue(scrolled)
        ended, planned = (
            sum(task.runs + task.broken for task in tasks),
            sum(len(task.attempts) for task in tasks),
        )
        state = f"{ended} of {counted(planned, 'attempt')} ended" if tasks else "starting…"
        self.heading.show_message(
            " · ".join(
                filter(None, [f"Batch {self._id}", state, self.report.stopped_by if self.report else None])
            )
        )
        self._stop.setVisible(self._id in self._own)
        self._show_task()

    @property
    def _task(self) -> TaskReport | None:
        return next(iter(self._attempts.rows[max(self.grid.currentIndex().row(), 0) :]), None)

    @property
    def _group(self) -> FailureGroup | None:
        return next(iter(self._groups.rows[max(self.groups.currentIndex().row(), 0) :]), None)

    def _show_task(self) -> None:
        task, chosen = self._task, max(self.groups.currentIndex().row(), 0)
        groups = task.groups if task else []
        self._groups.set_rows(groups)
        self.groups.setCurrentIndex(self._groups.index(min(chosen, len(groups) - 1), 0))
        self._causes.show_hint(None if groups else _NO_FAILURE)
        self.figures.show_message(
            f"Failures of {task.task.label} · {task.figures()}" if task and task.runs else "Failures"
        )
        self._show_run.setEnabled(bool(groups))
        self._diff.setEnabled(any(group.pair for group in groups))
        self._routes.show_hint(None if task and task.routes.edges else _NO_ROUTE)
        if task:
            self.map.show_routes(task.routes)

    def _open_attempt(self, cell: QModelIndex) -> None:
        task = self._attempts.rows[cell.row()]
        if (attempt := self._attempts.attempt(task, cell.column())) and attempt.has_begun:
            divergences = (
                (each.step_in(attempt.run_id), each.is_before)
                for each in task.groups
                if attempt.run_id in each.run_ids
            )
            self._open(attempt.run_id, *next(divergences, (attempt.steps, False)))

    def _open_group(self) -> None:
        if group := self._group:
            self._open(group.run_ids[0], group.step, group.is_before)

    def _open(self, run_id: str, step: int, before: bool = False) -> None:
        async def show(store: RunStore) -> None:
            view = await RunView.open(store, run_id)
            self._context.show_run(view, min(step, len(view)), before=before)
            verdict = f"{view.run.verdict.reason or 'It passed'}. " if view.run.verdict else ""
            self._context.shell.banner.show_message(
                f"{verdict}Debug › Show the Batch (Ctrl+Alt+B) leads back.", "info"
            )

        if self._store:
            self._context.tasks.start(show(self._store))

    async def _diff_group(self) -> None:
        if self._store and (group := self._group) and group.pair:
            passed, failed = [await RunView.open(self._store, each) for each in group.pair]
            await show_diff(self._context, passed, failed, step=group.step)
