"""The Elements panel: the page's numbered elements, with a filter."""

import asyncio
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QEvent, QModelIndex, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from webtools_gui.model.snapshot import Element
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.selection import Selection
from webtools_gui.ui.widgets.basics import bar, label, line_edit
from webtools_gui.ui.widgets.messages import EmptyState
from webtools_gui.ui.widgets.panels import Panel
from webtools_gui.ui.widgets.rows import ElementLines
from webtools_gui.ui.widgets.tables import Role, RowsModel, Table

_NO_PAGE = "Open a page to list its links, buttons and fields."


def install(context: WindowContext) -> None:
    panel = ElementsPanel(context)
    context.shell.dock_area.add_dock("Elements", panel)
    add = context.actions.group("content", "Edit")
    add("filter", "Filter Elements", lambda: context.shell.start_typing(panel.filter), "Ctrl+E")


def elements_with(
    elements: Sequence[Element], words: str, label_of: Callable[[int], str] = str
) -> list[Element]:
    """Return the elements whose line holds every one of `words`, in any letter case."""
    wanted = words.casefold().split()
    lines = (f"[{label_of(each.index)}] {each.describe().partition(' ')[2]}".casefold() for each in elements)
    return [each for each, line in zip(elements, lines, strict=True) if all(w in line for w in wanted)]


def row_of(elements: Sequence[Element], index: int | None) -> int | None:
    """Return where the element with `index` stands among `elements`, which are in page order."""
    row = bisect_left(elements, index or 0, key=lambda element: element.index)
    return row if row < len(elements) and elements[row].index == index else None


class ElementsModel(RowsModel[Element]):
    """Each element as its number and the line that a model reads."""

    def __init__(self, selection: Selection) -> None:
        super().__init__("#", "Element")
        self._selection = selection
        self.remarks: Mapping[int, tuple[str, str]] = {}
        """By index, words to put before an element's line, and the line's colour."""

    def text(self, row: Element, column: int) -> str:
        if column == 0:
            return self._selection.label_of(row.index) or "–"
        line, remark = row.describe().partition(" ")[2], self.remarks.get(row.index)
        return f"({remark[0]}) {line}" if remark else line

    def tip(self, row: Element, column: int) -> str:
        return self.text(row, 1)

    def decorate(self, row: Element, column: int, role: int) -> object:
        if role == Role.ForegroundRole:
            plain = "muted" if column == 0 or row.disabled else "text"
            return theme.colour(self.remarks[row.index][1] if row.index in self.remarks else plain)
        if role == Role.BackgroundRole and row.index == self._selection.hovered:
            return theme.colour("hover")
        if role == Role.FontRole and row.index in self._selection.proposed:
            return theme.font(bold=True)
        if role == Role.TextAlignmentRole and column == 0:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None


class ElementsTable(Table):
    """Keeps its current row and the shared selection alike."""

    def __init__(self, selection: Selection) -> None:
        self.elements = ElementsModel(selection)
        super().__init__("Elements", self.elements, header=False)
        self._selection = selection
        self.setItemDelegate(ElementLines(self))
        self.setMouseTracking(True)
        self.selectionModel().selectionChanged.connect(self._select_current)
        self.doubleClicked.connect(self._activate)
        selection.changed.connect(self.viewport().update)
        selection.chosen.connect(self._follow_selection)

    def show_elements(self, elements: Sequence[Element]) -> None:
        self.elements.set_rows(elements)
        labels = self._selection.labels
        digits = max(map(len, labels.values())) if labels else len(str(elements[-1].index)) if elements else 1
        self.setColumnWidth(0, self.fontMetrics().horizontalAdvance("0" * digits) + theme.WIDE + theme.TIGHT)
        self._follow_selection()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        row = self.rowAt(event.position().toPoint().y())
        self._selection.hover(self.elements.rows[row].index if row >= 0 else None)
        super().mouseMoveEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._selection.hover(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._activate(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _select_current(self) -> None:
        if chosen := self.selectedIndexes():
            self._selection.select(self.elements.rows[chosen[0].row()].index)

    def _follow_selection(self) -> None:
        row = row_of(self.elements.rows, self._selection.selected)
        if row is None:
            self.clearSelection()
        else:
            self.setCurrentIndex(self.elements.index(row, 0))

    def _activate(self, cell: QModelIndex) -> None:
        point = self.viewport().mapToGlobal(self.visualRect(cell).bottomLeft())
        self._selection.activated.emit(self.elements.rows[cell.row()].index, point)


class ElementsPanel(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self.filter = line_edit("Filter elements", "Filter", icon="filter")
        self.count = label(tone="muted")
        self.table = ElementsTable(context.selection)
        self.body = EmptyState(self.table, "inspect", _NO_PAGE)
        controls = bar(self.filter, self.count, grow=self.filter)
        self.arrange(controls, self.body)
        self.filter.textChanged.connect(self._refilter)
        self.filter.returnPressed.connect(self._enter_table)
        context.page_changed.connect(self._follow_page)
        context.selection.relabelled.connect(self._refilter)

    def show_remarks(self, remarks: Mapping[int, tuple[str, str]]) -> None:
        self.table.elements.remarks = remarks
        self.table.viewport().update()

    def _enter_table(self) -> None:
        self.table.setFocus()
        self.table.selectRow(max(self.table.currentIndex().row(), 0))

    def _follow_page(self) -> None:
        self.table.show_elements(())  # While the filter works, no row may stand for the page before.
        self._refilter()

    def _refilter(self) -> None:
        self._context.tasks.cancel(self)
        if self.filter.text().strip():
            self._context.tasks.start(self._filter(), key=self)
        else:
            self._show(self._context.page.elements)

    async def _filter(self) -> None:
        elements, label_of = self._context.page.elements, self._context.selection.label_of
        self._show(await asyncio.to_thread(elements_with, elements, self.filter.text(), label_of))

    def _show(self, elements: Sequence[Element]) -> None:
        total = len(self._context.page.elements)
        self.table.show_elements(elements)
        self.count.setText(f"{total:,}" if len(elements) == total else f"{len(elements):,} of {total:,}")
        if not self._context.has_page:
            self.body.show_hint(_NO_PAGE)
        elif not total:
            self.body.show_hint("This page has nothing to operate. Go back, or open another.")
        else:
            self.body.show_hint(None if elements else "No element matches. Change or clear the filter.")
