"""Answering a program's calls with the replies of an earlier run."""

import json
import os
import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest
from operator import eq
from typing import NamedTuple, Self

from webtools_gui.model.errors import RunError
from webtools_gui.model.model_call import ModelCall, Prompt
from webtools_gui.model.placeholders import SECRET, placeholder
from webtools_gui.model.text import quote, shorten
from webtools_gui.model_calls.exchanges import Exchange
from webtools_gui.redaction.base64_text import fill_stand_ins
from webtools_gui.redaction.masker import Masker, map_text
from webtools_gui.redaction.secrets import variable_of
from webtools_gui.runs.view import RunView

_TIMES = (
    r"\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?"
    r"|\b\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?\b|\b1\d{9}(?:\d{3}|\.\d+)?\b"
)
_NAMES = (
    r"(?:localhost|127(?:\.\d+){3}|\[::1\]):\d+"
    r"|\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b"
    r"|\b(?=[0-9a-fA-F]*\d)(?=[0-9a-fA-F]*[a-fA-F])[0-9a-fA-F]{8,}\b"
    r"|\b(?:call|toolu|msg|resp|fc|rs|req|chatcmpl)[_-]\w{6,}"
    r"|(?:(?<=[Tt]ab )|(?<=[Tt]ab: )|(?<=[Tt]ab #))[0-9A-F]{4}\b"
)
_VARYING = re.compile(f"({_NAMES})|{_TIMES}")
"""What differs from run to run for no reason.

The first kind names something, which a reply may name again.
"""
_LOOK_AHEAD = 8
"""Calls that a program makes at once may arrive in another order."""


class _Recorded(NamedTuple):
    step: int
    call: ModelCall


class _Line(NamedTuple):
    part: str
    number: int
    text: str


