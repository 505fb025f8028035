"""The Agent tab, and the commands Step, Run, Pause and Stop."""

from collections.abc import Callable

from pydantic import NonNegativeInt
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSplitter

from webtools_gui.agent.engine import DEFAULT_MAX_STEPS
from webtools_gui.agent.events import Status
from webtools_gui.model.base import Value
from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.run import Run, Source
from webtools_gui.ui.agent.brains import BrainPicker
from webtools_gui.ui.agent.decision import DecisionCard
from webtools_gui.ui.agent.schema import SchemaField
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.pause.edit_panel import resume
from webtools_gui.ui.programs.launching import run_again
from webtools_gui.ui.widgets.basics import (
    STRETCH,
    action_button,
    column,
    form,
    label,
    line_edit,
    number_box,
    row,
    scrolling,
)
from webtools_gui.workbench import Workbench

_MOST = 2_000_000_000


class Budgets(Value):
    """The limits of a run. Zero lifts one."""

    steps: NonNegativeInt = DEFAULT_MAX_STEPS
    tokens: NonNegativeInt = 200_000


def install(context: WindowContext) -> None:
    context.shell.dock_area.add_tab("Agent", AgentPanel(context))


class AgentPanel(QSplitter):
    """Step and Run drive whatever brain is running, or else start the agent or the sequence in front."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._context = context
        self.start_other: Callable[[bool], bool] = lambda pauses: False
        """Starts something else that is in front, such as a sequence, and says whether it did."""
        budgets = context.settings.value("budgets", Budgets())
        self.goal = line_edit("Goal", "Such as: find the pricing page and extract the plans")
        self.brains = BrainPicker(context)
        self.schema = SchemaField(context)
        self.max_steps = number_box("Most steps", _MOST, zero="No limit")
        self.max_tokens = number_box("Most tokens", _MOST, zero="No limit")
        self.max_steps.setValue(min(budgets.steps, _MOST))
        self.max_tokens.setValue(min(budgets.tokens, _MOST))
        self.max_tokens.setGroupSeparatorShown(True)
        self.problem = label(tone="error", wrap=True)
        self.card = DecisionCard(context)
        self._add_actions()
        self._start_button = action_button(context.actions["agent.step"], text=True)
        limits = row(
            self.max_steps, label("steps"), self.max_tokens, label("tokens"), STRETCH, self._start_button
        )
        rows = form({"Goal": self.goal, "Brain": self.brains, "Records": self.schema, "At most": limits})
        self.addWidget(scrolling(column(rows, self.problem, STRETCH, margin=theme.GAP)))
        self.addWidget(self.card)
        self.setSizes([5800, 4200])
        self.goal.returnPressed.connect(context.actions["agent.step"].trigger)
        self.goal.textEdited.connect(self.problem.clear)
        context.changed.connect(self._follow)
        context.page_changed.connect(self.problem.clear)
        # Queued, since the click is reported before its tab is shown.
        context.shell.dock_area.tabs.tabBarClicked.connect(
            self._focus_goal, Qt.ConnectionType.QueuedConnection
        )

    def hideEvent(self, event: QHideEvent) -> None:
        self.problem.clear()

    def _focus_goal(self) -> None:
        if self.isVisible() and not self.goal.text():
            self.goal.setFocus()

    def _add_actions(self) -> None:
        context = self._context

        def is_running() -> bool:
            return self._has_agent() and not context.is_free

        add = context.actions.group("agent", "Debug", toolbar="run", when=lambda: context.is_free)
        add("run", "Run", lambda: self._drive(until=None), "F5", "debug-start")
        add("pause", "Pause", lambda: context.workbench.pause(), "F6", "debug-pause", is_running)
        add("step", "Step", lambda: self._drive(until=0), "F10", "debug-step-over")
        add("stop", "Stop", lambda: context.workbench.stop(), "Shift+F5", "debug-stop", self._can_stop)

    def _has_agent(self) -> bool:
        return bool(self._context.workbench.has_agent or self._context.workbench.pending)

    def _can_stop(self) -> bool:
        return self._has_agent() or not self._context.is_free

    def _follow(self) -> None:
        for field in (self.goal, self.max_steps, self.max_tokens):
            field.setReadOnly(self._has_agent())
        for picker in (self.brains, self.schema):
            picker.setEnabled(not self._has_agent())
        if self._has_agent() and (view := self._context.workbench.view):
            self._show_run(view.run)
        if self._context.workbench.status is Status.PAUSED:
            self.problem.clear()

    def _show_run(self, run: Run) -> None:
        """An agent that was started elsewhere, resumed or forked has its own goal and limits.

        A replay has no limits, which the next agent must not inherit.
        """
        if run.source not in (Source.OUTSIDE, Source.SEQUENCE) and run.goal and run.goal != self.goal.text():
            self.goal.setText(run.goal)
            self.max_steps.setValue(min(run.max_steps or 0, _MOST))
            self.max_tokens.setValue(min(run.max_budget_tokens or 0, _MOST))

    def _drive(self, until: int | None) -> None:
        workbench = self._context.workbench
        self.problem.clear()
        if self._has_agent():
            resume(self._context, until)
            return
        is_meant = self.isVisible() and (self.goal.text().strip() or self.goal.hasFocus())
        if not is_meant and self.start_other(until is not None):
            return
        if not is_meant and (view := self._context.view) and view.run.command:
            self._context.tasks.start(run_again(self._context, view.run, pauses=until is not None))
            return
        self._context.shell.reveal(self.goal)
        if not self.goal.text().strip():
            self.problem.setText("Type a goal first.")
            self.goal.setFocus()
        elif workbench.snapshot.url == "about:blank":
            self.problem.setText("Open a page first: the agent starts from the live one.")
        else:
            self._context.command(self._start(workbench, until))

    async def _start(self, workbench: Workbench, until: int | None) -> None:
        budgets = Budgets(steps=self.max_steps.value(), tokens=self.max_tokens.value())
        self._context.settings.save("budgets", budgets)
        try:
            brain, schema = await self.brains.brain(), self.schema.value()
        except WebToolsError as error:
            self.problem.setText(str(error))
            return
        await workbench.start_agent(
            self.goal.text().strip(),
            brain,
            max_steps=budgets.steps or None,
            max_budget_tokens=budgets.tokens or None,
            schema=schema,
        )
        if workbench.brain:
            await workbench.run(until=until)
