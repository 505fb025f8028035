"""The Edit tab, which opens on the pending decision and closes when that is changed or gone."""

from PySide6.QtWidgets import QWidget

from webtools_gui.engine.pending import Pending
from webtools_gui.model.decision import Stop
from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import shorten
from webtools_gui.ui import theme
from webtools_gui.ui.context import WindowContext
from webtools_gui.ui.debug.stopping.editor import DecisionEditor
from webtools_gui.ui.widgets.basics import STRETCH, button, column, label, row, scrolling


class EditPanel(QWidget):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self._pending: Pending | None = None
        self._earlier_tab: QWidget | None = None
        self.editor = DecisionEditor(context, context.selection)
        self.verdict = label(tone="muted", wrap=True)
        self.apply = button("Use this decision", self._apply, primary=True)
        side = column(
            row(self.apply, button("Keep the old one", self._close), STRETCH), self.verdict, STRETCH
        )
        both = row(column(self.editor, STRETCH), side, margin=theme.GAP, gap=theme.WIDE)
        both.setStretch(0, 3)
        both.setStretch(1, 2)
        self.setLayout(column(scrolling(both)))
        self.editor.changed.connect(self._judge)
        self.editor.form.submitted.connect(self.apply.click)
        context.changed.connect(self._follow)

    def begin(self) -> None:
        context = self._context
        context.show_live()
        if pending := context.pending:
            if not self._pending:
                self._earlier_tab = context.shell.desk.tabs.currentWidget()
            self._pending = pending
            self.editor.load(pending.decision, pending.snapshot)
            context.shell.reveal(self)
            self.editor.kind.setFocus()

    def _judge(self) -> None:
        problem = ""
        try:
            self.editor.decision()
        except WebToolsError as error:
            problem = shorten(str(error), 200)
        self.verdict.setText(
            problem or "A click on the screenshot picks the element. Nothing runs until Step."
        )
        self.apply.setEnabled(not problem)

    def _apply(self) -> None:
        self._context.command(self._context.workbench.edit(self.editor.decision()))

    def _follow(self) -> None:
        if self._pending and (self._pending is not self._context.pending or self._context.is_past):
            self._close()

    def _close(self) -> None:
        self._pending, desk = None, self._context.shell.desk
        if self._earlier_tab and desk.tabs.currentWidget() is self:
            desk.tabs.setCurrentWidget(self._earlier_tab)
        desk.hide_tab(self)
        self.editor.load(Stop(), Snapshot())  # It would else follow the selection, and keep a password.
