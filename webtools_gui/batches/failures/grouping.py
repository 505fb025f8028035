"""Failed runs that share a cause: take the best predictor, set its runs aside, and repeat."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from webtools_gui.analysis.diff import Cause
from webtools_gui.batches.failures.passing import Key
from webtools_gui.batches.failures.predictors import Phase, Predictor
from webtools_gui.batches.statistics import fisher
from webtools_gui.matching.volatile import without_numbers
from webtools_gui.model.base import Value
from webtools_gui.model.text import counted

_MOST_VARIANTS = 4
"""More wordings than this are one page with a part that is drawn at random, and not so many causes."""
_SURE, _VERY_SURE = 0.05, 0.01
_MOST_GROUPS = 200
_FROM_THE_PAGE = (Phase.ABSENT, Phase.RESULT)
"""What new words on a page can explain in one run alone: a control that is gone, or does not work."""


class FailureGroup(Value):
    title: str
    count: int
    step: int
    """Where the cause shows in the first of its runs."""
    differed: Cause | None
    """None if nothing sets its runs apart."""
    run_ids: tuple[str, ...]
    evidence: str = ""
    """Such as `in 8 of 24 failed runs, and 0 of 36 that passed`."""
    is_sure: bool = False
    """Whether the runs are enough to rule out chance."""
    steps: tuple[int, ...] = ()
    """Where the cause shows in each run."""
    pair: tuple[str, str] | None = None
    """A run that passed and one of these, to open in Diff."""
    is_before: bool = False
    """Whether the cause shows on the page before that step."""

    def step_in(self, run_id: str) -> int:
        return self.steps[self.run_ids.index(run_id)]


class FailedRun(NamedTuple):
    predictors: dict[Key, Predictor]
    reason: str
    steps: int
    peer: str | None
    """The passing run that is most like it."""


def group_failures(runs: Mapping[str, FailedRun], passed: int) -> list[FailureGroup]:
    """Return the groups, the largest first. `passed` is how many runs passed."""
    groups = _Grouping(runs, passed).groups()
    return sorted(groups, key=lambda group: (group.differed is None, -group.count, group.step, group.title))


class _Grouping:
    def __init__(self, runs: Mapping[str, FailedRun], passed: int) -> None:
        self._runs, self._passed = runs, passed
        self._failed = Counter(key for run in runs.values() for key in run.predictors)
        self._left = dict(runs)
        self._chance = cache(lambda failing, passing: fisher(failing, len(runs), passing, passed))

    def groups(self) -> Iterator[FailureGroup]:
        for _ in range(_MOST_GROUPS):
            if (key := self._best()) is None:
                break
            tried = {key}
            while (earlier := self._cause_of(key, self._holders(key))) and earlier not in tried:
                tried.add(key := earlier)
            members = self._holders(key)
            for part in self._variants(key, members):
                cause = self._cause_of(key, part, covers_all=True) if len(part) < len(members) else None
                yield self._group(cause or key, part)
            for run_id in members:
                del self._left[run_id]
        by_reason: defaultdict[str, list[str]] = defaultdict(list)
        for run_id, run in self._left.items():
            by_reason[without_numbers(run.reason)].append(run_id)
        yield from map(self._unexplained, by_reason.values())

    def _holders(self, key: Key) -> list[str]:
        return [run_id for run_id, run in self._left.items() if key in run.predictors]

    def _is_significant(self, each: Predictor, level: float) -> bool:
        failed = self._failed[each.key]
        is_commoner = failed * self._passed > each.passed * len(self._runs)
        return is_commoner and self._chance(failed, each.passed) < level

    def _best(self) -> Key | None:
        """Return the predictor that covers most of the runs that are left."""
        found: defaultdict[Key, list[Predictor]] = defaultdict(list)
        for run in self._left.values():
            for key, each in run.predictors.items():
                found[key].append(each)

        def merit(held: list[Predictor]) -> tuple[object, ...] | None:
            first = held[0]
            is_strong = not first.passed and 2 * sum(each.is_weak for each in held) <= len(held)
            is_most = not first.passed and len(held) > 1 and 2 * len(held) > len(self._left)
            if is_strong and (len(held) > 1 or not first.needs_company):
                tier = 0 if len(held) > 1 else 2
            elif len(held) > 1 and self._is_significant(first, _VERY_SURE) and len(held) > 2 * first.passed:
                tier = 1
            elif is_most or (not first.passed and len(self._runs) == 1 and self._passed < 2):
                tier = 3
            else:
                return None
            return tier, first.passed - len(held), tier > 1 and first.is_plain, first.time, first.rank

        merits = {key: worth for key, held in found.items() if (worth := merit(held))}
        return min(merits, key=merits.__getitem__, default=None)

    def _cause_of(self, key: Key, members: list[str], *, covers_all: bool = False) -> Key | None:
        """Return a predictor that comes before `key` in some of its runs, too often to be chance."""
        earlier: defaultdict[Key, list[Predictor]] = defaultdict(list)
        for run_id in members:
            predictors = self._runs[run_id].predictors
            for each in predictors.values():
                if each.time < predictors[key].time:
                    earlier[each.key].append(each)

        here = Counter(each for run_id in members for each in self._runs[run_id].predictors)

        def is_credible(held: list[Predictor]) -> bool:
            first = held[0]
            if len(held) < (len(members) if covers_all else min(2, len(members))):
                return False
            effect = self._runs[members[0]].predictors[key]
            if (
                len(held) == 1
                and first.is_plain
                and (first.needs_company or effect.time[1] not in _FROM_THE_PAGE)
            ):
                return False
            # What comes by chance is spread over the failures of every cause.
            is_concentrated = here[first.key] >= 0.7 * (self._failed[first.key] + first.passed)
            if first.passed or 2 * sum(each.is_weak for each in held) > len(held):
                return is_concentrated and self._is_significant(first, _VERY_SURE)
            return is_concentrated or (len(held) > 2 and self._is_significant(first, _SURE))

        credible = filter(is_credible, earlier.values())
        best = min(credible, key=lambda held: (-len(held), held[0].time, held[0].rank), default=None)
        return best[0].key if best else None

    def _beside(self, key: Key, run_id: str) -> list[Predictor]:
        """Return what a run's page had at the same moment as `key`."""
        predictors = self._runs[run_id].predictors
        own = predictors[key]
        alike = (
            each for each in predictors.values() if each.time == own.time and each.differed is Cause.PAGE
        )
        return [own, *(each for each in alike if not (each.is_weak or each.passed))]

    def _variants(self, key: Key, members: list[str]) -> list[list[str]]:
        """Split runs by what else they had at that moment, if that makes only a few kinds."""
        marks = {
            run_id: {(each.key, each.detail_key) for each in self._beside(key, run_id)} for run_id in members
        }
        support = Counter(mark for each in marks.values() for mark in each)
        is_page = self._runs[members[0]].predictors[key].differed is Cause.PAGE
        for least in (1 if is_page else 2, 2, len(members) // _MOST_VARIANTS + 1):
            variants: defaultdict[frozenset[object], list[str]] = defaultdict(list)
            for run_id, own in marks.items():
                variants[frozenset(mark for mark in own if support[mark] >= least)].append(run_id)
            # Where each run has words of its own, two that have the same do so by chance.
            if len(variants) <= _MOST_VARIANTS and (least == 1 or self._are_few(marks, support, least)):
                return list(variants.values())
        return [members]

    @staticmethod
    def _are_few(
        marks: Mapping[str, set[tuple[Key, str]]], support: Counter[tuple[Key, str]], least: int
    ) -> bool:
        """Return whether most runs have a variant, or else nothing of their own."""
        shared = {mark for mark, count in support.items() if least <= count < len(marks)}
        odd = sum(not own & shared and any(support[mark] < least for mark in own) for own in marks.values())
        return 3 * odd <= len(marks)

    def _group(self, key: Key, members: list[str]) -> FailureGroup:
        first = self._runs[members[0]]
        shared = set.intersection(*({each.key for each in self._beside(key, run_id)} for run_id in members))
        telling = min(
            (each for each in self._beside(key, members[0]) if each.key in shared),
            key=lambda each: (self._failed[each.key], each.rank, 0 if each.is_plain else -len(each.title)),
        )
        own = [self._runs[run_id].predictors[telling.key] for run_id in members]
        has_one_detail = telling.detail and len({each.detail_key for each in own}) == 1
        failed = self._failed[telling.key]
        if has_one_detail:
            held = (run.predictors.get(telling.key) for run in self._runs.values())
            failed = sum(each is not None and each.detail_key == telling.detail_key for each in held)
        is_sure = bool(self._passed) and self._chance(failed, telling.passed) < _SURE
        evidence = f"in {failed} of {counted(len(self._runs), 'failed run')}"
        if self._passed:
            evidence += f", and {telling.passed} of {self._passed} that passed"
            evidence += "" if is_sure else "; too few runs to be sure"
        else:
            evidence += "; no run passed, so this is how they ended, and may not be the cause"
        return FailureGroup(
            title=telling.detail if has_one_detail else telling.title,
            count=len(members),
            step=telling.step,
            differed=telling.differed,
            run_ids=tuple(members),
            evidence=evidence,
            is_sure=is_sure,
            steps=tuple(each.step for each in own),
            pair=(first.peer, members[0]) if first.peer else None,
            is_before=telling.is_before,
        )

    def _unexplained(self, members: list[str]) -> FailureGroup:
        first = self._runs[members[0]]
        return FailureGroup(
            title=first.reason,
            count=len(members),
            step=first.steps,
            differed=None,
            run_ids=tuple(members),
            evidence=f"nothing that was recorded sets these apart from the {self._passed} that passed",
            steps=tuple(self._runs[run_id].steps for run_id in members),
            pair=(first.peer, members[0]) if first.peer else None,
        )
