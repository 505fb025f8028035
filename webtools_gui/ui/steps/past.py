"""Marks the page's panels while they show the past."""

from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.page.screenshot import ScreenshotPanel
from webtools_gui.ui.widgets.basics import button, flat_button
from webtools_gui.ui.widgets.messages import Banner


def install(context: WindowContext) -> None:
    context.part(ScreenshotPanel).add_in_title(PastBanner(context))


class PastBanner(Banner):
    def __init__(self, context: WindowContext) -> None:
        self.before, self.after = (
            flat_button(f"{t} the step", t, checkable=True) for t in ("Before", "After")
        )
        self.back = button("Back to live", context.show_live)
        super().__init__("Past", self.before, self.after, self.back, closable=False)
        self._context = context
        self._words.setWordWrap(False)
        if layout := self.layout():
            layout.setContentsMargins(theme.TIGHT, 0, 0, 0)
            layout.setSpacing(theme.TIGHT)
        for side in (self.before, self.after):
            side.clicked.connect(lambda _=False, side=side: self._turn(before=side is self.before))
        context.changed.connect(self._follow)

    def _turn(self, *, before: bool) -> None:
        if self._context.step:
            self._context.show_step(self._context.step.number, before=before)
        self._follow()

    def _follow(self) -> None:
        context = self._context
        side = "before" if context.is_before else "after"
        words = f"Past: {side} step {context.step.number}" if context.step else "Past"
        self.show_message(words if context.is_past else "", "past")
        workbench = context.workbench
        has_ended = not workbench.owns_page and not workbench.has_agent
        self.back.setVisible(workbench.view is not None and not has_ended)
        self.before.setChecked(context.is_before)
        self.after.setChecked(not context.is_before)
        for title in ("Screenshot", "Content", "Elements"):
            context.shell.dock_area.docks[title].setWindowTitle(
                f"{title} (past)" if context.is_past else title
            )
