"""The session that the Inspector asks: the live one, or one in which the shown past page is rebuilt."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack

from PySide6.QtCore import QObject

from webtools_gui.analysis.past_pages import as_recorded, past_page, recorded_indexes
from webtools_gui.browser.launch.factory import Browser, BrowserSessionFactory
from webtools_gui.browser.live.inspector import Node
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.run import PageRef
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.runs.sites import store_live_site


class InspectedSessions(QObject):
    """A past page is rebuilt when it is first asked about, in a hidden browser of its own."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context.shell)
        self._context = context
        self._browser: Browser | None = None
        self._shown: tuple[PageRef, asyncio.Future[BrowserSession]] | None = None
        self._rebuilding = asyncio.Lock()
        self._page_closing = AsyncExitStack()
        self._closing = AsyncExitStack()
        context.closing.push_async_callback(self._close)

    @property
    def rebuildable(self) -> PageRef | None:
        """The shown page, if it is a past one whose DOM was kept."""
        context = self._context
        if not (context.step and (context.is_past or not context.shows_live_run)):
            return None
        page = context.step.before if context.is_before else context.step.after or context.step.before
        return page if page and page.dom else None

    async def current(self) -> BrowserSession | None:
        if (page := self.rebuildable) is None:
            return None if self._context.is_past else self._context.workbench.open_session
        if self._shown is None or self._shown[0] != page:
            self._shown = page, asyncio.ensure_future(self._rebuild(page))
        return await asyncio.shield(self._shown[1])  # Each key of a locator cancels the last question.

    def numbered(self, session: BrowserSession, nodes: Sequence[Node]) -> tuple[Node, ...]:
        """Return the nodes with the numbers that the shown page gives them."""
        if not (nodes and self.rebuildable):
            return tuple(nodes)
        indexes = recorded_indexes(self._context.page, session.snapshot)
        return tuple(as_recorded(each, indexes) for each in nodes)

    async def _rebuild(self, page: PageRef) -> BrowserSession:
        view = self._context.view
        assert view is not None
        async with self._rebuilding:
            await self._page_closing.aclose()
            await store_live_site(self._context, view)  # It has the page's pictures and fonts.
            if self._browser is None or not self._browser.is_connected:
                self._browser = await self._closing.enter_async_context(BrowserSessionFactory().create())
            return await self._page_closing.enter_async_context(past_page(self._browser, view, page))

    async def _close(self) -> None:
        async with self._rebuilding, self._closing:
            await self._page_closing.aclose()
