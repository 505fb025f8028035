"""Answering a program's calls with the replies of an earlier run."""

import asyncio
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest
from operator import eq
from typing import Any, NamedTuple

from webtools_gui.model.errors import RunError
from webtools_gui.model.model_call import Prompt, ReplyEnding
from webtools_gui.model.placeholders import SECRET, placeholder
from webtools_gui.model.replay import ReplayDivergence, ReplayPlan
from webtools_gui.model.run import now
from webtools_gui.model.text import quote, shorten
from webtools_gui.model_calls.exchanges import Exchange
from webtools_gui.model_calls.matching import (
    IDS,
    TIMES,
    AmbiguousError,
    Candidate,
    Fingerprinter,
    RecordedCall,
    find_match,
)
from webtools_gui.model_calls.page_changes import (
    changed_wording,
    current_numbers,
    describe_change,
    is_from_page,
)
from webtools_gui.model_calls.recorded_run import secret_names
from webtools_gui.model_calls.replies import UNEXPECTED, Reply, write_reply
from webtools_gui.redaction.base64_text import fill_stand_ins
from webtools_gui.redaction.masker import Masker, map_text
from webtools_gui.redaction.secrets import variable_of
from webtools_gui.turns.numbers import listed_in, named_in, with_numbers
from webtools_gui.turns.sent_page import SentPage, sent_page

_IDS, _VARYING = re.compile(IDS), re.compile(f"{IDS}|{TIMES}")
_LOOK_AHEAD = 8
"""How many of the unused calls may tell what a secret is."""
_TAB = re.compile(r'(tab_id\\*":\s*\\*")(\w{4})\b')
_WRITTEN_BY_MODEL = ("input", "args", "arguments", "completion")
"""Where a reply holds the model's JSON as an object. An `index` elsewhere is the API's own."""
_NO_REPLY = "The recorded run has no reply to this call"
_AMBIGUOUS = "This call is not in the recorded run, and fits several of its calls equally well"


class _Line(NamedTuple):
    part: str
    number: int
    text: str


_Difference = tuple[_Line | None, _Line | None]
"""The recorded line, and today's."""


