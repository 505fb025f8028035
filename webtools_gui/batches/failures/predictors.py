"""What one failed run has, or lacks, that few passing runs do. Each is a cause, an effect or chance."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache
from itertools import islice, pairwise, takewhile

from webtools_gui.analysis.diagnosis.messages import reads_as_error
from webtools_gui.analysis.diff import Cause
from webtools_gui.batches.failures.actions import Action, ActionKind
from webtools_gui.batches.failures.passing import Key, NeededAction, PassingRuns, effective_actions, repeated
from webtools_gui.batches.failures.step_summaries import CONTROL, StepSummary
from webtools_gui.matching.volatile import without_ids_and_times, without_numbers
from webtools_gui.model.text import quote, shorten

_MOST_LINES = 60
_SERVER_ERROR = re.compile(r"HTTP 50[234]$")
_ENOUGH_PASSES = 5
"""Fewer may all have filled an optional field by chance."""


class Phase(IntEnum):
    """The order of things within a step. What comes first may cause what follows."""

    SHOWN = 0
    ABSENT = 1
    PROMPT = 2
    CRASH = 3
    OMISSION = 4
    ACTION = 5
    RESULT = 6


@dataclass(frozen=True, slots=True)
class Predictor:
    key: Key
    title: str
    differed: Cause
    time: tuple[int, Phase]
    step: int
    is_before: bool = False
    """Whether it shows on the page before the step."""
    passed: int = 0
    """How many passing runs have it."""
    is_weak: bool = False
    """Whether runs often differ in this way for no reason, so that only numbers can make it a cause."""
    is_plain: bool = False
    """Whether it is only some words that a page had or lacked, and no error or control."""
    needs_company: bool = False
    """Whether passing runs have such words of their own too, so that in one run alone it says nothing."""
    rank: int = 0
    """Of those that the same runs have at the same time, the lowest says most."""
    detail: str = ""
    """What the run did in the place of an action that it lacks, as a title."""
    detail_key: str = ""


def predictors_of(summaries: list[StepSummary], passing: PassingRuns, reason: str) -> dict[Key, Predictor]:
    """`reason` is that of the run's verdict."""
    run = _FailedRun(summaries, passing)
    found = (
        [*run.pages(), *run.results(), *run.omissions(), *run.extras()]
        if passing.count
        else [*run.alone(reason)]
    )
    # A prompt holds the history, so after anything else that is unusual it differs for that reason.
    first = min((each.time[0] for each in found if not each.is_weak), default=len(summaries))
    found += islice(run.prompts(first), _MOST_LINES) if passing.count else ()
    kept: dict[Key, Predictor] = {}
    for each in found:
        if 2 * each.passed < max(passing.count, 1) and (
            each.key not in kept or kept[each.key].is_weak > each.is_weak
        ):
            kept[each.key] = each
    return kept


