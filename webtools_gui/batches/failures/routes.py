"""All attempts at a task as one graph of pages and actions."""

from dataclasses import dataclass
from itertools import pairwise

from webtools_gui.batches.failures.step_summaries import StepSummary


@dataclass
class PageNode:
    """A page, as many actions from the start as `depth`."""

    depth: int
    place: str
    title: str


@dataclass
class ActionEdge:
    """An action from one page to the next."""

    start: tuple[int, str]
    end: tuple[int, str]
    described: str
    run_id: str
    """One that went this way: a failed one, if any parted here."""
    step: int
    runs: int = 0
    passed: int = 0
    divergences: int = 0
    """How many failed runs left the passing ones here."""


class Routes:
    def __init__(self) -> None:
        self.stations: dict[tuple[int, str], PageNode] = {}
        self.legs: dict[tuple[tuple[int, str], str | None, tuple[int, str]], ActionEdge] = {}

    def add(self, run_id: str, summaries: list[StepSummary], parted_at: int | None) -> None:
        """`parted_at` is None for a run that passed."""
        for depth, (each, following) in enumerate(pairwise(summaries)):
            start, end = self._station(depth, each), self._station(depth + 1, following)
            leg = self.legs.setdefault(
                (start, each.action, end), ActionEdge(start, end, each.described, run_id, each.number)
            )
            leg.runs += 1
            leg.passed += parted_at is None
            if parted_at is not None and min(parted_at, summaries[-1].number) == each.number:
                leg.run_id, leg.divergences = leg.run_id if leg.divergences else run_id, leg.divergences + 1

    def _station(self, depth: int, summary: StepSummary) -> tuple[int, str]:
        key = depth, summary.page.place
        self.stations.setdefault(key, PageNode(depth, summary.page.place, summary.page.title))
        return key
