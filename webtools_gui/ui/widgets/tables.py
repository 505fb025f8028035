"""Tables whose cost depends on the visible rows, not on how many there are."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from webtools_gui.model.text import shorten
from webtools_gui.ui.core import theme
from webtools_gui.ui.widgets.basics import tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
_Row = TypeVar("_Row")


class RowsModel(QAbstractTableModel, Generic[_Row]):
    """A table over a sequence. A subclass defines `text`, and may define `tip` and `decorate`."""

    def __init__(self, *headers: str) -> None:
        super().__init__()
        self.headers: Sequence[str] = headers
        self.rows: Sequence[_Row] = ()

    def set_rows(self, rows: Sequence[_Row], headers: Sequence[str] | None = None) -> None:
        self.beginResetModel()
        self.rows = rows
        self.headers = self.headers if headers is None else headers
        self.endResetModel()

    def text(self, row: _Row, column: int) -> str:
        raise NotImplementedError

    def tip(self, row: _Row, column: int) -> str:
        return self.text(row, column)

    def decorate(self, row: _Row, column: int, role: int) -> object:
        """The data for any other role, such as a colour or an icon."""
        return None

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_title = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.headers[section] if is_title and section < len(self.headers) else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        row, column = self.rows[index.row()], index.column()
        if role == Role.DisplayRole:
            return shorten(self.text(row, column)[:1000], 300)
        if role == Role.ToolTipRole:
            return tooltip(self.tip(row, column))
        return self.decorate(row, column, role)


class Table(QTableView):
    """Rows of one height, selected whole. The last column takes the width that is left."""

    def __init__(self, name: str, model: QAbstractItemModel, *widths: int, header: bool = True) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setModel(model)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        rows, columns = self.verticalHeader(), self.horizontalHeader()
        rows.hide()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setDefaultSectionSize(theme.ROW)
        columns.setVisible(header)
        columns.setStretchLastSection(True)
        columns.setHighlightSections(False)
        columns.setSectionsClickable(False)
        columns.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)

    def stretch(self, *chosen: int) -> None:
        """Have these columns, and not the last, take the width that is left."""
        self.horizontalHeader().setStretchLastSection(False)
        for column in chosen:
            self.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
