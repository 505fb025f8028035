"""Checking a replayed program's actions against the recorded ones. It has no I/O."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from webtools_gui.matching.volatile import TIME, without_spoken_times
from webtools_gui.model.base import Value
from webtools_gui.model.decision import Act
from webtools_gui.model.doings import SCROLLS
from webtools_gui.model.operation import BrowserOperation, Holder, OperationType
from webtools_gui.model.placeholders import SECRET
from webtools_gui.model.replay import ReplayDivergence
from webtools_gui.model.run import Source, Step, StepStatus
from webtools_gui.model.snapshot import Effect
from webtools_gui.model.target import LocatorKind
from webtools_gui.model.text import shorten
from webtools_gui.model_calls.matching import IDS

_VARYING = re.compile(f"{SECRET.pattern}|{IDS}|{TIME}|aria-ref=\\w+")
_BY_TIMING = {*SCROLLS, OperationType.HOVER, OperationType.UNREPEATABLE}
"""Whether such a call is a step depends on its timing, so it counts only if it has sent data."""
_NO_ACTION = BrowserOperation(type=OperationType.SNAPSHOT)
_FIELDS = ("input", "textarea", "select")
_TYPING = (OperationType.TYPE, OperationType.FILL)


class RecordedAction(Value):
    step: int
    operation: BrowserOperation
    url: str
    """Of its page."""
    error: str | None


class Expected(Value):
    """What a replay should do."""

    runs: tuple[tuple[RecordedAction, ...], ...]
    """The actions of each agent or test. A replayed one has to repeat any one of these."""
    goes_live: bool = False
    """What follows those is free."""
    keep_going: bool = False
    is_offline: bool = False
    last_pages: tuple[str, ...] = ()
    """Offline, the stable signature of each one's last page. A live site may well show something else."""


class _Mismatch(NamedTuple):
    matched: int
    divergence: ReplayDivergence


def actions_in(steps: Iterable[Step]) -> tuple[RecordedAction, ...]:
    return tuple(
        RecordedAction(
            step=step.number,
            operation=step.decision.operation,
            url=step.before.url if step.before else "",
            error=step.outcome.error if step.outcome.status is StepStatus.FAILED else None,
        )
        for step in steps
        if step.source is Source.OUTSIDE and isinstance(step.decision, Act) and step.outcome
        if step.decision.operation.type not in _BY_TIMING or Effect.SENT_DATA in step.outcome.effects
    )


class ReplayCheck:
    def __init__(self, expected: Expected) -> None:
        self.expected = expected
        self.divergence: ReplayDivergence | None = None
        """The first. After it, nothing more is checked."""
        self._agreed = [0] * len(expected.runs)
        """How many actions are known to be those of each recorded run."""

    def before(self, steps: Sequence[Step], coming: BrowserOperation | None, under_way: int = 0) -> bool:
        """Return whether the steps so far, or the action that is about to run, are the first to differ."""
        return self._judge(actions_in(steps), coming or _NO_ACTION, under_way)

    def at_end(self, steps: Sequence[Step], last_page: str = "") -> None:
        """`last_page` is its stable signature."""
        self._judge(done := actions_in(steps), None, 0)
        if (
            done
            and not self.divergence
            and self.expected.last_pages
            and last_page not in self.expected.last_pages
        ):
            why = "the actions were the same, but it ended on a page that differs"
            self.divergence = ReplayDivergence(step=done[-1].step, why=why)

    def _judge(self, done: Sequence[RecordedAction], coming: BrowserOperation | None, under_way: int) -> bool:
        if self.divergence:
            return False
        found = [self._mismatch(at, done, coming, under_way) for at in range(len(self.expected.runs))]
        if found and all(found):
            self.divergence = max(filter(None, found), key=lambda each: each.matched).divergence
        return self.divergence is not None

    def _mismatch(
        self, run: int, done: Sequence[RecordedAction], coming: BrowserOperation | None, under_way: int
    ) -> _Mismatch | None:
        recorded = self.expected.runs[run]

        def differs(at: int, why: str, by_ending: bool = False) -> _Mismatch | None:
            if at >= len(recorded) and self.expected.goes_live:
                return None
            step = recorded[at].step if at < len(recorded) else recorded[-1].step + 1 if recorded else 1
            return _Mismatch(at, ReplayDivergence(step=step, why=why, is_by_ending=by_ending))

        def as_then(live: BrowserOperation, then: BrowserOperation) -> BrowserOperation:
            return _with_name_of(then, live) if self.expected.is_offline else live

        goes_on = bool(done and coming and _may_go_on(done[-1].operation, coming))
        for at in range(self._agreed[run], len(done) - goes_on):
            then = recorded[at] if at < len(recorded) else None
            live = as_then(done[at].operation, then.operation) if then else done[at].operation
            if why := _difference(then, done[at].model_copy(update={"operation": live})):
                return differs(at, why)
            self._agreed[run] = at
        at = len(done)
        if coming is None:
            return (
                differs(at, f"the program ended before {_words(recorded[at].operation)}", True)
                if recorded[at:]
                else None
            )
        # A change of tab becomes a step only with the action after it.
        ahead = [each.operation for each in recorded[at : at + 2 + under_way]]
        ahead = [each for each in ahead if each.type is not OperationType.SWITCH_TAB][: 1 + under_way]
        if (
            goes_on
            or not _can_be_judged(coming)
            or any(_may_become(as_then(coming, each), each) for each in ahead)
        ):
            return None
        if (
            0 < at <= len(recorded)
            and (last := recorded[at - 1].operation).manner
            and _may_become(coming, last)
        ):
            return None  # The second click of a double one.
        return differs(
            at, f"the program was about to {_words(coming)}, {_instead(ahead[0] if ahead else None)}"
        )


