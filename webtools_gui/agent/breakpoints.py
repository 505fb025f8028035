"""Breakpoints: when the pause point holds a decision."""

import asyncio
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self

from platformdirs import user_config_path
from pydantic import Field, ValidationError, model_validator

from webtools_gui.files import write_atomically
from webtools_gui.model.base import LenientEnum, Value, fold
from webtools_gui.model.decision import Act, Decision, Stop
from webtools_gui.model.doings import operation_of, sends_form
from webtools_gui.model.errors import FileFormatError
from webtools_gui.model.model_call import Usage
from webtools_gui.model.operation import OperationType, Text
from webtools_gui.model.run import Outcome, Run, Source
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import explain, quote, shorten

ACTIONS = ("Extract", "Follow", "Act", "Stop", *(kind.value for kind in OperationType))
"""The values that an ACTION breakpoint takes."""


class BreakOn(LenientEnum):
    """What a breakpoint looks at. Words are found anywhere in their text, in any letter case."""

    STEP = "step"
    """The step has this number."""
    URL = "url"
    """The page's address, or the one about to be opened, holds this. `*` stands for anything."""
    ACTION = "action"
    """The decision or its operation is of this kind, such as `Extract` or `Click`."""
    ELEMENT = "element"
    """The element about to be used has these words."""
    TEXT = "text"
    """These words have appeared on the page."""
    ERROR = "error"
    """The last step failed, with these words if any are given."""
    TOKENS = "tokens"
    """The run has reached this many tokens."""
    COST = "cost"
    """The run has reached this many US dollars."""
    FORM = "form"
    """A form is about to be sent."""
    REPLY = "reply"
    """A model has answered a program under `webtools debug`, with these words if any are given."""


_ON_BECOMING_TRUE = (BreakOn.TEXT, BreakOn.TOKENS, BreakOn.COST)
_DESCRIPTIONS = {
    BreakOn.STEP: "At step {value}",
    BreakOn.URL: "At an address like {quoted}",
    BreakOn.ACTION: "Before each {value}",
    BreakOn.ELEMENT: "Before using {quoted}",
    BreakOn.TEXT: "When {quoted} appears",
    BreakOn.ERROR: "After an error {quoted}",
    BreakOn.TOKENS: "At {value} tokens",
    BreakOn.COST: "At ${value}",
    BreakOn.FORM: "Before a form is sent",
    BreakOn.REPLY: "At a model's reply {quoted}",
}


@dataclass(frozen=True)
class BreakContext:
    """What breakpoints see at the pause point."""

    number: int
    decision: Decision
    snapshot: Snapshot
    last_outcome: Outcome | None = None
    usage: Usage = Usage()  # noqa: RUF009 (it is frozen)
    reply: str | None = None
    """Set when it is a model's reply that waits, and no decision."""
    subject: str = ""
    """The run's `subject_of`."""
    leads_to: int = 0
    """How many steps the reply asks for, from `number` on."""


def subject_of(run: Run) -> str:
    """What a run shares with its forks and its repeats, among which a step's number means the same."""
    if run.source is Source.SEQUENCE:
        return run.goal or "Untitled sequence"
    return " ".join(run.command) or run.goal  # A program's goal is known only once it has asked its model.


class Breakpoint(Value):
    """A condition on which to pause, such as `Breakpoint(on="url", value="*/checkout")`."""

    on: BreakOn
    value: Text = ""
    enabled: bool = True
    hits: int = 0
    subject: str = Field("", exclude_if=lambda subject: not subject)
    """For STEP: it holds only in the runs with this `subject_of`. With none, it holds in any."""

    @model_validator(mode="after")
    def _check_value(self) -> Self:
        value = self.value.strip()
        if self.on in (BreakOn.STEP, BreakOn.TOKENS) and not (value.isdecimal() and int(value) > 0):
            raise ValueError(f"A {self.on} breakpoint needs a whole number above 0")
        if self.on is BreakOn.COST and not _as_number(value) > 0:
            raise ValueError("A cost breakpoint needs an amount above 0")
        if self.on is BreakOn.ACTION and fold(value) not in map(fold, ACTIONS):
            raise ValueError(f"An action breakpoint needs one of {', '.join(ACTIONS)}")
        if not value and self.on not in (BreakOn.ERROR, BreakOn.FORM, BreakOn.REPLY):
            raise ValueError(f"A breakpoint on {self.on} needs a value")
        return self

    @property
    def key(self) -> tuple[BreakOn, str]:
        """The condition: what stays the same when it is switched or hit."""
        return self.on, _plain(self.value) + (f"\n{self.subject}" if self.subject else "")

    def describe(self) -> str:
        quoted = quote(self.value) if self.value else ""
        said = _DESCRIPTIONS[self.on].format(value=self.value, quoted=quoted).strip()
        return said + (f" of {quote(shorten(self.subject, 60))}" if self.subject else "")

    def holds(self, moment: BreakContext) -> bool:
        words, decision, snapshot = _plain(self.value), moment.decision, moment.snapshot
        operation = operation_of(decision, snapshot.url)
        if moment.reply is not None and self.on is BreakOn.STEP:
            return 0 <= int(words) - moment.number < moment.leads_to and self.subject in ("", moment.subject)
        if moment.reply is not None:
            return self.on is BreakOn.REPLY and words in _plain(moment.reply)
        match self.on:
            case BreakOn.REPLY:
                return False
            case BreakOn.STEP:
                return moment.number == int(words) and self.subject in ("", moment.subject)
            case BreakOn.URL:
                pattern = "*" + words.replace("[", "[[]").replace("?", "[?]") + "*"
                urls = (snapshot.url, _destination(moment))
                return any(fnmatchcase(url.casefold(), pattern) for url in urls)
            case BreakOn.ACTION:
                return fold(words) in (decision.kind, operation and fold(operation.type))
            case BreakOn.ELEMENT:
                return any(words in _plain(text) for text in _element_words(moment))
            case BreakOn.TEXT:
                texts = (snapshot.content.replace("\\", ""), *(each.text for each in snapshot.elements))
                return any(words in _plain(text) for text in (*texts, snapshot.title, *snapshot.notices))
            case BreakOn.ERROR:
                error = moment.last_outcome.error if moment.last_outcome else None
                return error is not None and words in _plain(error)
            case BreakOn.TOKENS:
                return moment.usage.tokens >= int(words)
            case BreakOn.COST:
                return (moment.usage.cost or 0) >= float(words)
            case BreakOn.FORM:
                return sends_form(decision, snapshot)


