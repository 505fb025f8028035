"""The Inspector panel: follows the selection, the picker and the tried locator."""

from collections.abc import Sequence

from webtools_gui.analysis.past_pages import inspect_past
from webtools_gui.browser.live.inspector import Node, inspect, nodes_at
from webtools_gui.model.operation import Point
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.inspector.details import Details
from webtools_gui.ui.inspector.locator_box import LocatorBox
from webtools_gui.ui.inspector.picking import Picker
from webtools_gui.ui.inspector.reports import (
    ElementReport,
    live_report,
    prompt_verdict,
    recorded_report,
    step_decided_here,
)
from webtools_gui.ui.inspector.sessions import InspectedSessions
from webtools_gui.ui.page.boxes import Outline
from webtools_gui.ui.page.screenshot import ScreenshotPanel
from webtools_gui.ui.widgets.basics import STRETCH, action_button, bar, column, label, scrolling, show_text
from webtools_gui.ui.widgets.messages import Banner
from webtools_gui.ui.widgets.panels import Panel

_HOW = (
    "Press Inspect (Ctrl+Shift+C) and click anything on the page, to see why it is or is not listed. "
    "To find what is hidden, try a locator."
)
_HOW_IN_THE_PAST = "Choose an element on the picture or in Elements, to see what was recorded of it."
_NOT_RECORDED = "No listed element was at that point. A step records only the elements that were listed."
_GONE = "The page has been replaced since it was read, or does not answer. Use Page › Read the Page Again."


def install(context: WindowContext) -> None:
    panel = InspectorPanel(context)
    dock = context.shell.dock_area.add_dock("Inspector", panel, behind="Elements")
    dock.visibilityChanged.connect(panel.set_visible)


class InspectorPanel(Panel):
    """The Inspector panel. It asks the page only while it can be seen."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        picture = context.part(ScreenshotPanel)
        self._canvas = picture.canvas
        self._is_visible = self._is_selecting = False
        self._sessions = InspectedSessions(context)
        self.picker = Picker(context, self._canvas, self._sessions)
        self.details = Details()
        self.trial = LocatorBox(context, self._canvas, self._sessions, self.details.link_to)
        self.hint = label(tone="muted", wrap=True)
        self.past = Banner("Recorded", closable=False)
        add = context.actions.group("inspect", "Page", when=lambda: context.has_page)
        pick = add("pick", "Inspect an Element", self._pick, "Ctrl+Shift+C", "inspect", checked=self._picks)
        add("try", "Try a Locator", lambda: context.shell.start_typing(self.trial.field), "Ctrl+Shift+I")
        picture.add_mode(action_button(pick))
        self._scroll = scrolling(
            column(self.trial.results, self.hint, self.details, STRETCH, margin=theme.GAP)
        )
        self.arrange(
            bar(action_button(pick), self.trial.field, grow=self.trial.field), self.past, self._scroll
        )
        self.picker.picked.connect(lambda point: context.tasks.start(self._inspect_point(point), key=self))
        self.details.node_chosen.connect(self._choose)
        self.trial.matched_one.connect(self._choose)
        self.details.node_hovered.connect(self.picker.outline)
        context.selection.chosen.connect(self._follow_selection)
        context.step_shown.connect(self._follow_page)
        self._show_hint(_HOW)

    def set_visible(self, is_visible: bool) -> None:
        if is_visible != self._is_visible:
            self._is_visible = is_visible
            self.trial.set_visible(is_visible)
            self._follow_page()

    def _picks(self) -> bool:
        return self.picker.is_on

    def _pick(self) -> None:
        self._context.shell.reveal(self.details)
        self.picker.toggle()

    def _follow_page(self) -> None:
        context = self._context
        side = "before" if context.is_before else "after"
        recorded = (
            f"As recorded {side} step {context.step.number}" if context.is_past and context.step else ""
        )
        rebuilt = ", and rebuilt with no scripts" if recorded and self._sessions.rebuildable else ""
        self.past.show_message(recorded + rebuilt, "past")
        self.picker.outline(None)
        self.trial.retry()
        self._follow_selection()

    def _follow_selection(self) -> None:
        context = self._context
        if self._is_selecting:
            return
        context.tasks.cancel(self)
        if self._is_visible and (index := context.selection.selected):
            context.tasks.start(self._inspect(index), key=self)
        else:
            self._show_hint(_HOW_IN_THE_PAST if context.is_past and not self._sessions.rebuildable else _HOW)

    def _choose(self, node: Node) -> None:
        self.picker.outline(None)
        self._context.tasks.start(self._inspect(node), key=self)

    async def _inspect_point(self, point: Point) -> None:
        context = self._context
        if context.is_past and not self._sessions.rebuildable:
            if index := self._canvas.index_at(self._canvas.from_page(*point)):
                await self._inspect(index)
            else:
                self._select(None)
                self._show_hint(_NOT_RECORDED)
        elif (session := await self._sessions.current()) and (nodes := await nodes_at(session, point)):
            await self._inspect(nodes[0], nodes[1:])
        else:
            self._show_hint(_GONE)

    async def _inspect(self, which: Node | int, beneath: Sequence[Node] = ()) -> None:
        if self._sessions.rebuildable and await self._inspect_rebuilt(which, beneath):
            return
        context, page, session = self._context, self._context.page, self._context.workbench.open_session
        element = page.element(which if isinstance(which, int) else which.index)
        # Indexes are those of the shown page, which the session may have read again since.
        is_live = not context.is_past and session and session.snapshot.elements == page.elements
        if is_live and session and (found := await inspect(session, which)):
            await self._show(live_report(found, element), beneath)
        elif element:
            why = "It was listed then." if context.is_past else "This is how it was when the page was read."
            await self._show(recorded_report(element, await step_decided_here(context), why))
        else:
            self._show_hint(_GONE)

    async def _inspect_rebuilt(self, which: Node | int, beneath: Sequence[Node]) -> bool:
        """Return False if the rebuilt page lacks a listed element, of which there is still the record."""
        page, session = self._context.page, await self._sessions.current()
        assert session is not None
        if (found := await inspect_past(session, page, which)) is None:
            if isinstance(which, int):
                return False
            self._show_hint(_GONE)
            return True
        beneath = self._sessions.numbered(session, beneath)
        await self._show(live_report(found, page.element(found.node.index)), beneath)
        return True

    async def _show(self, report: ElementReport, beneath: Sequence[Node] = ()) -> None:
        verdict = await prompt_verdict(self._context, report)
        self._select(report.index)
        self.details.show_report(report, verdict, beneath)
        self.details.show()
        self.hint.hide()
        self._scroll.verticalScrollBar().setValue(0)
        marks = [Outline(report.box, theme.BOX_SELECTED)] if report.box and not report.index else []
        self._canvas.show_outlines("inspected", marks)

    def _select(self, index: int | None) -> None:
        self._is_selecting = True
        self._context.selection.select(index)
        self._is_selecting = False

    def _show_hint(self, words: str) -> None:
        show_text(self.hint, words)
        self.details.hide()
        self._canvas.show_outlines("inspected", [])