class Replayer:
    def __init__(self, recorded: list[_Recorded], goes_live: bool, tell: Callable[[str], None]) -> None:
        self._recorded = recorded
        self._goes_live = goes_live
        self._tell = tell
        self._renamed: dict[str, str] = {}
        self._secrets: dict[str, str] = {}
        self._told: set[tuple[str, str]] = set()

    @classmethod
    async def of(cls, view: RunView, until: int | None, tell: Callable[[str], None]) -> Self:
        """The calls for step `until` and later go to the model. `tell` hears where a prompt differs."""
        if until is not None and until > len(view):
            raise RunError(f"--until is {until}, but the run has {len(view)} steps")
        # A call that got no reply cannot be answered alike, and its retry follows it.
        calls = [_Recorded(s.number, c) async for s in view.scan() for c in await view.calls(s) if c.status]
        if not calls and not view.run.command:
            raise RunError(
                f"The run {view.run.id!r} was not made by `webtools debug`, so it has no replies to replay"
            )
        return cls([each for each in calls if until is None or each.step < until], until is not None, tell)

    @property
    def left(self) -> int:
        return len(self._recorded)

    def answer(self, exchange: Exchange) -> bool:
        """False if it is for the model to answer."""
        if not self._recorded and self._goes_live:
            return False
        try:
            call = self._take(exchange)
            exchange.answer_with(self._for_today(call.reply), call.status or 200)
        except RunError as error:
            self._tell(str(error))
            exchange.answer_with(json.dumps({"error": {"message": f"WebTools: {error}"}}), 400)
        exchange.is_replayed = True
        return True

    def _take(self, exchange: Exchange) -> ModelCall:
        near = [each for each in self._recorded[:_LOOK_AHEAD] if each.call.api == exchange.dialect.name]
        if not near:
            raise RunError(
                "The recorded run has no reply to this call. With --until, the model is asked from a step on"
            )
        live = list(_lines(exchange.prompt))
        for each in near:
            self._learn_secrets(each.call.prompt, exchange.prompt)
        same = (
            each
            for each in near
            if each.step == near[0].step and _plain(self._lines_of(each)) == _plain(live)
        )
        self._recorded.remove(chosen := next(same, near[0]))
        self._compare(chosen.step, self._lines_of(chosen), live)
        return chosen.call

    def _lines_of(self, recorded: _Recorded) -> list[_Line]:
        return list(_lines(recorded.call.prompt, self._fill))

    def _learn_secrets(self, recorded: Prompt, live: Prompt) -> None:
        """A password is stored as a placeholder. Where the prompt has it, today's prompt tells what it is."""
        today = "\n".join(part.text for part in live.parts)
        for line in _lines(recorded):
            for found in SECRET.finditer(line.text):
                before = _VARYING.sub("\0", SECRET.sub("\0", line.text[: found.start()])).rpartition("\0")[2]
                after = _VARYING.sub("\0", SECRET.sub("\0", line.text[found.end() :])).partition("\0")[0]
                is_last = found.end() == len(line.text)
                pattern = f"{re.escape(before[-40:])}(.{{1,200}}?){re.escape(after[:40])}{'$' * is_last}"
                if before.strip() and (after or is_last) and (match := re.search(pattern, today, re.M)):
                    self._secrets.setdefault(found[1], match[1])

    def _compare(self, step: int, recorded: list[_Line], live: list[_Line]) -> None:
        differences: list[tuple[_Line | None, _Line | None]] = []
        for change, a, a_end, b, b_end in SequenceMatcher(None, _plain(recorded), _plain(live)).get_opcodes():
            for was, now in zip_longest(recorded[a:a_end], live[b:b_end]):
                if change != "equal":
                    differences.append((was, now))
                else:
                    names = zip(_VARYING.findall(was.text), _VARYING.findall(now.text), strict=False)
                    self._renamed |= {old: new for old, new in names if old != new}
        # A prompt repeats the earlier ones, and with them what was told already.
        fresh = [(was, now) for was, now in differences if _key(was, now) not in self._told]
        self._told.update(_key(was, now) for was, now in fresh)
        if fresh:
            (was, now), more = fresh[0], f" ({len(fresh) - 1} more lines differ)" * (len(fresh) > 1)
            place = now or was
            assert place is not None
            how = _how(self._masked(was), self._masked(now))
            self._tell(
                f"The prompt for step {step} differs from the recorded one, in line {place.number} of its "
                f"{place.part} part: {how}{more}. The recorded reply was given all the same."
            )

    def _fill(self, text: str) -> str:
        for name in SECRET.finditer(text):
            if given := os.environ.get(variable_of(name[1])):
                self._secrets[name[1]] = given
        text = fill_stand_ins(text, self._fill)
        return SECRET.sub(lambda name: self._secrets.get(name[1], name[0]), text)

    def _masked(self, line: _Line | None) -> _Line | None:
        """What is told goes to the terminal, and is cut where no later mask would find a secret."""
        masker = Masker({value: placeholder(name) for name, value in self._secrets.items()})
        return line and line._replace(text=masker.mask(line.text))

    def _for_today(self, reply: str) -> str:
        """With its secrets, and with today's ports and ids.

        JSON within a string, as a tool's is, stays JSON.
        """

        def renew(text: str) -> str:
            if text.lstrip().startswith(("{", "[")) and SECRET.search(text):
                try:
                    return json.dumps(map_text(json.loads(text), renew), ensure_ascii=False)
                except ValueError:
                    pass
            if missing := SECRET.search(text := self._fill(text)):
                raise RunError(f"The recorded reply holds a secret: set {variable_of(missing[1])}")
            names = "|".join(map(re.escape, self._renamed))
            return (
                re.sub(rf"(?<!\w)(?:{names})(?!\w)", lambda old: self._renamed[old[0]], text)
                if names
                else text
            )

        return renew(reply)


def _lines(prompt: Prompt, fill: Callable[[str], str] = str) -> Iterator[_Line]:
    for part in prompt.parts:
        yield from (
            _Line(part.name, number, text) for number, text in enumerate(fill(part.text).split("\n"), 1)
        )


def _plain(lines: list[_Line]) -> list[str]:
    return [_VARYING.sub("\0", line.text) for line in lines]


def _key(was: _Line | None, now: _Line | None) -> tuple[str, str]:
    return _VARYING.sub("", was.text if was else ""), _VARYING.sub("", now.text if now else "")


def _how(was: _Line | None, now: _Line | None) -> str:
    if was is None or now is None:
        return f"{quote(shorten((was or now or _Line('', 0, '')).text, 120))} is {'gone' if was else 'new'}"
    if set(SECRET.findall(was.text)) - set(SECRET.findall(now.text)):
        return f"{quote(shorten(was.text, 120))} has changed (today's line may hold the secret)"
    start = max(0, sum(1 for _ in takewhile(bool, map(eq, was.text, now.text))) - 40)
    old, new = (quote("…" * bool(start) + shorten(line.text[start:], 120)) for line in (was, now))
    return f"{old} is now {new}"
