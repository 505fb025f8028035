"""The screen that compares two runs."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QSplitter, QWidget

from webtools_gui.agent.breakpoints import subject_of
from webtools_gui.analysis.diff import Cause, DiffRow, diff_runs
from webtools_gui.analysis.diff_lines import differing_lines, parts_after_the_step
from webtools_gui.analysis.outcomes import compare_outcomes
from webtools_gui.batches.failures.explaining import main_difference
from webtools_gui.matching.actions import action_of_step
from webtools_gui.model.batch import BatchHeader
from webtools_gui.model.decision import describe_with_values
from webtools_gui.runs.listing import FIRST_SCREEN
from webtools_gui.runs.view import RunView
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.diff.outcomes import Outcomes
from webtools_gui.ui.diff.side import RunChooser, StepSide
from webtools_gui.ui.widgets.basics import (
    STRETCH,
    bar,
    button,
    column,
    flat_button,
    framed,
    icon_button,
    label,
    row,
    splitter,
)
from webtools_gui.ui.widgets.code import CodeView
from webtools_gui.ui.widgets.messages import Banner, EmptyState
from webtools_gui.ui.widgets.tables import Role, RowsModel, Table

_LOOK_MS = 1000
_CHOOSE = "Choose two runs above, from the store or from recordings."


def install(context: WindowContext) -> None:
    def has_parent() -> bool:
        return bool(context.view and context.view.run.parent_id)

    add, run = context.actions.group("again", "Debug"), partial(show_diff, context)
    add("diff", "Compare Runs…", run, "Ctrl+Shift+D", "diff")
    add("parent", "Compare with the Parent", run, icon="diff", when=has_parent, brief="Diff")


async def show_diff(
    context: WindowContext, a: RunView | None = None, b: RunView | None = None, *, step: int = 0
) -> None:
    """Open the diff screen.

    By default the shown run is B, and A is its parent, the latest run of its task, or the latest.

    It opens at that `step` of B, or else at the difference that matters.
    """
    screen = context.shell.findChild(DiffScreen) or DiffScreen(context)
    if context.shell.front_screen is not screen:
        screen.opened_from = context.shell.front_screen
    context.shell.show_screen(screen)
    store = await context.own_workbench.store()
    runs = [run for run in await store.list_runs(FIRST_SCREEN) if not isinstance(run, BatchHeader)]
    if b is None:
        b = context.view or (await RunView.open(store, runs[0].id) if runs else None)
    if a is None and b and (others := [run for run in runs if run.id != b.run.id]):
        parent = await store.load_run(b.run.parent_id) if b.run.parent_id else None
        alike = next((run for run in others if subject_of(run) == subject_of(b.run)), others[0])
        a = await RunView.open(store, (parent or alike).id)
    for chooser, view in zip(screen.choosers, (a, b), strict=True):
        chooser.offer(runs, view)
    screen.start_comparing(step=step)


def _progress_of(views: tuple[RunView, RunView]) -> object:
    return [(view.run.steps, view.run.stop_reason, view.cached(len(view))) for view in views]


class _Rows(RowsModel[DiffRow]):
    def text(self, row: DiffRow, column: int) -> str:
        if column == 0:
            only = "only B" if row.a is None else "only A" if row.b is None else None
            return only or row.cause or "same"
        step = (row.a, row.b)[column - 1]
        ending = (
            f"({step.outcome.status.replace('_', ' ')}) "
            if step and step.outcome and not step.outcome.ok
            else ""
        )
        return f"{step.number} {ending}{describe_with_values(step.decision)}" if step else ""

    def decorate(self, row: DiffRow, column: int, role: int) -> object:
        if role == Role.ForegroundRole and column == 0:
            return theme.colour("warning" if row.cause else "muted")
        return theme.font(bold=True) if role == Role.FontRole and row.cause and column == 0 else None


class DiffScreen(QFrame):
    """Stands in place of the docks, with the outcomes above and the difference that matters below."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self.setProperty("tone", "surface")
        self._context = context
        self._views: tuple[RunView, RunView] | None = None
        self._compared: object = None
        self.opened_from: QWidget | None = None
        """The screen to go back to, such as a batch."""
        self._timer = QTimer(self, interval=_LOOK_MS)
        self._timer.timeout.connect(self._look_again)
        self._timer.start()
        self.choosers = RunChooser(context, "A"), RunChooser(context, "B")
        self.sides = StepSide("A"), StepSide("B")
        self.after = flat_button("Show the pages after the step", "After the step", checkable=True)
        later = icon_button("Next difference", "arrow-down", lambda: self._go_to_difference(1))
        earlier = icon_button("Previous difference", "arrow-up", lambda: self._go_to_difference(-1))
        self.verdict = Banner("Cause", self.after, earlier, later, closable=False)
        self._rows = _Rows("Differs", "A", "B")
        self.table = Table("Aligned steps", self._rows, 84)
        self.table.stretch(1, 2)
        self.lines = CodeView("What differs", "diff", context.theme)
        self._caption = label(tone="muted")
        self.body = EmptyState(self._split(), "diff", _CHOOSE)
        close = button("Close", self._close)
        top = bar(*self.choosers, close)
        self.outcomes = Outcomes()
        self.setLayout(column(top, self.outcomes, self.verdict, self.body, gap=0, grow=self.body))
        for chooser in self.choosers:
            chooser.changed.connect(self.start_comparing)
        self.table.selectionModel().selectionChanged.connect(self._follow_row)
        self.after.toggled.connect(self._follow_row)

    def start_comparing(self, *, step: int = 0) -> None:
        self._context.tasks.cancel(self.table)
        self._context.tasks.start(self._compare(step), key=self, report=self.body.show_hint)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        else:
            super().keyPressEvent(event)

    def _close(self) -> None:
        self._context.shell.show_screen(self.opened_from)

    def _look_again(self) -> None:
        if self.isVisible() and self._views and not self._context.tasks.is_running(self):
            self._context.tasks.start(self._catch_up(self._views), key=self, report=self.body.show_hint)

    async def _catch_up(self, views: tuple[RunView, RunView]) -> None:
        """Compare again if a run has grown, and stay at the chosen row."""
        for view in views:
            is_open = not (view.run.stop_reason or view.run.error)
            if is_open and view is not self._context.workbench.view:  # That one follows its writer.
                await view.refresh()
        if _progress_of(views) != self._compared:
            await self._fill(*views, place=self.table.currentIndex().row())

    def _split(self) -> QSplitter:
        caption = row(self._caption, STRETCH)
        caption.setContentsMargins(theme.GAP, theme.TIGHT, theme.GAP, 0)
        lines = framed(column(caption, self.lines, gap=0, grow=self.lines), "surface")
        pictures = row(*self.sides, gap=0)
        for place in range(len(self.sides)):
            pictures.setStretch(place, 1)
        return splitter(framed(pictures), splitter(self.table, lines, 50), 62, stacked=True)

    async def _compare(self, step: int) -> None:
        a, b = (chooser.view for chooser in self.choosers)
        self.verdict.clear()
        self.outcomes.hide()
        self.body.show_hint("Comparing…" if a and b else _CHOOSE)
        self._views = None
        if a and b:
            await self._fill(a, b, step)
            self.table.setFocus()

    async def _fill(self, a: RunView, b: RunView, step: int = 0, place: int = -1) -> None:
        self._compared = _progress_of((a, b))
        found = await diff_runs(a, b)
        main = await main_difference(a, b) if found.cause else None
        self.outcomes.show_rows(await compare_outcomes(a, b), a.run, b.run)
        self._views = a, b
        self._rows.set_rows(found.rows)
        self.body.show_hint(None if found.rows else "Neither run has a step.")
        if found.cause:
            first = f"First difference at step {found.first_difference}: {found.cause.describe()}."
            self.verdict.show_message(f"{main.describe()} {first}" if main else first, "warning")
        else:
            self.verdict.show_message(
                "No difference. Durations, ids, times and a local server's port do not count.", "info"
            )
        if not 0 <= place < len(found.rows):
            side = [each.a if main and main.side == "A" and not step else each.b for each in found.rows]
            step = step or (main.step if main else 0)
            wanted = (at for at, each in enumerate(side) if each and each.number == step)
            place = next(wanted, (found.first_difference or 1) - 1)
            self.after.setChecked(bool(found.rows) and await parts_after_the_step(a, b, found.rows[place]))
        self.table.selectRow(place)

    def _go_to_difference(self, direction: int) -> None:
        rows, here = self._rows.rows, self.table.currentIndex().row()
        around = ((here + direction * distance) % len(rows) for distance in range(1, len(rows) + 1))
        self.table.selectRow(next((place for place in around if rows[place].cause), here))

    def _follow_row(self) -> None:
        if self._views and (chosen := self.table.selectedIndexes()):
            self._context.tasks.start(
                self._show(*self._views, self._rows.rows[chosen[0].row()]), key=self.table
            )

    async def _show(self, a: RunView, b: RunView, pair: DiffRow) -> None:
        for side, view, step in zip(self.sides, (a, b), pair.compared, strict=True):
            await side.show_step(view, step, after=self.after.isChecked())
        self.lines.show_code("\n".join(await differing_lines(a, b, pair)))
        what = (pair.cause or Cause.DECISION).value
        if (
            pair.cause is Cause.PAGE
            and pair.a
            and pair.b
            and action_of_step(pair.a) != action_of_step(pair.b)
        ):
            what = "decision, then the page"
        self._caption.setText(
            f"The {what}: − only in A, + only in B" if pair.cause else "These steps are the same."
        )
