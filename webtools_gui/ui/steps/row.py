"""How one row of the Steps list is drawn."""

from collections.abc import Callable

from PySide6.QtCore import QAbstractItemModel, QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QFontMetrics, QHelpEvent, QIcon, QMouseEvent, QPainter
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from webtools_gui.agent.pending import PendingDecision
from webtools_gui.model.run import Source, Step
from webtools_gui.turns.transcript import Turn
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.formatting import SOURCES, duration, outcome_of
from webtools_gui.ui.core.icons import STATUS_ICONS, decision_icon
from webtools_gui.ui.steps.model import StepsModel
from webtools_gui.ui.steps.turn_rows import describe_turn, height_of, paint_turn, places_of
from webtools_gui.ui.widgets.basics import tooltip
from webtools_gui.ui.widgets.rows import ICON, paint_background, paint_line
from webtools_gui.ui.widgets.tables import Index

HEIGHT = 44
_LINE = 18


class StepRow(QStyledItemDelegate):
    """The number and the decision above; the outcome, who decided and the duration below."""

    gutter_clicked = Signal(int)
    """With the number of the step."""
    step_clicked = Signal(int)
    turn_clicked = Signal(Turn)

    def __init__(self, steps: StepsModel) -> None:
        super().__init__(steps)
        self._steps = steps
        self.marks: list[Callable[[int], QIcon | None]] = []
        """Each may give an icon, such as a breakpoint's, to stand under a step's number."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, rect = self._steps.entry(index.row()), option.rect
        painter.save()
        turns, chosen = self._steps.turns.kept_by(index.row() + 1), self._steps.chosen_call(index.row())
        for turn, place in places_of(turns, rect):
            if place.intersects(painter.window()):
                paint_turn(painter, place, turn, is_chosen=turn.position == chosen)
        option = QStyleOptionViewItem(option)
        option.rect = rect = rect.adjusted(0, height_of(turns), 0, 0)
        if chosen is not None:
            option.state &= ~QStyle.StateFlag.State_Selected
            painter.fillRect(rect, option.palette.base())
        if isinstance(entry, PendingDecision):
            painter.fillRect(rect, theme.colour("warning_fill"))
        gutter = self._gutter(rect)
        paint_background(painter, option, index.row() + 1, gutter)
        if entry and entry.source is Source.PERSON and self._steps.has_agent:
            painter.fillRect(rect.adjusted(rect.width() - 3, 0, 0, -1), theme.colour("keyword"))
        if mark := next(filter(None, (give(index.row() + 1) for give in self.marks)), None):
            mark.paint(painter, gutter.translated(0, _LINE).adjusted(0, 2, 0, -2))
        if entry:
            upper = QRect(gutter.topRight(), rect.topRight()).adjusted(theme.TIGHT, 0, -theme.GAP, 0)
            upper.setHeight(_LINE)
            self._paint_outcome(painter, upper.translated(0, _LINE), entry)
            painter.setFont(theme.font())
            paint_line(painter, upper, decision_icon(entry.decision), entry.decision.describe(), "text")
        painter.restore()

    def editorEvent(
        self, event: QEvent, model: QAbstractItemModel, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        if isinstance(event, QMouseEvent) and (
            turn := self._turn_at(event.position().toPoint(), option, index)
        ):
            if event.type() == QEvent.Type.MouseButtonPress:
                self.turn_clicked.emit(turn)
            return True
        if event.type() == QEvent.Type.MouseButtonPress:
            self.step_clicked.emit(index.row() + 1)
        if not isinstance(event, QMouseEvent) or event.position().x() > self._gutter(option.rect).right():
            return False
        if event.type() == QEvent.Type.MouseButtonPress and event.button() == Qt.MouseButton.LeftButton:
            self.gutter_clicked.emit(index.row() + 1)
        return event.button() == Qt.MouseButton.LeftButton

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        if turn := self._turn_at(event.pos(), option, index):
            QToolTip.showText(event.globalPos(), tooltip(describe_turn(turn)), view)
            return True
        return super().helpEvent(event, view, option, index)

    def _turn_at(self, point: QPoint, option: QStyleOptionViewItem, index: Index) -> Turn | None:
        places = places_of(self._steps.turns.kept_by(index.row() + 1), option.rect)
        return next((turn for turn, place in places if place.contains(point)), None)

    def _gutter(self, row: QRect) -> QRect:
        digits = QFontMetrics(theme.font(theme.SMALL)).horizontalAdvance(str(self._steps.rowCount()))
        return QRect(row.left() + theme.TIGHT, row.top() + theme.TIGHT, max(digits, ICON) + 2, _LINE)

    def _paint_outcome(self, painter: QPainter, line: QRect, entry: Step | PendingDecision) -> None:
        who = SOURCES[entry.source] + (", changed" if entry.proposed else "")
        if isinstance(entry, PendingDecision):
            icon, role, words = "debug-stackframe", "warning", f"Next · {who}"
        elif entry.outcome is None:
            icon, role, words = "ellipsis", "muted", f"{outcome_of(entry)} · {who}"
        else:
            icon, role = STATUS_ICONS[entry.outcome.status]
            if entry.source is Source.OUTSIDE and not entry.proposed:  # All of its run's steps are.
                who = (entry.after.title or entry.after.url) if entry.after else ""
            elif entry.outcome.ok:
                who = who.capitalize()
            words = entry.outcome.error or (who if entry.outcome.ok else f"{outcome_of(entry)} · {who}")
            time = duration(entry.outcome.duration_ms)
            painter.drawText(line, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, time)
            line = line.adjusted(0, 0, -painter.fontMetrics().horizontalAdvance(time) - theme.TIGHT, 0)
        if finding := self._steps.finding_at(entry):
            if isinstance(entry, PendingDecision):
                icon, words = "warning", f"Next · {finding}"
            elif role == "good":
                icon, role, words = "warning", "warning", finding.capitalize()
            else:
                words = f"{finding.capitalize()} · {words}"
        paint_line(painter, line, theme.icon(icon, role), words, "muted" if role == "good" else role)
