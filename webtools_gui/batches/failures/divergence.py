"""Where a failed run leaves the routes of the runs that passed, and what is different there."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from webtools_gui.analysis.diff import Cause
from webtools_gui.batches.failures.step_summaries import Facts, StepSummary
from webtools_gui.matching.volatile import without_numbers
from webtools_gui.model.text import quote, shorten

_MAX_EVIDENCE = 60


@dataclass(frozen=True)
class Divergence:
    step: int
    differed: Cause
    kind: str
    """Two divergences of different kinds never have one cause."""
    evidence: Facts
    """The lines that set it apart. Those of one cause are mostly the same."""
    title: str = ""
    """Unless it is made from the evidence."""
    peer: str | None = None
    """A run that passed, and came as far by the same route."""
    is_before: bool = False
    """Whether it shows on the page before the step."""


class _Baseline:
    """The lines that passing runs had at one point, and where those varied among them."""

    def __init__(self) -> None:
        self.count = 0
        self.always: Facts = {}
        self._samples: list[list[str]] = []
        self._room: Counter[str] | None = None

    def add(self, facts: Facts) -> None:
        self.always = (
            {key: text for key, text in self.always.items() if key in facts} if self.count else dict(facts)
        )
        self.count += 1
        if len(self._samples) < 12 and list(facts) not in self._samples:
            self._samples.append(list(facts))

    def unusual(self, facts: Facts, known: set[str]) -> Facts:
        """Return what is unusual in a page or a prompt.

        Its new lines, but for those that fill a gap in which passing runs vary too, such as an advert's.
        """
        if self._room is None:
            self._room = Counter()
            for sample in self._samples:
                self._room |= Counter({after: len(gap) for after, gap in self._gaps(sample).items()})
        gaps = self._gaps(list(facts))
        crowded = (key for after, gap in gaps.items() if len(gap) > self._room[after] for key in gap)
        return {key: facts[key] for key in crowded if key not in known}

    def _gaps(self, lines: list[str]) -> dict[str, list[str]]:
        gaps: defaultdict[str, list[str]] = defaultdict(list)
        after = ""
        for line in lines:
            if line in self.always:
                after = line
            else:
                gaps[after].append(line)
        return gaps


@dataclass
class _RouteNode:
    """A point that passing runs reached by the same actions."""

    run_id: str
    pages: defaultdict[str, _Baseline] = field(default_factory=lambda: defaultdict(_Baseline))
    """By their place."""
    prompts: _Baseline = field(default_factory=_Baseline)
    ways: dict[str | None, "_RouteEdge"] = field(default_factory=dict)


@dataclass
class _RouteEdge:
    first: StepSummary
    leads_to: _RouteNode
    count: int = 0
    is_exact: bool = True
    """Whether every passing run did the very same, numbers and all."""
    may_fail: bool = False


class PassingRoutes:
    def __init__(self) -> None:
        self._start: _RouteNode | None = None
        self._known: set[str] = set()

    def add(self, run_id: str, summaries: list[StepSummary]) -> None:
        fork = self._start = self._start or _RouteNode(run_id)
        for each in summaries:
            fork.pages[each.page.place].add(each.page.facts)
            if each.prompt is not None:
                fork.prompts.add(each.prompt)
            self._known.update(each.page.facts, each.errors or (), each.prompt or ())
            way = fork.ways.get(each.action) or fork.ways.setdefault(
                each.action, _RouteEdge(each, _RouteNode(run_id))
            )
            way.count += 1
            way.is_exact &= each.exact_action == way.first.exact_action
            way.may_fail |= each.error is not None
            fork = way.leads_to

    def divergence_of(self, summaries: list[StepSummary], reason: str) -> Divergence:
        """Return where a failed run diverges. `reason` is that of its verdict."""
        if (fork := self._start) is None:
            return _without_passing_runs(summaries, reason)
        for each, following in zip(summaries, [*summaries[1:], None], strict=True):
            way = fork.ways.get(each.action)
            if divergence := self._by_page(fork, each):
                return replace(divergence, is_before=each.action is not None)
            if each.crash:
                return _by_crash(each, fork.run_id)
            if way is None or (
                way.is_exact and way.count > 1 and each.exact_action != way.first.exact_action
            ):
                return self._by_prompt(fork, each) or _by_decision(fork, each)
            if errors := {key: text for key, text in (each.errors or {}).items() if key not in self._known}:
                evidence = following and self._evidence_at(way.leads_to, following)
                return Divergence(
                    each.number,
                    Cause.PAGE,
                    repr(sorted(errors)),
                    evidence or {},
                    next(iter(errors.values())),
                    fork.run_id,
                )
            if each.error and not way.may_fail:
                late = following and self._by_page(fork, StepSummary(each.number, following.page))
                title = f"{each.described} failed: {shorten(each.error, 160)}"
                return late or Divergence(
                    each.number,
                    Cause.PAGE,
                    f"{each.action} {without_numbers(each.error)[:80]}",
                    {},
                    title,
                    fork.run_id,
                )
            fork = way.leads_to
        return Divergence(summaries[-1].number, Cause.PAGE, without_numbers(reason), {}, reason, fork.run_id)

    def _evidence_at(self, fork: _RouteNode, summary: StepSummary) -> Facts:
        usual = fork.pages.get(summary.page.place) or _Baseline()
        return dict([*usual.unusual(summary.page.facts, self._known).items()][:_MAX_EVIDENCE])

    def _by_page(self, fork: _RouteNode, summary: StepSummary) -> Divergence | None:
        page, number = summary.page, summary.number
        if evidence := self._evidence_at(fork, summary):
            return Divergence(number, Cause.PAGE, f"shows at {page.place}", evidence, peer=fork.run_id)
        if (usual := fork.pages.get(page.place)) is None:
            return Divergence(
                number,
                Cause.PAGE,
                f"is at {page.place}",
                {},
                f"It came to {page.place or 'no page'}",
                fork.run_id,
            )
        if lacking := {key: text for key, text in usual.always.items() if key not in page.facts}:
            title = f"The page lacked {quote(next(iter(lacking.values())))}"
            return Divergence(number, Cause.PAGE, f"lacks at {page.place}", lacking, title, fork.run_id)
        return None

    def _by_prompt(self, fork: _RouteNode, summary: StepSummary) -> Divergence | None:
        if summary.prompt is None or not fork.prompts.count:
            return None
        of_page = self._known | summary.page.facts.keys()
        if evidence := fork.prompts.unusual(summary.prompt, of_page):
            title = f"The prompt had {quote(next(iter(evidence.values())))}"
        elif evidence := {
            key: text for key, text in fork.prompts.always.items() if key not in summary.prompt
        }:
            title = f"The prompt lacked {quote(next(iter(evidence.values())))}"
        return (
            Divergence(summary.number, Cause.PROMPT, "prompt", evidence, title, fork.run_id)
            if evidence
            else None
        )


def _by_decision(fork: _RouteNode, summary: StepSummary) -> Divergence:
    usual = max(fork.ways.values(), key=lambda way: way.count)
    chosen, others = (
        f"chose {each.described}" if each.action else "ended" for each in (summary, usual.first)
    )
    number = summary.number + (summary.action is None)
    kind = f"{summary.action} for {usual.first.action}"
    return Divergence(
        number, Cause.DECISION, kind, {}, f"It {chosen}, where passing runs {others}", usual.leads_to.run_id
    )


def _by_crash(summary: StepSummary, peer: str | None) -> Divergence:
    crash = summary.crash or ""
    return Divergence(
        summary.number, Cause.DECISION, without_numbers(crash), {}, f"It crashed with {crash}", peer
    )


def _without_passing_runs(summaries: list[StepSummary], reason: str) -> Divergence:
    """Return a failed run's divergence.

    With no run that passed, all that can be said is where it first went wrong, and on which page.
    """
    at = next((each for each in summaries if each.error or each.errors), summaries[-1])
    if at.crash:
        return _by_crash(at, None)
    title = next(
        iter((at.errors or {}).values()),
        f"{at.described} failed: {shorten(at.error, 160)}" if at.error else reason,
    )
    kind = repr((at.page.place, at.action, sorted(at.errors or ()), without_numbers(at.error or reason)[:80]))
    return Divergence(at.number, Cause.PAGE, kind, dict([*at.page.facts.items()][:_MAX_EVIDENCE]), title)
