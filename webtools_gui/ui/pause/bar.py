"""The bar that shows while a brain is running: what it is about to do, and what the person can do instead."""

from PySide6.QtWidgets import QFrame, QInputDialog, QSpinBox

from webtools_gui.agent.events import Status
from webtools_gui.agent.pending import PendingDecision, retarget
from webtools_gui.model.decision import describe_with_values
from webtools_gui.model.snapshot import Element
from webtools_gui.model.text import shorten
from webtools_gui.turns.replies import said_in
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import SOURCES
from webtools_gui.ui.diagnosis.findings import Findings
from webtools_gui.ui.pause.edit_panel import EditPanel
from webtools_gui.ui.pause.reply_panel import ReplyPanel
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import action_button, column, line_edit, row, set_tone
from webtools_gui.ui.widgets.lines import ElidedLabel

_PICKING = "Click the element to use, on the screenshot or in Elements."
_TAKEN_OVER = "You have the page. Your steps enter the same history, and the agent is told of them."


def install(context: WindowContext) -> None:
    editing = EditPanel(context)
    context.shell.dock_area.add_tab("Edit", editing, on_demand=True)
    context.shell.dock_area.add_tab("Reply", ReplyPanel(context), on_demand=True)
    context.shell.dock_area.add_above_tabs(PauseBar(context, editing))


def describe_pause(pending: PendingDecision) -> str:
    origin = (
        f"in place of {pending.proposed.describe()}" if pending.proposed else f"by {SOURCES[pending.source]}"
    )
    decision = shorten(describe_with_values(pending.decision), 120)
    what = f"Paused before step {pending.number}: {decision}, {origin}"
    causes = [f"Breakpoint: {each.describe()}" for each in pending.hits if not pending.proposed]
    return " · ".join(filter(None, [pending.warning, what, *causes]))


