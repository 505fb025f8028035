"""The dialog that asks what a fork should do differently."""

from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QDialog

from webtools_gui.agent.pending import retarget
from webtools_gui.brains.brain import Brain
from webtools_gui.model.decision import Decision
from webtools_gui.model.run import Run, Step
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import shorten
from webtools_gui.ui.agent.brains import BrainPicker
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import SOURCES
from webtools_gui.ui.core.selection import Selection
from webtools_gui.ui.page.canvas import Canvas
from webtools_gui.ui.pause.decision_editor import DecisionEditor
from webtools_gui.ui.runs.sites import offline_choice
from webtools_gui.ui.widgets.basics import STRETCH, button, column, form, label, line_edit, row, scrolling
from webtools_gui.ui.widgets.messages import EmptyState

_PROMISE = (
    "A new run starts from this page. The earlier steps cost no model call, and the parent never changes."
)


class ForkChoice(NamedTuple):
    decision: Decision | None
    hint: str
    goal: str | None
    brain: Brain | None
    runs: bool
    """Whether to go on past the first decision."""
    offline: bool


class ForkDialog(QDialog):
    """Asks what a fork should do differently. Once accepted, it has a `choice`."""

    def __init__(self, context: WindowContext, run: Run, step: Step, page: Snapshot, hint: str) -> None:
        super().__init__(context.shell)
        self.setWindowTitle(f"Fork from Step {step.number}")
        self.resize(1080, 440)
        self._context, self._run, self._step, self._page = context, run, step, page
        self.choice: ForkChoice | None = None
        self._selection = Selection(self)
        self._selection.show_decision(step.decision, page)
        self.canvas = Canvas(self._selection)
        self.canvas.proposal = "Was: {}"
        self.canvas.show_snapshot(page)
        picture = EmptyState(self.canvas, "browser", "This step has no screenshot.")
        if self.canvas.has_picture:
            picture.show_hint(None)
        self.hint = line_edit("Hint for the fork", "What the agent should know at this step")
        self.hint.setText(hint)
        self.goal = line_edit("Goal of the fork", "None: you continue by hand")
        self.goal.setText(run.goal)
        self.goal.setCursorPosition(0)
        self.other_brain = QCheckBox("Another brain or model")
        self.brains = BrainPicker(context, "fork_brain")
        self.other_decision = QCheckBox("Another decision (a click on the screenshot picks its element)")
        self.editor = DecisionEditor(context, self._selection)
        self.offline = offline_choice()
        self.offline.setChecked(bool(run.offline))
        self.offline.setDisabled(bool(run.offline))
        self.problem = label(tone="error", wrap=True)
        self._lay_out(picture)
        self.brains.hide()
        self.editor.hide()
        self.editor.load(step.decision, page)
        self._selection.select(None)
        self.other_brain.toggled.connect(self.brains.setVisible)
        self.other_decision.toggled.connect(self._follow_decision)
        self._selection.chosen.connect(self._pick)
        self.finished.connect(lambda: context.tasks.cancel(self))
        self.hint.setFocus()
        self.hint.selectAll()

    def _lay_out(self, picture: EmptyState) -> None:
        step = self._step
        was = label(f"Step {step.number} was: {shorten(step.decision.describe(), 200)}", "strong", wrap=True)
        why = label(f"By {SOURCES[step.source]}. {shorten(step.decision.reason, 300)}", "muted", wrap=True)
        fields = form({"Hint": self.hint, "Goal": self.goal})
        choices = (fields, self.offline, self.other_brain, self.brains, self.other_decision, self.editor)
        both = row(picture, scrolling(column(was, why, *choices, STRETCH)), gap=theme.WIDE)
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        run = button("Fork and run", lambda: self._start(runs=True), primary=True)
        run.setDefault(True)
        buttons = (
            button("Cancel", self.reject),
            button("Fork and pause", lambda: self._start(runs=False)),
            run,
        )
        promise = label(_PROMISE, "muted", wrap=True)
        last = row(promise, *buttons, grow=promise)
        self.setLayout(column(both, self.problem, last, margin=theme.WIDE, grow=both))

    def _follow_decision(self, is_wanted: bool) -> None:
        self.editor.setVisible(is_wanted)
        self.hint.setEnabled(not is_wanted)
        if is_wanted and self._selection.selected is None:
            self.editor.load(self._step.decision, self._page)

    def _pick(self) -> None:
        element = self._page.element(self._selection.selected)
        if element and not self.other_decision.isChecked():
            self.other_decision.setChecked(True)
            self.editor.load(retarget(self._step.decision, element), self._page)

    def _start(self, *, runs: bool) -> None:
        self._context.tasks.start(self._choose(runs), key=self, report=self.problem.setText)

    async def _choose(self, runs: bool) -> None:
        decision = self.editor.decision() if self.other_decision.isChecked() else None
        goal = self.goal.text().strip()
        if not goal and (self._run.goal or self.other_brain.isChecked()):
            self.problem.setText("The agent needs a goal.")
            return
        brain = await self.brains.brain() if self.other_brain.isChecked() else None
        hint = "" if decision else self.hint.text()
        self.choice = ForkChoice(
            decision, hint, None if goal == self._run.goal else goal, brain, runs, self.offline.isChecked()
        )
        self.accept()