class _FailedRun:
    def __init__(self, summaries: list[StepSummary], passing: PassingRuns) -> None:
        self._steps, self._passing, self._having = summaries, passing, passing.having
        self._done = effective_actions(summaries)
        self._last_view = {each.page.place: at for at, each in enumerate(summaries)}
        self._since, self._varies_at = cache(self._find_since), cache(passing.varies_at)
        self._arrivals = [0]
        """For each step, the first since the run came to its place."""
        for at, (earlier, step) in enumerate(pairwise(summaries), 1):
            self._arrivals.append(self._arrivals[-1] if earlier.page.place == step.page.place else at)
        stops = summaries[-2:-1] and summaries[-2].actions[0].exact == "Stop"
        self._end = len(summaries) - (2 if stops else 1)

    def pages(self) -> Iterator[Predictor]:
        for at, step in enumerate(self._steps):
            page = step.page
            if at and page is self._steps[at - 1].page and at != self._last_view[page.place]:
                continue
            is_known = ("place", page.place) in self._having
            if is_known or self._came_by_a_usual_action(at):
                yield from islice(self._new_lines(at), _MOST_LINES)
                yield from islice(self._changed_numbers(at), _MOST_LINES)
            if not is_known and self._came_by_a_usual_action(at):
                title = f"The site led to {page.place or 'no page'}"
                yield self._on_page(self._arrivals[at], ("place", page.place), title, rank=3)
            elif is_known and at == self._last_view[page.place]:
                usual = (self._passing.pages[page.place].always or {}).items()
                lacking = ((line, text) for line, text in usual if line not in page.facts)
                for line, text in islice(lacking, _MOST_LINES):
                    since = self._since(at, line, is_there=False)
                    found = self._on_page(
                        since, ("lacks", page.place, line), f"The page lacked {quote(text)}"
                    )
                    yield replace(found, time=(since, Phase.ABSENT), is_plain=not line.startswith(CONTROL))

    def results(self) -> Iterator[Predictor]:
        for at, step in enumerate(self._steps):
            if step.crash:
                yield self._crash(at)
            if not step.actions:
                continue
            action, is_usual = step.actions[0], self._is_usual(step.actions[0])
            for key, text in (step.errors or {}).items():
                passed = self._having["request", key]
                time = at + 1, Phase.SHOWN
                yield Predictor(
                    ("request", key), text, Cause.PAGE, time, step.number, False, passed, not is_usual
                )
            if step.error:
                later = (each for each in self._steps[at + 1 : at + 20] if not each.error)
                is_mended = any(action in each.actions for each in later)
                yield Predictor(
                    ("failure", action.loose, without_numbers(step.error)[:80]),
                    f"{action.described} failed: {shorten(step.error, 160)}",
                    Cause.PAGE if is_usual or step.failed_locator else Cause.DECISION,
                    (at + 1, Phase.ABSENT) if is_usual else (at, Phase.RESULT),
                    step.number,
                    passed=self._having["failure", action.loose],
                    is_weak=is_mended or not (is_usual or at >= self._end - 1),
                    rank=1,
                )

    def omissions(self) -> Iterator[Predictor]:
        needed = self._passing.needed
        done = {key for _, action in self._done for key in (action.exact, action.loose)}
        addresses = {each.page.address: at for at, each in reversed([*enumerate(self._steps)])}
        reached = {*addresses, *(each.page.exact_address for each in self._steps)}
        missing = [
            (key, each)
            for key, each in needed.items()
            if key not in done
            and self._passing.leads_to(key) not in reached
            and (key == each.action.exact or each.action.exact not in needed)
        ]
        missing.sort(key=lambda pair: self._passing.position[pair[0]])
        for number, (key, each) in enumerate(missing[:_MOST_LINES]):
            if found := self._omission(key, each):
                yield found
            elif (at := addresses.get(each.offered_at or "")) is not None:
                found = self._on_page(at, ("not offered", key), f"The page lacked {quote(each.action.label)}")
                yield replace(found, time=(at, Phase.ABSENT))
            elif number == 0:
                yield self._out_of_reach(each)
        sent = {request for at, _ in self._done for request in self._steps[at].sent}
        for request, place in self._passing.sends.items():
            if request in sent or missing:
                continue
            tries = (
                (at, action)
                for at, action in self._done
                if ("sender", action.loose, request) in self._having
                and (self._steps[at].page.place, self._steps[at].sent) == (place, ())
            )
            if tried := next(tries, None):
                title = f"{tried[1].described} did not send {request}"
                yield self._at_step(tried[0], Phase.RESULT, ("unsent", request), title, Cause.PAGE)
            else:
                title = f"It never sent {request} from {place}"
                yield self._at_step(self._end, Phase.ACTION, ("never sent", request), title)

    def extras(self) -> Iterator[Predictor]:
        for at, action in self._done:
            key, step = ("action", action.exact), self._steps[at]
            found = self._at_step(at, Phase.ACTION, key, f"It chose {action.described}")
            found = replace(found, passed=self._having[key])
            if self._is_usual(action) or self._steps[at + 1].page.address != step.page.address:
                yield replace(found, is_weak=not step.sent or self._is_usual(action))
            else:  # It used a control that no passing run touched.
                is_weak = self._passing.count < _ENOUGH_PASSES and not step.sent
                yield replace(found, is_weak=is_weak, is_plain=not step.sent, needs_company=not step.sent)
        for at, action in islice(repeated(self._steps), _MOST_LINES):
            found = self._at_step(at, Phase.ACTION, key := ("repeat", action.exact), "")
            title = f"It went round in a loop, repeating {action.described}"
            yield replace(found, title=title, passed=self._having[key], is_weak=True)

    def prompts(self, until: int) -> Iterator[Predictor]:
        usual, is_first = self._passing.prompts, True
        # A framework puts things of its own in a prompt, such as a tab's id, which runs share by chance.
        varies = any(self._having["prompt", line] == 1 for line in usual.lines) and self._passing.count > 1
        for at, step in enumerate(self._steps[: until + 1]):
            if not step.prompt or usual.always is None:
                continue
            in_slots = usual.in_slots(step.prompt)
            had = [each for each in step.prompt.items() if ("prompt", each[0]) not in self._having]
            lacked = [each for each in usual.always.items() if is_first and each[0] not in step.prompt]
            for rank, (verb, lines) in enumerate((("had", had), ("lacked", lacked))):
                for line, text in lines:
                    if line in step.page.facts or ("line", line) in self._having:
                        continue
                    title = f"The prompt {verb} {quote(text)}"
                    found = self._at_step(at, Phase.PROMPT, ("prompt", verb, line), title, Cause.PROMPT)
                    is_weak = not is_first or line in in_slots or (varies and verb == "had")
                    yield replace(found, is_weak=is_weak, is_plain=True, rank=rank)
            is_first = False

    def alone(self, reason: str) -> Iterator[Predictor]:
        """With no run that passed, all that can be said is how it ended, and on which page."""
        steps = self._steps
        at = next(
            (at for at in range(len(steps))[-3:] if steps[at].error or steps[at].errors), len(steps) - 1
        )
        if (step := steps[at]).crash:
            yield self._crash(at)
            return
        failure = step.error and f"{step.described} failed: {shorten(step.error, 160)}"
        title = next(iter((step.errors or {}).values()), failure or reason)
        key = ("ending", steps[-1].page.place, without_numbers(title)[:120])
        yield (ending := Predictor(key, title, Cause.PAGE, (at, Phase.SHOWN), step.number))
        for line, text in steps[-1].page.facts.items():
            if reads_as_error(text):
                yield replace(ending, key=(*key, line), title=f"The page showed {quote(text)}", rank=1)

    def _new_lines(self, at: int) -> Iterator[Predictor]:
        page = self._steps[at].page
        usual = self._passing.pages.get(page.place)
        in_slots = usual.in_slots(page.facts) if usual else set()
        last = self._steps[self._last_view[page.place]].page
        is_restless = self._passing.count >= _ENOUGH_PASSES and self._varies_at(page.place)
        for line, text in page.facts.items():
            if 2 * (passed := self._having["line", line]) >= self._passing.count:
                continue
            is_error, stayed = reads_as_error(text), line in last.facts
            since = self._since(self._last_view[page.place], line, is_there=True) if stayed else at
            found = self._on_page(
                since, ("line", line), f"The page showed {quote(text)}", 2 if is_error else 4
            )
            found = replace(found, is_plain=not is_error, needs_company=is_restless and not is_error)
            yield replace(found, passed=passed, is_weak=not stayed or (line in in_slots and not is_error))
            if passed and at == len(self._steps) - 1:  # Passing runs got past it.
                key, title = ("last line", line), f"It ended on a page that showed {quote(text)}"
                yield replace(found, key=key, title=title, passed=self._having[key], is_weak=True)

    def _changed_numbers(self, at: int) -> Iterator[Predictor]:
        for line, text in self._steps[at].page.facts.items():
            key = "exact line", without_ids_and_times(text) if "#" in line else ""
            if key[1] and ("line", line) in self._having and key not in self._having:
                found = self._on_page(at, key, f"The page showed {quote(text)}", 5)
                yield replace(found, is_weak=True, is_plain=True)

    def _omission(self, key: str, needed: NeededAction) -> Predictor | None:
        """Return None if the run never had the chance to take the action."""
        action, position = needed.action, self._passing.position
        other = next((pair for pair in self._done if pair[1].loose == action.loose), None)
        chances = [at for at, each in enumerate(self._steps[: self._end + 1]) if self._offers(each, needed)]
        if not (chances or other):
            return None
        if not other and action.kind is not ActionKind.SET:
            taken = [(at, each) for at in chances for each in self._steps[at].actions]
            last = next((pair for pair in reversed(taken) if pair[1].kind is not ActionKind.LOOK), None)
            is_instead = last and last[1].kind is ActionKind.OTHER and not self._is_usual(last[1])
            other = last if is_instead else None
        going_on = (
            at
            for at, step in enumerate(self._steps)
            for each in step.actions
            if chances
            and at >= chances[0]
            and each.kind is ActionKind.OTHER
            and (step.submits or self._steps[at + 1].page.place != step.page.place)
            and (position[each.loose] > position[key] or (step.submits and action.kind is ActionKind.SET))
        )
        due = next(going_on, None)
        wanted = action.described if key == action.exact else action.described.partition(" with ")[0]
        if other and other[1].loose == action.loose:
            how, title = "other", f"It chose something other than {wanted}"
        elif due is None:
            how, title = "ended", f"It ended without {wanted}"
        else:
            how, title = "skipped", f"It left out {wanted}"
        at = other[0] if other else self._end if due is None else due
        found = self._at_step(at, Phase.OMISSION, (how, key), title)
        if how == "skipped" and any(_SERVER_ERROR.search(each) for each in self._steps[at].errors or ()):
            # The site broke, so the run had no chance to go back to it.
            return replace(found, key=("cut short", key), is_weak=True)
        if action.kind is ActionKind.SET and self._passing.count < _ENOUGH_PASSES:
            found = replace(found, is_weak=not self._matters(action, other[1] if other else None))
        if other:
            detail = f"It chose {other[1].described}, where passing runs chose {wanted}"
            return replace(found, detail=detail, detail_key=other[1].exact)
        if how == "ended" and (loop := next(repeated(self._steps), None)):
            found = replace(
                found, detail=f"It went round in a loop, and ended without {wanted}", detail_key="loop"
            )
            found = replace(found, step=self._steps[loop[0]].number)
        return replace(found, rank=-position[key])

    def _out_of_reach(self, needed: NeededAction) -> Predictor:
        if needed.place in self._last_view:
            title = f"The page never offered {needed.action.described}"
            return self._at_step(
                self._end, Phase.RESULT, ("not offered", needed.action.loose), title, Cause.PAGE
            )
        return self._at_step(
            self._end, Phase.RESULT, ("not reached", needed.place), f"It never came to {needed.place}"
        )

    def _offers(self, step: StepSummary, needed: NeededAction) -> bool:
        label = needed.action.label
        return step.page.place == needed.place and (not label or label in step.page.labels)

    def _matters(self, action: Action, given: Action | None) -> bool:
        """Return whether the last page demands a field, by its state or in an error, or shows its value."""
        page, name = self._steps[-1].page, action.label.strip(" :*").casefold()
        errors = (text for text in page.facts.values() if reads_as_error(text))
        value = given.exact.partition(" = ")[2] if given else ""
        if len(value) > 2 and any(value in text for text in page.facts.values()):
            return True
        return action.label in page.demanded or any(name in text.casefold() for text in errors)

    def _is_usual(self, action: Action) -> bool:
        """Return whether a passing run did it. Its numbers count unless they vary among those runs."""
        needed = self._passing.needed.get(action.loose)
        is_fixed = needed is not None and needed.action.exact in self._passing.needed
        return (("action", action.exact) if is_fixed else ("loose action", action.loose)) in self._having

    def _came_by_a_usual_action(self, at: int) -> bool:
        arrival = self._arrivals[at]
        before = self._steps[arrival - 1].actions if arrival else ()
        return all(self._is_usual(each) and each.kind is not ActionKind.LOOK for each in before)

    def _find_since(self, at: int, line: str, *, is_there: bool) -> int:
        """Return the first of the views of a place, up to this one, that all had the line or lacked it."""
        place = self._steps[at].page.place
        views = (each for each in range(at, -1, -1) if self._steps[each].page.place == place)
        return min(takewhile(lambda each: (line in self._steps[each].page.facts) == is_there, views))

    def _crash(self, at: int) -> Predictor:
        crash = self._steps[at].crash or ""
        key = "crash", without_numbers(crash)
        return Predictor(
            key, f"It crashed with {crash}", Cause.DECISION, (at, Phase.CRASH), self._steps[at].number
        )

    def _on_page(self, at: int, key: Key, title: str, rank: int = 0) -> Predictor:
        step = self._steps[at]
        return Predictor(
            key, title, Cause.PAGE, (at, Phase.SHOWN), step.number, bool(step.actions), rank=rank
        )

    def _at_step(
        self, at: int, phase: Phase, key: Key, title: str, cause: Cause = Cause.DECISION
    ) -> Predictor:
        return Predictor(key, title, cause, (at, phase), self._steps[at].number)
