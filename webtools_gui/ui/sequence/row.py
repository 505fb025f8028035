"""How one step of the sequence is drawn."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from webtools_gui.ui.core import theme
from webtools_gui.ui.core.icons import operation_icon
from webtools_gui.ui.sequence.model import SequenceModel, two_lines
from webtools_gui.ui.widgets.rows import ICON, paint_background, paint_line
from webtools_gui.ui.widgets.tables import Index

HEIGHT, GUTTER = 40, 26
_LINE = 17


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
        gutter = QRect(rect.left(), rect.top() + 3, GUTTER, _LINE)
        upper = QRect(GUTTER, gutter.top(), rect.width() - GUTTER - theme.GAP, _LINE)
        lower = upper.translated(0, _LINE)

        paint_background(painter, option, position + 1, gutter)
        if self._model.has_breakpoint(position):
            theme.icon("debug-breakpoint", "error").paint(painter, gutter.translated(0, _LINE))
        if state.word:
            width = painter.fontMetrics().horizontalAdvance(state.word) + ICON + theme.TIGHT + 1
            place = QRect(lower.right() - width, lower.top(), width, _LINE)
            icon = theme.icon(state.icon, state.role) if state.icon else QIcon()
            paint_line(painter, place, icon, state.word, state.role)
            lower.setRight(place.left() - theme.TIGHT)
        paint_line(painter, lower, QIcon(), values, "muted", Qt.TextElideMode.ElideMiddle)

        font = theme.font()
        font.setStrikeOut(step.disabled)
        painter.setFont(font)
        icon = operation_icon(step.operation.type) if step.operation else theme.icon("table", "muted")
        paint_line(painter, upper, icon, heading, "muted" if step.disabled else "text")
        painter.restore()