def _difference(recorded: RecordedAction | None, live: RecordedAction) -> str:
    if recorded is None or not _is_same(recorded.operation, live.operation):
        return (
            f"the program did {_words(live.operation)}, {_instead(recorded.operation if recorded else None)}"
        )
    if bool(recorded.error) != bool(live.error):
        now = (
            f"failed: {shorten(live.error, 200)}" if live.error else "worked, and had failed in the recording"
        )
        return f"{_words(live.operation)} {now}"
    if live.operation.holders and not live.error and _path_of(recorded.url) != _path_of(live.url):
        return (
            f"{_words(live.operation)} was on {shorten(live.url, 120)}, not on {shorten(recorded.url, 120)}"
        )
    return ""


def _with_name_of(recorded: BrowserOperation, live: BrowserOperation) -> BrowserOperation:
    """A field with no label is named by what is drawn near it, which an animation changes.

    The site is the recorded one, so a selector that goes by no position still finds the same field.
    """
    then, now = recorded.target, live.target
    if not (then and then.fingerprint and now and now.fingerprint and now.locators == then.locators):
        return live
    is_by_markup = any(
        each.kind is LocatorKind.CSS and not each.place and ":nth-" not in each.value for each in now.locators
    )
    if not (is_by_markup and now.fingerprint.tag in _FIELDS):
        return live
    named = now.fingerprint.model_copy(update={"text": then.fingerprint.text})
    return live.model_copy(update={"target": now.model_copy(update={"fingerprint": named})})


def _may_go_on(last: BrowserOperation, coming: BrowserOperation) -> bool:
    """Whether the last step may be half a word, with a pause or a script between its keys."""
    is_same_field = coming.type is OperationType.TYPE and _elements_of(last) == _elements_of(coming)
    return last.type in _TYPING and (is_same_field or not _can_be_judged(coming))


def _can_be_judged(coming: BrowserOperation) -> bool:
    """What a script does, or a call that waits for its element, is known only afterwards."""
    is_found = not coming.has_element or coming.element_index is not None
    is_input = coming.type in (OperationType.PRESS, OperationType.CLICK) and coming.target is None
    is_action = (
        coming.opens_url or is_input or (coming.has_element and is_found and not coming.spec.only_looks)
    )
    return is_action and coming.type not in _BY_TIMING


def _may_become(coming: BrowserOperation, recorded: BrowserOperation) -> bool:
    """A click may end as a drag or a tick, and a first key as a whole word."""
    if coming.opens_url or recorded.opens_url:
        return coming.opens_url == recorded.opens_url and _plain(coming.value) == _plain(recorded.value)
    if recorded.element_index and _elements_of(coming)[:1] != _elements_of(recorded)[:1]:
        return False
    if coming.type is recorded.type and coming.type in (OperationType.FILL, OperationType.PRESS):
        return _plain(coming.value) == _plain(recorded.value)
    sends = (OperationType.PRESS, OperationType.SUBMIT)
    return coming.type is recorded.type or not (
        coming.type in sends and (coming.value or "Enter").endswith("Enter")
    )


def _is_same(one: BrowserOperation, other: BrowserOperation) -> bool:
    """An element that came late may have been found in one run, and be known by its selector in the other."""
    is_comparable = (one.element_index is None) == (other.element_index is None)
    return _key_of(one) == _key_of(other) and (not is_comparable or _elements_of(one) == _elements_of(other))


def _key_of(operation: BrowserOperation) -> tuple[object, ...]:
    values = [operation.value, *(operation.values or ()), *(each.value for each in operation.fields)]
    kind = OperationType.NAVIGATE if operation.opens_url else operation.type
    return kind, [*map(_plain, values)], operation.manner


def _elements_of(operation: BrowserOperation) -> list[tuple[str, ...]]:
    return [_identity(holder) for holder in operation.holders]


def _identity(holder: Holder) -> tuple[str, ...]:
    if not (holder.target and (mark := holder.target.fingerprint)):
        return (_plain(holder.target.describe() if holder.target else ""),)
    facts = (mark.tag, mark.type, mark.text, mark.name, mark.placeholder, _path_of(mark.href))
    place = (
        mark.place.partition(" · ")[0]
        if mark.twins and mark.telling < 2
        else mark.place
        if mark.twins
        else ""
    )
    return tuple(without_spoken_times(_plain(each)) for each in (*facts, place, str(mark.among_copies or "")))


def _plain(text: str | None) -> str:
    return _VARYING.sub("#", text or "")


def _path_of(url: str) -> str:
    return _plain(re.split("[?#;]", url)[0])


def _words(operation: BrowserOperation) -> str:
    return shorten(operation.describe(), 140)


def _instead(recorded: BrowserOperation | None) -> str:
    return f"where the recording has {_words(recorded)}" if recorded else "where the recording had ended"
