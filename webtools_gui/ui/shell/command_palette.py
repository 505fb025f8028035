"""The command palette: every action with its key, found by typing."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog

from webtools_gui.ui.core import theme
from webtools_gui.ui.core.actions import UserAction
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import column, line_edit
from webtools_gui.ui.widgets.messages import EmptyState
from webtools_gui.ui.widgets.tables import Role, RowsModel, Table

_ID = "palette.open"
_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def install(context: WindowContext) -> None:
    async def choose() -> None:
        palette = CommandPalette(context)
        if await dialogs.answer(palette) and palette.chosen:
            context.shell.activateWindow()
            palette.chosen.trigger()

    context.actions.add(UserAction(_ID, "Command Palette…", choose, "View", shortcut="Ctrl+Shift+P"))


class Command(NamedTuple):
    title: str
    menu: str
    keys: str
    action: QAction


def commands_with(commands: Sequence[Command], typed: str) -> list[Command]:
    """Return the commands with every word.

    What can run comes first, then what begins as typed, then the shorter.
    """
    words = typed.casefold().split()
    found = [c for c in commands if all(word in f"{c.title} {c.menu} {c.keys}".casefold() for word in words)]

    def rank(command: Command) -> tuple[bool, bool, bool, int]:
        title = command.title.casefold()
        begins, holds = title.startswith(" ".join(words)), all(word in title for word in words)
        return not command.action.isEnabled(), not begins, not holds, len(title) if words else 0

    return sorted(found, key=rank)


class _Rows(RowsModel[Command]):
    def text(self, row: Command, column: int) -> str:
        return (row.title + ("" if row.action.isEnabled() else " (not now)"), row.menu, row.keys)[column]

    def decorate(self, row: Command, column: int, role: int) -> object:
        is_muted = column or not row.action.isEnabled()
        return theme.colour("muted") if role == Role.ForegroundRole and is_muted else None


class CommandPalette(QDialog):
    def __init__(self, context: WindowContext) -> None:
        super().__init__(context.shell)
        self.setWindowTitle("Commands")
        self.resize(620, 420)
        self.chosen: QAction | None = None
        self._commands = [
            _command(each, context.actions[each.id]) for each in context.actions if each.id != _ID
        ]
        self._rows = _Rows("Command", "Menu", "Keys")
        self.filter = line_edit("Command", "Type a command", icon="search")
        self.table = Table("Commands", self._rows, 0, 130, 120, header=False)
        self.table.stretch(0)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.body = EmptyState(self.table, "search", " ")
        self.setLayout(column(self.filter, self.body, margin=theme.GAP, grow=self.body))
        self.filter.textChanged.connect(self._refilter)
        self.filter.returnPressed.connect(self._choose)
        self.table.clicked.connect(self._choose)
        self._refilter()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _MOVES:
            self.table.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _refilter(self) -> None:
        self._rows.set_rows(commands_with(self._commands, self.filter.text()))
        self.table.selectRow(0)
        self.body.show_hint(None if self._rows.rows else "No command has these words.")

    def _choose(self) -> None:
        if (cells := self.table.selectedIndexes()) and self._rows.rows[cells[0].row()].action.isEnabled():
            self.chosen = self._rows.rows[cells[0].row()].action
            self.accept()


def _command(action: UserAction, shown: QAction) -> Command:
    keys = shown.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    return Command(action.title, (action.menu or "").replace("/", " › "), keys, shown)
