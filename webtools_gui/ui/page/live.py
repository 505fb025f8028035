"""Keeps the page panel's picture moving, while the live page is shown and the panel can be seen."""

import asyncio

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

from webtools_gui.agent.events import Status
from webtools_gui.browser.live.screencast import LiveFrame, Screencast
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.page.canvas import Canvas


class LivePicture(QObject):
    moved = Signal()
    """A picture has been shown, or the picture is no longer live."""
    lost = Signal()
    """The page has closed or crashed, or its browser has."""

    def __init__(self, context: WindowContext, canvas: Canvas, panel: QWidget) -> None:
        super().__init__(canvas)
        self.is_wanted = True
        self.is_changed = False
        """Whether the page has changed since it was read."""
        self.frames = 0
        self._context, self._canvas = context, canvas
        self._is_visible = False
        self._screencast: Screencast | None = None
        self._task: asyncio.Task[None] | None = None
        panel.installEventFilter(self)
        context.changed.connect(self._follow)
        context.page_changed.connect(self._renew)
        canvas.zoomed.connect(self._follow_size)
        context.closing.push_async_callback(self._close)

    @property
    def is_on(self) -> bool:
        return self._screencast is not None

    def toggle(self) -> None:
        self.is_wanted = not self.is_wanted
        self._follow()
        if not self.is_on:
            self._canvas.show_snapshot(self._context.page)

    def set_visible(self, is_visible: bool) -> None:
        self._is_visible = is_visible
        self._follow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):  # also when the window is minimised
            self.set_visible(event.type() == QEvent.Type.Show)
        return False

    def _follow(self) -> None:
        context = self._context
        is_needed = self.is_wanted and self._is_visible and context.has_page and not context.is_past
        session = context.workbench.open_session if is_needed else None
        if session is (self._screencast.session if self._screencast else None):
            return
        if self._task:
            self._task.cancel()
        self._screencast, self.is_changed = None, False
        if session:
            self._screencast = Screencast(session, self._show, self._is_working, self.lost.emit)
            self._screencast.most_pixels = self._canvas.wanted_pixels
            # Not among the window's tasks, which all end by themselves.
            self._task = asyncio.ensure_future(self._run(self._screencast, self._task))
        self.moved.emit()

    async def _run(self, screencast: Screencast, earlier: asyncio.Task[None] | None) -> None:
        if earlier:
            await asyncio.wait([earlier])
        try:
            await screencast.run()
        except Exception as error:
            self._context.tasks.report(error)

    def _is_working(self) -> bool:
        status = self._context.workbench.status
        return status in (Status.DECIDING, Status.EXECUTING) and not self._canvas.is_controlled

    def _renew(self) -> None:
        self.is_changed = False
        if self._screencast:
            self._screencast.renew()
        self.moved.emit()

    def _follow_size(self) -> None:
        if self._screencast and self._screencast.most_pixels != self._canvas.wanted_pixels:
            self._screencast.most_pixels = self._canvas.wanted_pixels
            self._screencast.renew()

    def _show(self, frame: LiveFrame) -> None:
        if self._screencast and not self._context.is_past:
            self._canvas.show_frame(frame)
            self.frames, self.is_changed = self.frames + 1, frame.is_changed
            self.moved.emit()

    async def _close(self) -> None:
        self.is_wanted = False
        self._follow()
        if self._task:
            await asyncio.wait([self._task])
