"""Deleting runs, by id, by age or by count, and giving their space back. Nothing here runs unasked."""

from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from webtools_gui.model.batch import BatchHeader, member_ids_of
from webtools_gui.model.errors import RunError, StoreError
from webtools_gui.model.run import Run, now
from webtools_gui.runs.listing import list_runs
from webtools_gui.stores.protocol import RunStore
from webtools_gui.stores.registry import open_store
from webtools_gui.stores.store import DamagedError


@dataclass
class Deletion:
    """What was deleted or, in a dry run, would be."""

    deleted: list[Run] = field(default_factory=list)
    """A batch's attempts are listed too, each before its batch."""
    in_use: list[Run] = field(default_factory=list)
    """The runs and batches that were left because a process is writing to them."""
    is_space_returned: bool = True
    """False if the space is not free yet: a large SQLite file is rewritten only when no run is written."""


@dataclass
class _RunGroup:
    """A run, or a batch with its attempts. It is kept or deleted whole, so that a pass rate stays true."""

    head: Run
    attempts: list[Run] = field(default_factory=list)

    @property
    def updated_at(self) -> datetime:
        return max(run.updated_at for run in (self.head, *self.attempts))


async def delete_runs(store: RunStore | str, run_ids: Iterable[str], *, dry_run: bool = False) -> Deletion:
    """Delete these runs and batches from a store, or from the one at a URL.

    Raises `RunError`, having deleted nothing, if an id is unknown or is that of one attempt of a batch.
    """
    wanted = dict.fromkeys([run_ids] if isinstance(run_ids, str) else run_ids)
    async with _opened(store) as runs:
        groups = {each.head.id: each for each in _groups_of(await runs.list_runs())}
        batches = {run.id: each.head.id for each in groups.values() for run in each.attempts}
        for run_id in wanted:
            if run_id in batches and batches[run_id] not in wanted:
                raise RunError(
                    f"{run_id!r} is an attempt of the batch {batches[run_id]!r}, whose pass rate would "
                    "change without it. Delete the whole batch instead."
                    if isinstance(groups[batches[run_id]].head, BatchHeader)
                    else f"{run_id!r} is one of the runs of {batches[run_id]!r}. Delete that instead."
                )
            if run_id not in batches and run_id not in groups:
                groups[run_id] = _RunGroup(await _unlisted(runs, run_id))
        return await _delete(runs, [groups[each] for each in wanted if each in groups], dry_run)


async def prune_runs(
    store: RunStore | str,
    *,
    older_than: timedelta | None = None,
    keep: int | None = None,
    dry_run: bool = False,
) -> Deletion:
    """Delete the runs last written longer ago than `older_than`, or all but the latest `keep`.

    With both, a run is deleted only if both say so. A batch and its attempts count as one run.
    """
    if older_than is None and keep is None:
        raise RunError("Say which runs to prune: give older_than, keep or both")
    if (keep or 0) < 0 or (older_than or timedelta()) < timedelta():
        raise RunError("Neither older_than nor keep can be negative")
    async with _opened(store) as runs:
        groups = sorted(_groups_of(await runs.list_runs()), key=lambda each: each.updated_at, reverse=True)
        old = [each for each in groups[keep or 0 :] if not older_than or now() - each.updated_at > older_than]
        return await _delete(runs, old, dry_run)


@asynccontextmanager
async def _opened(store: RunStore | str) -> AsyncIterator[RunStore]:
    async with AsyncExitStack() as closing:
        if isinstance(store, str):
            store = await open_store(store, create=False)
            closing.push_async_callback(store.close)
        yield store


def _groups_of(runs: list[Run]) -> list[_RunGroup]:
    groups = {run.id: _RunGroup(run) for run in runs}
    planned = {attempt: run.id for run in runs for attempt in member_ids_of(run)}
    batch_ids = sorted((run.id for run in runs if isinstance(run, BatchHeader)), key=len, reverse=True)
    for run in runs:
        batch_id = planned.get(run.id)
        if batch_id is None and run.verdict:  # Its batch went on with fewer attempts or tasks.
            batch_id = next((each for each in batch_ids if run.id.startswith(f"{each}/")), None)
        if batch_id is not None and not isinstance(run, BatchHeader):
            groups[batch_id].attempts.append(groups.pop(run.id).head)
    return list(groups.values())


async def _unlisted(store: RunStore, run_id: str) -> Run:
    """Return the header of a run that is not listed.

    A run whose header is damaged is in no list, and yet takes space.
    """
    try:
        run = await store.load_run(run_id)
    except DamagedError:
        return Run(id=run_id)
    if run is None:
        raise RunError(f"There is no run {run_id!r}. `webtools runs` lists them.")
    return run


async def _delete(store: RunStore, groups: list[_RunGroup], dry_run: bool) -> Deletion:
    deletion = Deletion()
    for group in groups:
        try:
            if await _is_in_use(store, group):
                deletion.in_use.append(group.head)
            elif dry_run:
                deletion.deleted += [*group.attempts, group.head]
            else:
                await _delete_group(store, group, deletion)
        except RunError:  # A process took it just now.
            deletion.in_use.append(group.head)
    if not dry_run:
        is_shared = any(each.is_driven for each in await list_runs(store))
        deletion.is_space_returned = await store.compact(is_in_use=is_shared)
    return deletion


async def _is_in_use(store: RunStore, group: _RunGroup) -> bool:
    """Return whether it has a driver now, or has had one since it was listed."""
    for run in (group.head, *(each for each in group.attempts if not each.verdict)):
        if await store.is_leased(run.id):
            return True
    with suppress(DamagedError):
        return await store.load_run(group.head.id) not in (None, group.head)
    return False


async def _delete_group(store: RunStore, group: _RunGroup, deletion: Deletion) -> None:
    """Delete a run, or a batch with its attempts.

    The batch goes last, so that a crash leaves no attempt for a later batch with that id to count.
    """
    if group.attempts:
        async with AsyncExitStack() as holding:
            with suppress(
                StoreError
            ):  # A full store cannot grant a lease, yet deleting is how it is repaired.
                await holding.enter_async_context(store.lease(group.head.id))
            for attempt in group.attempts:
                await store.delete_run(attempt.id)
                deletion.deleted.append(attempt)
    await store.delete_run(group.head.id)
    deletion.deleted.append(group.head)
