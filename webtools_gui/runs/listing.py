"""A store's runs as a list shows them: each header, and whether anyone is driving it."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from webtools_gui.model.batch import BatchHeader
from webtools_gui.model.run import Run
from webtools_gui.stores.protocol import RunStore

FIRST_SCREEN = 100
_AT_ONCE = 16


class ListedRun(NamedTuple):
    run: Run
    is_driven: bool

    @property
    def can_resume(self) -> bool:
        """Whether Resume applies. A batch goes on by its id, and a program by a fork."""
        return not (self.is_driven or isinstance(self.run, BatchHeader) or self.run.command)

    @property
    def state(self) -> str:
        """The verdict or the stop reason, or else `batch`, `running`, `failed` or `unfinished`."""
        if isinstance(self.run, BatchHeader):
            return "batch"
        is_under_way = self.is_driven and not (self.run.stop_reason or self.run.verdict)
        if (verdict := self.run.standing_verdict) and not is_under_way:
            return verdict.judgement
        if self.run.stop_reason:
            return self.run.stop_reason
        return "running" if self.is_driven else "failed" if self.run.error else "unfinished"


async def list_runs(
    store: RunStore, earlier: Sequence[ListedRun] = (), limit: int | None = None
) -> list[ListedRun]:
    """The latest first. A run that had no driver in the `earlier` list and has not changed still has none."""
    at_rest = {(each.run.id, each.run.updated_at) for each in earlier if not each.is_driven}
    runs = await (store.list_runs(limit) if limit else store.list_runs())
    unsure = [
        run.id
        for run in runs
        if not (run.stop_reason or run.verdict) and (run.id, run.updated_at) not in at_rest
    ]
    driven: dict[str, bool] = {}
    for start in range(0, len(unsure), _AT_ONCE):
        some = unsure[start : start + _AT_ONCE]
        driven.update(zip(some, await asyncio.gather(*map(store.is_leased, some)), strict=True))
    return [ListedRun(run, driven.get(run.id, False)) for run in runs]
