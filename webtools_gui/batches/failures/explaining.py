"""The failure groups of some stored runs, and the difference that matters between two."""

from collections.abc import Iterable
from typing import NamedTuple

from webtools_gui.analysis.diff import Cause
from webtools_gui.batches.failures.grouping import FailedRun, FailureGroup, group_failures
from webtools_gui.batches.failures.passing import PassingRuns
from webtools_gui.batches.failures.predictors import predictors_of
from webtools_gui.batches.failures.routes import Routes
from webtools_gui.batches.failures.step_summaries import StepSummaryReader
from webtools_gui.model.batch import member_ids_of
from webtools_gui.model.run import Run
from webtools_gui.model.verdict import Judgement
from webtools_gui.runs.view import RunView

_MOST_ATTEMPTS = 200
"""How many of its batch's attempts are read to compare two."""


class MainDifference(NamedTuple):
    """What sets a run apart from the other, once their detours and their order are set aside."""

    side: str
    """`A` or `B`: the run that has it."""
    step: int
    cause: Cause
    title: str
    evidence: str
    is_before: bool

    def describe(self) -> str:
        return f"What matters, at step {self.step} of {self.side}: {self.title} ({self.evidence})."


async def explain(passed: Iterable[RunView], failed: Iterable[RunView]) -> tuple[list[FailureGroup], Routes]:
    """Each run is read once, and only one run's pages are in memory at a time."""
    reader, passing, routes, runs, paths = StepSummaryReader(), PassingRuns(), Routes(), {}, {}
    for view in passed:
        passing.add(view.run.id, summaries := await reader.read(view))
        routes.add(view.run.id, summaries, has_passed=True)
    for view in failed:
        summaries, verdict = await reader.read(view), view.run.verdict
        reason = verdict.reason if verdict else ""
        predictors = predictors_of(summaries, passing, reason)
        runs[view.run.id] = FailedRun(predictors, reason, summaries[-1].number, passing.peer_of(summaries))
        paths[view.run.id] = routes.add(view.run.id, summaries, has_passed=False)
    groups = group_failures(runs, passing.count)
    for group in groups:
        for run_id, step in zip(group.run_ids, group.steps, strict=True):
            if group.differed and (path := paths[run_id]):
                path[max(min(step, len(path)), 1) - 1].blame(run_id, step)
    return groups, routes


async def main_difference(a: RunView, b: RunView) -> MainDifference | None:
    """Return what sets the run that failed apart, or else B. Two attempts of a batch use its evidence."""
    is_swapped = _has(a.run, Judgement.FAILED) and not _has(b.run, Judgement.FAILED)
    good, bad = (b, a) if is_swapped else (a, b)
    others = [each for each in await _siblings(good, bad) if each.run.id not in (good.run.id, bad.run.id)]
    groups, _ = await explain(
        [good, *(each for each in others if _has(each.run, Judgement.PASSED))],
        [bad, *(each for each in others if _has(each.run, Judgement.FAILED))],
    )
    group = next(each for each in groups if bad.run.id in each.run_ids)
    if group.differed is None:
        return None
    side, title, evidence = "A" if is_swapped else "B", group.title, group.evidence
    if not others:
        title = title.replace("passing runs", "B" if is_swapped else "A")
        evidence = "judged from these two runs alone"
    return MainDifference(side, group.step_in(bad.run.id), group.differed, title, evidence, group.is_before)


def _has(run: Run, judgement: Judgement) -> bool:
    return run.standing_verdict is not None and run.standing_verdict.judgement is judgement


async def _siblings(good: RunView, bad: RunView) -> list[RunView]:
    """Return the attempts at their task, if one passed it and the other failed."""
    task = bad.run.id.rpartition("/")[0]
    is_pair = _has(good.run, Judgement.PASSED) and _has(bad.run, Judgement.FAILED)
    if not (is_pair and task and good.run.id.rpartition("/")[0] == task):
        return []
    parts = task.split("/")  # A batch's id and a task's name may both have slashes.
    headers = [await bad.reader.load_run("/".join(parts[:count])) for count in range(1, len(parts))]
    ids = [
        each
        for header in headers
        if header
        for each in member_ids_of(header)
        if each.rpartition("/")[0] == task
    ]
    runs = [await bad.reader.load_run(each) for each in ids[:_MOST_ATTEMPTS]]
    return [RunView(bad.reader, run) for run in runs if run]
