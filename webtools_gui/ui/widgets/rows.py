"""Drawing a step as a row of two lines, in the Steps list and in the sequence."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from webtools_gui.model.text import shorten
from webtools_gui.ui import theme

ICON = 14


def paint_ground(painter: QPainter, option: QStyleOptionViewItem, number: int, gutter: QRect) -> None:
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
    cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
) -> None:
    icon.paint(painter, QRect(line.left(), line.top() + (line.height() - ICON) // 2, ICON, ICON))
    room = line.adjusted(ICON + theme.TIGHT, 0, 0, 0)
    painter.setPen(theme.colour(role))
    fitted = painter.fontMetrics().elidedText(shorten(words, 300), cut, room.width())
    painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, fitted)
