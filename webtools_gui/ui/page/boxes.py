"""Drawing the numbered boxes of a screenshot in Qt. `pictures/numbering.py` says where they go."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter, QPen

from webtools_gui.model.snapshot import Box, Element
from webtools_gui.pictures import numbering
from webtools_gui.ui.core import theme

UNSENT_COLOUR = QColor(0xE0, 0x6C, 0x00)
_RING = 7
_INK = 28
"""The least difference in brightness that is taken for writing."""


class Outline(NamedTuple):
    """A mark around any place of the page, listed or not."""

    box: Box
    colour: QColor
    words: str = ""
    is_dashed: bool = False


def innermost(boxes: dict[int, Box], x: float, y: float) -> int | None:
    """The index of the smallest box around a point of the page."""
    around = [(box.width * box.height, index) for index, box in boxes.items() if box.contains(x, y)]
    return min(around)[1] if around else None


def scaled(box: Box, scale: float) -> QRect:
    return QRect(*numbering.scaled(box, scale))


def number_font() -> QFont:
    return theme.font(theme.SMALL - 1, bold=True)


def tag_size(text: str, metrics: QFontMetrics) -> QSize:
    return QSize(metrics.horizontalAdvance(text) + 4, metrics.capHeight() + 4)


def place_numbers(
    rects: dict[int, QRect], labels: dict[int, str], bounds: QRect, picture: QImage | None = None
) -> dict[int, QRect]:
    """With `picture`, a number goes only where that is blank.

    The number of a box that is left out shows under the pointer, and when zoomed in.
    """
    metrics = QFontMetrics(number_font())
    boxes = {index: _box_of(rect) for index, rect in rects.items() if index in labels}
    places = numbering.place_numbers(
        boxes,
        _box_of(bounds),
        lambda index: _pair_of(tag_size(labels[index], metrics)),
        _blank_in(picture.scaled(bounds.size())) if picture else lambda _: True,
    )
    return {index: QRect(*place) for index, place in places.items()}


def _blank_in(picture: QImage) -> Callable[[Box], bool]:
    grey = picture.convertToFormat(QImage.Format.Format_Grayscale8)
    pixels, stride = bytes(grey.constBits()), grey.bytesPerLine()

    def is_blank(box: Box) -> bool:
        """A rule or a border may run across it, or along its sides."""
        starts = (y * stride + box.x for y in range(box.y + 1, box.y + box.height - 1))
        rows = (pixels[start + 2 : start + box.width - 2] for start in starts)
        return all(max(row) - min(row) < _INK for row in rows if row)

    return is_blank


def corners(rect: QRect, size: QSize, bounds: QRect) -> Iterator[QRect]:
    return (QRect(*place) for place in numbering.corners(_box_of(rect), _pair_of(size), _box_of(bounds)))


def _box_of(rect: QRect) -> Box:
    return Box(rect.x(), rect.y(), rect.width(), rect.height())


def _pair_of(size: QSize) -> numbering.Size:
    return size.width(), size.height()


def colour_of(element: Element) -> QColor:
    return QColor(numbering.colour_of(element))


def draw_path(painter: QPainter, points: Sequence[QPointF], colour: QColor) -> QRect:
    """A ring where the pointer begins, and a line to where it ends. Return the ring's rectangle."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(theme.BOX_TEXT, 4), QPen(colour, 2)):
        painter.setPen(pen)
        painter.drawPolyline(points)
        painter.drawEllipse(points[0], _RING, _RING)
        painter.drawEllipse(points[-1], 1.5, 1.5)
    painter.restore()
    return QRect(points[0].toPoint(), QSize(1, 1)).adjusted(-_RING - 2, -_RING - 2, _RING + 2, _RING + 2)


def draw_box(painter: QPainter, rect: QRect, colour: QColor, *, width: int = 1, dashed: bool = False) -> None:
    """Draw an element's box.

    A thicker box is a marked one: it is tinted, and has a rim that shows on a dark page.
    """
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
