"""What the mouse and the keys mean on the screenshot while Record is on, or an Expect is being aimed."""

import asyncio
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from webtools_gui.browser.text_at_point import texts_at
from webtools_gui.model.doings import as_check
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.snapshot import Element
from webtools_gui.sequencer.expectations import expectations
from webtools_gui.ui.operations.drafting import default_kind
from webtools_gui.ui.page.canvas import Canvas
from webtools_gui.ui.page.pointing import add_ways_to_click, modifiers_of, operation_at
from webtools_gui.ui.sequence.document import OpenSequence, Report
from webtools_gui.ui.sequence.record import RecordSwitch
from webtools_gui.ui.widgets.basics import menu_text, popup_menu

_NOTCH = 120
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_KEYS: dict[int, BrowserOperation] = {
    Qt.Key.Key_PageDown: BrowserOperation(type=OperationType.SCROLL_DOWN),
    Qt.Key.Key_PageUp: BrowserOperation(type=OperationType.SCROLL_UP),
    Qt.Key.Key_Escape: BrowserOperation(type=OperationType.PRESS, value="Escape"),
}


class Gestures(QObject):
    """Filters the screenshot's events. At other times, and in the past, it lets all of them through."""

    def __init__(self, document: OpenSequence, record: RecordSwitch, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.is_aiming = False
        """The next click chooses what to expect."""
        self._document, self._context = document, document.context
        self._record, self._canvas = record, canvas
        self._wheeled = 0
        self._report = Report()
        canvas.installEventFilter(self)
        canvas.viewport().installEventFilter(self)
        canvas.clicked.connect(self._follow_click)
        record.typing.entered.connect(self._press_enter)
        record.switched.connect(self._show_cursor)

    def toggle_aiming(self) -> None:
        self.is_aiming = not self.is_aiming
        if self.is_aiming:
            self._report = self._document.report
            self._record.add()
            self._context.shell.reveal(self._canvas)
            self._canvas.setFocus()
            self._document.wanted.emit()
        self._document.show_message(
            Report("Click the text or the element to expect.") if self.is_aiming else self._report
        )
        self._context.actions.refresh()
        self._show_cursor()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent | QWheelEvent | QKeyEvent):
            return False
        if not (self.is_aiming or self._record.is_on) or self._context.is_past:
            return False
        if isinstance(event, QKeyEvent):
            return event.type() == QEvent.Type.KeyPress and self._key(event)
        if watched is not self._canvas.viewport():
            return False
        if isinstance(event, QWheelEvent):
            return self._wheel(event)
        # A press of the left button may begin a drag, which the canvas tells from a click.
        is_ours = self.is_aiming or event.button() != Qt.MouseButton.LeftButton
        if event.type() == QEvent.Type.MouseButtonPress and is_ours:
            self._click(event.position(), event.button())
            return True
        return event.type() == QEvent.Type.MouseButtonDblClick

    def _follow_click(self, point: QPointF, keys: Qt.KeyboardModifier) -> None:
        if not self._record.is_on or self._context.is_past:
            return
        if (modifiers := modifiers_of(keys)) and self._canvas.is_on_page(point):
            self._record.add(operation_at(self._canvas, self._context.page, point, modifiers=modifiers))
        else:
            self._click(point, Qt.MouseButton.LeftButton)

    def _click(self, point: QPointF, button: Qt.MouseButton) -> None:
        element = self._context.page.element(self._canvas.index_at(point))
        self._context.selection.select(element.index if element else None)
        if self.is_aiming or button == Qt.MouseButton.RightButton:
            if was_aiming := self.is_aiming:
                self.toggle_aiming()
            self._context.tasks.start(self._offer(element, point, with_clicks=not was_aiming))
        elif button == Qt.MouseButton.LeftButton:
            self._operate(element, point)

    def _operate(self, element: Element | None, point: QPointF) -> None:
        if element is None and (self._record.typing.isVisible() or not self._canvas.is_on_page(point)):
            self._record.add()
        elif element is None or element.is_surface:
            self._record.add(operation_at(self._canvas, self._context.page, point))
        elif (kind := default_kind(element)) is OperationType.FILL:
            self._record.typing.open(element)
        elif kind is OperationType.CLICK:
            self._record.add(as_check(BrowserOperation(type=kind, element_index=element.index), element))
        else:  # A list's options, or the Upload form. What is chosen there is recorded like any operation.
            self._context.selection.activated.emit(
                element.index, self._canvas.viewport().mapToGlobal(point.toPoint())
            )

    def _key(self, event: QKeyEvent) -> bool:
        rect = self._canvas.rect_of(self._context.selection.selected)
        element = self._context.page.element(self._context.selection.selected)
        if event.key() in _ENTER and rect:
            self._click(QPointF(rect.center()), Qt.MouseButton.LeftButton)
        elif self.is_aiming:
            if event.key() != Qt.Key.Key_Escape:
                return False
            self.toggle_aiming()
        elif event.key() in _KEYS:
            self._record.add(_KEYS[event.key()])
        elif (
            element
            and default_kind(element) is OperationType.FILL
            and event.text()
            and event.text().isprintable()
        ):
            self._record.typing.open(element)
            self._record.typing.insert(event.text())
        else:
            return False
        return True

    def _wheel(self, event: QWheelEvent) -> bool:
        if event.modifiers() or not self._record.is_on:
            return False
        # One flick sends many events, and each operation scrolls by a whole screen.
        self._wheeled = self._wheeled + event.angleDelta().y() if self._context.is_free else 0
        if abs(self._wheeled) >= _NOTCH:
            kind, self._wheeled = (
                OperationType.SCROLL_UP if self._wheeled > 0 else OperationType.SCROLL_DOWN,
                0,
            )
            self._record.add(BrowserOperation(type=kind))
        return True

    def _press_enter(self, field: Element) -> None:
        press = BrowserOperation(type=OperationType.PRESS, element_index=field.index, value="Enter")
        self._record.add(*[] if field.tag == "textarea" else [press])

    async def _offer(self, element: Element | None, point: QPointF, *, with_clicks: bool) -> None:
        page, on_page = self._context.page, self._canvas.to_page(point)
        texts = await texts_at(await self._context.workbench.session(), on_page.x(), on_page.y())
        offers = await asyncio.to_thread(expectations, page, element, texts)
        with_clicks &= self._canvas.is_on_page(point)
        if not (offers or with_clicks) or page is not self._context.page:
            words = (
                "The page was changing. Point again."
                if offers or with_clicks
                else "There is no text or element at that point."
            )
            self._context.shell.banner.show_message(words, "info")
            return
        menu = popup_menu("Expect", self._canvas)
        for words, operation in offers.items():
            menu.addAction(menu_text(words), partial(self._record.add, operation))
        if with_clicks:
            menu.addSeparator()
            add_ways_to_click(menu, self._canvas, page, point, self._record.add)
        self._context.page_changed.connect(menu.close)
        menu.popup(self._canvas.viewport().mapToGlobal(point.toPoint()))

    def _show_cursor(self) -> None:
        shapes = Qt.CursorShape
        recording = shapes.PointingHandCursor if self._record.is_on else shapes.ArrowCursor
        self._canvas.viewport().setCursor(shapes.CrossCursor if self.is_aiming else recording)