def _plain(text: str) -> str:
    return " ".join(text.split()).casefold()


def _as_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return 0


def _destination(moment: BreakContext) -> str:
    operation = operation_of(moment.decision, moment.snapshot.url)
    if operation and operation.opens_url:
        return operation.value or ""
    if operation and operation.type is OperationType.CLICK:
        element = moment.snapshot.element(operation.element_index)
        return (element and element.href) or ""
    return ""


def _element_words(moment: BreakContext) -> Iterator[str]:
    if isinstance(moment.decision, Act):
        for holder in moment.decision.operation.holders:
            if element := moment.snapshot.element(holder.element_index):
                yield from filter(None, (element.text, element.placeholder, element.name, element.value))
            elif holder.target:
                yield holder.target.describe()


_disk = ThreadPoolExecutor(1, thread_name_prefix="breakpoints")
"""One thread, so that writes keep their order and a read sees them all. Python waits for it at exit."""


class _File(Value):
    version: int = 1
    breakpoints: tuple[Breakpoint, ...] = ()


class Breakpoints:
    """A set of breakpoints, with one for each condition. Given a path, it saves each change there.

    Under an event loop it saves on a thread, and `saved` tells how that went.
    """

    def __init__(self, breakpoints: Iterable[Breakpoint] = (), path: Path | None = None) -> None:
        self._by_key = {each.key: each for each in breakpoints}
        self._path = path
        self._saving: Future[None] | None = None

    @classmethod
    def remembered(cls) -> Self:
        """The user's own, from their configuration folder. Raises `FileFormatError` if those are damaged."""
        path = user_config_path("webtools", appauthor=False) / "breakpoints.json"
        try:
            text = _disk.submit(path.read_text, "utf-8-sig").result()
            return cls(_File.model_validate_json(text).breakpoints, path)
        except FileNotFoundError:
            return cls(path=path)
        except (OSError, ValueError) as error:
            cause = explain(error) if isinstance(error, ValidationError) else error
            raise FileFormatError(f"The breakpoints in {path} cannot be read: {cause}") from error

    def __iter__(self) -> Iterator[Breakpoint]:
        return iter(list(self._by_key.values()))

    def __len__(self) -> int:
        return len(self._by_key)

    def put(self, breakpoint: Breakpoint) -> None:
        """Add it, or replace the one with its condition."""
        self._by_key[breakpoint.key] = breakpoint
        self._save()

    def remove(self, breakpoint: Breakpoint) -> None:
        self._by_key.pop(breakpoint.key, None)
        self._save()

    def toggle(self, breakpoint: Breakpoint) -> None:
        """Add it, or remove it if it is there."""
        (self.remove if breakpoint.key in self._by_key else self.put)(breakpoint)

    def at_step(self, number: int, subject: str) -> list[Breakpoint]:
        """Return the breakpoints set on this step of a run with this subject."""
        moment = BreakContext(number, Stop(), Snapshot(), subject=subject)
        return [each for each in self if each.on is BreakOn.STEP and each.holds(moment)]

    def toggle_step(self, number: int, subject: str) -> None:
        if not (earlier := self.at_step(number, subject)):
            self.put(Breakpoint(on=BreakOn.STEP, value=str(number), subject=subject))
        for each in earlier:
            self.remove(each)

    def enable(self, breakpoint: Breakpoint, enabled: bool = True) -> None:
        self.put(self._by_key[breakpoint.key].model_copy(update={"enabled": enabled}))

    def hit(self, moment: BreakContext, held: set[tuple[BreakOn, str]]) -> tuple[Breakpoint, ...]:
        """Count and return those that pause here. `held` is the run's memory of what was true last time."""
        true = [each for each in self if each.enabled and each.holds(moment)]
        hits = [each.model_copy(update={"hits": each.hits + 1}) for each in true if each.key not in held]
        # A step that was held at its reply is not held again.
        ahead = {e.key for e in self if e.on is BreakOn.STEP and int(e.value) > moment.number} & held
        held.clear()
        held.update(ahead, (each.key for each in true if each.on in _ON_BECOMING_TRUE))
        for each in hits:
            self.put(each)
        return tuple(hits)

    async def saved(self) -> None:
        """Wait until the latest change is in the file, or raise the `OSError` that kept it out."""
        if self._saving:
            await asyncio.shield(asyncio.wrap_future(self._saving))

    def _save(self) -> None:
        if self._path:
            version = 2 if any(each.on is BreakOn.REPLY or each.subject for each in self) else 1
            self._saving = _disk.submit(_write, self._path, _File(version=version, breakpoints=tuple(self)))
            try:
                asyncio.get_running_loop()
            except RuntimeError:
                self._saving.result()


def _write(path: Path, file: _File) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, file.model_dump_json(indent=2).encode())
