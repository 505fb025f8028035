"""The box in which to try a locator on the shown page."""

import asyncio
from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from webtools_gui.browser.live.inspector import MOST_MATCHES, Node, try_locator
from webtools_gui.browser.live.locator_text import LocatorTextError
from webtools_gui.model.text import counted
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.inspector.sessions import InspectedSessions
from webtools_gui.ui.page.boxes import Outline
from webtools_gui.ui.page.canvas import Canvas
from webtools_gui.ui.widgets.basics import column, empty_layout, framed, label, line_edit, set_tone, show_text

_TYPING_SECONDS = 0.12
_MOST_LINKS = 8
_PAST = "This past page's DOM was not kept, so locators can be tried only on the live page."
_NO_ANSWER = "The page does not answer. It may have a dialog open, or need to be read again."


class LocatorBox(QObject):
    matched_one = Signal(Node)

    def __init__(
        self,
        context: WindowContext,
        canvas: Canvas,
        sessions: InspectedSessions,
        link_to: Callable[[Node], QWidget],
    ) -> None:
        super().__init__(canvas)
        self._context, self._canvas, self._link_to = context, canvas, link_to
        self._sessions = sessions
        self.field = line_edit("Try a locator", "Try a locator, CSS or XPath")
        self.field.setToolTip('Such as get_by_role("button", name="Add"), .price or //h2')
        self.count = label(wrap=True)
        self._links = column(gap=0)
        self.results = framed(column(self.count, self._links, gap=theme.TIGHT))
        self.results.hide()
        self.field.textChanged.connect(lambda: self.retry(inspects=True))
        self._is_visible = True

    def set_visible(self, is_visible: bool) -> None:
        self._is_visible = is_visible
        self.retry()

    def retry(self, *, inspects: bool = False) -> None:
        context, text = self._context, self.field.text().strip()
        context.tasks.cancel(self)
        if not (text and self._is_visible):
            self._show((), "", "")
        elif (context.is_past and not self._sessions.rebuildable) or not context.has_page:
            self._show((), _PAST if context.is_past else "Open a page first.", "muted")
        else:
            context.tasks.start(self._try(text, inspects), key=self)

    async def _try(self, text: str, inspects: bool) -> None:
        await asyncio.sleep(_TYPING_SECONDS)
        session = await self._sessions.current()
        try:
            found = await try_locator(session, text) if session else None
        except LocatorTextError as error:
            self._show((), str(error), "error")
            return
        if found is None or session is None:
            self._show((), _NO_ANSWER, "warning")
            return
        words = {0: "No match", 1: "1 match"}.get(found.count, f"{found.count:,} matches")
        hidden = sum(node.box is None for node in found.nodes)
        words += (f", {hidden} hidden" if hidden else "") + (
            f". The first {MOST_MATCHES} are marked" if found.count > MOST_MATCHES else ""
        )
        tone = "good" if found.count == 1 else "warning"
        if found.in_frames:
            words += f". It matches {found.in_frames:,} inside a frame: put frame_locator(…) before it."
        elif found.skipped:
            found = found.skipped
            words += f". It passes over {counted(found.count or found.in_frames, 'hidden element')}."
        nodes = self._sessions.numbered(session, found.nodes or found.framed)
        self._show(nodes, words, tone)
        if inspects and len(nodes) == 1:
            self.matched_one.emit(nodes[0])

    def _show(self, nodes: Sequence[Node], words: str, tone: str) -> None:
        show_text(self.count, words)
        set_tone(self.count, tone)
        self.results.setVisible(bool(words))
        empty_layout(self._links)
        for node in nodes[:_MOST_LINKS]:
            self._links.addWidget(self._link_to(node))
        self._canvas.show_outlines(
            "matches", [Outline(node.box, theme.BOX_MATCHED) for node in nodes if node.box]
        )
