"""A decision at the pause point, and checking it against a page that changed meanwhile."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from webtools_gui.browser.session import BrowserSession
from webtools_gui.engine.breakpoints import Breakpoint
from webtools_gui.matching.pages import signature_of
from webtools_gui.model.decision import Act, Decision, Follow
from webtools_gui.model.doings import holders_of, resolve
from webtools_gui.model.operation import BrowserOperation, FormField, OperationType
from webtools_gui.model.run import Outcome, Source, StepStatus
from webtools_gui.model.snapshot import Element, Snapshot
from webtools_gui.model.target import Fingerprint

Holder = TypeVar("Holder", BrowserOperation, FormField)

BY_THE_PERSON = "The person chose this."
"""The reason of a decision that was edited."""
_CHANGED = "The page changed during the pause"


@dataclass(frozen=True)
class Pending:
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

    @property
    def elements(self) -> list[Element]:
        """The elements that it is about to use."""
        holders = holders_of(self.decision.operation) if isinstance(self.decision, Act) else []
        return [element for holder in holders if (element := self.snapshot.element(holder.element_index))]

    def noting(self, notice: str) -> "Pending":
        return replace(self, known=self.known.model_copy(update={"notices": (*self.known.notices, notice)}))

    def ending(self, status: StepStatus, error: str | None = None) -> "Pending":
        return replace(self, known=self.known.model_copy(update={"status": status, "error": error}))


def aim_at(decision: Decision, element: Element) -> Act:
    """The same operation on another element if that can take it, and else a click on it."""
    operation = BrowserOperation(type=OperationType.CLICK, element_index=element.index)
    if isinstance(decision, Act) and decision.operation.has_element:
        fits = {
            OperationType.FILL: element.takes_text,
            OperationType.SELECT: element.takes_option,
            OperationType.SUBMIT: element.form is not None,
            OperationType.UPLOAD: element.type == "file",
        }
        if fits.get(decision.operation.type, True):
            operation = decision.operation.model_copy(update={"element_index": element.index, "target": None})
    return Act(operation=operation, reason=BY_THE_PERSON)


async def recheck(pending: Pending, session: BrowserSession, snapshot: Snapshot) -> Pending:
    """Carry a decision over to the session's latest snapshot, or fail it if its element is gone."""
    earlier, pending = pending.snapshot, replace(pending, snapshot=snapshot)
    if signature_of(earlier) == signature_of(snapshot) or not pending.known.ok:
        return pending
    decision = pending.decision
    if isinstance(decision, Follow) and earlier.url != snapshot.url:
        decision = decision.model_copy(update={"url": resolve(earlier.url, decision.url)})
    elif isinstance(decision, Act) and holders_of(operation := decision.operation):
        marks = await session.fingerprints()
        try:
            fields = tuple(_renumber(each, marks) for each in operation.fields)
            operation = _renumber(operation, marks).model_copy(update={"fields": fields})
        except LookupError as lost:
            return pending.ending(StepStatus.FAILED, f"{_CHANGED}, and {lost} is no longer there")
        decision = decision.model_copy(update={"operation": operation})
    return replace(pending, decision=decision).noting(f"{_CHANGED}; the decision was checked against it.")


def carry_over(decision: Decision, recorded: Snapshot, live: Snapshot) -> Decision:
    """Renumber a decision that was made on a stored page. Raises `LookupError` for a lost element."""
    if not isinstance(decision, Act) or signature_of(recorded) == signature_of(live):
        return decision

    def renumber(holder: Holder) -> Holder:
        if holder.element_index is None:
            return holder
        wanted = recorded.element(holder.element_index)
        same = [each.index for each in live.elements if wanted and _identity(each) == _identity(wanted)]
        if len(same) != 1:
            raise LookupError(wanted.describe() if wanted else f"element {holder.element_index}")
        return holder.model_copy(update={"element_index": same[0]})

    fields = tuple(map(renumber, decision.operation.fields))
    operation = renumber(decision.operation).model_copy(update={"fields": fields})
    return decision.model_copy(update={"operation": operation})


def _identity(element: Element) -> tuple[str | None, ...]:
    return element.tag, element.type, element.text, element.name, element.short_href, element.context


def _renumber(holder: Holder, marks: Sequence[Fingerprint]) -> Holder:
    if holder.element_index is None:
        return holder
    if holder.target is None or (wanted := holder.target.fingerprint) is None:
        raise LookupError(f"element {holder.element_index}")
    alike = {index: mark for index, mark in enumerate(marks, 1) if _looks(mark) == _looks(wanted)}
    same = [index for index, mark in alike.items() if mark.context == wanted.context]
    if not same and len(alike) == 1 and not wanted.twins:
        # A clock or a counter beside an element that has no twin does not make it another one.
        same = [index for index, mark in alike.items() if _words(mark.context) == _words(wanted.context)]
    if len(same) > 1 and holder.element_index in same and len(alike) == wanted.twins + 1:
        same = [holder.element_index]
    if len(same) != 1:
        raise LookupError(holder.target.describe())
    return holder.model_copy(update={"element_index": same[0]})


def _looks(mark: Fingerprint) -> tuple[str, ...]:
    return mark.tag, mark.type, mark.role, mark.text, mark.name, mark.test_id, mark.placeholder, mark.href


def _words(text: str) -> str:
    return re.sub(r"\d+", "", text)
