"""One line of text that shrinks for its neighbours."""

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QLabel, QSizePolicy

from webtools_gui.model.text import shorten
from webtools_gui.ui.core import theme
from webtools_gui.ui.widgets.basics import tooltip


class ElidedLabel(QLabel):
    """Ends in an ellipsis where there is no more room, and has the whole text as its tooltip."""

    def __init__(self, tone: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("tone", tone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_message(self, text: str) -> None:
        self.setText(shorten(text, 500))
        self.setToolTip(tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect()
        fitted = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room.width())
        with QPainter(self) as painter:
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, fitted)


class ElidedLink(QAbstractButton):
    """A link of one line, which ends in an ellipsis where there is no more room."""

    hovered = Signal(bool)

    def __init__(self, text: str) -> None:
        super().__init__()
        self.setAccessibleName(text)
        self.setToolTip(tooltip(text))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(1, self.fontMetrics().height() + theme.TIGHT)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.Leave):
            self.hovered.emit(event.type() == QEvent.Type.Enter)
            self.update()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        fitted = self.fontMetrics().elidedText(
            self.accessibleName(), Qt.TextElideMode.ElideRight, self.width()
        )
        with QPainter(self) as painter:
            if self.hasFocus() or self.underMouse():
                painter.fillRect(self.rect(), theme.colour("selected" if self.hasFocus() else "hover"))
            painter.setPen(theme.colour("accent"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, fitted)
