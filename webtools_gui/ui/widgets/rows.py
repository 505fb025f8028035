"""Drawing a step as a row of two lines, in the Steps list and in the sequence."""

import re

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics, QIcon, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from webtools_gui.model.text import shorten
from webtools_gui.ui.core import theme
from webtools_gui.ui.widgets.tables import Index

ICON = 14
_TWIN = re.compile(r'(?P<kind>.*?)(?P<name>".*?").* in (?:\w+ )?(?P<place>".*)')


def fitted(
    metrics: QFontMetrics, line: str, width: int, cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight
) -> str:
    """Shorten a line to `width`. The row of a twin is kept, as only that tells it from the rest."""
    if metrics.horizontalAdvance(line) > width and (twin := _TWIN.fullmatch(line)):
        kind, name, place = twin.group("kind", "name", "place")
        line, cut = f"{kind}{name} in {place}", Qt.TextElideMode.ElideRight
        # A step's verb matters more than the rest of its row, and an element's tag does not.
        needed = line if ":" in kind else f"{kind}{name} in {place.partition(' · ')[0]}…"
        if metrics.horizontalAdvance(needed) > width:
            room = max(width - metrics.horizontalAdvance(f" in {place}"), width * 2 // 5)
            line = f"{metrics.elidedText(name, Qt.TextElideMode.ElideRight, room)} in {place}"
    return metrics.elidedText(line, cut, width)


class ElementLines(QStyledItemDelegate):
    """An item delegate. For a table of elements' lines, which it shortens with `fitted`."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if _TWIN.fullmatch(option.text):
            option.text = fitted(QFontMetrics(option.font), option.text, option.rect.width() - theme.WIDE)


def paint_background(painter: QPainter, option: QStyleOptionViewItem, number: int, gutter: QRect) -> None:
    """The selection, the focus, the line below and the number. It leaves the small font set."""
    rect = option.rect
    if option.state & QStyle.StateFlag.State_Selected:
        painter.fillRect(rect, theme.colour("selected"))
    if option.state & QStyle.StateFlag.State_HasFocus:
        painter.fillRect(QRect(rect.left(), rect.top(), 2, rect.height()), theme.colour("accent"))
    painter.fillRect(QRect(rect.left(), rect.bottom(), rect.width(), 1), theme.colour("line"))
    painter.setFont(theme.font(theme.SMALL))
    painter.setPen(theme.colour("muted"))
    painter.drawText(gutter, Qt.AlignmentFlag.AlignCenter, str(number))


def paint_line(
    painter: QPainter,
    line: QRect,
    icon: QIcon,
    words: str,
    role: str,
    cut: Qt.TextElideMode | None = None,
) -> None:
    icon.paint(painter, QRect(line.left(), line.top() + (line.height() - ICON) // 2, ICON, ICON))
    room = line.adjusted(ICON + theme.TIGHT, 0, 0, 0)
    painter.setPen(theme.colour(role))
    metrics, words = painter.fontMetrics(), shorten(words, 300)
    short = metrics.elidedText(words, cut, room.width()) if cut else fitted(metrics, words, room.width())
    painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, short)
