"""All attempts at a task as one graph of pages and actions."""

from dataclasses import dataclass
from itertools import pairwise

from webtools_gui.batches.explaining.footprints import Footprint


@dataclass
class Station:
    """A page, as many actions from the start as `depth`."""

    depth: int
    place: str
    title: str


@dataclass
class Leg:
    """An action from one page to the next."""

    start: tuple[int, str]
    end: tuple[int, str]
    described: str
    run_id: str
    """One that went this way: a failed one, if any parted here."""
    step: int
    runs: int = 0
    passed: int = 0
    partings: int = 0
    """How many failed runs left the passing ones here."""


class Routes:
    def __init__(self) -> None:
        self.stations: dict[tuple[int, str], Station] = {}
        self.legs: dict[tuple[tuple[int, str], str | None, tuple[int, str]], Leg] = {}

    def add(self, run_id: str, footprints: list[Footprint], parted_at: int | None) -> None:
        """`parted_at` is None for a run that passed."""
        for depth, (each, following) in enumerate(pairwise(footprints)):
            start, end = self._station(depth, each), self._station(depth + 1, following)
            leg = self.legs.setdefault(
                (start, each.action, end), Leg(start, end, each.described, run_id, each.number)
            )
            leg.runs += 1
            leg.passed += parted_at is None
            if parted_at is not None and min(parted_at, footprints[-1].number) == each.number:
                leg.run_id, leg.partings = leg.run_id if leg.partings else run_id, leg.partings + 1

    def _station(self, depth: int, footprint: Footprint) -> tuple[int, str]:
        key = depth, footprint.page.place
        self.stations.setdefault(key, Station(depth, footprint.page.place, footprint.page.title))
        return key
