"""What a step did, in a form that is the same whichever way a model chose to do it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from webtools_gui.matching.volatile import (
    without_ids_and_times,
    without_ids_and_timestamps,
    without_local_ports,
    without_numbers,
)
from webtools_gui.model.decision import Extract, describe_with_values
from webtools_gui.model.doings import SCROLLS, operation_of
from webtools_gui.model.operation import Holder, OperationType
from webtools_gui.model.run import Step
from webtools_gui.model.snapshot import Element

_PRICE = re.compile(r"[$€£¥] ?\d[\d.,]*|\d[\d.,]* ?[$€£¥]")
_SETTING = (
    OperationType.FILL,
    OperationType.TYPE,
    OperationType.SELECT,
    OperationType.CHECK,
    OperationType.UNCHECK,
    OperationType.UPLOAD,
    OperationType.FILL_FORM,
)
_LOOKING = (
    *SCROLLS,
    OperationType.BACK,
    OperationType.FORWARD,
    OperationType.HOVER,
    OperationType.RELOAD,
    OperationType.SWITCH_TAB,
    OperationType.CLOSE_TAB,
)


class ActionKind(Enum):
    LOOK = auto()
    """It can be added or left out at will, as a scroll can."""
    SET = auto()
    """It gives a field a value."""
    OTHER = auto()


class Action(NamedTuple):
    kind: ActionKind
    exact: str
    loose: str
    """Without its numbers or its value, which may vary among runs that pass."""
    described: str
    label: str = ""
    """Its element's words, without numbers."""


def told_by_figures(elements: Iterable[Element]) -> frozenset[int]:
    """Return the indexes of twins that differ only in a time, a date, an id or a price."""
    alike: defaultdict[tuple[str, str], list[Element]] = defaultdict(list)
    for each in elements:
        if each.context:
            alike[each.text, _without_figures(each.context)].append(each)
    return frozenset(each.index for twins in alike.values() if len(twins) > 1 for each in twins)


def actions_of(step: Step, by_figures: frozenset[int]) -> tuple[Action, ...]:
    """Return one action, or one for each field that the step set. See `told_by_figures`."""
    described = describe_with_values(step.decision)
    operation = operation_of(step.decision, step.before.url if step.before else "")
    if isinstance(step.decision, Extract):
        records = without_local_ports(repr([sorted(each.items()) for each in step.decision.records]))
        return (Action(ActionKind.OTHER, f"Extract {records}", "Extract", described),)
    if operation is None:
        return (Action(ActionKind.LOOK, "Stop", "Stop", described),)
    if operation.type in _SETTING:
        state = "off" if operation.type is OperationType.UNCHECK else ", ".join(operation.values or ())
        holders = [each for each in operation.holders if each.target] or [operation]
        described = described if len(holders) == 1 else ""
        return tuple(_setting(each, _name(each, by_figures), state, described) for each in holders)
    value = operation.value or ""
    is_address = operation.type in (OperationType.NAVIGATE, OperationType.NEW_TAB)
    names = [_name(each, by_figures) for each in operation.holders]
    words = [operation.type.value, *names, without_ids_and_timestamps(value)]
    exact = " ".join([*words, *operation.manner])
    is_look = operation.type in _LOOKING or (operation.spec.only_looks and not is_address)
    kind = ActionKind.LOOK if is_look else ActionKind.OTHER
    return (Action(kind, exact, without_numbers(exact), described, _label(operation)),)


def _setting(holder: Holder, name: str, state: str, described: str) -> Action:
    value = without_local_ports(holder.value or state)
    described = described or f"Fill {holder.target.describe() if holder.target else name}"
    return Action(ActionKind.SET, f"Set {name} = {value}", f"Set {name}", described, _label(holder))


def _name(holder: Holder, by_figures: frozenset[int]) -> str:
    if holder.target is None:
        return ""
    mark = holder.target.fingerprint
    if not (mark and (words := mark.text or mark.placeholder or mark.name or mark.href)):
        return " ".join(each.name or each.value for each in holder.target.locators[:1])
    place = mark.place if holder.element_index in by_figures else _without_figures(mark.place)
    return without_local_ports(f"{words} {place}".strip() if mark.twins else words)


def _without_figures(place: str) -> str:
    return _PRICE.sub("", without_ids_and_times(place))


def _label(holder: Holder) -> str:
    mark = holder.target.fingerprint if holder.target else None
    return without_numbers(mark.text or mark.placeholder) if mark else ""
