"""Comparing two runs: their steps aligned by what they did, and the cause of the first difference."""

import asyncio
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from enum import StrEnum
from itertools import takewhile, zip_longest
from operator import eq

from webtools_gui.matching.actions import action_of_step
from webtools_gui.matching.pages import stable_signature_of
from webtools_gui.matching.volatile import without_ids_and_times, without_local_ports
from webtools_gui.model.decision import Act
from webtools_gui.model.run import PageRef, Source, Step, StepStatus
from webtools_gui.runs.view import RunView
from webtools_gui.turns.numbers import without_numbering

_Pair = tuple[Step | None, Step | None]


class Cause(StrEnum):
    """Why two steps differ: the earliest thing in the loop that did."""

    PAGE = "page"
    PROMPT = "prompt"
    DECISION = "decision"

    def describe(self) -> str:
        return {
            Cause.PAGE: "the page differed",
            Cause.PROMPT: "the page was the same, but the prompt differed",
            Cause.DECISION: "the page and the prompt were the same, but the decision differed",
        }[self]


@dataclass(frozen=True)
class DiffRow:
    """Two steps that stand side by side, or one that the other run lacks."""

    a: Step | None
    b: Step | None
    cause: Cause | None
    """The first row that differs, or None."""
    instead: Step | None = None
    """Where the runs part with an extra step: the step that the other run took at that point."""

    @property
    def compared(self) -> _Pair:
        """The steps that `cause` speaks of."""
        return self.a or self.instead, self.b or self.instead


@dataclass(frozen=True)
class RunDiff:
    rows: list[DiffRow]
    first_difference: int | None
    """The step, from 1. The runs agree until then, so it is also the row."""
    cause: Cause | None


class PageComparer:
    """Tells whether a page of one run says something other than a page of the other. It loads each once."""

    def __init__(self, a: RunView, b: RunView) -> None:
        self._a, self._b = a, b
        self._steady: dict[str, str] = {}

    async def differ(self, x: PageRef | None, y: PageRef | None) -> bool:
        if x is None or y is None or x.signature == y.signature:
            return False
        if without_ids_and_times(x.url) != without_ids_and_times(y.url):
            return True
        return await self._signature(self._a, x) != await self._signature(self._b, y)

    async def _signature(self, view: RunView, page: PageRef) -> str:
        if page.signature not in self._steady:
            snapshot = await view.snapshot(page)
            self._steady[page.signature] = await asyncio.to_thread(stable_signature_of, snapshot)
        return self._steady[page.signature]


async def diff_runs(a: RunView, b: RunView) -> RunDiff:
    """Durations, reasons, the ids and times in a page, and a local server's port are no difference."""
    steps_a, steps_b = await a.steps(), await b.steps()
    pages = PageComparer(a, b)
    first, cause = await _first_difference(a, steps_a, b, steps_b, pages)
    if first is None:
        return RunDiff([DiffRow(x, y, None) for x, y in zip(steps_a, steps_b, strict=True)], None, None)
    rows = []
    for number, (x, y) in enumerate(await asyncio.to_thread(_align, steps_a, steps_b), 1):
        # Prompts hold the history, so after the first difference they all differ, which says nothing.
        own = None if number < first else cause if number == first else await _compare(x, y, pages)
        rows.append(DiffRow(x, y, own))
    differing = rows[first - 1]
    if not (differing.a and differing.b) and first <= min(len(steps_a), len(steps_b)):
        rows[first - 1] = replace(differing, instead=(steps_b if differing.a else steps_a)[first - 1])
    return RunDiff(rows, first, cause)


async def _first_difference(
    a: RunView, steps_a: list[Step], b: RunView, steps_b: list[Step], pages: PageComparer
) -> tuple[int | None, Cause | None]:
    shared = min(len(steps_a), len(steps_b))
    for x, y in zip(steps_a, steps_b, strict=False):
        if x == y:  # A fork has its parent's very steps.
            continue
        if await pages.differ(x.before, y.before):
            return x.number, Cause.PAGE
        if await _prompts_differ(a, x, b, y):
            return x.number, Cause.PROMPT
        if cause := await _compare(x, y, pages):
            return x.number, cause
        if x.number == shared and await pages.differ(x.after, y.after):
            return x.number, Cause.PAGE
    return (None, None) if len(steps_a) == len(steps_b) else (shared + 1, Cause.DECISION)


async def _compare(x: Step | None, y: Step | None, pages: PageComparer) -> Cause | None:
    if x is None or y is None:
        return Cause.DECISION
    if await pages.differ(x.before, y.before):
        return Cause.PAGE
    endings = {step.outcome.status if step.outcome else None for step in (x, y)}
    if action_of_step(x) != action_of_step(y) or (len(endings) > 1 and StepStatus.SKIPPED in endings):
        return Cause.DECISION
    return Cause.PAGE if len(endings) > 1 else None


async def _prompts_differ(a: RunView, x: Step, b: RunView, y: Step) -> bool:
    if x.calls and y.calls:
        if x.calls == y.calls:
            return False
        prompts = await prompt_of(a, x), await prompt_of(b, y)
        # An id or a time in a goal or a hint was put there on purpose.
        return len(set(map(without_ids_and_times, prompts))) > 1 or (
            prompts[0] != prompts[1] and _instructions_of(a, x) != _instructions_of(b, y)
        )
    if {x.source, y.source} & {Source.PERSON, Source.SEQUENCE}:
        return False
    # A brain with no model is prompted by its goal and hints.
    return _instructions_of(a, x) != _instructions_of(b, y)


def _instructions_of(view: RunView, step: Step) -> tuple[str, ...]:
    if view.run.command:  # A program's goal is only what its prompts say.
        return ()
    return without_local_ports(view.run.goal), *step.hints


async def prompt_of(view: RunView, step: Step) -> str:
    """The prompt that led to the decision, as it was before any retry added to it."""
    calls = await view.calls(step)
    while len(calls) > 1 and calls[-2].error:
        calls.pop()
    text = without_local_ports("\n".join(part.text for part in calls[-1].prompt.parts) or calls[-1].request)
    return without_numbering(text) if step.source is Source.OUTSIDE else text


def _align(a: list[Step], b: list[Step]) -> list[_Pair]:
    start = sum(1 for _ in takewhile(bool, map(eq, map(action_of_step, a), map(action_of_step, b))))
    pairs: list[_Pair] = list(zip(a[:start], b[:start], strict=True))
    # Between the steps that did the same, those of one kind meet: an Extract is set against an Extract.
    for some_a, some_b in _matching_blocks(a[start:], b[start:], action_of_step):
        for alike_a, alike_b in _matching_blocks(some_a, some_b, _kind_of):
            pairs += zip_longest(alike_a, alike_b)
    return pairs


def _matching_blocks(
    a: list[Step], b: list[Step], key: Callable[[Step], Hashable]
) -> Iterator[tuple[list[Step], list[Step]]]:
    matcher = SequenceMatcher(None, list(map(key, a)), list(map(key, b)), autojunk=False)
    for _, a_from, a_to, b_from, b_to in matcher.get_opcodes():
        yield a[a_from:a_to], b[b_from:b_to]


def _kind_of(step: Step) -> str:
    return step.decision.operation.type if isinstance(step.decision, Act) else step.decision.kind
