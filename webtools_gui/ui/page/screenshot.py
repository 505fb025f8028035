"""The Screenshot panel: the page's picture, its zoom, and what the shown step has to say."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from webtools_gui.model.text import shorten
from webtools_gui.ui.actions import Action
from webtools_gui.ui.context import Context
from webtools_gui.ui.page.canvas import Canvas
from webtools_gui.ui.widgets.basics import action_button, bar, column, flat_button, label, tooltip
from webtools_gui.ui.widgets.messages import Banner, Hinted
from webtools_gui.ui.wording import remarks_on

_NO_PAGE = "Type an address above and press Enter.\nEach link, button and field gets a numbered box here."


def install(context: Context) -> None:
    context.shell.desk.add_dock("Screenshot", ScreenshotPanel(context))


class ScreenshotPanel(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.canvas = Canvas(context.selection)
        self.body = Hinted(self.canvas, "browser", _NO_PAGE)
        self.remarks = Banner("What the step says")
        self._title = label(tone="muted")
        self._title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._zoom = flat_button("Zoom", tip="Switch between fitting the panel and the actual size")
        self._zoom.setFixedWidth(52)
        self._zoom.clicked.connect(lambda: self.canvas.set_zoom(None if self.canvas.zoom else 1))
        self._add_actions()
        boxes, out, into = (action_button(context.actions[f"zoom.{n}"]) for n in ("boxes", "out", "in"))
        self._controls = bar(self._title, boxes, out, self._zoom, into, grow=self._title)
        self.setLayout(column(self._controls, self.remarks, self.body, gap=0, grow=self.body))
        self.canvas.zoomed.connect(self._follow_zoom)
        context.page_changed.connect(self._follow_page)
        context.step_shown.connect(lambda: self.remarks.say(*remarks_on(context.step, context.page)))
        self._follow_page()

    def _add_actions(self) -> None:
        canvas = self.canvas
        commands = (
            ("in", "Zoom In", lambda: canvas.zoom_by(1), "Ctrl+=", "zoom-in"),
            ("out", "Zoom Out", lambda: canvas.zoom_by(-1), "Ctrl+-", "zoom-out"),
            ("fit", "Fit the Screenshot", lambda: canvas.set_zoom(None), "Ctrl+0", "screen-full"),
        )
        for name, title, run, keys, icon in commands:
            self._context.actions.add(
                Action(
                    f"zoom.{name}", title, run, "View", shortcut=keys, icon=icon, enabled=self._has_picture
                )
            )
        self._context.actions.add(
            Action(
                "zoom.boxes",
                "Numbered Boxes",
                lambda: canvas.show_boxes(not canvas.shows_boxes),
                "View",
                shortcut="Ctrl+B",
                icon="symbol-numeric",
                enabled=self._has_picture,
                checked=lambda: canvas.shows_boxes,
            )
        )

    def _has_picture(self) -> bool:
        return self.canvas.has_picture

    def _follow_zoom(self) -> None:
        self._zoom.setText(f"{self.canvas.scale:.0%}" if self.canvas.zoom else "Fit")

    def _follow_page(self) -> None:
        page = self._context.page
        self.canvas.show_snapshot(page)
        self._title.setText(" " + shorten(page.title, 200))
        self._title.setToolTip(tooltip(page.title))
        self._zoom.setEnabled(self.canvas.has_picture)
        if not self._context.has_page:
            self.body.show_hint("No page was open here." if self._context.is_past else _NO_PAGE)
        elif self.canvas.has_picture:
            self.body.show_hint(None)
        else:
            self.body.show_hint("This step has no screenshot. File › Session Options turns them on.")
