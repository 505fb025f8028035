"""Pointing at the picture to choose what to inspect."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from webtools_gui.browser.live.inspector import Node, nodes_at
from webtools_gui.model.operation import Point
from webtools_gui.model.text import shorten
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.inspector.sessions import InspectedSessions
from webtools_gui.ui.page.boxes import Outline
from webtools_gui.ui.page.canvas import Canvas
from webtools_gui.ui.page.pointing import page_point


class Picker(QObject):
    """Picks an element on the picture.

    While it is on, the next click on the picture chooses, and reaches nothing else.
    """

    picked = Signal(tuple)
    """A point of the page."""

    def __init__(self, context: WindowContext, canvas: Canvas, sessions: InspectedSessions) -> None:
        super().__init__(canvas)
        self.is_on = False
        self._context, self._canvas = context, canvas
        self._sessions = sessions
        self._hovered: Point | None = None
        self._cursor = canvas.viewport().cursor()
        for watched in (canvas, canvas.viewport()):
            watched.installEventFilter(self)

    def toggle(self) -> None:
        self.is_on, self._hovered, viewport = not self.is_on, None, self._canvas.viewport()
        if self.is_on:
            self._cursor = viewport.cursor()
            self._context.shell.reveal(self._canvas)
            self._canvas.setFocus()
        viewport.setCursor(Qt.CursorShape.CrossCursor if self.is_on else self._cursor)
        self.outline(None)
        self._context.actions.refresh()

    def outline(self, node: Node | None) -> None:
        marks = (
            [Outline(node.box, theme.BOX_SELECTED, shorten(node.label, 40), True)]
            if node and node.box
            else []
        )
        self._canvas.show_outlines("pointed", marks)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not self.is_on:
            return False
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.toggle()
            return True
        if not isinstance(event, QMouseEvent) or watched is self._canvas:
            return False
        is_on_page = self._canvas.is_on_page(event.position())
        point = page_point(self._canvas, self._context.page, event.position())
        if event.type() == QEvent.Type.MouseMove:
            if self._context.is_past and not self._sessions.rebuildable:
                return False
            self._hovered = point if is_on_page else None
            if not self._context.tasks.is_running(self):
                self._context.tasks.start(self._follow_pointer(), key=self)
        elif event.type() == QEvent.Type.MouseButtonRelease and is_on_page:
            self.toggle()
            self.picked.emit(point)
        return True

    async def _follow_pointer(self) -> None:
        asked = None
        while (point := self._hovered) and point != asked and (session := await self._sessions.current()):
            asked, nodes = point, await nodes_at(session, point, with_covered=False)
            self.outline(nodes[0] if nodes else None)
        if self._hovered is None:
            self.outline(None)
