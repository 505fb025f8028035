"""The elements that every view of the page marks alike."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

from PySide6.QtCore import QObject, QPoint, Signal

from webtools_gui.matching.elements import is_same
from webtools_gui.model.decision import Act, Decision, Follow
from webtools_gui.model.operation import Point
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


class PointerPath(NamedTuple):
    """Where a decision puts the pointer."""

    path: tuple[Point, ...] = ()
    hit: str = ""
    """What the first point reaches, in words, unless that element's own mark says it."""


def pointing_of(decision: Decision, page: Snapshot) -> PointerPath:
    """Return where a decision puts the pointer. Nothing, unless it has a point or is a drag."""
    if not isinstance(decision, Act):
        return PointerPath()
    operation, path = decision.operation, []
    for place in operation.places:
        box = (element := page.element(place.element_index)) and element.box
        if place.point:
            path.append(place.point)
        elif box and (place.offset or operation.to):
            across, down = place.offset or (box.width / 2, box.height / 2)
            path.append((box.x + across, box.y + down))
    if not (operation.point and operation.has_element):
        return PointerPath(tuple(path))
    index = operation.element_index
    if index is None:
        return PointerPath(tuple(path), "On no listed element")
    return PointerPath(tuple(path), "" if page.element(index) else f"Hit {index}")


class Selection(QObject):
    """Indexes into the shown snapshot."""

    changed = Signal()
    """Any of the three marks has moved."""
    chosen = Signal()
    """`selected` has moved."""
    relabelled = Signal()
    activated = Signal(int, QPoint)
    """An element was double-clicked, at this point of the screen."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.selected: int | None = None
        self.hovered: int | None = None
        self.proposed: tuple[int, ...] = ()
        """What a decision is about to act on."""
        self.pointing = PointerPath()
        self.labels: Mapping[int, str] | None = None
        """The numbers by which another agent knows the elements, while those are shown in place of ours."""
        self.unsent: Collection[int] = ()
        """The elements that its model was not sent."""

    def label_of(self, index: int) -> str:
        """Return the number to show for an element. It is empty if the agent has none for it."""
        return str(index) if self.labels is None else self.labels.get(index, "")

    def relabel(self, labels: Mapping[int, str] | None, unsent: Collection[int] = ()) -> None:
        if (labels, set(unsent)) != (self.labels, set(self.unsent)):
            self.labels, self.unsent = labels, frozenset(unsent)
            self.relabelled.emit()

    def carry_over(self, earlier: Snapshot, page: Snapshot) -> None:
        """Keep the selection only if it means the same on the new page. The views are about to reload."""
        if earlier.url != page.url or not is_same(
            earlier.element(self.selected), page.element(self.selected)
        ):
            self.selected = None
        self.hovered, self.proposed, self.pointing = None, (), PointerPath()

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

    def show_decision(self, decision: Decision | None, page: Snapshot, *, has_run: bool = False) -> None:
        """Mark a decision on its page. On the page that it left, only its points still hold."""
        self.propose(indexes_of(decision, page) if decision and not has_run else ())
        pointing = pointing_of(decision, Snapshot() if has_run else page) if decision else PointerPath()
        if pointing != self.pointing:
            self.pointing = pointing
            self.changed.emit()
