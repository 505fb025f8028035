"""The elements that every view of the page marks alike."""

from contextlib import suppress
from urllib.parse import urljoin

from PySide6.QtCore import QObject, QPoint, Signal

from webtools_gui.matching.elements import is_same
from webtools_gui.model.decision import Act, Decision, Follow
from webtools_gui.model.snapshot import Snapshot


def indexes_of(decision: Decision, page: Snapshot) -> tuple[int, ...]:
    """The elements that a decision uses. For a Follow, that is the first link to its address."""
    if isinstance(decision, Act):
        return tuple(each.element_index for each in decision.operation.holders if each.element_index)
    if isinstance(decision, Follow):
        with suppress(ValueError):
            address = urljoin(page.url, decision.url)
            return next(((element.index,) for element in page.elements if element.href == address), ())
    return ()


class Selection(QObject):
    """Indexes into the shown snapshot."""

    changed = Signal()
    """Any of the three marks has moved."""
    chosen = Signal()
    """`selected` has moved."""
    activated = Signal(int, QPoint)
    """An element was double-clicked, at this point of the screen."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.selected: int | None = None
        self.hovered: int | None = None
        self.proposed: tuple[int, ...] = ()
        """What a decision is about to act on."""

    def carry_over(self, earlier: Snapshot, page: Snapshot) -> None:
        """Keep the selection only if it means the same on the new page. The views are about to reload."""
        if earlier.url != page.url or not is_same(
            earlier.element(self.selected), page.element(self.selected)
        ):
            self.selected = None
        self.hovered, self.proposed = None, ()

    def select(self, index: int | None) -> None:
        if index != self.selected:
            self.selected = index
            self.chosen.emit()
            self.changed.emit()

    def hover(self, index: int | None) -> None:
        if index != self.hovered:
            self.hovered = index
            self.changed.emit()

    def propose(self, indexes: tuple[int, ...]) -> None:
        if indexes != self.proposed:
            self.proposed = indexes
            self.changed.emit()
