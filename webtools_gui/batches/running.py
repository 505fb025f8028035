"""Running a batch: each task so many times, so many at once, until all are done or a cap is reached."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial

from webtools_gui.batches.attempts import OPTIONS, TaskAttempt, is_settled, make_attempt
from webtools_gui.batches.caps import cap_reached, uncounted_attempt, uncounted_models
from webtools_gui.batches.cluster import on_cluster
from webtools_gui.batches.report import BatchReport, read_batch
from webtools_gui.batches.tasks import Task, Tasks
from webtools_gui.model.batch import BatchHeader, PlannedTask
from webtools_gui.model.errors import RunError
from webtools_gui.model.model_call import Usage
from webtools_gui.model.run import Run, StopReason, now
from webtools_gui.model.text import quote
from webtools_gui.model.verdict import Judgement
from webtools_gui.runs.journal import new_run_id
from webtools_gui.stores.registry import absolute_url, default_store_url
from webtools_gui.workbench import Workbench

_RETRY_SECONDS = (0.5, 2)
"""The pause before each further try of an attempt that broke."""


@dataclass
class Progress:
    total: int
    passed: int = 0
    failed: int = 0
    broken: int = 0
    usage: Usage = Usage()  # noqa: RUF009 (it is frozen)
    warnings: tuple[str, ...] = ()

    @property
    def done(self) -> int:
        return self.passed + self.failed + self.broken

    def count(self, run: Run) -> None:
        assert run.verdict is not None
        self.passed += run.verdict.judgement is Judgement.PASSED
        self.failed += run.verdict.judgement is Judgement.FAILED
        self.broken += run.verdict.judgement is Judgement.BROKEN
        self.usage += run.usage + run.verdict.wasted


async def run_batch(
    tasks: Tasks,
    *,
    times: int | None = None,
    jobs: int = 1,
    store: str | None = None,
    batch_id: str | None = None,
    cluster: str | None = None,
    cdp_url: str | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> BatchReport:
    """Run the attempts that the batch with this id lacks, and explain them all."""
    store, batch_id = absolute_url(store or default_store_url()), batch_id or new_run_id()
    async with Workbench(OPTIONS, store=store, cdp_url=cdp_url) as host:
        await fill_batch(
            host,
            tasks,
            batch_id,
            times=times,
            jobs=jobs,
            store_url=store,
            cluster=cluster,
            on_progress=on_progress,
        )
        return await read_batch(await host.store(), batch_id)


async def fill_batch(
    host: Workbench,
    tasks: Tasks,
    batch_id: str,
    *,
    times: int | None = None,
    jobs: int = 1,
    store_url: str | None = None,
    cluster: str | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> None:
    """The same on the browser and in the store of `host`, whose URL is `store_url`."""
    is_shared = (
        store_url is not None and not store_url.lower().startswith("memory:") and ":memory:" not in store_url
    )
    if not is_shared and (cluster or any(task.command for task in tasks.task)):
        raise RunError("Programs and workers are other processes, so they need a store that is not in memory")
    store = await host.store()
    async with AsyncExitStack() as closing:
        await closing.enter_async_context(store.lease(batch_id))
        earlier = await store.load_run(batch_id)
        if not isinstance(earlier, BatchHeader | None):
            raise RunError(f"{batch_id!r} is the id of a run. Choose another")
        plan = _plan(tasks, times, earlier)
        header = _header_for(batch_id, earlier, [each for _, each in plan])
        make: Callable[[TaskAttempt], Awaitable[Run]] = partial(make_attempt, host=host)
        if cluster:
            make = await closing.enter_async_context(on_cluster(cluster))
        await store.save_run(header)
        progress, settled = Progress(sum(each.times for _, each in plan)), set[str]()
        for attempt in _attempts(batch_id, tasks, plan, store_url):
            if (run := await store.load_run(attempt.run_id)) and is_settled(run):
                progress.count(run)
                settled.add(run.id)
        progress.warnings = await asyncio.to_thread(uncounted_models, tasks, plan)
        on_progress(progress)
        waiting = (each for each in _attempts(batch_id, tasks, plan, store_url) if each.run_id not in settled)

        async def work() -> None:
            while not cap_reached(tasks, progress.usage) and (attempt := next(waiting, None)):
                run = await make(attempt)
                for pause in _RETRY_SECONDS:
                    spent = progress.usage + run.usage + (run.verdict.wasted if run.verdict else Usage())
                    if is_settled(run) or cap_reached(tasks, spent):
                        break
                    await asyncio.sleep(pause)
                    run = await make(attempt)
                progress.count(run)
                warnings = uncounted_attempt(tasks, attempt.task, run.usage)
                progress.warnings = tuple(dict.fromkeys((*progress.warnings, *warnings)))
                on_progress(progress)

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(jobs):
                    group.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        cap = cap_reached(tasks, progress.usage) if progress.done < progress.total else None
        ending = {"error": cap, "stop_reason": None if cap else StopReason.STOPPED}
        await store.save_run(
            header.model_copy(update={"usage": progress.usage, "updated_at": now(), **ending})
        )


def _plan(tasks: Tasks, times: int | None, earlier: BatchHeader | None) -> list[tuple[Task, PlannedTask]]:
    """Return the planned tasks.

    Unless it is given `times`, a batch that goes on has no fewer attempts than it had.
    """
    had = {each.name: each.times for each in earlier.tasks} if earlier else {}
    return [
        (task, each)
        for task in tasks.task
        for each in task.planned(times or max(task.times or tasks.times, had.get(task.name, 0)))
    ]


def _header_for(batch_id: str, earlier: BatchHeader | None, plan: list[PlannedTask]) -> BatchHeader:
    digests = {each.name: each.digest for each in earlier.tasks} if earlier else {}
    if changed := next((each for each in plan if digests.get(each.name, each.digest) != each.digest), None):
        raise RunError(
            f"The task {quote(changed.name)} has changed since the batch {batch_id!r} began. Choose a new id"
        )
    goal = ", ".join(dict.fromkeys(each.name for each in plan))
    return BatchHeader(
        id=batch_id, goal=goal, tasks=tuple(plan), created_at=earlier.created_at if earlier else now()
    )


def _attempts(
    batch_id: str, tasks: Tasks, plan: list[tuple[Task, PlannedTask]], store_url: str | None
) -> Iterator[TaskAttempt]:
    """Round by round, so that a cap or a slow hour falls on every task alike."""
    for number in range(1, max(each.times for _, each in plan) + 1):
        for task, each in plan:
            if number <= each.times:
                limit = task.time_limit or tasks.time_limit
                yield TaskAttempt(each.run_id(batch_id, number), task, each.model, number, limit, store_url)
