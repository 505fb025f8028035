"""Failed runs that share a cause."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from webtools_gui.analysis.diff import Cause
from webtools_gui.batches.failures.divergence import Divergence
from webtools_gui.model.base import Value
from webtools_gui.model.text import quote

_Member = tuple[str, Divergence]

_MOST_VARIANTS = 3
"""More wordings than this are one page with a part that is drawn at random, and not so many causes."""
_MOST_CLUSTERS = 50


class FailureGroup(Value):
    title: str
    count: int
    step: int
    """Where its runs first diverge from those that passed."""
    differed: Cause
    run_ids: tuple[str, ...]
    pair: tuple[str, str] | None = None
    """A run that passed and one of these, to open in Diff."""
    is_before: bool = False
    """Whether the cause shows on the page before that step."""


def group_failures(divergences: Iterable[_Member]) -> list[FailureGroup]:
    """The largest first."""
    kinds: defaultdict[str, list[_Member]] = defaultdict(list)
    for run_id, divergence in divergences:
        kinds[divergence.kind].append((run_id, divergence))
    groups = [
        _group(part, alike)
        for each in kinds.values()
        for alike in _clusters(each)
        for part in _variants(alike)
    ]
    return sorted(groups, key=lambda group: (-group.count, group.step, group.title))


def _clusters(members: list[_Member]) -> list[list[_Member]]:
    """Cluster the runs that have most of their evidence in common. What one run alone has is ignored."""
    support = Counter(key for _, divergence in members for key in divergence.evidence)
    clusters: list[tuple[set[str], list[_Member]]] = []
    for member in members:
        evidence = {key for key in member[1].evidence if support[key] > 1} or set(member[1].evidence)
        alike = (
            held
            for known, held in clusters[:_MOST_CLUSTERS]
            if 2 * len(evidence & known) >= min(len(evidence), len(known)) + bool(evidence | known)
        )
        if (cluster := next(alike, None)) is None:
            clusters.append((evidence, cluster := []))
        cluster.append(member)
    return [held for _, held in clusters]


def _variants(members: list[_Member]) -> Iterator[list[_Member]]:
    """Split by the evidence that a part of them share, if those make only a few kinds of page."""
    support = Counter(key for _, divergence in members for key in divergence.evidence)
    for least in (1, 2, len(members) // _MOST_VARIANTS + 1):
        variants: defaultdict[frozenset[str], list[_Member]] = defaultdict(list)
        for member in members:
            variants[frozenset(key for key in member[1].evidence if support[key] >= least)].append(member)
        common = frozenset.intersection(*variants)
        if len(variants) <= _MOST_VARIANTS and (least == 1 or common not in variants):
            yield from variants.values()
            return
    yield members


def _group(members: list[_Member], cluster: list[_Member]) -> FailureGroup:
    (run_id, first), divergences = members[0], [divergence for _, divergence in members]
    step = Counter(divergence.step for divergence in divergences).most_common(1)[0][0]
    # The sign that all of these have, and that fewest of their look-alikes do.
    here, around = (
        Counter(key for _, divergence in each for key in divergence.evidence) for each in (members, cluster)
    )
    telling = max(first.evidence, key=lambda key: (here[key], -around[key]), default=None)
    shown = "" if telling is None else f"showed {quote(first.evidence[telling])}"
    is_split = len(members) < len(cluster)
    title = f"{first.title}, and the page {shown}" if first.title and is_split and shown else first.title
    return FailureGroup(
        title=title or f"The page {shown}",
        count=len(members),
        step=step,
        differed=first.differed,
        run_ids=tuple(each for each, _ in members),
        pair=(first.peer, run_id) if first.peer else None,
        is_before=first.is_before,
    )
