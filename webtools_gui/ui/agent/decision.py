"""The card that says what the agent will do next, and why."""

from webtools_gui.agent.events import Status
from webtools_gui.agent.pending import PendingDecision
from webtools_gui.analysis.outcomes import ending_of
from webtools_gui.model.run import Source, Step
from webtools_gui.model.text import shorten
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import SOURCES, for_user, outcome_of, totals
from webtools_gui.ui.widgets.basics import STRETCH, column, label, scrolling, set_tone, show_text
from webtools_gui.ui.widgets.messages import EmptyState

_NO_DECISION = "Type a goal and press Step. The agent's decision shows here, with its reason, before it runs."


class DecisionCard(EmptyState):
    """Shows the pending decision or, with none, the shown step."""

    def __init__(self, context: WindowContext) -> None:
        tones = ("muted", "strong", "", "warning", "")
        lines = [label(tone=tone, wrap=True, selectable=True) for tone in tones]
        self.heading, self.decision, self.reason, self.history, self.remark = lines
        content = scrolling(column(*lines, STRETCH, margin=theme.GAP, gap=theme.TIGHT))
        super().__init__(content, "debug-step-over", _NO_DECISION)
        self._context = context
        context.changed.connect(self._follow)

    def _follow(self) -> None:
        context = self._context
        run = context.view.run if context.view else None
        if context.is_past and context.step:
            self._show_step(context.step, f"Step {context.step.number}, by {SOURCES[context.step.source]}")
        elif context.workbench.status is Status.DECIDING:
            self._show("Deciding…", "", "")
        elif context.pending:
            self._show_pending(context.pending)
        elif run and run.error and context.workbench.status is Status.TAKEN_OVER:
            self._show(
                "Interrupted", "", "Step tries again. Stop lets you change the brain.", run.error, "error"
            )
        elif run and context.step and run.source is not Source.PERSON:
            state = ending_of(run) or "Latest step"
            self._show_step(context.step, " · ".join([state, *totals(run)]))
        else:
            self.show_hint(_NO_DECISION)

    def _show_pending(self, pending: PendingDecision) -> None:
        heading = f"Next: step {pending.number}, by {SOURCES[pending.source]}. Step carries it out."
        remark, tone = pending.warning or pending.known.error or "", "warning"
        if not remark and (last := self._context.step) and last.outcome and not last.outcome.ok:
            remark = f"The brain was told of step {last.number}. {outcome_of(last)}"
        if not remark:
            remark, tone = "\n".join(element.describe() for element in pending.elements), "muted"
        self._show(heading, pending.decision.describe(), pending.decision.reason, remark, tone)
        self._show_history(pending)

    def _show_step(self, step: Step, heading: str) -> None:
        tone = "error" if step.outcome and step.outcome.error else "muted"
        self._show(heading, step.decision.describe(), step.decision.reason, outcome_of(step), tone)
        self._show_history(step)

    def _show_history(self, entry: Step | PendingDecision) -> None:
        lines = [f"Hint: {shorten(hint, 300)}" for hint in entry.hints]
        if entry.proposed:
            lines.insert(0, f"Proposed: {entry.proposed.describe()}. {shorten(entry.proposed.reason, 300)}")
        show_text(self.history, "\n".join(lines))

    def _show(self, heading: str, decision: str, reason: str, remark: str = "", tone: str = "") -> None:
        texts = (heading, decision, shorten(for_user(reason), 2000), remark[:2000])
        for line, text in zip((self.heading, self.decision, self.reason, self.remark), texts, strict=True):
            show_text(line, text)
        self.history.hide()
        set_tone(self.remark, tone)
        self.show_hint(None)
