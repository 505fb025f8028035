"""Makes the agent's element numbers in a text clickable."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from webtools_gui.turns.numbers import mentions_in

_AROUND = 200


class NumberLinks(QObject):
    clicked = Signal(str)

    def __init__(self, text: QTextEdit | QPlainTextEdit) -> None:
        super().__init__(text)
        self.is_enabled = True
        self._text = text
        text.viewport().setMouseTracking(True)
        text.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            number = self._number_at(event.position().toPoint()) if self.is_enabled else None
            shapes = Qt.CursorShape
            self._text.viewport().setCursor(shapes.PointingHandCursor if number else shapes.IBeamCursor)
            is_click = (
                event.type() == QEvent.Type.MouseButtonRelease and event.button() == Qt.MouseButton.LeftButton
            )
            if number and is_click and not self._text.textCursor().hasSelection():
                self.clicked.emit(number)
        return False

    def _number_at(self, point: QPoint) -> str | None:
        cursor = self._text.cursorForPosition(point)
        if not self._text.cursorRect(cursor).adjusted(-10, 0, 10, 0).contains(point):
            return None
        # Qt counts UTF-16 units.
        units, place = cursor.block().text().encode("utf-16-le", "replace"), 2 * cursor.positionInBlock()
        sides = units[max(0, place - 2 * _AROUND) : place], units[place : place + 2 * _AROUND]
        before, after = (side.decode("utf-16-le", "replace") for side in sides)
        near = (each for each in mentions_in(before + after) if each.start - 1 <= len(before) <= each.end + 1)
        return next((each.number for each in near), None)
