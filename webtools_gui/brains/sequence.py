"""A saved sequence as a source of decisions."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence

from webtools_gui.brains.brain import AgentState
from webtools_gui.brains.locating import LOCATE_TIMEOUT_MS, locate
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.decision import Act, Decision, Extract, Stop
from webtools_gui.model.run import Outcome, Source, Step, StepStatus
from webtools_gui.model.sequence import SequenceStep


def failed_or_in_doubt(step: Step) -> bool:
    return step.outcome is not None and step.outcome.status in (StepStatus.FAILED, StepStatus.IN_DOUBT)


class SequenceBrain:
    """Replays steps whose parameters are filled in, and stops after one that failed."""

    source = Source.SEQUENCE

    def __init__(
        self,
        steps: Iterable[SequenceStep],
        *,
        keep_going: bool = False,
        wait_ms: int = LOCATE_TIMEOUT_MS,
        may_fail: Collection[int] = (),
    ) -> None:
        """It goes on after the steps in `may_fail`, counted from 0."""
        self._may_fail = may_fail
        self._steps = [step for step in steps if not step.disabled]
        self._keep_going = keep_going
        self._wait_ms = wait_ms
        self._first: int | None = None
        self.before_step: Callable[[int, BrowserSession], Awaitable[None]] | None = None
        """Awaited with the number of steps done, before each step and after the last."""

    def own_steps(self, history: Sequence[Step]) -> list[Step]:
        """The steps that it decided, one for each of its own so far. A person's may lie between them."""
        return [step for step in history[(self._first or 1) - 1 :] if step.source is self.source]

    async def decide(self, state: AgentState) -> Decision:
        self._first = min(self._first or state.step, state.step)
        done = self.own_steps(state.history)
        if self.before_step and state.session:
            await self.before_step(len(done), state.session)
        goes_on = self._keep_going or len(done) - 1 in self._may_fail
        if len(done) >= len(self._steps) or (done and failed_or_in_doubt(done[-1]) and not goes_on):
            return Stop()
        step = self._steps[len(done)]
        if step.operation is None:
            if step.recipe is None:
                notice = "This extraction has no selectors, so it cannot be repeated."
                state.report_outcome(Outcome(status=StepStatus.SKIPPED, notices=(notice,)))
            return Extract(recipe=step.recipe, reason=step.reason)
        assert state.session is not None
        wait_ms = step.operation.timeout_ms or self._wait_ms
        operation, outcome = await locate(step.operation.by_target(), state.session, wait_ms / 1000)
        state.report_outcome(outcome)
        return Act(operation=operation, reason=step.reason)