class Replayer:
    def __init__(
        self,
        recorded: list[RecordedCall],
        plan: ReplayPlan,
        warn: Callable[[str], None],
        stop: Callable[[ReplayDivergence], None],
        secrets: Mapping[str, str] | None = None,
    ) -> None:
        """`warn` hears where a prompt differs. `stop` ends the program, which then gets no reply."""
        self.divergence: ReplayDivergence | None = None
        """The first."""
        self.differing_prompts = 0
        self._plan = plan
        self._stop = stop
        self._last_step = recorded[-1].step if recorded else 1
        self._unused = recorded
        self._used: set[bytes] = set()
        self._goes_live = plan.goes_live
        self._warn = warn
        self._renamed: dict[str, str] = {}
        wanted = secret_names(t for e in recorded for t in (e.call.reply, *(p.text for p in e.prompt.parts)))
        self._secrets = {name: value for name, value in (secrets or {}).items() if name in wanted}
        self._reported: set[tuple[str, str]] = set()
        self._turn = asyncio.Lock()
        self._mask_with_secrets()

    @property
    def unused_from(self) -> int | None:
        """The step of the first reply that the program has not asked for."""
        return self._unused[0].step if self._unused else None

    @property
    def is_active(self) -> bool:
        return bool(self._unused) or not self._goes_live

    @property
    def apis(self) -> set[str]:
        """Those that the recorded calls used. Azure counts as one of its own, since it has its own key."""
        is_azure = re.compile(r"/openai/deployments/|\.azure\.com").search
        return {"azure" if is_azure(each.call.url) else each.api for each in self._unused}

    async def answer(self, exchange: Exchange) -> float | None:
        """End the exchange with its reply, and return how long that first took. None lets it be sent."""
        async with self._turn:
            if not self.is_active:
                return None
            warnings: list[str] = []
            earlier = self.divergence
            try:
                reply, seconds = await asyncio.to_thread(self._reply_to, exchange, warnings)
            except RunError as error:
                asked = f"{error}: {exchange.url.path}. "
                if self._goes_live:
                    self._warn(f"{asked}The model was asked.")
                    return None
                self._diverge(self.unused_from or self._last_step, f"{error}"[0].lower() + f"{error}"[1:])
                warnings.append(f"{asked}It was refused. With --until, the model is asked from a step on.")
                reply, seconds = _refusal(warnings[-1]), 0
            if self.divergence and not (earlier or self._plan.keep_going):
                self._stop(self.divergence)
                reply, seconds, warnings = _refusal(f"the replay has {self.divergence}"), 0, []
        for warning in warnings:
            self._warn(warning)
        exchange.is_replayed = True
        exchange.end(reply)
        return seconds

    def _reply_to(self, exchange: Exchange, warnings: list[str]) -> tuple[Reply, float]:
        recorded = self._take(exchange)
        call = recorded.call
        numbers, differences = self._compare(recorded, exchange)
        numbers = self._compare_pages(recorded, exchange, numbers, differences, warnings)
        warnings += self._report(recorded.step, differences)
        self.differing_prompts += bool(warnings)
        exchange.is_fork = recorded.is_fork
        if recorded.is_fork:
            self._unused.clear()
        kept = Reply(call.status, dict(call.reply_headers), b"", call.ending, call.error)
        # A server may answer plainly though it was asked for a stream, as it does with an error.
        was_plain = recorded.was_streamed and bool(kept.headers) and not kept.is_stream
        as_stream = exchange.wants_stream and call.status == 200 and not was_plain
        text = self._for_today(_renumbered(call.reply, numbers, self._renamed))
        reply = write_reply(kept, text, exchange.dialect, as_stream=as_stream)
        return reply, call.usage.duration_ms / 1000 if call.ending is not ReplyEnding.WHOLE else 0

    def _take(self, exchange: Exchange) -> RecordedCall:
        api, known = exchange.dialect.name, dict(self._secrets)
        for each in [each for each in self._unused if each.api == api][:_LOOK_AHEAD]:
            self._learn_secrets(each.prompt, exchange.prompt)
        if self._secrets != known:
            self._mask_with_secrets()
        model = exchange.dialect.model(exchange.request, exchange.url.raw_path)
        hashes = self._fingerprinter.of(api, model, exchange.body.decode(errors="replace"))
        live = Candidate(api, exchange.prompt, hashes, self._plain)
        try:
            found = find_match(live, self._unused)
        except AmbiguousError:
            raise RunError(_AMBIGUOUS) from None
        # A repeat of a call that has had its reply must not take that of another.
        if found is None or (hashes[0] in self._used and found.hashes[-1] != hashes[-1]):
            raise RunError(_NO_REPLY)
        self._unused.remove(found)
        self._used.add(found.hashes[0])
        return found

    def _mask_with_secrets(self) -> None:
        self._masker = Masker({value: placeholder(name) for name, value in self._secrets.items()})
        self._fingerprinter = Fingerprinter(now(), now(), self._masker.mask)

    def _plain(self, text: str) -> str:
        return self._fingerprinter.plain(self._masker.mask(text))

    def _learn_secrets(self, recorded: Prompt, live: Prompt) -> None:
        """A password is stored as a placeholder. Where the prompt has it, today's prompt tells what it is."""
        lines = [line for line in _lines(recorded) if "{{" in line.text]
        today = "\n".join(part.text for part in live.parts) if lines else ""
        for line in lines:
            for found in SECRET.finditer(line.text):
                before = _VARYING.sub("\0", SECRET.sub("\0", line.text[: found.start()])).rpartition("\0")[2]
                after = _VARYING.sub("\0", SECRET.sub("\0", line.text[found.end() :])).partition("\0")[0]
                end = "$" if found.end() == len(line.text) else ""
                pattern = f"{re.escape(before[-40:])}(.{{1,200}}?){re.escape(after[:40])}{end}"
                if before.strip() and (after or end) and (match := re.search(pattern, today, re.M)):
                    self._secrets.setdefault(found[1], match[1])

    def _compare(
        self, recorded: RecordedCall, exchange: Exchange
    ) -> tuple[dict[str, str], list[_Difference]]:
        """Learn today's ports and ids. Return today's element numbers, and the lines that differ in more."""
        # What is reported goes to the terminal, and is cut where no later mask would find a secret.
        old, new = list(_lines(recorded.prompt)), list(_lines(exchange.prompt, self._masker.mask))
        a_plain, b_plain = [recorded.plain(e.text) for e in old], [self._plain(e.text) for e in new]
        differences: list[_Difference] = []
        numbers: dict[str, str] = {}  # In a history of pages, the last to use a number decides.
        is_same = a_plain == b_plain
        same = [("equal", 0, len(old), 0, len(new))]
        for change, a, a_end, b, b_end in (
            same if is_same else SequenceMatcher(None, a_plain, b_plain).get_opcodes()
        ):
            for was, today in zip_longest(old[a:a_end], new[b:b_end]):
                if change != "equal":
                    differences.append((was, today))
                    continue
                numbers.update(zip(listed_in(was.text), listed_in(today.text), strict=False))
                if was.text != today.text:
                    ids = zip(_IDS.findall(was.text), _IDS.findall(today.text), strict=False)
                    self._renamed |= {earlier: current for earlier, current in ids if earlier != current}
        return numbers, differences

    def _compare_pages(
        self,
        recorded: RecordedCall,
        exchange: Exchange,
        numbers: dict[str, str],
        differences: list[_Difference],
        warnings: list[str],
    ) -> dict[str, str]:
        """Return today's numbers, and count the page's own lines as reported.

        A reply does not hold for a page that has lost what the model read. A fork needs only its elements.
        """
        masked = (
            part.model_copy(update={"text": self._masker.mask(part.text)}) for part in exchange.prompt.parts
        )
        then = sent_page(recorded.prompt)
        if then is None:
            changed = (
                (was, today) for was, today in differences if was and _key(was, today) not in self._reported
            )
            page = frozenset() if self._goes_live else recorded.page_words or frozenset()
            if pair := next(
                ((a, b) for a, b in changed if is_from_page(a.text, b.text if b else "", page)), None
            ):
                self._diverge(recorded.step, f"the page has changed: {_how(*pair)}")
            return numbers
        today = sent_page(Prompt(parts=tuple(masked))) or SentPage("", ())
        plain = recorded.plain, self._fingerprinter.plain
        current, lost = current_numbers(named_in(recorded.call.answer), then, today, numbers, plain)
        gone, new = changed_wording(then, today, *plain)
        if lost and not recorded.is_fork:
            self._diverge(recorded.step, f"the reply names the {lost[0]}, which is no longer on the page")
        elif gone and not self._goes_live:
            self._diverge(recorded.step, describe_change(gone, new))
        if gone or new:
            warnings.append(f"At step {recorded.step}, {describe_change(gone, new)}.")
        in_page = {*then.lines, *today.lines}
        self._reported.update(
            _key(*pair) for pair in differences if all(e.text in in_page for e in pair if e)
        )
        return numbers | current

    def _diverge(self, step: int, why: str) -> None:
        self.divergence = self.divergence or ReplayDivergence(step=step, why=why)

    def _report(self, step: int, differences: list[_Difference]) -> list[str]:
        # A prompt repeats the earlier ones, and with them what was reported already.
        fresh = [pair for pair in differences if _key(*pair) not in self._reported]
        self._reported.update(_key(*pair) for pair in fresh)
        if not fresh:
            return []
        place, more = (
            fresh[0][1] or fresh[0][0],
            f" ({len(fresh) - 1} more lines differ)" if fresh[1:] else "",
        )
        assert place is not None
        return [
            f"The prompt for step {step} differs from the recorded one, in line {place.number} of "
            f"its {place.part} part: {_how(*fresh[0])}{more}. The recorded reply was given all the same."
        ]

    def _fill(self, text: str) -> str:
        text = fill_stand_ins(text, self._fill)
        return SECRET.sub(lambda name: self._secrets.get(name[1], name[0]), text)

    def _for_today(self, reply: str) -> str:
        """Return the reply with its secrets, and with today's ports and ids.

        JSON within a string, as a tool's is, stays JSON.
        """

        def renew(text: str) -> str:
            if text.lstrip().startswith(("{", "[")) and SECRET.search(text):
                try:
                    return json.dumps(map_text(json.loads(text), renew), ensure_ascii=False)
                except ValueError:
                    pass
            if missing := SECRET.search(text := self._fill(text)):
                raise RunError(f"The recorded reply holds a secret, so set {variable_of(missing[1])}")
            return _IDS.sub(lambda old: self._renamed.get(old[0], old[0]), text) if self._renamed else text

        return renew(reply)


