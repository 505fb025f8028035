"""Control the Page: the mode in which the mouse and the keys on the picture go to the page itself."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from webtools_gui.browser.live.input import InputEvent, MouseClick
from webtools_gui.model.operation import BrowserOperation, Button, OperationType, Point
from webtools_gui.model.snapshot import Element
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.page.input_events import InputTranslator
from webtools_gui.ui.page.screenshot import ScreenshotPanel
from webtools_gui.ui.sequence.gestures import Gestures
from webtools_gui.ui.sequence.record import RecordSwitch
from webtools_gui.ui.widgets.basics import action_button, button, line_edit
from webtools_gui.ui.widgets.messages import Banner

_KEYS = "Ctrl+Shift+G"
_CONTROLLING = "Your mouse and keys go to the page, and become steps."
_DIALOG = "The page has opened a dialog."
_WINDOW_SHORTCUTS = (
    "control.toggle",
    "record.toggle",
    "record.expect",
    "sequence.save",
    "inspect.pick",
    "page.address",
    "palette.open",
)
"""The commands that keep their keys, as the function keys do. Every other key is the page's."""
_READ_AGAIN_MS = 700


class PageControl(QObject):
    def __init__(
        self, context: WindowContext, record: RecordSwitch, gestures: Gestures, panel: ScreenshotPanel
    ) -> None:
        super().__init__(panel)
        self._context, self._record, self._gestures, self._panel = context, record, gestures, panel
        self._canvas = canvas = panel.canvas
        self._input_events = InputTranslator(context, canvas, self._give)
        self._answer = line_edit("Answer to the page", "Your answer")
        self._answers = [
            button("OK", lambda: self._close_dialog(0)),
            button("Cancel", lambda: self._close_dialog(1)),
        ]
        self._answer.returnPressed.connect(self._answers[0].click)
        self._done = button("Stop controlling", record.toggle_control)
        self.banner = Banner("Control", self._answer, *self._answers, self._done, closable=False)
        self._lists_to_open = 0
        self._reading = QTimer(self, singleShot=True, interval=_READ_AGAIN_MS)
        self._reading.timeout.connect(self._read_again)
        add = context.actions.group("control", "Page", when=self._can_switch)
        switch = add(
            "toggle", "Control the Page", record.toggle_control, _KEYS, "game", None, self._is_on, "Control"
        )
        panel.add_mode(action_button(switch, text=True))
        panel.add_under_controls(self.banner)
        for watched in (canvas, canvas.viewport()):
            watched.installEventFilter(self)
        record.switched.connect(self._follow_switch)
        context.changed.connect(self._follow)
        panel.live.moved.connect(self._follow_picture)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not self._canvas.is_controlled or self._gestures.is_aiming:
            return False
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(not self._is_window_shortcut(event))
            return True
        is_mouse = event.isPointerEvent()
        return is_mouse == (watched is not self._canvas) and self._input_events.take(event)

    def _is_on(self) -> bool:
        return self._record.hand is not None

    def _can_switch(self) -> bool:
        context = self._context
        can_take_it = context.is_free or context.workbench.has_agent
        return self._is_on() or (context.has_page and not context.is_past and can_take_it)

    def _is_window_shortcut(self, event: QKeyEvent) -> bool:
        keys = QKeySequence(event.keyCombination())
        is_function_key = Qt.Key.Key_F1 <= event.key() <= Qt.Key.Key_F12
        return is_function_key or any(
            self._context.actions[name].shortcut() == keys for name in _WINDOW_SHORTCUTS
        )

    def _give(self, input_event: InputEvent) -> None:
        if (
            isinstance(input_event, MouseClick)
            and input_event.button is Button.LEFT
            and self._chooser_at(input_event.point)
        ):
            self._context.tasks.start(self._offer_choices(input_event.point))
        elif self._record.hand:
            self._record.hand.give(input_event)

    def _chooser_at(self, point: Point) -> Element | None:
        """The browser draws a select's list and a file chooser outside the page, where no picture reaches."""
        element = self._context.page.element(self._canvas.index_at(self._canvas.from_page(*point)))
        is_chooser = element and (
            (element.tag == "select" and not element.multiple) or element.type == "file"
        )
        return element if is_chooser else None

    async def _offer_choices(self, point: Point) -> None:
        self._lists_to_open += 1
        try:  # A step, or a reading of the page, would close the list.
            await self._record.end_typing()
        finally:
            self._lists_to_open -= 1
        if element := self._chooser_at(point):
            place = self._canvas.viewport().mapToGlobal(self._canvas.from_page(*point).toPoint())
            self._context.selection.activated.emit(element.index, place)

    def _follow_switch(self) -> None:
        self._input_events.forget()
        if self._is_on() and not self._canvas.is_controlled:
            if not self._panel.live.is_wanted:
                self._panel.live.toggle()
            self._context.shell.reveal(self._canvas)
            self._context.selection.select(None)
            self._canvas.setFocus()
        self._follow()

    def _follow(self) -> None:
        canvas, is_on = self._canvas, self._is_on() and not self._context.is_past
        if is_on != canvas.is_controlled:
            canvas.is_controlled = is_on
            canvas.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, is_on)
            canvas.viewport().setToolTip("")
            canvas.viewport().update()
            self._context.actions.refresh()
        has_dialog = is_on and self._has_dialog()
        asks = has_dialog and self._context.page.elements[0].takes_text
        begins_to_ask = asks and self._answer.isHidden()
        self._answer.setVisible(asks)
        for each in self._answers:
            each.setVisible(has_dialog)
        self._done.setVisible(not has_dialog)
        self.banner.show_message(_DIALOG if has_dialog else (_CONTROLLING if is_on else ""), "control")
        if begins_to_ask:
            self._answer.setFocus()

    def _has_dialog(self) -> bool:
        session = self._context.workbench.open_session
        watched = session and session.open_context
        return bool(watched and watched.observer.dialog_parts and self._context.page.elements)

    def _close_dialog(self, place: int) -> None:
        *field, accept, dismiss = self._context.page.elements
        typed, click = self._answer.text(), (accept, dismiss)[place]
        fills = [BrowserOperation(type=OperationType.FILL, element_index=e.index, value=typed) for e in field]
        self._answer.clear()
        self._context.perform(
            *(fills if typed and click is accept else ""),
            BrowserOperation(type=OperationType.CLICK, element_index=click.index),
        )
        self._canvas.setFocus()

    def _follow_picture(self) -> None:
        if self._canvas.is_controlled and self._panel.live.is_changed and not self._reading.isActive():
            self._reading.start()

    def _read_again(self) -> None:
        """Read the page again. So that what the person's input has brought up gets its box. It is no step."""
        if hand := self._record.hand:
            has_list = self._lists_to_open or QApplication.activePopupWidget()
            if hand.is_idle and self._context.is_free and not has_list:
                self._context.tasks.start(self._record.read_again())
            else:
                self._reading.start()
