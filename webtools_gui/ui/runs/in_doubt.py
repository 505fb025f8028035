"""Puts to the person a step that was cut short and may have reached the server."""

from webtools_gui.model.decision import Act
from webtools_gui.model.run import Source, Step, StepStatus
from webtools_gui.runs.view import RunView
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.widgets.basics import button
from webtools_gui.ui.widgets.messages import Banner

_TOOK_EFFECT = "I checked: the step in doubt took effect, so do not repeat it."


class InDoubtBanner(Banner):
    """Asks whether a step in doubt took effect.

    It is no dialog, since the person may have to look around the site before answering.
    """

    def __init__(self, context: WindowContext) -> None:
        answers = button("It took effect", self._confirm), button("Do it again", self._repeat)
        super().__init__("Step in doubt", *answers)
        self._context, self._answers = context, answers
        self._step: Step | None = None
        self._view: RunView | None = None
        context.changed.connect(self._follow)

    def ask_about(self, step: Step) -> bool:
        """Ask, if `step` of the live run is in doubt, and say whether it is."""
        if not step.outcome or step.outcome.status is not StepStatus.IN_DOUBT:
            return False
        self._step, self._view = step, self._context.own_workbench.view
        if step.outcome.error and step.outcome.error[:80] in self._context.shell.banner.text:
            self._context.shell.banner.clear()
        self.show_message(
            f"Step {step.number}, {step.decision.describe()}, is in doubt: it was cut short, and may have "
            "reached the server. It was not repeated. Check the site, and then answer.",
            "warning",
        )
        return True

    def _follow(self) -> None:
        context = self._context
        if self._step:
            view = context.own_workbench.view
            latest = view.cached(len(view)) if view else None
            has_gone_on = latest and latest.number > self._step.number and latest.source is not Source.PERSON
            if view is not self._view or has_gone_on:
                self._close()
        for answer in self._answers:
            answer.setEnabled(context.is_free and context.workbench is context.own_workbench)

    def _confirm(self) -> None:
        self._close()
        if self._context.workbench.brain:
            self._context.command(self._context.workbench.ask_again(_TOOK_EFFECT))

    def _repeat(self) -> None:
        step = self._close()
        if step and isinstance(step.decision, Act):
            self._context.perform(step.decision.operation.by_target())

    def _close(self) -> Step | None:
        step, self._step = self._step, None
        self.clear()
        return step