class PauseBar(QFrame):
    """The same for every source of decisions."""

    def __init__(self, context: WindowContext, editing: EditPanel) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setAccessibleName("Pause")
        self._context = context
        self._editing = editing
        self._is_picking = False
        self.words = ElidedLabel()
        self.hint = line_edit("Hint", "A hint for the agent")
        self.hint.setFixedWidth(190)
        self._add_actions(editing)
        names = ("reply", "edit", "pick", "skip", "ask", "take_over", "hand_back")
        self._buttons = {name: action_button(context.actions[f"pause.{name}"], text=True) for name in names}
        reply, edit, pick, skip, *rest = self._buttons.values()
        layout = row(self.words, reply, edit, pick, skip, self.hint, *rest, gap=theme.TIGHT, grow=self.words)
        self.finding = ElidedLabel("warning")
        self.finding.setAccessibleName("Finding")
        self.finding.setContentsMargins(0, 0, 0, theme.TIGHT)
        self.finding.hide()
        layout = column(layout, self.finding, gap=0)
        layout.setContentsMargins(theme.GAP, theme.TIGHT // 2, theme.TIGHT, theme.TIGHT // 2)
        self.setLayout(layout)
        self.hint.returnPressed.connect(context.actions["pause.ask"].trigger)
        context.selection.chosen.connect(self._follow_selection)
        context.changed.connect(self._follow)
        context.part(Findings).changed.connect(self._show_findings)
        self._follow()

    def _add_actions(self, editing: EditPanel) -> None:
        context = self._context

        def has_agent() -> bool:
            return context.workbench.has_agent

        def can_run() -> bool:
            return has_agent() and context.is_free

        def can_ask() -> bool:
            return can_run() and (context.workbench.owns_page or self._holds_reply())

        def is_held() -> bool:
            return self._is_paused() or self._holds_reply()

        def can_take_over() -> bool:
            return has_agent() and not self._is_taken_over()

        def edit() -> None:
            (context.part(ReplyPanel) if self._holds_reply() else editing).begin()

        def skip() -> object:
            return editing.in_place_of_edit("skip", context.workbench.skip)

        def take_over() -> object:
            return editing.in_place_of_edit("take over", context.workbench.take_over)

        def hand_back() -> None:
            context.command(context.workbench.step())

        add = context.actions.group("pause", "Debug", when=self._is_paused)
        add("until", "Run to Step…", self._run_to, "Ctrl+F10", "debug-continue", can_run)
        add("edit", "Edit the Decision", edit, "F4", "edit", is_held, brief="Edit")
        add(
            "reply",
            "Edit the Model's Reply",
            context.part(ReplyPanel).begin,
            "",
            "comment-discussion",
            self._holds_reply,
            brief="Edit reply",
        )
        pick = add("pick", "Pick Another Element", self._pick, "Shift+F4", "inspect", is_held, self._picks)
        pick.setIconText("Pick element")
        add("skip", "Skip the Decision", skip, "Shift+F11", "debug-step-out", brief="Skip")
        add("ask", "Ask Again", self._ask, "F7", "comment", can_ask, brief="Ask again")
        add("take_over", "Take Over", take_over, "Shift+F6", "person", can_take_over, brief="Take over")
        add("hand_back", "Hand Back", hand_back, "Shift+F7", "robot", self._is_taken_over, brief="Hand back")

    def _holds_reply(self) -> bool:
        return self._context.workbench.held_reply is not None and self._context.is_free

    def _picks(self) -> bool:
        return self._is_picking

    def _is_paused(self) -> bool:
        return self._context.pending is not None and self._context.is_free

    def _is_taken_over(self) -> bool:
        return self._context.workbench.status is Status.TAKEN_OVER and self._context.is_free

    def _other_element(self) -> Element | None:
        """The selected element of the live page, unless the decision already uses it."""
        context, selected = self._context, self._context.selection.selected
        is_other = self._is_paused() and not context.is_past and selected not in context.selection.proposed
        return context.page.element(selected) if is_other else None

    def _pick(self) -> None:
        context, element = self._context, self._other_element()
        if self._holds_reply():
            context.part(ReplyPanel).pick()
            return
        self._is_picking = not self._is_picking and element is None
        if element and self._editing.is_open:  # The form has the element already, and perhaps more.
            self._editing.apply.click()
        elif element and context.pending:
            context.command(context.workbench.edit(retarget(context.pending.decision, element)))
        else:
            context.show_live()

    async def _ask(self) -> None:
        async def ask() -> None:
            hint = self.hint.text()
            self.hint.clear()
            await self._context.workbench.ask_again(hint)

        await self._editing.in_place_of_edit("ask again", ask)

    async def _run_to(self) -> None:
        context = self._context
        least = len(context.workbench.view or ()) + 1 + bool(context.workbench.pending)
        dialog = QInputDialog(context.shell)
        dialog.setWindowTitle("Run to Step")
        dialog.setLabelText("Run, and pause before step")
        dialog.setIntRange(least, 1_000_000)
        dialog.setIntValue(least)
        for box in dialog.findChildren(QSpinBox):  # The theme draws no arrows, so no number box has buttons.
            box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        if await dialogs.answer(dialog):
            self._editing.resume(dialog.intValue())

    def _show_findings(self) -> None:
        findings = self._context.part(Findings).of_pending
        self.finding.show_message(" ".join(each.without_indexes for each in findings))
        self.finding.setVisible(bool(findings))

    def _follow_selection(self) -> None:
        if self._is_picking and self._other_element():
            self._pick()
        self._follow()

    def _follow(self) -> None:
        context, pending, reply = self._context, self._context.pending, self._context.workbench.held_reply
        self._is_picking = self._is_picking and self._is_paused() and not context.is_past
        self.setVisible(context.shows_live_run and bool(context.workbench.has_agent or pending))
        if pending:
            self.words.show_message(_PICKING if self._is_picking else describe_pause(pending))
        elif reply:
            self.words.show_message(
                f"Paused at the model's reply: {shorten(said_in(reply).describe() or reply.answer, 200)}"
            )
        elif self._is_taken_over():
            error = context.view.run.error if context.view else None
            self.words.show_message(f"The agent was interrupted: {error}" if error else _TAKEN_OVER)
        else:
            self.words.show_message(
                "Deciding…" if context.workbench.status is Status.DECIDING else "Working…"
            )
        set_tone(self, "warning" if pending or reply else "")
        other = self._other_element()
        context.actions["pause.pick"].setChecked(self._is_picking)
        context.actions["pause.pick"].setIconText(
            f"Use element {context.selection.label_of(other.index)}".strip() if other else "Pick element"
        )
        self._buttons["take_over"].setVisible(not self._is_taken_over())
        self._buttons["hand_back"].setVisible(self._is_taken_over())
        for name in ("edit", "skip"):
            self._buttons[name].setVisible(reply is None)
        self._buttons["reply"].setVisible(reply is not None)
        self.hint.setVisible(context.workbench.owns_page)
        self._buttons["ask"].setVisible(context.workbench.owns_page or reply is not None)
        context.actions["pause.ask"].setIconText("Ask the model" if reply else "Ask again")
        self.hint.setEnabled(context.workbench.has_agent)
