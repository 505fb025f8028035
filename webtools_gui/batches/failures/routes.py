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
    """One that went this way: a failed one, if any diverged here."""
    step: int
    runs: int = 0
    passed: int = 0
    divergences: int = 0
    """How many failed runs have their cause here."""

    def blame(self, run_id: str, step: int) -> None:
        if not self.divergences:
            self.run_id, self.step = run_id, step
        self.divergences += 1


class Routes:
    def __init__(self) -> None:
        self.nodes: dict[tuple[int, str], PageNode] = {}
        self.edges: dict[tuple[tuple[int, str], str, tuple[int, str]], ActionEdge] = {}

    def add(self, run_id: str, summaries: list[StepSummary], *, has_passed: bool) -> list[ActionEdge]:
        """Add a run's route, and return its edges."""
        path = []
        for depth, (each, following) in enumerate(pairwise(summaries)):
            start, end = self._page_node(depth, each), self._page_node(depth + 1, following)
            key = start, " ".join(action.exact for action in each.actions), end
            path.append(
                edge := self.edges.setdefault(
                    key, ActionEdge(start, end, each.described, run_id, each.number)
                )
            )
            edge.runs += 1
            edge.passed += has_passed
        return path

    def _page_node(self, depth: int, summary: StepSummary) -> tuple[int, str]:
        key = depth, summary.page.place
        self.nodes.setdefault(key, PageNode(depth, summary.page.place, summary.page.title))
        return key
