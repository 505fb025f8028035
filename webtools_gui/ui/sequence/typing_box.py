"""Typing on the screenshot: a real text box over the page's field, whose text becomes one Fill."""

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.snapshot import Element
from webtools_gui.sequencer.recording import same_element
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.operations.drafting import fitting
from webtools_gui.ui.page.canvas import Canvas

_LEAST_WIDTH = 180


class TypingBox(QLineEdit):
    """A text box over a field of the page.

    Nothing reaches the page until the typing ends, so half a password is never taken for one.
    """

    ended = Signal()
    """`take` has a Fill to give."""
    entered = Signal(Element)

    def __init__(self, context: WindowContext, canvas: Canvas) -> None:
        super().__init__(canvas.viewport())
        self.setAccessibleName("Type into the page")
        self.setMaxLength(2**31 - 1)
        self.hide()
        self._context = context
        self._canvas = canvas
        self._field: Element | None = None
        self._page = context.page
        context.page_changed.connect(self._follow_page)
        canvas.zoomed.connect(self._place)
        for bar in (canvas.horizontalScrollBar(), canvas.verticalScrollBar()):
            bar.valueChanged.connect(self._place)

    def open(self, field: Element) -> None:
        self.ended.emit()
        self._field, self._page = field, self._context.page
        self.setEchoMode(QLineEdit.EchoMode.Password if field.secret else QLineEdit.EchoMode.Normal)
        self.setPlaceholderText(field.text or field.placeholder or "")
        self.setText("" if field.secret else field.value or "")
        self.selectAll()
        self._place()
        self.show()
        self.setFocus()

    def take(self) -> list[BrowserOperation]:
        """Close the box. Return the Fill, on the live page, if anything was typed."""
        field, self._field = self._field, None
        typed = self.text() if self.isModified() else None
        if self.hasFocus():
            self._canvas.setFocus()
        self.hide()
        self.setText("")
        if field is None or typed is None:
            return []
        return [BrowserOperation(type=OperationType.FILL, element_index=field.index, value=typed)]

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self._field):
            return super().event(event)
        key = event.key()
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit(self._field)
        elif key == Qt.Key.Key_Escape:
            self.take()
        elif key in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            self._move_on(self._field, 1 if key == Qt.Key.Key_Tab else -1)
        else:
            super().event(event)
        event.accept()  # The screenshot behind it has its own use for keys.
        return True

    def _move_on(self, field: Element, direction: int) -> None:
        fields = fitting(self._page, OperationType.FILL)[::direction]
        beyond = (
            e for e in fields if (e.index - field.index) * direction > 0 and self._canvas.rect_of(e.index)
        )
        if following := next(beyond, None):
            self.open(following)
        else:
            self.ended.emit()

    def _follow_page(self) -> None:
        """Keep the box on its field.

        An earlier Fill may end, and renumber the page, while this one is being typed.
        """
        if self._field is None:
            return
        live = self._context.workbench.snapshot
        self._field, self._page = same_element(self._field, self._page, live), live
        if self._field is None:
            self._context.shell.banner.show_message(
                "The field went away, so the typing was not recorded.", "warning"
            )
            self.take()
        else:
            self.setVisible(not self._context.is_past)
            self._place()

    def _place(self) -> None:
        if self._field and (rect := self._canvas.rect_of(self._field.index)):
            room = self._canvas.viewport().width()
            box = QRect(0, 0, min(max(rect.width(), _LEAST_WIDTH), room), theme.ROW + 2)
            box.moveCenter(rect.center())
            box.moveLeft(max(min(rect.left(), room - box.width()), 0))
            self.setGeometry(box)
