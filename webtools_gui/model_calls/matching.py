"""Finding the recorded call that a request repeats."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from functools import cached_property
from typing import Any

from webtools_gui.matching.volatile import DATE, LOCAL_PORT, TAB_ID, TIME, UUID
from webtools_gui.model.model_call import ModelCall, Prompt
from webtools_gui.model_calls.exchanges import parse_request
from webtools_gui.turns.numbers import without_numbering
from webtools_gui.turns.sent_page import sent_page

IDS = (
    rf"{LOCAL_PORT}|{UUID}|\b(?=[0-9a-fA-F]*\d)(?=[0-9a-fA-F]*[a-fA-F])[0-9a-fA-F]{{8,}}\b"
    r"|\b(?:call|toolu|tooluse|msg|resp|fc|rs|req|chatcmpl)[_-]\w{6,}"
    rf"|{TAB_ID}"
)
"""What a reply may name again. Narrower than `volatile.ID`, since a product code is what is asked about."""
TIMES = rf"(?:{TIME})(?:\.\d+)?|{DATE}"

_TIMES, _IDS = re.compile(TIMES), re.compile(IDS)
_ENCODED = re.compile(r"(?:data:[^,]{0,80},)?[\w+/=-]{64,}")
_ANY_TIME_ZONE = timedelta(hours=26)
_RIVALS = 24
"""How many of the unused calls a changed prompt is compared with."""


class Ignoring(IntEnum):
    """Each kind of match ignores what the earlier ones do, and more."""

    NOTHING = 0
    CLOCK = 1
    IDS = 2
    """And today's date, and the numbers of elements."""
    PICTURES = 3
    DATES = 4


class AmbiguousError(Exception):
    """Several recorded calls fit equally well."""


class Fingerprinter:
    """Hashes requests that were made around one time. A text that recurs, as a history's do, is read once."""

    def __init__(self, began: datetime, ended: datetime, mask: Callable[[str], str] = str) -> None:
        self._earliest, self._latest = began - _ANY_TIME_ZONE, ended + _ANY_TIME_ZONE
        self._mask = mask
        self._hashes: dict[bytes, tuple[bytes, ...]] = {}

    def of(self, api: str, model: str, body: str) -> tuple[bytes, ...]:
        """Return a hash for each member of `Ignoring`."""
        hashes = [hashlib.sha256(f"{api} {model}".encode(errors="replace")) for _ in Ignoring]
        boundary = body.partition("\r\n")[0] if body.startswith("--") else "\0"  # A form's is random.
        waiting: list[Any] = [parse_request(body) or body.replace(boundary, "")]
        while waiting:
            part = waiting.pop()
            if isinstance(part, str):
                pieces = self._of_text(part)
            else:
                inner = [*part] if isinstance(part, list) else []
                if isinstance(part, dict):
                    inner, part = [part[key] for key in sorted(part)], sorted(part)
                elif inner:
                    part = {"items": len(inner)}
                waiting += inner
                pieces = (json.dumps(part).encode(),) * len(Ignoring)
            for whole, piece in zip(hashes, pieces, strict=True):
                whole.update(piece)
        return tuple(each.digest() for each in hashes)

    def plain(self, text: str) -> str:
        """Return the text without what varies for no reason. A date that is not today's stays."""
        return _TIMES.sub(
            lambda time: time[0] if self._is_now(time[0]) is False else "\0", _without_ids(text)
        )

    def _of_text(self, text: str) -> tuple[bytes, ...]:
        if (key := _hash(text)) not in self._hashes:
            if _ENCODED.fullmatch(text) and not _IDS.fullmatch(text):
                self._hashes[key] = (key, key, key, b"", b"")
            else:
                text = self._mask(text)
                unclocked = _TIMES.sub(lambda time: "\0" if self._is_clock(time[0]) else time[0], text)
                plain = _TIMES.sub(self._unless_today, _without_ids(text))
                self._hashes[key] = tuple(
                    map(_hash, (text, unclocked, plain, plain, _TIMES.sub("\0", plain)))
                )
        return self._hashes[key]

    def _unless_today(self, time: re.Match[str]) -> str:
        return "\0" if self._is_clock(time[0]) or self._is_now(time[0]) else time[0]

    def _is_clock(self, time: str) -> bool:
        """A date alone, or hours and minutes alone, may well be what is asked about."""
        is_now = self._is_now(time)
        return time.count(":") == 2 if is_now is None else is_now and not re.fullmatch(r"[\d-]+-\d\d", time)

    def _is_now(self, time: str) -> bool | None:
        """Return None for a time of day."""
        with suppress(ValueError):
            if time[:10].isdigit():
                return self._earliest <= datetime.fromtimestamp(int(time[:10]), UTC) <= self._latest
            return self._earliest.date() <= datetime.fromisoformat(time[:10]).date() <= self._latest.date()
        return None


