"""The Edit tab, which opens on the pending decision and closes when that is changed or gone."""

from collections.abc import Awaitable, Callable

from PySide6.QtWidgets import QWidget

from webtools_gui.agent.pending import PendingDecision
from webtools_gui.model.decision import Decision, Stop
from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import shorten
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.pause.decision_editor import DecisionEditor
from webtools_gui.ui.pause.reply_panel import ReplyPanel
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import STRETCH, button, column, label, row, scrolling


def resume(context: WindowContext, until: int | None) -> None:
    """Step or Run. What an open form shows is what runs."""
    context.part(EditPanel).resume(until)


class EditPanel(QWidget):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self._pending: PendingDecision | None = None
        self._bench = context.workbench
        self._earlier_tab: QWidget | None = None
        self._untouched: object = None
        self._draft: Decision | str | None = None
        """What the form says, or why that is no decision yet. None while nothing is changed."""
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
        self.editor.changed.connect(self._validate)
        self.editor.form.submitted.connect(self.apply.click)
        context.changed.connect(self._follow)
        self.setEnabled(False)  # With no decision to edit, no menu opens it.

    def begin(self) -> None:
        context = self._context
        context.show_live()
        if pending := context.pending:
            if not self._pending:
                self._earlier_tab = context.shell.dock_area.tabs.currentWidget()
                self.editor.load(pending.decision, pending.snapshot)
                self._pending, self._untouched = pending, self.editor.contents()
                self._bench = context.workbench
            self.setEnabled(True)
            context.shell.reveal(self)
            self.editor.kind.setFocus()

    @property
    def is_open(self) -> bool:
        return self._pending is not None

    def resume(self, until: int | None) -> None:
        workbench, reply = self._context.workbench, self._context.part(ReplyPanel)
        if problem := self._draft if isinstance(self._draft, str) else reply.problem:
            self._context.shell.reveal(reply if reply.problem else self)
            self._context.shell.banner.show_message(
                f"Nothing ran, because your edit is not complete: {problem.rstrip('.')}. "
                "Complete it, or press Keep the old one.",
                "warning",
            )
            return

        async def edit_and_run() -> None:
            await self._use_draft()
            await reply.use_draft()
            await workbench.run(until=until)

        self._context.command(edit_and_run())

    async def in_place_of_edit(self, verb: str, command: Callable[[], Awaitable[object]]) -> None:
        """Run a command that drops the pending decision, after asking if an edit would go with it."""
        if self._draft is not None:
            question = "You have edited this decision, and your edit has not run. Discard it?"
            if not await dialogs.confirm(self._context.shell, question, f"Discard it and {verb}"):
                return
            self._close()

        async def run() -> None:
            await command()

        self._context.command(run())

    def _validate(self) -> None:
        if self._context.is_past or (self.is_open and self._bench is not self._context.workbench):
            return  # The form follows the selection, which has just been carried over to another page.
        draft: Decision | str
        try:
            draft = self.editor.decision()
        except WebToolsError as error:
            draft = shorten(str(error), 200)
        self._draft = draft if self.is_open and self.editor.contents() != self._untouched else None
        problem = draft if isinstance(draft, str) else ""
        self.verdict.setText(
            problem or "A click on the screenshot picks the element. Step runs what this shows."
        )
        self.apply.setEnabled(not problem)

    def _apply(self) -> None:
        self._draft = self.editor.decision()
        self._context.command(self._use_draft())

    async def _use_draft(self) -> None:
        draft, self._draft = self._draft, None
        if draft is None or isinstance(draft, str):
            return
        try:
            await self._context.workbench.edit(draft)
        except BaseException:
            self._validate()
            raise

    def _follow(self) -> None:
        context, pending, draft = self._context, self._pending, self._draft
        if not pending or (pending is context.pending and not context.is_past):
            return
        self._close()
        if draft is None:
            return
        waiting = context.pending if self._bench is context.workbench else self._bench.pending
        if pending is waiting and not isinstance(draft, str):  # The person only looks elsewhere.
            context.tasks.start(self._bench.edit(draft))
        else:
            context.shell.banner.show_message(f"Your edit of step {pending.number} was not used.", "warning")

    def _close(self) -> None:
        self._pending, self._draft, dock_area = None, None, self._context.shell.dock_area
        if self._earlier_tab and dock_area.tabs.currentWidget() is self:
            dock_area.bring_forward(self._earlier_tab)
        dock_area.hide_tab(self)
        self.setEnabled(False)
        self._context.actions.refresh()
        self.editor.load(Stop(), Snapshot())  # It would else follow the selection, and keep a password.
