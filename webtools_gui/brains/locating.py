"""Waiting until the targets of an operation are on the live page."""

import asyncio
import time

from webtools_gui.browser.session import BrowserSession
from webtools_gui.matching.healing import Found, Lost, find, find_edited, unlisted
from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.operation import BrowserOperation, Check, Holder, OperationType
from webtools_gui.model.run import Outcome
from webtools_gui.model.target import Target

Sighting = Found | Lost | Target
"""A target as a sighting is for the session to find, since snapshots do not list its element."""

LOCATE_TIMEOUT_MS = 10_000
"""How long a target is waited for, unless its operation has a `TimeoutMs`."""
_GRACE_SECONDS = 1.0
"""How long the recorded label may still turn up while a reworded one is already there."""


async def locate(
    operation: BrowserOperation, session: BrowserSession, patience: float
) -> tuple[BrowserOperation, Outcome]:
    """Give the operation indexes of the session's latest snapshot, and say what was healed or is lost."""
    holders = operation.holders
    targets = list(dict.fromkeys(each.target for each in holders if each.target and not each.target.dialog))
    # These two go by the locator as it stands: there is no one element to wait for, or to heal.
    if not targets or operation.check in (Check.HIDDEN, Check.COUNT):
        return operation, Outcome()
    # An offset on something that no snapshot listed would mean nothing on an element that is like it.
    as_they_are = {p.target for p in operation.places if p.offset and p.target and _was_unlisted(p.target)}
    # Nor may a check of a heading pass on a link with its words, or on the card around it.
    checked = set(filter(_names_one_node, targets)) if operation.type is OperationType.EXPECT else set()
    targets = [target for target in targets if target not in as_they_are | checked]
    started = time.monotonic()
    while True:
        answers = await look_for(targets, session, same_words=operation.expects_element)
        answers |= {target: await _check_visible(target, session) for target in as_they_are}
        answers |= {target: await _check_single(target, session) for target in checked}
        wait = max(_worth_waiting(answer, operation, session, patience) for answer in answers.values())
        if (left := started + wait - time.monotonic()) <= 0:
            break
        await session.wait_for_change(min(left, 1.0))
        await session.observe()
    if problems := _problems(answers):
        return operation, Outcome().with_failure(
            Failure(" ".join(each.message for each in problems), problems[0].kind)
        )
    healings = {old: new.healing for old, new in answers.items() if isinstance(new, Found) and new.healing}
    located = operation.amended(lambda holder: _point(holder, answers))
    return located, Outcome(notices=tuple(healings.values()), healed=tuple(healings))


async def look_for(
    targets: list[Target], session: BrowserSession, *, same_words: bool = False
) -> dict[Target, Sighting]:
    """Look once, in the latest snapshot. With `same_words`, an element that says more or less is lost."""
    page = await session.fingerprints()
    answers: dict[Target, Sighting] = {}
    for target in targets:
        hits, masked = await session.index_of(target), session.secrets.mask_value(target)
        if target.edited:
            is_unlisted = hits == [None] and await session.is_visible(target)
            count = 1 if hits[0] else await session.count_of(target)
            answers[target] = target if is_unlisted else find_edited(masked, page, hits[0], count)
            continue
        answers[target] = await asyncio.to_thread(find, masked, page, hits, same_words=same_words)
        if isinstance(answers[target], Lost) and (other := unlisted(target, hits)):
            answers[target] = other if await session.is_visible(other) else answers[target]
        is_missed = isinstance(lost := answers[target], Lost) and lost.kind is FailureKind.NOT_FOUND
        if is_missed and target.imported and not any(hits) and (count := await session.count_of(target)) > 1:
            doubt = f"{target.describe()} is in doubt: its selector matches {count} elements"
            answers[target] = Lost(doubt, (), FailureKind.AMBIGUOUS)
    return answers


def _was_unlisted(target: Target) -> bool:
    return not (target.fingerprint or target.imported or target.edited)


def _names_one_node(target: Target) -> bool:
    """Return whether only its locators say what it is, as they do for a node that is not listed."""
    if target.imported or target.edited:
        return len(target.locators) == 1
    return bool(target.locators) and not target.fingerprint


async def _check_single(target: Target, session: BrowserSession) -> Sighting:
    count = await session.count_of(target)
    if count > 1 and len(target.locators) == 1:
        doubt = f"{target.describe()} is in doubt: its locator matches {count} elements"
        return Lost(doubt, (), FailureKind.AMBIGUOUS)
    return target if count else Lost(f"{target.describe()} is not on the page", ())


async def _check_visible(target: Target, session: BrowserSession) -> Sighting:
    return target if await session.is_visible(target) else Lost(f"{target.describe()} is not on the page", ())


def _worth_waiting(
    answer: Sighting, operation: BrowserOperation, session: BrowserSession, patience: float
) -> float:
    """Return for how many seconds in all a better answer is worth waiting."""
    if not isinstance(answer, Found):
        return patience if isinstance(answer, Lost) else 0
    element = session.snapshot.element(answer.index)
    if element and element.disabled and operation.type not in (OperationType.EXPECT, OperationType.HOVER):
        return patience
    return min(patience, _GRACE_SECONDS) if answer.reworded else 0


def _problems(answers: dict[Target, Sighting]) -> list[Failure]:
    problems = [
        Failure(f"{answer.message}.", answer.kind) for answer in answers.values() if isinstance(answer, Lost)
    ]
    owners: dict[int, Target] = {}
    for target, answer in answers.items():
        if isinstance(answer, Found) and (owner := owners.setdefault(answer.index, target)) != target:
            both = f"{owner.describe()} and {target.describe()} both match element {answer.index}."
            problems.append(Failure(both, FailureKind.AMBIGUOUS))
    return problems


def _point(holder: Holder, answers: dict[Target, Sighting]) -> dict[str, object] | None:
    answer = answers.get(holder.target) if holder.target else None
    if isinstance(answer, Found):
        # The engine works out a new target for the element, so that the step says what really ran.
        return {"element_index": answer.index, "target": None}
    return {"target": answer} if answer else None
