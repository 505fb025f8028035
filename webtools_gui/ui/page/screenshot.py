"""The Screenshot panel: the page's picture, its zoom, and what the shown step has to say."""

from functools import partial

from PySide6.QtWidgets import QWidget

from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import messages_of
from webtools_gui.ui.page.canvas import Canvas
from webtools_gui.ui.page.live import LivePicture
from webtools_gui.ui.page.pointing import LivePointer
from webtools_gui.ui.widgets.basics import action_button, bar, flat_button, row
from webtools_gui.ui.widgets.lines import ElidedLabel
from webtools_gui.ui.widgets.messages import Banner, EmptyState
from webtools_gui.ui.widgets.panels import Panel

_NO_PAGE = "Type an address above and press Enter.\nEach link, button and field gets a numbered box here."
_LOST = "The page or its browser has closed, and this is its last picture. Open an address to go on."
_AGENT_HAS_NO_PAGE = "The agent has not opened a page yet. If it is paused, press Step."
_CHANGED = "The page has changed since it was read, so Content and Elements may be out of date."


def install(context: WindowContext) -> None:
    panel = ScreenshotPanel(context)
    # A dock behind another one is still shown, as far as its widgets know.
    context.shell.dock_area.add_dock("Screenshot", panel).visibilityChanged.connect(panel.live.set_visible)


class ScreenshotPanel(Panel):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self.canvas = Canvas(context.selection)
        LivePointer(context, self.canvas)
        self.live = LivePicture(context, self.canvas, self)
        self.body = EmptyState(self.canvas, "browser", _NO_PAGE)
        self.remarks = Banner("What the step says")
        self._title = ElidedLabel("muted")
        self._title.setContentsMargins(theme.TIGHT, 0, 0, 0)
        self._zoom = flat_button("Zoom", tip="Switch between fitting the panel and the actual size")
        self._zoom.setFixedWidth(52)
        self._zoom.clicked.connect(self.canvas.toggle_actual_size)
        self._add_actions()
        boxes, out, into = (action_button(context.actions[f"zoom.{n}"]) for n in ("boxes", "out", "in"))
        self._changed = flat_button("Read the changed page", "Changed", tip=_CHANGED)
        self._changed.setProperty("tone", "link")
        self._changed.clicked.connect(context.actions["page.read"].trigger)
        live, alone = (action_button(context.actions[name]) for name in ("live.toggle", "zoom.alone"))
        self._modes, self._strips = row(gap=0), row(gap=0)
        self._controls = bar(
            self._strips,
            self._title,
            self._changed,
            self._modes,
            live,
            boxes,
            out,
            self._zoom,
            into,
            alone,
            grow=self._title,
        )
        self.arrange(self._controls, self.remarks, self.body)
        self.live.moved.connect(self._follow_picture)
        self.live.lost.connect(self._report_lost_page)
        context.changed.connect(self._follow_picture)
        self.canvas.zoomed.connect(self._follow_zoom)
        context.page_changed.connect(self._follow_page)
        self._is_program_shown = False
        context.step_shown.connect(self._show_remarks)
        self._follow_page()

    def note_program_shown(self, is_shown: bool) -> None:
        """The Program tab has a call's whole error, so beside it the picture keeps its room."""
        self._is_program_shown = is_shown
        if (step := self._context.step) and step.program:
            self._show_remarks()

    def _show_remarks(self) -> None:
        step = self._context.step
        is_said = bool(self._is_program_shown and step and step.program)
        self.remarks.show_message(*messages_of(step, self._context.page, with_error=not is_said))

    def add_mode(self, switch: QWidget) -> None:
        """Add the switch of a way to use the picture."""
        self._modes.addWidget(switch)

    def add_in_title(self, strip: QWidget) -> None:
        """Add a strip beside the page's title, where it takes no height from the picture."""
        self._strips.addWidget(strip)

    def _add_actions(self) -> None:
        canvas, context = self.canvas, self._context

        def is_live() -> bool:
            return self.live.is_wanted and not context.is_past

        def shows_boxes() -> bool:
            return canvas.shows_boxes

        def toggle_boxes() -> None:
            canvas.show_boxes(not canvas.shows_boxes)

        add = self._context.actions.group("zoom", "View", when=lambda: canvas.has_picture)
        add("in", "Zoom In", lambda: canvas.zoom_by(1), "Ctrl+=", "zoom-in")
        add("out", "Zoom Out", lambda: canvas.zoom_by(-1), "Ctrl+-", "zoom-out")
        add("fit", "Fit the Screenshot", lambda: canvas.set_zoom(None), "Ctrl+0", "screen-normal")
        add("boxes", "Numbered Boxes", toggle_boxes, "Ctrl+B", "symbol-numeric", checked=shows_boxes)
        dock_area = context.shell.dock_area
        alone = partial(dock_area.toggle_maximised, "Screenshot")
        add(
            "alone",
            "Page Only",
            alone,
            "F11",
            "screen-full",
            lambda: True,
            lambda: dock_area.has_maximised_dock,
        )
        add = context.actions.group(
            "live", "View", when=lambda: not (context.is_past or canvas.is_controlled)
        )
        add("toggle", "Live Picture", self.live.toggle, icon="device-camera-video", checked=is_live)

    def _report_lost_page(self) -> None:
        # A command reports its own failure, and a program closes its browser when it is done.
        if self._context.is_free and self._context.workbench.owns_page:
            self.remarks.show_message(_LOST, "warning")

    def _follow_zoom(self) -> None:
        self._zoom.setText(f"{self.canvas.scale:.0%}" if self.canvas.zoom else "Fit")

    def _follow_page(self) -> None:
        page = self._context.page
        is_live = self.live.is_on and not self._context.is_past
        self.canvas.show_snapshot(
            page, keeps_picture=is_live and self._context.has_page and not page.screenshot
        )
        self._title.show_message(page.title)
        self._follow_picture()

    def _follow_picture(self) -> None:
        context = self._context
        can_read = context.is_free and not (context.workbench.has_agent or self.canvas.is_controlled)
        self._changed.setVisible(self.live.is_changed and can_read)
        for place in range(self._modes.count()):
            if (item := self._modes.itemAt(place)) and (mode := item.widget()):
                mode.setVisible(mode.isEnabled() or not context.is_past)
        self._zoom.setEnabled(self.canvas.has_picture)
        if not context.has_page:
            live_hint = _AGENT_HAS_NO_PAGE if context.workbench.has_agent else _NO_PAGE
            self.body.show_hint("No page was open here." if context.is_past else live_hint)
        elif self.canvas.has_picture:
            self.body.show_hint(None)
        else:
            self.body.show_hint("This step has no screenshot. File › Session Options turns them on.")
