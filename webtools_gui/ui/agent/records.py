"""The Records tab: what the shown run has extracted, and where each value stood."""

import json
from typing import NamedTuple

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QAbstractItemView

from webtools_gui.model.decision import Record
from webtools_gui.model.extraction import Evidence
from webtools_gui.model.run import Step
from webtools_gui.records.sinks.saving import save_records
from webtools_gui.runs.view import RunView
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import counted
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import bar, button, column, flat_button, framed, label, set_tone
from webtools_gui.ui.widgets.lazy import WhenVisible
from webtools_gui.ui.widgets.lines import ElidedLabel
from webtools_gui.ui.widgets.messages import EmptyState
from webtools_gui.ui.widgets.tables import Role, RowsModel, Table

_NO_RECORDS = "Records that an agent extracts appear here. Give it a goal in the Agent tab."
_WIDEST_COLUMN = 420


def install(context: WindowContext) -> None:
    panel, dock_area = RecordsPanel(context), context.shell.dock_area
    dock_area.add_tab("Records", panel)
    context.changed.connect(
        lambda: dock_area.set_badge(panel, str((context.view and context.view.run.records) or ""))
    )


class ExtractedRecord(NamedTuple):
    step: int
    record: Record
    evidence: dict[str, Evidence]
    url: str

    @property
    def missing(self) -> int:
        return sum(not evidence.found for evidence in self.evidence.values())


def extracted_in(step: Step) -> list[ExtractedRecord]:
    url, records = step.before.url if step.before else "", step.outcome.records if step.outcome else ()
    rows = [ExtractedRecord(step.number, record, {}, url) for record in records]
    for evidence in step.outcome.evidence if step.outcome else ():
        known = rows[evidence.record].evidence if 0 <= evidence.record < len(rows) else {}
        if evidence.field not in known or not evidence.found:
            known[evidence.field] = evidence
    return rows


class RecordsModel(RowsModel[ExtractedRecord]):
    """The step's number, then a column for each key of any record."""

    def text(self, row: ExtractedRecord, column: int) -> str:
        value = row.record.get(self.headers[column]) if column else row.step
        if value is None or isinstance(value, str):
            return value or ""
        return json.dumps(value, ensure_ascii=False, default=str)

    def tip(self, row: ExtractedRecord, column: int) -> str:
        evidence = self.evidence(row, column)
        return (
            f"{self.text(row, column)}\n\n{describe_evidence(evidence)}"
            if evidence
            else self.text(row, column)
        )

    def decorate(self, row: ExtractedRecord, column: int, role: int) -> object:
        evidence = self.evidence(row, column)
        if evidence and not evidence.found:
            flags: dict[int, object] = {
                Role.DecorationRole: theme.icon("warning", "warning"),
                Role.ForegroundRole: theme.colour("warning"),
                Role.AccessibleDescriptionRole: describe_evidence(evidence),
            }
            return flags.get(role)
        return theme.colour("muted") if role == Role.ForegroundRole and not column else None

    def evidence(self, row: ExtractedRecord, column: int) -> Evidence | None:
        return row.evidence.get(self.headers[column]) if column else None


def describe_evidence(evidence: Evidence) -> str:
    return f"On the page: {evidence.passage}" if evidence.found else "This value is not on the page."


class RecordsPanel(EmptyState):
    """The line above the table says where the chosen value stood. A double click shows that page."""

    def __init__(self, context: WindowContext) -> None:
        self.records = RecordsModel()
        self.table = Table("Records", self.records)
        self.total, self.source = label(tone="strong"), ElidedLabel()
        self.source.setContentsMargins(theme.GAP, 0, 0, 0)
        tip, flag = "Show only those records", theme.icon("warning", "warning")
        self.flagged = flat_button("Only flagged records", tip=tip, checkable=True, icon=flag)
        save = button("Save…", lambda: context.tasks.start(self._save()))
        save.setAccessibleName("Save the records")
        controls = bar(self.total, self.flagged, self.source, save, grow=self.source)
        super().__init__(framed(column(controls, self.table, gap=0)), "table", _NO_RECORDS)
        self._context = context
        self._view: RunView | None = None
        self._rows: list[ExtractedRecord] = []
        self._read_to = 0
        self._due: list[ExtractedRecord] = []
        """The rows that the run had at the shown moment."""
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.table.horizontalHeader().setResizeContentsPrecision(20)
        self.table.activated.connect(lambda cell: context.show_step(self.records.rows[cell.row()].step))
        self.table.selectionModel().currentChanged.connect(self._say_source)
        self.flagged.clicked.connect(self._fill)
        lazy = WhenVisible(self, context.tasks, self._read)
        context.run_swapped.connect(lazy.invalidate)
        context.step_saved.connect(lazy.invalidate)
        context.step_shown.connect(lazy.invalidate)

    async def _read(self) -> None:
        """Take in the steps that have ended since the last call."""
        if (view := self._context.view) is not self._view:
            self._view, self._rows, self._read_to = view, [], 0
            self.flagged.setChecked(False)
            self._fill()
        added: list[ExtractedRecord] = []
        read_to = self._read_to
        if view and view.run.records > len(self._rows):
            async for step in view.scan(read_to + 1):
                added += extracted_in(step)
                read_to = step.number if step.outcome else read_to
        self._read_to = read_to
        self._rows += added
        if added or len(self._rows_up_to_step()) != len(self._due):
            self._fill()

    def _rows_up_to_step(self) -> list[ExtractedRecord]:
        context = self._context
        if not (context.is_past and context.step):
            return list(self._rows)
        return [row for row in self._rows if row.step <= context.step.number - context.is_before]

    def _fill(self) -> None:
        rows = self._due = self._rows_up_to_step()
        missing, later = sum(row.missing for row in rows), self._rows[len(rows) :]
        shown = [row for row in rows if row.missing or not self.flagged.isChecked()]
        self.records.set_rows(shown, ["Step", *dict.fromkeys(key for row in rows for key in row.record)])
        for place in range(self.records.columnCount()):
            self.table.resizeColumnToContents(place)
            self.table.setColumnWidth(place, min(self.table.columnWidth(place) + theme.WIDE, _WIDEST_COLUMN))
        self.total.setText(
            counted(len(rows), "record") + (f" by then, of {len(self._rows):,}" if later else "")
        )
        self.flagged.setText(f"{counted(missing, 'value')} not on the page")
        self.flagged.setVisible(missing > 0 or self.flagged.isChecked())
        self._say_source(QModelIndex())
        hint = f"No records yet. The first come at step {later[0].step}." if later else _NO_RECORDS
        self.show_hint(None if rows else hint)

    def _say_source(self, cell: QModelIndex) -> None:
        words, tone = "Choose a value to see where it stood.", "muted"
        if cell.isValid():
            row = self.records.rows[cell.row()]
            words = f"Step {row.step}, {row.url or 'with no page'}"
            if evidence := self.records.evidence(row, cell.column()):
                words, tone = (
                    f"{describe_evidence(evidence)} · {words}",
                    "muted" if evidence.found else "warning",
                )
        self.source.show_message(words)
        set_tone(self.source, tone)

    async def _save(self) -> None:
        records = [row.record for row in self._due]
        if path := await dialogs.file_to_save(self, "Save the Records as .csv or .jsonl", "records.csv"):
            await save_records(records, path)
            self._context.shell.banner.show_message(
                f"Saved {counted(len(records), 'record')} to {path}", "info"
            )
