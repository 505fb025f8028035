"""Rules about what the steps did."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Hashable, Sequence

from webtools_gui.analysis.diagnosis.finding import Finding, FindingKind
from webtools_gui.model.decision import Act, Stop
from webtools_gui.model.doings import can_run_twice
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.run import Source, Step, StepStatus
from webtools_gui.model.snapshot import Effect, Element, Snapshot
from webtools_gui.model.target import Fingerprint
from webtools_gui.model.text import quote, shorten
from webtools_gui.pictures.numbering import visible_boxes
from webtools_gui.runs.loops import loop_key
from webtools_gui.runs.view import RunView

_NEAR_PIXELS = 24
_TURNS_OF_A_LOOP = 3
_CONSENT = re.compile(r"\b(accept|allow|agree|reject)\b.*\b(cookies?|all)\b", re.IGNORECASE)
_EXCLUDING = re.compile(r"\b(except|but|not|other than|apart from|keep)\b", re.IGNORECASE)
_FILLERS = frozenset({"the", "and", "for", "from", "with", "into", "that", "this", "your"})


async def loops(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    turns: defaultdict[Hashable, list[Step]] = defaultdict(list)
    for step in steps:
        if turn := loop_key(step):
            turns[turn].append(step)
    for repeats in turns.values():
        first = repeats[0]
        if len(repeats) < _TURNS_OF_A_LOOP or not (first.before and first.outcome):
            continue
        message = f"A loop: {first.decision.describe()} ran {len(repeats)} times with the same result."
        if first.outcome.error:
            message += f" It failed: {shorten(first.outcome.error, 200).rstrip('.')}."
        if banner := consent_button(await view.snapshot(first.before)):
            message += f" A cookie banner was open, and {quote(banner.text)} would close it."
        yield Finding(
            FindingKind.LOOP,
            message,
            tuple(step.number for step in repeats),
            banner.index if banner else None,
        )


def consent_button(page: Snapshot) -> Element | None:
    return next((each for each in page.elements if _CONSENT.search(each.text)), None)


async def failures(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    for step in steps:
        if step.outcome is None or step.outcome.error is None:
            continue
        if isinstance(step.decision, Stop) or (
            step.after and (call := await view.program_call(step)) and call.locator
        ):
            continue  # The rules about programs say more.
        what, error = step.decision.describe(), shorten(step.outcome.error, 300)
        if step.outcome.status is StepStatus.IN_DOUBT:
            kind, message = FindingKind.IN_DOUBT, f"{what} was cut short, and may have reached the server."
        elif step.outcome.error_kind is FailureKind.CANCELLED:
            continue
        elif step.outcome.error_kind is FailureKind.MISSING_INDEX:
            kind, message = FindingKind.MISSING_INDEX, f"{what} named an index that the page did not have."
        else:
            kind, message = FindingKind.FAILED_STEP, f"{what} failed: {error}"
        yield Finding(kind, message, (step.number,))


async def actions_without_effect(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    for step in steps:
        if (
            (operation := _operation_without_effect(step))
            and _should_change_page(operation)
            and not _missed(operation)
        ):
            message = f"{step.decision.describe()} changed nothing on the page."
            yield Finding(FindingKind.NO_CHANGE, message, (step.number,))


async def missed_clicks(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    """A press at a point reached no listed element, and the page did not answer it."""
    for step in steps:
        operation = _operation_without_effect(step)
        if not (operation and _missed(operation) and operation.point and step.before):
            continue
        (x, y), page = operation.point, await view.snapshot(step.before)
        what = f"{operation.type} at ({x:.0f}, {y:.0f})"
        gaps = [(box.distance_to(x, y), index) for index, box in visible_boxes(page).items()]
        gap, index = min((each for each in gaps if each[0] > 0), default=(math.inf, 0))
        if gap <= _NEAR_PIXELS and (near := page.element(index)):
            name = quote(near.text or near.placeholder or near.name or near.tag)
            message = f"{what} just missed {name}, element [{index}], by {math.ceil(gap)} px."
            yield Finding(FindingKind.JUST_MISSED, message, (step.number,), index)
        else:
            message = f"{what} clicked on nothing: no control is there, and the page did not change."
            yield Finding(FindingKind.CLICKED_NOTHING, message, (step.number,))


def _operation_without_effect(step: Step) -> BrowserOperation | None:
    """The operation of a step that worked, and left no trace."""
    if not (isinstance(step.decision, Act) and step.before and step.after and step.outcome):
        return None
    is_same = step.before.signature == step.after.signature and step.before.signature
    is_quiet = step.outcome.ok and not set(step.outcome.effects) - {Effect.NAVIGATED}
    return step.decision.operation if is_same and is_quiet else None


def _missed(operation: BrowserOperation) -> bool:
    presses = operation.type in (OperationType.CLICK, OperationType.DRAG)
    is_listed = operation.element_index is not None or (operation.target and operation.target.fingerprint)
    return presses and bool(operation.point and operation.target) and not is_listed


def _should_change_page(operation: BrowserOperation) -> bool:
    if operation.type is OperationType.CLICK:
        mark = operation.target.fingerprint if operation.target else None
        element = mark and Element(index=0, tag=mark.tag, type=mark.type, role=mark.role)
        return not (element and (element.is_field or element.tag == "canvas"))  # A drawing cannot be read.
    if operation.type is OperationType.PRESS:
        return (operation.value or "").lower() == "enter"
    return operation.type in (OperationType.SUBMIT, OperationType.BACK, OperationType.FORWARD)


async def failed_requests(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    for step in steps:
        if can_run_twice(step.decision):
            continue
        for request in (await view.activity(step)).requests:
            # The browser aborts requests when it leaves a page, and when one turns into a download.
            was_aborted = "ABORTED" in (request.failure or "") and (request.status or 0) < 400
            if request.failed and not was_aborted and request.kind in ("document", "fetch", "xhr"):
                result = f"HTTP {request.status}" if request.status else request.failure
                message = (
                    f"A request failed behind {step.decision.describe()}: "
                    f"{request.method} {shorten(request.url, 200)} gave {result}."
                )
                yield Finding(FindingKind.FAILED_REQUEST, message, (step.number,))


async def wrong_rows(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    """An element was used whose twin the goal names, and that twin never was."""
    used = used_places(steps)
    for step in steps:
        if not (step.before and (mark := _used_mark(step)) and isinstance(step.decision, Act)):
            continue
        if mark.twins and step.source is not Source.PERSON and view.run.goal:
            page = await view.snapshot(step.before)
            chosen = page.element(step.decision.operation.element_index)
            if chosen and (meant := intended_element(view.run.goal, page, chosen, used)):
                message = (
                    f"Wrong row: {quote(chosen.text)} was used in {chosen.context}, "
                    f"but the goal names the one in {meant.context}, element [{meant.index}]."
                )
                yield Finding(FindingKind.WRONG_ROW, message, (step.number,), meant.index)


def used_places(steps: Sequence[Step]) -> set[str]:
    """The words of the rows and cards in which these steps used an element."""
    return {word for mark in map(_used_mark, steps) if mark for word in _words(mark.context)}


def intended_element(goal: str, page: Snapshot, chosen: Element, used: set[str]) -> Element | None:
    """The twin that the goal names, if it does not name the chosen one, and that twin was never used."""
    if _EXCLUDING.search(goal):
        return None
    twins = [each for each in page.elements if (each.tag, each.text) == (chosen.tag, chosen.text)]
    counts = Counter(word for twin in twins for word in _words(twin.context))
    naming = {word for word in _words(goal) if counts[word] == 1}
    if naming & _words(chosen.context):
        return None
    return next((twin for twin in twins if (naming - used) & _words(twin.context)), None)


def _used_mark(step: Step) -> Fingerprint | None:
    if not (isinstance(step.decision, Act) and step.before and step.outcome and step.outcome.ok):
        return None
    target = step.decision.operation.target
    return target.fingerprint if target else None


def _words(text: str | None) -> set[str]:
    return set(re.findall(r"\w{3,}", (text or "").casefold())) - _FILLERS
