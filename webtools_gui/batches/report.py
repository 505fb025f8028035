"""What a batch has come to, read from its runs. It may still be running."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from webtools_gui.batches.failures.explaining import explain
from webtools_gui.batches.failures.grouping import FailureGroup
from webtools_gui.batches.failures.routes import Routes
from webtools_gui.batches.statistics import wilson
from webtools_gui.model.batch import BatchHeader, PlannedTask
from webtools_gui.model.errors import RunError
from webtools_gui.model.model_call import Usage
from webtools_gui.model.run import Run
from webtools_gui.model.verdict import Judgement, Verdict
from webtools_gui.runs.view import RunView
from webtools_gui.stores.protocol import RunReader


@dataclass(frozen=True, slots=True)
class AttemptResult:
    run_id: str
    verdict: Verdict | None = None
    """None until it has ended."""
    steps: int = 0
    usage: Usage = Usage()  # noqa: RUF009 (it is frozen)
    has_begun: bool = False

    @property
    def judgement(self) -> Judgement | None:
        return self.verdict.judgement if self.verdict else None


@dataclass(frozen=True)
class TaskReport:
    task: PlannedTask
    attempts: list[AttemptResult]
    groups: list[FailureGroup] = field(default_factory=list)
    routes: Routes = field(default_factory=Routes)

    def having(self, *judgements: Judgement) -> list[AttemptResult]:
        return [each for each in self.attempts if each.judgement in judgements]

    @property
    def passed(self) -> int:
        return len(self.having(Judgement.PASSED))

    @property
    def runs(self) -> int:
        """How many attempts passed or failed. One that broke says nothing of the agent."""
        return len(self.having(Judgement.PASSED, Judgement.FAILED))

    @property
    def broken(self) -> int:
        return len(self.having(Judgement.BROKEN))

    @property
    def rate(self) -> float:
        return self.passed / self.runs if self.runs else 0

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.passed, self.runs)

    @property
    def usage(self) -> Usage:
        """The usage of all its attempts."""
        return sum((each.usage for each in self.attempts), Usage())

    @property
    def steps(self) -> float:
        return self._mean(lambda each: each.steps)

    @property
    def seconds(self) -> float:
        return self._mean(lambda each: each.verdict.seconds if each.verdict else 0)

    def describe(self) -> str:
        if not self.runs:
            return "no attempt has passed or failed"
        low, high = self.interval
        return f"{self.passed} of {self.runs} passed, {self.rate:.0%} (likely {low:.0%} to {high:.0%})"

    def figures(self) -> str:
        cost = "" if self.usage.cost is None else f", ${self.usage.cost:.4f}"
        spent = f"; {self.usage.tokens:,} tokens{cost} in all" if self.usage.tokens else ""
        return f"{self.steps:.1f} steps and {self.seconds:.1f} s a run{spent}"

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.task.name,
            "model": self.task.model,
            "runs": self.runs,
            "passed": self.passed,
            "broken": self.broken,
            "interval": [round(each, 4) for each in self.interval],
            "steps": round(self.steps, 2),
            "seconds": round(self.seconds, 2),
            "tokens": self.usage.tokens,
            "cost": self.usage.cost,
            "groups": [group.model_dump(mode="json") for group in self.groups],
        }

    def _mean(self, figure: Callable[[AttemptResult], float]) -> float:
        return fmean(map(figure, self.having(Judgement.PASSED, Judgement.FAILED))) if self.runs else 0


@dataclass(frozen=True)
class BatchReport:
    id: str
    tasks: list[TaskReport]
    stopped_by: str | None = None
    """The cap that it reached."""

    def meets(self, min_pass_rate: float = 1) -> bool:
        """Return whether each task has this rate, even if its uncounted attempts would all have failed."""
        return all(task.passed / len(task.attempts) >= min_pass_rate for task in self.tasks)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "tasks": [task.as_json() for task in self.tasks],
            "stopped_by": self.stopped_by,
        }


async def read_batch(
    store: RunReader, batch_id: str, earlier: BatchReport | None = None, *, explained: bool = True
) -> BatchReport:
    """A task that has no new verdict since the `earlier` report is not explained again."""
    header = await store.load_run(batch_id)
    if not isinstance(header, BatchHeader):
        raise RunError(f"There is no batch {batch_id!r}")
    known, tasks = {each.task: each for each in earlier.tasks} if earlier else {}, []
    for task in header.tasks:
        old = known.get(task)
        settled = (
            {each.run_id: each for each in old.having(Judgement.PASSED, Judgement.FAILED)} if old else {}
        )
        ids = (task.run_id(batch_id, number) for number in range(1, task.times + 1))
        report = TaskReport(
            task, [settled.get(each) or _result_of(each, await store.load_run(each)) for each in ids]
        )
        if old and report.runs == old.runs:
            report = TaskReport(task, report.attempts, old.groups, old.routes)
        elif explained:
            report = await _explained(store, report)
        tasks.append(report)
    return BatchReport(batch_id, tasks, header.error)


def _result_of(run_id: str, run: Run | None) -> AttemptResult:
    if run is None:
        return AttemptResult(run_id)
    return AttemptResult(
        run_id, run.verdict, run.steps, run.usage + (run.verdict.wasted if run.verdict else Usage()), True
    )


async def _explained(store: RunReader, report: TaskReport) -> TaskReport:
    """Return the report with its failure groups and routes."""
    passed, failed = [
        [
            RunView(store, run)
            for each in report.having(judgement)
            if (run := await store.load_run(each.run_id))
        ]
        for judgement in (Judgement.PASSED, Judgement.FAILED)
    ]
    return TaskReport(report.task, report.attempts, *await explain(_one_by_one(passed), _one_by_one(failed)))


def _one_by_one(views: list[RunView]) -> Iterator[RunView]:
    """Let go of each once it is read, since a view keeps the pieces of its calls."""
    views.reverse()
    while views:
        yield views.pop()