@dataclass(eq=False)
class Candidate:
    """A request, recorded or live."""

    api: str
    prompt: Prompt
    hashes: tuple[bytes, ...]
    plain: Callable[[str], str]

    @cached_property
    def lines(self) -> list[str]:
        """Those outside its page: an agent comes back to a page, so only the rest tells which turn it is."""
        every = (line for part in self.prompt.parts for line in self.plain(part.text).split("\n"))
        return [line for line in every if line not in self._page_lines]

    @cached_property
    def words(self) -> Counter[str]:
        return Counter(word for line in self.lines for word in line.split())

    def distance_to(self, other: "Candidate") -> tuple[int, int]:
        """Return how many words differ outside the page, and then how many lines in it."""
        words = (self.words - other.words).total() + (other.words - self.words).total()
        return words, len(self._page_lines ^ other._page_lines)

    @cached_property
    def _page_lines(self) -> set[str]:
        page = sent_page(self.prompt)
        return set(self.plain(page.text).split("\n")) if page else set()


@dataclass(eq=False)
class RecordedCall(Candidate):
    step: int
    call: ModelCall
    """Without its request."""
    was_streamed: bool
    """Whether a stream was asked for."""
    is_fork: bool = False
    """Its reply is held for the user."""
    page_words: frozenset[str] | None = None
    """Those of its page, if its prompt has that in no form that we know."""

    def overlaps(self, other: "RecordedCall") -> bool:
        if not (self.call.started_at and other.call.started_at):
            return self.step == other.step
        first, second = sorted((self.call, other.call), key=lambda call: call.started_at or datetime.min)
        assert first.started_at and second.started_at
        return (second.started_at - first.started_at).total_seconds() * 1000 < first.usage.duration_ms


def find_match(live: Candidate, unused: Sequence[RecordedCall]) -> RecordedCall | None:
    """Return the earliest of the calls that fit best. Raises `AmbiguousError` if those differ."""
    same_api = [each for each in unused if each.api == live.api]
    for ignoring in Ignoring:
        if found := [each for each in same_api if each.hashes[ignoring] == live.hashes[ignoring]]:
            return _earliest_of(found, same_api[0])
    return _most_alike(live, same_api[:_RIVALS]) if same_api and live.api != "other" else None


def _earliest_of(found: list[RecordedCall], next_call: RecordedCall) -> RecordedCall:
    """Order decides only between repeats of one request. Those that ran at once must have the same ids."""
    first = found[0]
    for other in found[1:]:
        is_in_turn = first is next_call and not first.overlaps(other)
        ignoring = Ignoring.IDS if is_in_turn else Ignoring.CLOCK
        if first.hashes[ignoring] != other.hashes[ignoring]:
            raise AmbiguousError
    return first


def _most_alike(live: Candidate, rivals: list[RecordedCall]) -> RecordedCall | None:
    """For a prompt that has changed. One that has lost half of its words is another call."""
    distances = {each: each.distance_to(live) for each in rivals}
    least = min(distances.values())
    best = _earliest_of([each for each in rivals if distances[each] == least], rivals[0])
    if 2 * (best.words & live.words).total() < min(best.words.total(), live.words.total()) or not (
        live.words or live.prompt.parts
    ):
        return None
    new_lines = set(live.lines) - set(best.lines)
    for other in rivals:
        if (best is not rivals[0] or best.overlaps(other)) and not new_lines.isdisjoint(other.lines):
            raise AmbiguousError
    return best


def _without_ids(text: str) -> str:
    """Call it before times are looked for, since a port looks like one."""
    return without_numbering(_IDS.sub("\0", text))


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()
