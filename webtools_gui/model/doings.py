"""What a decision does, apart from who chose it and why."""

from collections.abc import Sequence
from urllib.parse import urljoin

from webtools_gui.model.decision import Act, Decision, Follow, Stop
from webtools_gui.model.operation import BrowserOperation, Button, OperationType
from webtools_gui.model.run import Step, StepStatus
from webtools_gui.model.snapshot import Effect, Element, Snapshot

SCROLLS = frozenset({OperationType.SCROLL_DOWN, OperationType.SCROLL_UP, OperationType.WHEEL})


def resolve(base: str, url: str) -> str:
    try:
        return urljoin(base, url.strip())
    except ValueError:
        return url  # The session refuses it, and says why.


def operation_of(decision: Decision, base: str = "") -> BrowserOperation | None:
    """The operation that carries out a decision on the page at `base`."""
    if isinstance(decision, Follow):
        return BrowserOperation(type=OperationType.NAVIGATE, value=resolve(base, decision.url))
    return decision.operation if isinstance(decision, Act) else None


def as_check(operation: BrowserOperation, element: Element) -> BrowserOperation:
    """A plain click on a checkbox or a radio button as the state that it sets. Any other stays as it is."""
    is_box = element.tag == "input" and element.type in ("checkbox", "radio") and element.checked is not None
    if operation.type is not OperationType.CLICK or operation.manner or not is_box:
        return operation
    clears = element.checked and element.type == "checkbox"
    return BrowserOperation(
        type=OperationType.UNCHECK if clears else OperationType.CHECK, element_index=element.index
    )


def sends_form(decision: Decision, snapshot: Snapshot) -> bool:
    """Whether a decision looks set to send a form."""
    if not isinstance(decision, Act):
        return False
    operation = decision.operation
    element = snapshot.element(operation.element_index)
    types_enter = operation.type is OperationType.TYPE and bool({"\r", "\n"} & set(operation.value or ""))
    if operation.type is OperationType.PRESS or types_enter:
        key = "enter" if types_enter else (operation.value or "").rsplit("+", 1)[-1].lower()
        if element is None:  # The key goes to whatever has the focus.
            return key.endswith("enter") and any(each.form is not None for each in snapshot.elements)
        in_field = element.form is not None and element.tag == "input"
        return (key.endswith("enter") and in_field) or (key in ("enter", "space", " ") and element.submits)
    if operation.type is OperationType.CLICK:
        return element is not None and element.submits and operation.button is Button.LEFT
    return operation.type is OperationType.SUBMIT


def sent_data(step: Step) -> bool:
    """Whether a step sent data to a server, or may have."""
    if step.outcome is None:
        return not can_run_twice(step.decision)
    return step.outcome.status is StepStatus.IN_DOUBT or Effect.SENT_DATA in step.outcome.effects


def failed_last_action(steps: Sequence[Step]) -> int | None:
    """Return the number of a run's last action, if that has failed."""
    tried = (
        step for step in reversed(steps) if step.outcome and step.outcome.status is not StepStatus.SKIPPED
    )
    last = next((step for step in tried if not isinstance(step.decision, Stop)), None)
    return last.number if last and last.outcome and last.outcome.status is StepStatus.FAILED else None


def can_run_twice(decision: Decision) -> bool:
    return not isinstance(decision, Act) or decision.operation.spec.only_looks
