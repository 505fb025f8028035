"""FillForm's table: each field of the page, and the value to give it."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractItemModel, Qt, Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from webtools_gui.matching.elements import is_same
from webtools_gui.model.snapshot import Element
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.selection import Selection
from webtools_gui.ui.operations.drafting import HIDDEN, is_password
from webtools_gui.ui.page.elements import row_of
from webtools_gui.ui.widgets.basics import combo_box, line_edit
from webtools_gui.ui.widgets.tables import Index, Role, RowsModel, Table

VALUE_COLUMN = 1


class FieldsModel(RowsModel[Element]):
    """The fields of a FillForm. Only the fields that were given a value are sent."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__("Field", "Value")
        self.values: dict[int, str] = {}

    def show_fields(self, fields: Sequence[Element]) -> None:
        """Keep the values typed for the fields that are still there."""
        earlier = {element.index: element for element in self.rows if element.index in self.values}
        self.values = {e.index: self.values[e.index] for e in fields if is_same(e, earlier.get(e.index))}
        self.set_rows(fields)

    def set_values(self, values: dict[int, str]) -> None:
        self.values = values
        self.set_rows(self.rows)
        self.edited.emit()

    def text(self, row: Element, column: int) -> str:
        if column != VALUE_COLUMN:
            name = row.text or row.placeholder or row.name or row.tag
            return f"[{row.index}] {name}{' (required)' if row.required else ''}"
        if row.index not in self.values:
            return "unchanged" + (f": {row.value}" if row.value and row.checked is None else "")
        return (
            (HIDDEN if is_password(row) else self.values[row.index]) if self.values[row.index] else "(empty)"
        )

    def tip(self, row: Element, column: int) -> str:
        return row.describe()

    def decorate(self, row: Element, column: int, role: int) -> object:
        if column != VALUE_COLUMN:
            return None
        if role == Role.CheckStateRole and row.checked is not None:
            checked = self.values.get(row.index, str(row.checked).lower()) == "true"
            return Qt.CheckState.Checked if checked else Qt.CheckState.Unchecked
        if role == Role.ForegroundRole and row.index not in self.values:
            return theme.colour("muted")
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if index.column() != VALUE_COLUMN:
            return super().flags(index)
        is_box = self.rows[index.row()].checked is not None
        return super().flags(index) | (
            Qt.ItemFlag.ItemIsUserCheckable if is_box else Qt.ItemFlag.ItemIsEditable
        )

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        element = self.rows[index.row()]
        if role == Role.CheckStateRole:
            checked = Qt.CheckState(value) == Qt.CheckState.Checked
            value = None if checked == element.checked else str(checked).lower()
        if value is None or (value == "" and not element.value):
            self.values.pop(element.index, None)
        else:
            self.values[element.index] = value
        self.dataChanged.emit(index, index)
        self.edited.emit()
        return True


class _Editors(QStyledItemDelegate):
    """The editors of the fields' values.

    Each keystroke reaches the model at once, so that the JSON follows it.
    """

    def __init__(self, fields: FieldsModel) -> None:
        super().__init__(fields)
        self._fields = fields

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        element, cell = self._fields.rows[index.row()], self._fields.index(index.row(), VALUE_COLUMN)
        name, typed = self._fields.text(element, 0), self._fields.values.get(element.index)
        editor: QComboBox | QLineEdit
        if element.options and not element.takes_text:
            editor = box = combo_box(name)
            box.addItems(["unchanged", *element.options])
            box.setCurrentText(typed or "")
            box.currentIndexChanged.connect(
                lambda place: self._fields.setData(cell, element.options[place - 1] if place else None)
            )
        else:
            editor = line_edit(name)
            if is_password(element):
                editor.setEchoMode(QLineEdit.EchoMode.Password)
            editor.setText(typed if typed is not None or is_password(element) else element.value)
            editor.textEdited.connect(lambda text: self._fields.setData(cell, text))
        editor.setParent(parent)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        pass

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        pass


class FieldsTable(Table):
    def __init__(self, selection: Selection) -> None:
        self.fields = FieldsModel()
        super().__init__("Fields", self.fields, header=False)
        self._selection = selection
        self.setItemDelegate(_Editors(self.fields))
        self.setEditTriggers(QAbstractItemView.EditTrigger.AllEditTriggers)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.selectionModel().currentRowChanged.connect(self._select)
        selection.chosen.connect(self._follow_selection)

    def moveCursor(self, action: QAbstractItemView.CursorAction, modifiers: Qt.KeyboardModifier) -> Any:
        """Tab goes from value to value."""
        moves = QAbstractItemView.CursorAction
        action = {moves.MoveNext: moves.MoveDown, moves.MovePrevious: moves.MoveUp}.get(action, action)
        return super().moveCursor(action, modifiers).siblingAtColumn(VALUE_COLUMN)

    def _select(self, current: Index) -> None:
        if current.isValid():
            self._selection.select(self.fields.rows[current.row()].index)

    def _follow_selection(self) -> None:
        row = row_of(self.fields.rows, self._selection.selected)
        if row is not None and row != self.currentIndex().row():
            self.setCurrentIndex(self.fields.index(row, 0))
