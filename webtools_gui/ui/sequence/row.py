"""How one step of the sequence is drawn."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from webtools_gui.model.text import shorten
from webtools_gui.ui import theme
from webtools_gui.ui.icons import operation_icon
from webtools_gui.ui.sequence.model import SequenceModel, two_lines
from webtools_gui.ui.widgets.tables import Index

HEIGHT, GUTTER = 40, 26
_LINE, _ICON = 17, 14
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class SequenceRow(QStyledItemDelegate):
    """The number and the operation above; the breakpoint, the values and the state below."""

    def __init__(self, model: SequenceModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        position, rect = index.row(), option.rect
        step, state = self._model.steps[position], self._model.state(position)
        heading, values = two_lines(step)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, theme.colour("selected"))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(QRect(rect.left(), rect.top(), 2, rect.height()), theme.colour("accent"))
        painter.fillRect(QRect(rect.left(), rect.bottom(), rect.width(), 1), theme.colour("line"))
        gutter = QRect(rect.left(), rect.top() + 3, GUTTER, _LINE)
        upper = QRect(GUTTER, gutter.top(), rect.width() - GUTTER - theme.GAP, _LINE)
        lower = upper.translated(0, _LINE)

        painter.setFont(theme.font(theme.SMALL))
        painter.setPen(theme.colour("muted"))
        painter.drawText(gutter, Qt.AlignmentFlag.AlignCenter, str(position + 1))
        if self._model.has_breakpoint(position):
            theme.icon("debug-breakpoint", "error").paint(painter, gutter.translated(0, _LINE))
        if state.word:
            width = painter.fontMetrics().horizontalAdvance(state.word) + _ICON + theme.TIGHT + 1
            place = QRect(lower.right() - width, lower.top(), width, _LINE)
            theme.icon(state.icon, state.role).paint(painter, _icon_place(place))
            _write(painter, place, state.word, state.role)
            lower.setRight(place.left() - theme.TIGHT)
        _write(painter, lower, values, "muted", Qt.TextElideMode.ElideMiddle)

        font = theme.font()
        font.setStrikeOut(step.disabled)
        painter.setFont(font)
        icon = operation_icon(step.operation.type) if step.operation else theme.icon("table", "muted")
        icon.paint(painter, _icon_place(upper))
        _write(painter, upper, heading, "muted" if step.disabled else "text")
        painter.restore()


def _icon_place(line: QRect) -> QRect:
    return QRect(line.left(), line.top() + (_LINE - _ICON) // 2, _ICON, _ICON)


def _write(
    painter: QPainter, line: QRect, words: str, role: str, cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight
) -> None:
    room = line.adjusted(_ICON + theme.TIGHT, 0, 0, 0)
    painter.setPen(theme.colour(role))
    painter.drawText(room, _MIDDLE, painter.fontMetrics().elidedText(shorten(words, 300), cut, room.width()))
