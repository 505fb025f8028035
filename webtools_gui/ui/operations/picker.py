"""A form's list of the elements that fit its operation."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from webtools_gui.matching.elements import is_same
from webtools_gui.model.snapshot import Element
from webtools_gui.ui.core.selection import Selection
from webtools_gui.ui.page.elements import row_of
from webtools_gui.ui.widgets.rows import ElementLines
from webtools_gui.ui.widgets.tables import RowsModel, Table


class _Choices(RowsModel[Element | None]):
    def text(self, row: Element | None, column: int) -> str:
        return row.describe() if row else "The whole page"


class ElementPicker(QComboBox):
    """Follows the shared selection when that fits, and moves it when the person chooses here."""

    changed = Signal()

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self.setAccessibleName("Element")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(12)
        self.setMaxVisibleItems(14)
        self.element: Element | None = None
        self._selection = selection
        self._elements: Sequence[Element] = ()
        self._optional = False
        self._choices = _Choices("Element")
        self.setModel(self._choices)
        self.setView(Table("Fitting elements", self._choices, header=False))  # A list view visits every row.
        self.view().setItemDelegate(ElementLines(self))
        self.activated.connect(self._pick)
        self.highlighted.connect(lambda row: selection.hover(self._index_at(row)))
        selection.chosen.connect(self._follow_selection)

    def offer(self, elements: Sequence[Element], *, optional: bool, keep: bool) -> None:
        """List the elements that fit.

        With `keep`, hold on to the chosen element if it is among `elements`.
        """
        held = self.element if keep else None
        row = row_of(elements, held.index) if held else None
        kept = elements[row].index if row is not None and is_same(elements[row], held) else None
        self._elements, self._optional = elements, optional
        self._choices.set_rows([None, *elements] if optional else elements)
        self.setPlaceholderText(
            "Choose here, or point at the page" if elements else "No element fits on this page"
        )
        self.setEnabled(bool(elements))
        self.choose(kept if kept or optional else self._selection.selected)

    def choose(self, index: int | None) -> None:
        row = row_of(self._elements, index)
        self.element = None if row is None else self._elements[row]
        self.setCurrentIndex((-1 if row is None else row) + self._optional)
        self.changed.emit()

    def hidePopup(self) -> None:
        super().hidePopup()
        self._selection.hover(None)

    def _index_at(self, row: int) -> int | None:
        element = self._choices.rows[row]
        return element.index if element else None

    def _pick(self, row: int) -> None:
        self._selection.select(self._index_at(row))
        self._follow_selection()

    def _follow_selection(self) -> None:
        self.choose(self._selection.selected)
