"""Where the numbered boxes of a screenshot go, and how they are drawn."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen

from webtools_gui.model.snapshot import Box, Element, Snapshot
from webtools_gui.ui import theme

_BAND = 8


def visible_boxes(snapshot: Snapshot) -> dict[int, Box]:
    """By index, the box of each element that the screenshot shows."""
    width, height = snapshot.viewport
    return {
        element.index: box
        for element in snapshot.elements
        if (box := element.box)
        and -box.height < box.y < height
        and -box.width < box.x < width
        and not element.clipped
    }


def innermost(boxes: dict[int, Box], x: float, y: float) -> int | None:
    """The index of the smallest box around a point of the page."""
    around = [(box.width * box.height, index) for index, box in boxes.items() if box.contains(x, y)]
    return min(around)[1] if around else None


def scaled(box: Box, scale: float) -> QRect:
    left, top = round(box.x * scale), round(box.y * scale)
    right, bottom = round((box.x + box.width) * scale), round((box.y + box.height) * scale)
    return QRect(left, top, max(right - left, 2), max(bottom - top, 2))


def number_font() -> QFont:
    return theme.font(theme.SMALL - 1, bold=True)


def tag_size(text: str, metrics: QFontMetrics) -> QSize:
    return QSize(metrics.horizontalAdvance(text) + 4, metrics.capHeight() + 4)


class _Taken:
    """Rectangles, kept by horizontal band so that a dense page is laid out quickly."""

    def __init__(self) -> None:
        self._bands: dict[int, list[QRect]] = defaultdict(list)

    def add(self, rect: QRect) -> None:
        for band in self._around(rect):
            band.append(rect)

    def is_clear(self, rect: QRect) -> bool:
        return not any(rect.intersects(other) for band in self._around(rect) for other in band)

    def _around(self, rect: QRect) -> Iterator[list[QRect]]:
        return (self._bands[band] for band in range(rect.top() // _BAND, rect.bottom() // _BAND + 1))


def place_numbers(rects: dict[int, QRect], bounds: QRect) -> dict[int, QRect]:
    """A place at each box for its number: on no other number and, if it can be, on no element.

    A box with no such place is left out: its number shows under the pointer, and when zoomed in.
    """
    metrics, numbers, elements = QFontMetrics(number_font()), _Taken(), _Taken()
    for rect in rects.values():
        elements.add(rect.intersected(bounds))
    places = {}
    for index, rect in rects.items():
        free = list(filter(numbers.is_clear, corners(rect, tag_size(str(index), metrics), bounds)))
        if free:
            own = (place for place in free if rect.contains(place.center()))
            places[index] = next(chain(filter(elements.is_clear, free), own, free))
            numbers.add(places[index])
    return places


def corners(rect: QRect, size: QSize, bounds: QRect) -> Iterator[QRect]:
    """The places around `rect` for a tag, beginning with those that hide least of the element."""
    rect = rect.intersected(bounds)
    width, height = size.width(), size.height()
    left, top, right, bottom = rect.left(), rect.top(), rect.right() + 1, rect.bottom() + 1
    origins: Iterable[tuple[int, int]] = (
        (left, top - height),
        (left - width, top),
        (left, bottom),
        (right, top),
        (right - width, top - height),
        (right - width, top),
        (left, top),
        ((left + right - width) // 2, top),
    )
    places = (QRect(x, y, width, height) for x, y in origins)
    return (place for place in places if bounds.contains(place))


def colour_of(element: Element) -> QColor:
    if element.is_field:
        return theme.BOX_FIELD
    return theme.BOX_LINK if element.href else theme.BOX_BUTTON


def draw_box(painter: QPainter, rect: QRect, colour: QColor, *, width: int = 1, dashed: bool = False) -> None:
    """A thicker box is a marked one: it is tinted, and has a rim that shows on a dark page."""
    tint = QColor(colour)
    tint.setAlpha(40 if width > 1 else 0)
    outline = rect.adjusted(0, 0, -1, -1)
    if width > 1:
        painter.setBrush(tint)
        painter.setPen(QPen(theme.BOX_TEXT, width + 2))
        painter.drawRect(outline)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(colour, width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine))
    painter.drawRect(outline)


def draw_tag(painter: QPainter, place: QRect, text: str, colour: QColor) -> None:
    painter.fillRect(place, colour)
    painter.setPen(theme.BOX_TEXT)
    painter.drawText(place.left() + 2, place.bottom() - 1, text)
