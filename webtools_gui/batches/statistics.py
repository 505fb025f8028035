"""How sure a pass rate is, and whether two differ by more than chance."""

import math
from collections.abc import Sequence

_Z = 1.959964  # 95%


def wilson(passed: int, runs: int) -> tuple[float, float]:
    if not runs:
        return 0, 1
    middle, spread = passed + _Z**2 / 2, _Z * math.sqrt(passed * (runs - passed) / runs + _Z**2 / 4)
    return max(0, (middle - spread) / (runs + _Z**2)), min(1, (middle + spread) / (runs + _Z**2))


def fisher(passed_a: int, runs_a: int, passed_b: int, runs_b: int) -> float:
    """The chance of a split at least as uneven if the two were alike: Fisher's exact test, two-sided."""

    def log_ways(count: int, chosen: int) -> float:
        return math.lgamma(count + 1) - math.lgamma(chosen + 1) - math.lgamma(count - chosen + 1)

    def chance(of_a: int) -> float:
        return math.exp(
            log_ways(runs_a, of_a) + log_ways(runs_b, passed - of_a) - log_ways(runs_a + runs_b, passed)
        )

    passed = passed_a + passed_b
    chances, seen = map(chance, range(max(0, passed - runs_b), min(runs_a, passed) + 1)), chance(passed_a)
    return min(1, sum(each for each in chances if each <= seen * (1 + 1e-7)))


def holm(chances: Sequence[float]) -> list[float]:
    """Raised for their number, as among twenty tasks one would else differ by chance."""
    adjusted, highest = [0.0] * len(chances), 0.0
    for rank, at in enumerate(sorted(range(len(chances)), key=chances.__getitem__)):
        adjusted[at] = highest = max(highest, min(1, chances[at] * (len(chances) - rank)))
    return adjusted
