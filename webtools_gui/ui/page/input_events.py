"""Qt's mouse and key events on the picture, as the input events that the page gets."""

import time
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, QTimer
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from webtools_gui.browser.live.input import (
    LEAST_DRAG_PIXELS,
    InputEvent,
    KeyPress,
    MouseClick,
    MouseDrag,
    MouseMove,
    MouseRelease,
    MouseWheel,
    TextInput,
)
from webtools_gui.model.operation import Button, Point
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.page.canvas import Canvas
from webtools_gui.ui.page.pointing import modifiers_of, page_point

_Key, _Type, _Held = Qt.Key, QEvent.Type, Qt.KeyboardModifier
_BUTTONS = {
    Qt.MouseButton.LeftButton: Button.LEFT,
    Qt.MouseButton.RightButton: Button.RIGHT,
    Qt.MouseButton.MiddleButton: Button.MIDDLE,
}
_KEY_NAMES: dict[int, str] = {
    _Key.Key_Return: "Enter",
    _Key.Key_Backtab: "Tab",
    **{_Key[f"Key_{name}"]: f"Arrow{name}" for name in ("Left", "Right", "Up", "Down")},
    **{
        _Key[f"Key_{name}"]: name
        for name in (
            "Enter",
            "Tab",
            "Escape",
            "Backspace",
            "Delete",
            "Insert",
            "Home",
            "End",
            "PageUp",
            "PageDown",
        )
    },
}
# Qt calls a Mac's Command key Control, and Playwright turns this name back into it.
_HELD_NAMES = {
    _Held.ControlModifier: "ControlOrMeta",
    _Held.AltModifier: "Alt",
    _Held.MetaModifier: "Meta",
    _Held.ShiftModifier: "Shift",
}
_HOLD_MS = 600
_NOTCH, _NOTCH_PIXELS = 120, 100


def input_of_key(event: QKeyEvent) -> InputEvent | None:
    if event.matches(QKeySequence.StandardKey.Paste):
        return TextInput(text, is_pasted=True) if (text := QApplication.clipboard().text()) else None
    held = [name for flag, name in _HELD_NAMES.items() if event.modifiers() & flag]
    chord = set(held) - {"Shift"}
    # Windows reports AltGr, which types, as Control and Alt.
    if event.text() and event.text().isprintable() and chord in (set(), {"ControlOrMeta", "Alt"}):
        return TextInput(event.text())
    is_letter = _Key.Key_Space < event.key() <= _Key.Key_AsciiTilde and event.key() != _Key.Key_Plus
    name = _KEY_NAMES.get(event.key()) or (chr(event.key()).lower() if is_letter else None)
    if name is None and event.text() and event.text().isprintable():  # a Mac's Option key
        return TextInput(event.text())
    return KeyPress("+".join([*held, name])) if name else None


def _is_near(one: Point, other: Point) -> bool:
    return max(abs(a - b) for a, b in zip(one, other, strict=True)) < LEAST_DRAG_PIXELS


class InputTranslator(QObject):
    """Turns Qt's events into the page's input.

    A press is passed on only once it is known to be a click, or else a drag or a hold.
    """

    def __init__(self, context: WindowContext, canvas: Canvas, give: Callable[[InputEvent], None]) -> None:
        super().__init__(canvas)
        self._context, self._canvas, self._give = context, canvas, give
        self._press: MouseClick | None = None
        self._grab: MouseDrag | None = None
        self._pressed_at = 0.0
        self._last_click: tuple[float, MouseClick] | None = None
        self._holding = QTimer(self, singleShot=True, interval=_HOLD_MS)
        self._holding.timeout.connect(self._begin_drag)

    def take(self, event: QEvent) -> bool:
        """Return whether the event was the page's."""
        if isinstance(event, QInputMethodEvent):
            if event.commitString():
                self._give(TextInput(event.commitString(), is_pasted=True))
        elif isinstance(event, QKeyEvent):
            if event.type() == _Type.KeyPress and (input_event := input_of_key(event)):
                self._give(input_event)
        elif isinstance(event, QWheelEvent):
            if event.modifiers() & _Held.ControlModifier:
                return False
            turned = QPointF(event.pixelDelta()) or QPointF(event.angleDelta()) * _NOTCH_PIXELS / _NOTCH
            self._give(MouseWheel(self._point(event.position()), -turned.x(), -turned.y()))
        elif isinstance(event, QMouseEvent):
            self._take_mouse(event)
        else:
            return False
        return True

    def forget(self) -> None:
        self._holding.stop()
        self._press = self._grab = None

    def _take_mouse(self, event: QMouseEvent) -> None:
        point, is_on_page = self._point(event.position()), self._canvas.is_on_page(event.position())
        if event.type() == _Type.MouseMove:
            if self._press and not _is_near(point, self._press.point):
                self._begin_drag()
            if self._grab or (is_on_page and not self._press):
                self._give(MouseMove(point))
        elif event.type() != _Type.MouseButtonRelease:
            if is_on_page and event.button() in _BUTTONS and not self._grab:
                self._canvas.setFocus()
                self._begin_press(point, _BUTTONS[event.button()], event.modifiers())
        elif self._grab and event.button() == Qt.MouseButton.LeftButton:
            self._give(MouseRelease(point, self._grab.modifiers, time.monotonic() - self._pressed_at))
            self.forget()
        elif click := self._press:
            self._last_click = time.monotonic(), click
            self.forget()
            self._give(click)

    def _begin_press(self, point: Point, button: Button, keys: Qt.KeyboardModifier) -> None:
        count = 1
        if self._last_click:
            when, last = self._last_click
            is_soon = (time.monotonic() - when) * 1000 < QApplication.doubleClickInterval()
            is_near = _is_near(point, last.point)
            count = last.count % 3 + 1 if is_soon and is_near and last.button is button else 1
        self._press = MouseClick(point, button, count, modifiers_of(keys))
        self._pressed_at = time.monotonic()
        self._holding.start()

    def _begin_drag(self) -> None:
        self._holding.stop()
        if self._press and self._press.button is Button.LEFT:
            self._grab, self._press = MouseDrag(self._press.point, self._press.modifiers), None
            self._give(self._grab)

    def _point(self, position: QPointF) -> Point:
        return page_point(self._canvas, self._context.page, position)
