"""The mouse on the live screenshot: a drag, a click on a point, and the menu of the other ways to click."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtWidgets import QMenu

from webtools_gui.model.operation import BrowserOperation, Button, Modifier, OperationType, Point
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.strokes import drag_along
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.page.canvas import Canvas
from webtools_gui.ui.widgets.basics import popup_menu

_MODIFIERS = {
    Qt.KeyboardModifier.AltModifier: Modifier.ALT,
    Qt.KeyboardModifier.ControlModifier: Modifier.CONTROL,
    Qt.KeyboardModifier.MetaModifier: Modifier.META,
    Qt.KeyboardModifier.ShiftModifier: Modifier.SHIFT,
}
_WAYS: dict[str, dict[str, Any]] = {
    "Click Here": {},
    "Double-Click Here": {"clicks": 2},
    "Right-Click Here": {"button": Button.RIGHT},
    "Middle-Click Here": {"button": Button.MIDDLE},
    "Hover Here": {"type": OperationType.HOVER},
}
_WOBBLE = 2  # widget pixels


def modifiers_of(keys: Qt.KeyboardModifier) -> tuple[Modifier, ...]:
    return tuple(modifier for key, modifier in _MODIFIERS.items() if keys & key)


def operation_at(canvas: Canvas, page: Snapshot, point: QPointF, **keys: Any) -> BrowserOperation:
    """A Click, unless `keys` has another type: on the element there or, if it matters where, on the point."""
    element = page.element(canvas.index_at(point))
    x, y = page_point(canvas, page, point)
    place = {"element_index": element.index} if element and not element.is_surface else {"x": x, "y": y}
    return BrowserOperation.model_validate({"type": OperationType.CLICK} | place | keys)


def add_ways_to_click(
    menu: QMenu, canvas: Canvas, page: Snapshot, point: QPointF, take: Callable[[BrowserOperation], object]
) -> None:
    for words, keys in _WAYS.items():
        menu.addAction(words, partial(take, operation_at(canvas, page, point, **keys)))


def page_point(canvas: Canvas, page: Snapshot, point: QPointF) -> Point:
    place, (width, height) = canvas.to_page(point), page.viewport
    return min(max(round(place.x()), 0), width - 1), min(max(round(place.y()), 0), height - 1)


class LivePointer(QObject):
    def __init__(self, context: WindowContext, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._context, self._canvas = context, canvas
        canvas.dragged.connect(self._drag)
        canvas.double_clicked.connect(self._click)
        canvas.menu_wanted.connect(self._offer)
        context.changed.connect(self._follow)

    def _follow(self) -> None:
        self._canvas.takes_drags = self._context.has_page and not self._context.is_past

    def _drag(self, stroke: list[QPointF], keys: Qt.KeyboardModifier) -> None:
        points = [page_point(self._canvas, self._context.page, point) for point in stroke]
        self._perform(drag_along(points, modifiers_of(keys), _WOBBLE / self._canvas.scale))

    def _click(self, point: QPointF) -> None:
        if self._canvas.takes_drags:
            self._perform(operation_at(self._canvas, self._context.page, point))

    def _offer(self, point: QPointF) -> None:
        if self._canvas.takes_drags:
            menu = popup_menu("Pointer", self._canvas)
            add_ways_to_click(menu, self._canvas, self._context.page, point, self._perform)
            self._context.page_changed.connect(menu.close)
            menu.popup(self._canvas.viewport().mapToGlobal(point.toPoint()))

    def _perform(self, operation: BrowserOperation) -> None:
        if why_disabled := self._context.why_disabled:
            self._context.shell.banner.show_message(why_disabled, "info")
        else:
            self._context.perform(operation)
