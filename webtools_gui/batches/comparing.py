"""Which tasks got better or worse, between two batches or two models."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from webtools_gui.batches.report import BatchReport, TaskReport
from webtools_gui.batches.statistics import fisher, holm
from webtools_gui.model.errors import RunError

_BY_CHANCE = 0.05


@dataclass(frozen=True)
class Comparison:
    a: TaskReport
    b: TaskReport
    p_value: float

    @property
    def change(self) -> str:
        """`better` or `worse` for `b`, if that is more than chance, and else `same` or `unsure`."""
        if self.p_value >= _BY_CHANCE:
            return "same" if self.a.rate == self.b.rate else "unsure"
        return "better" if self.b.rate > self.a.rate else "worse"

    def describe(self) -> str:
        a, b = self.a, self.b
        name = a.task.label if a.task.label == b.task.label else f"{a.task.label} to {b.task.model}"
        meaning = {
            "same": "the same",
            "unsure": f"{'better' if b.rate > a.rate else 'worse'}, but that may be chance",
        }
        said = meaning.get(self.change, f"{self.change}, by more than chance")
        return f"{name}: {a.passed}/{a.runs} to {b.passed}/{b.runs}, {said} (p = {self.p_value:.2g})"

    def as_json(self) -> dict[str, Any]:
        sides = {
            side: {"model": t.task.model, "runs": t.runs, "passed": t.passed}
            for side, t in (("a", self.a), ("b", self.b))
        }
        return {"name": self.a.task.name, **sides, "change": self.change, "p_value": self.p_value}


def compare_batches(a: BatchReport, b: BatchReport | None = None) -> list[Comparison]:
    """The tasks that both have or, of one batch, each task's first model with its others."""
    pairs = model_pairs(a) if b is None else [(x, y) for x in a.tasks if (y := _counterpart(x, a, b))]
    if not pairs:
        raise RunError("The batches have no task in common" if b else f"No task of {a.id!r} has two models")
    chances = holm([fisher(x.passed, x.runs, y.passed, y.runs) for x, y in pairs])
    return [Comparison(x, y, chance) for (x, y), chance in zip(pairs, chances, strict=True)]


def model_pairs(batch: BatchReport) -> list[tuple[TaskReport, TaskReport]]:
    named = ([*same] for _, same in groupby(batch.tasks, lambda each: each.task.name))
    return [(first, other) for first, *others in named for other in others]


def _counterpart(task: TaskReport, own: BatchReport, other: BatchReport) -> TaskReport | None:
    """Return the same task in the other batch.

    With its model or, where each batch has the task once, with whichever it has there.
    """
    here, there = (
        [each for each in batch.tasks if each.task.name == task.task.name] for batch in (own, other)
    )
    return next(
        (each for each in there if each.task.model == task.task.model or len(here) == len(there) == 1), None
    )
