"""The Changes tab: what the shown step added to the page, took from it and altered."""

import asyncio
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from webtools_gui.matching.changes import Changes
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.widgets.basics import column, framed, row
from webtools_gui.ui.widgets.lazy import WhenVisible
from webtools_gui.ui.widgets.lines import ElidedLabel
from webtools_gui.ui.widgets.messages import EmptyState
from webtools_gui.ui.widgets.tables import Role, RowsModel, Table

_NO_STEP = "Take a step, or choose one in Steps, to see what it changed in the page."
_TONES = {"Added": "good", "Removed": "error", "Changed": "accent"}


def install(context: WindowContext) -> None:
    context.shell.dock_area.add_tab("Changes", ChangesPanel(context))


class Change(NamedTuple):
    how: str
    what: str
    text: str


def rows_of(changes: Changes) -> list[Change]:
    return [
        *(
            Change("Changed", "element", f"{new.describe()}, was {old.describe()}")
            for old, new in changes.changed
        ),
        *(Change("Added", "line", line) for line in changes.added_lines),
        *(Change("Added", "element", each.describe()) for each in changes.added),
        *(Change("Removed", "line", line) for line in changes.removed_lines),
        *(Change("Removed", "element", each.describe()) for each in changes.removed),
    ]


class _Rows(RowsModel[Change]):
    def text(self, row: Change, column: int) -> str:
        return row[column]

    def decorate(self, row: Change, column: int, role: int) -> object:
        return (
            theme.colour((_TONES[row.how], "muted", "text")[column]) if role == Role.ForegroundRole else None
        )


class ChangesPanel(QWidget):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self._rows = _Rows("How", "What", "Text")
        self.summary = ElidedLabel()
        self.table = Table("Changes", self._rows, 84, 76, header=False)
        self.body = EmptyState(self.table, "diff", _NO_STEP)
        self._heading = framed(row(self.summary, margin=theme.GAP), "bar")
        self._heading.hide()
        self.setLayout(column(self._heading, self.body, gap=0, grow=self.body))
        context.step_shown.connect(WhenVisible(self, context.tasks, self._read).invalidate)

    async def _read(self) -> None:
        view, step = self._context.view, self._context.step
        changes = await view.changes(step) if view and step else None
        self._rows.set_rows(await asyncio.to_thread(rows_of, changes) if changes else [])
        self._heading.setVisible(changes is not None)
        if step is None or changes is None:
            self.body.show_hint(_NO_STEP)
            return
        self.summary.show_message(f"Step {step.number}, {step.decision.describe()}: {changes.describe()}")
        self.body.show_hint(None if self._rows.rows else "The page's content and elements stayed the same.")
