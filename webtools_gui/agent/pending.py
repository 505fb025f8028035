"""A decision at the pause point, and checking it against a page that changed meanwhile."""

from dataclasses import dataclass, field, replace

from webtools_gui.agent.breakpoints import Breakpoint
from webtools_gui.agent.executors import Executor, by_session
from webtools_gui.browser.session import BrowserSession
from webtools_gui.matching.elements import LostElementError, by_fingerprints
from webtools_gui.matching.pages import signature_of
from webtools_gui.model.decision import Act, Decision, Follow
from webtools_gui.model.doings import resolve
from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.operation import BrowserOperation, OperationType, naming
from webtools_gui.model.program import ProgramCall
from webtools_gui.model.run import Outcome, Source, StepStatus
from webtools_gui.model.snapshot import Element, Snapshot

USER_CHOICE_REASON = "The person chose this."
"""The reason of a decision that was edited."""
_CHANGED = "The page changed during the pause"


@dataclass(frozen=True)
class PendingDecision:
    """A decision that has not run yet."""

    number: int
    source: Source
    decision: Decision
    """With its targets, and with placeholders for its secrets."""
    snapshot: Snapshot = field(repr=False)
    """The page to which its indexes refer."""
    proposed: Decision | None = None
    """What the brain first chose, if the person has changed it or asked again."""
    hints: tuple[str, ...] = ()
    known: Outcome = field(default_factory=Outcome)
    """The outcome so far. Unless it is ok, the step is recorded with it and does not run."""
    hits: tuple[Breakpoint, ...] = ()
    """The breakpoints that hold it."""
    warning: str | None = None
    """Set when it is held because it would send again what a step has sent."""
    executor: Executor = field(default=by_session, repr=False)
    program: ProgramCall | None = None
    """The call that it stands for, if another program made it."""

    @property
    def elements(self) -> list[Element]:
        """The elements that it is about to use."""
        holders = self.decision.operation.holders if isinstance(self.decision, Act) else []
        return [element for holder in holders if (element := self.snapshot.element(holder.element_index))]

    def with_notices(self, notice: str) -> "PendingDecision":
        return replace(self, known=self.known.with_notices(notice))

    def with_status(self, status: StepStatus, error: str | None = None) -> "PendingDecision":
        return replace(self, known=self.known.model_copy(update={"status": status, "error": error}))

    def with_lost_element(self, message: str) -> "PendingDecision":
        """Return it as failed. Its element is gone, so it fails without running."""
        return replace(self, known=self.known.with_failure(Failure(message, FailureKind.NOT_FOUND)))


def retarget(decision: Decision, element: Element) -> Act:
    """The same operation on another element if that can take it, and else a click on it."""
    operation = BrowserOperation(type=OperationType.CLICK, element_index=element.index)
    if isinstance(decision, Act) and decision.operation.has_element and decision.operation.spec.fits(element):
        operation = decision.operation.model_copy(update=naming(element.index))
    return Act(operation=operation, reason=USER_CHOICE_REASON)


async def recheck(pending: PendingDecision, session: BrowserSession, snapshot: Snapshot) -> PendingDecision:
    """Carry a decision over to the session's latest snapshot, or fail it if its element is gone."""
    earlier, pending = pending.snapshot, replace(pending, snapshot=snapshot)
    if signature_of(earlier) == signature_of(snapshot) or not pending.known.ok:
        return pending
    decision = pending.decision
    if isinstance(decision, Follow) and earlier.url != snapshot.url:
        decision = decision.model_copy(update={"url": resolve(earlier.url, decision.url)})
    elif isinstance(decision, Act) and decision.operation.holders:
        try:
            operation = by_fingerprints(decision.operation, await session.fingerprints())
        except LostElementError as lost:
            return pending.with_lost_element(f"{_CHANGED}, and {lost} is no longer there")
        decision = decision.model_copy(update={"operation": operation})
    return replace(pending, decision=decision).with_notices(
        f"{_CHANGED}; the decision was checked against it."
    )
