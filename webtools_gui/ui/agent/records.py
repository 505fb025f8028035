"""The Records tab: what the shown run has extracted, and where each value stood."""

import json
from typing import NamedTuple

from PySide6.QtCore import QModelIndex

from webtools_gui.agent.view import RunView
from webtools_gui.model.decision import Record
from webtools_gui.model.extraction import Evidence
from webtools_gui.model.run import Step
from webtools_gui.ui import theme
from webtools_gui.ui.context import Context
from webtools_gui.ui.widgets.lazy import WhenVisible
from webtools_gui.ui.widgets.messages import Hinted
from webtools_gui.ui.widgets.tables import Role, RowsModel, Table

_NO_RECORDS = "Records that an agent extracts appear here. Give it a goal in the Agent tab."
_WIDEST_COLUMN = 420


def install(context: Context) -> None:
    context.shell.desk.add_tab("Records", RecordsPanel(context))


class Extracted(NamedTuple):
    step: int
    record: Record
    evidence: dict[str, Evidence]


def extracted_in(step: Step) -> list[Extracted]:
    rows = [Extracted(step.number, record, {}) for record in (step.outcome.records if step.outcome else ())]
    for evidence in step.outcome.evidence if step.outcome else ():
        known = rows[evidence.record].evidence if 0 <= evidence.record < len(rows) else {}
        if evidence.field not in known or not evidence.found:
            known[evidence.field] = evidence
    return rows


class RecordsModel(RowsModel[Extracted]):
    """The step's number, then a column for each key of any record."""

    def show_records(self, rows: list[Extracted]) -> None:
        self.set_rows(rows, ["Step", *dict.fromkeys(key for row in rows for key in row.record)])

    def text(self, row: Extracted, column: int) -> str:
        value = row.record.get(self.headers[column]) if column else row.step
        if value is None or isinstance(value, str):
            return value or ""
        return json.dumps(value, ensure_ascii=False, default=str)

    def tip(self, row: Extracted, column: int) -> str:
        evidence = self._evidence(row, column)
        return f"{self.text(row, column)}\n\n{whereabouts(evidence)}" if evidence else self.text(row, column)

    def decorate(self, row: Extracted, column: int, role: int) -> object:
        evidence = self._evidence(row, column)
        if evidence and not evidence.found:
            flags: dict[int, object] = {
                Role.DecorationRole: theme.icon("warning", "warning"),
                Role.ForegroundRole: theme.colour("warning"),
                Role.AccessibleDescriptionRole: whereabouts(evidence),
            }
            return flags.get(role)
        return theme.colour("muted") if role == Role.ForegroundRole and not column else None

    def _evidence(self, row: Extracted, column: int) -> Evidence | None:
        return row.evidence.get(self.headers[column]) if column else None


def whereabouts(evidence: Evidence) -> str:
    return f"On the page: {evidence.passage}" if evidence.found else "This value is not on the page."


class RecordsPanel(Hinted):
    """A double click shows the page from which a record was read."""

    def __init__(self, context: Context) -> None:
        self.records = RecordsModel()
        self.table = Table("Records", self.records)
        super().__init__(self.table, "table", _NO_RECORDS)
        self._context = context
        self._view: RunView | None = None
        self._read_to = 0
        self.table.horizontalHeader().setResizeContentsPrecision(20)
        self.table.activated.connect(self._show_source)
        lazy = WhenVisible(self, context.tasks, self._read)
        context.run_swapped.connect(lazy.invalidate)
        context.step_saved.connect(lazy.invalidate)

    async def _read(self) -> None:
        """Take in the steps that have ended since the last call."""
        if (view := self._context.view) is not self._view:
            self._view, self._read_to = view, 0
            self.records.show_records([])
        added: list[Extracted] = []
        read_to = self._read_to
        if view and view.run.records > len(self.records.rows):
            async for step in view.scan(read_to + 1):
                added += extracted_in(step)
                read_to = step.number if step.outcome else read_to
        self._read_to = read_to
        if added:
            self.records.show_records([*self.records.rows, *added])
            for column in range(self.records.columnCount()):
                self.table.resizeColumnToContents(column)
                self.table.setColumnWidth(
                    column, min(self.table.columnWidth(column) + theme.WIDE, _WIDEST_COLUMN)
                )
        self.show_hint(None if self.records.rows else _NO_RECORDS)

    def _show_source(self, cell: QModelIndex) -> None:
        self._context.show_step(self.records.rows[cell.row()].step)
