"""The Console and Network tabs: what the page did, under the step that caused it."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QCheckBox, QHeaderView, QWidget

from webtools_gui.model.activity import ERROR_LEVELS, Activity
from webtools_gui.model.run import Step
from webtools_gui.runs.view import RunView
from webtools_gui.ui.activity.error_counts import ErrorCounts
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import duration, http_status
from webtools_gui.ui.widgets.basics import STRETCH, bar, column, label, line_edit, row
from webtools_gui.ui.widgets.lazy import WhenVisible
from webtools_gui.ui.widgets.messages import EmptyState
from webtools_gui.ui.widgets.tables import Role, RowsModel, Table

_FIRST_SHOWN = 50
"""The latest steps are shown before the earlier ones are read."""
_LEVELS = dict.fromkeys(ERROR_LEVELS, "error") | {"warning": "warning"}


class Entry(NamedTuple):
    cells: tuple[str, ...]
    tone: str = ""
    """`error` or `warning` for a problem."""


def messages(activity: Activity) -> Iterator[Entry]:
    for each in activity.console:
        level = "page error" if each.level == "pageerror" else each.level
        yield Entry((level, each.text), _LEVELS.get(each.level, ""))


def requests(activity: Activity) -> Iterator[Entry]:
    for each in activity.requests:
        status = http_status(each.status) if each.status else each.failure or "under way"
        time = "" if each.duration_ms is None else duration(each.duration_ms)
        yield Entry((status, each.method, each.kind, time, each.url), "error" if each.failed else "")


@dataclass(frozen=True)
class _Kind:
    title: str
    icon: str
    nothing: str
    entries: Callable[[Activity], Iterator[Entry]]
    columns: dict[str, int]


_KINDS = (
    _Kind("Console", "debug-console", "No console message", messages, {"Level": 110, "Message": 0}),
    _Kind(
        "Network",
        "arrow-swap",
        "No request",
        requests,
        {"Status": 190, "Method": 70, "Type": 90, "Time": 70, "URL": 0},
    ),
)


def install(context: WindowContext) -> None:
    counts = ErrorCounts(context)
    for kind in _KINDS:
        context.shell.dock_area.add_tab(kind.title, panel := ActivityPanel(context, kind))
        counts.add_tab(panel, partial(_errors_in, kind))


def _errors_in(kind: _Kind, activity: Activity) -> int:
    return sum(entry.tone == "error" for entry in kind.entries(activity))


class _Row(NamedTuple):
    step: Step
    is_first: bool
    entry: Entry


class _ReadStep(NamedTuple):
    step: Step
    rows: list[_Row]
    dropped: int


class _Rows(RowsModel[_Row]):
    """The table's model. A step is named on the first of its rows, and numbered on the rest."""

    def text(self, row: _Row, column: int) -> str:
        if column:
            return row.entry.cells[column - 1]
        return self.tip(row, 0) if row.is_first else str(row.step.number)

    def tip(self, row: _Row, column: int) -> str:
        return self.text(row, column) if column else f"{row.step.number} {row.step.decision.describe()}"

    def decorate(self, row: _Row, column: int, role: int) -> object:
        tone = row.entry.tone
        if role == Role.ForegroundRole:
            return theme.colour((tone or "text") if column else "muted")
        return theme.icon(tone, tone) if role == Role.DecorationRole and tone and column == 1 else None


class ActivityPanel(QWidget):
    """Ends with the shown step, as it did then. A double click goes to a row's step."""

    def __init__(self, context: WindowContext, kind: _Kind) -> None:
        super().__init__()
        self._context, self._kind = context, kind
        self._view: RunView | None = None
        self._read_steps: dict[int, _ReadStep] = {}
        self._steps: Sequence[_ReadStep] = ()
        self._rows = _Rows("Step", *kind.columns)
        self.table = Table(kind.title, self._rows, 240, *filter(None, kind.columns.values()))
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.filter = line_edit(f"Filter {kind.title.lower()}", "Filter", icon="filter")
        self.filter.setFixedWidth(232)
        self.only_step, self.only_problems = QCheckBox("Only the shown step"), QCheckBox("Only problems")
        self.note = label(tone="muted")
        self.body = EmptyState(self.table, kind.icon, f"{kind.nothing} yet. Open a page.")
        controls = bar(
            row(self.filter, self.only_step, self.only_problems, gap=theme.WIDE), STRETCH, self.note
        )
        self.setLayout(column(controls, self.body, gap=0, grow=self.body))
        for changed in (self.filter.textChanged, self.only_step.toggled, self.only_problems.toggled):
            changed.connect(self._show)
        self.table.activated.connect(self._go)
        context.step_shown.connect(WhenVisible(self, context.tasks, self._read).invalidate)

    async def _read(self) -> None:
        view, last = self._context.view, self._context.step
        if view is not self._view:
            self._view, self._read_steps = view, {}
        steps: list[_ReadStep] = []
        for number in range(last.number if view and last else 0, 0, -1):
            assert view is not None
            known, latest = self._read_steps.get(number), view.cached(number)
            if known is None or (latest and latest.activity != known.step.activity):
                if len(steps) == _FIRST_SHOWN:
                    self._steps = steps[::-1]
                    self._show()
                known = self._read_steps[number] = await self._read_step(view, number)
                if view is not self._context.view:
                    return
            steps.append(known)
        self._steps = steps[::-1]
        self._show()

    async def _read_step(self, view: RunView, number: int) -> _ReadStep:
        activity = await view.activity(step := await view.step(number))
        await asyncio.sleep(0)  # A store in memory never waits, and the window must stay alive.
        return _ReadStep(step, _rows_of(step, self._kind.entries(activity)), activity.dropped)

    def _show(self) -> None:
        shown = self._steps[-1:] if self.only_step.isChecked() else self._steps
        is_filtered = self.filter.text().strip() or self.only_problems.isChecked()
        steps, dropped = [each.step for each in shown], sum(each.dropped for each in shown)
        rows: list[_Row] = []
        for step, own, _ in shown:
            rows += _rows_of(step, filter(self._is_wanted, (r.entry for r in own))) if is_filtered else own
        self._rows.set_rows(rows)
        self.table.scrollToBottom()
        span = _span(steps)
        self.note.setText(
            span.capitalize() + (f" · {dropped:,} entries past the bound were not kept" if dropped else "")
        )
        hint = f"{self._kind.nothing}{' matches' if is_filtered else ''} in {span}."
        self.body.show_hint(None if rows else hint if steps else f"{self._kind.nothing} yet. Open a page.")

    def _is_wanted(self, entry: Entry) -> bool:
        line = " ".join(entry.cells).casefold()
        has_words = all(word in line for word in self.filter.text().casefold().split())
        return has_words and bool(entry.tone or not self.only_problems.isChecked())

    def _go(self, cell: QModelIndex) -> None:
        self._context.show_step(self._rows.rows[cell.row()].step.number)


def _rows_of(step: Step, entries: Iterable[Entry]) -> list[_Row]:
    return [_Row(step, place == 0, entry) for place, entry in enumerate(entries)]


def _span(steps: Sequence[Step]) -> str:
    if len(steps) > 1:
        return f"steps {steps[0].number:,} to {steps[-1].number:,}"
    return f"step {steps[0].number:,}" if steps else ""
