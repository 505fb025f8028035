"""Whether two decisions do the same."""

from webtools_gui.matching.elements import appearance_of, identity_of
from webtools_gui.matching.volatile import without_local_ports
from webtools_gui.model.decision import Decision, Extract
from webtools_gui.model.doings import operation_of
from webtools_gui.model.operation import Holder
from webtools_gui.model.run import Step


def action_of(decision: Decision, base: str = "") -> tuple[str, ...]:
    """Return a key for what a decision does.

    Equal for two decisions that do the same, whatever their reasons, indexes and local port.
    """
    if isinstance(decision, Extract):
        records = [sorted(record.items()) for record in decision.records]
        return decision.kind, without_local_ports(repr(records or decision.recipe))
    operation = operation_of(decision, base)
    if operation is None:
        return (decision.kind,)
    words = [operation.type.value, operation.value or "", operation.check or ""]
    for holder in operation.holders:
        words += [_name(holder), holder.value or ""]
    words += [*(operation.values or ()), *operation.manner]
    words += map(str, filter(None, [operation.delta, operation.size, operation.positions]))
    words += [str(where) for place in operation.places if (where := place.offset or place.point)]
    return tuple(without_local_ports(word) for word in words)


def action_of_step(step: Step) -> tuple[str, ...]:
    return action_of(step.decision, step.before.url if step.before else "")


def _name(holder: Holder) -> str:
    if holder.target is None:
        return f"[{holder.element_index}]"
    mark = holder.target.fingerprint
    if mark is None or not (mark.text or mark.placeholder or mark.name or mark.href):
        # Not `describe`, which shortens a selector: two long ones may differ only at the end.
        first = holder.target.locators[:1]
        return (
            (first[0].name or first[0].value)
            if first and not holder.target.edited
            else holder.target.describe()
        )
    return repr(identity_of(mark) if mark.twins else appearance_of(mark))