def _refusal(why: str) -> Reply:
    message = f"WebTools: {why}"
    body = json.dumps({"error": {"message": message}, "message": message}).encode()
    return Reply(400, {"content-type": "application/json"}, body)


def _renumbered(reply: str, numbers: Mapping[str, str], tabs: Mapping[str, str]) -> str:
    """Return a recorded reply whose actions name today's elements and tabs."""

    def in_text(text: str) -> str:
        return _TAB.sub(lambda tab: tab[1] + tabs.get(tab[2], tab[2]), with_numbers(text, numbers))

    def in_value(value: Any, key: str = "") -> Any:
        if isinstance(value, dict) and key in _WRITTEN_BY_MODEL:
            return json.loads(in_text(json.dumps(value)))
        if isinstance(value, dict):
            return {name: in_value(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [in_value(each) for each in value]
        return in_text(value) if isinstance(value, str) else value

    if tabs or any(earlier != current for earlier, current in numbers.items()):
        with suppress(*UNEXPECTED):
            return json.dumps(in_value(json.loads(reply)), ensure_ascii=False)
    return reply


def _lines(prompt: Prompt, mask: Callable[[str], str] = str) -> Iterator[_Line]:
    for part in prompt.parts:
        yield from (
            _Line(part.name, number, text) for number, text in enumerate(mask(part.text).split("\n"), 1)
        )


def _key(was: _Line | None, today: _Line | None) -> tuple[str, str]:
    return _IDS.sub("", was.text if was else ""), _IDS.sub("", today.text if today else "")


def _how(was: _Line | None, today: _Line | None) -> str:
    if was is None or today is None:
        return f"{quote(shorten((was or today or _Line('', 0, '')).text, 120))} is {'gone' if was else 'new'}"
    if set(SECRET.findall(was.text)) - set(SECRET.findall(today.text)):
        return f"{quote(shorten(was.text, 120))} has changed (today's line may hold the secret)"
    start = max(0, sum(1 for _ in takewhile(bool, map(eq, was.text, today.text))) - 40)
    old, new = (quote(("…" if start else "") + shorten(line.text[start:], 120)) for line in (was, today))
    return f"{old} is now {new}"
