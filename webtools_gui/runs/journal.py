"""A run while it is being written: its lease, its header and its history."""

import secrets
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any, Self

from webtools_gui.browser.addresses import BLANK
from webtools_gui.model.decision import Record, Stop
from webtools_gui.model.errors import StoreError
from webtools_gui.model.model_call import Usage
from webtools_gui.model.run import Run, Source, Step, StopReason, now
from webtools_gui.stores.blobs import digests_of
from webtools_gui.stores.protocol import RunStore


@dataclass(frozen=True)
class AgentResult:
    """What a run has come to, across all its resumes."""

    run_id: str
    records: list[Record]
    steps: int
    tokens: int
    stop_reason: StopReason | None
    """None while the run is paused."""
    cost: float | None = None
    """In US dollars, where the model's price is known."""
    history: tuple[Step, ...] = field(default=(), repr=False)


def new_run_id() -> str:
    return f"{now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


class Journal:
    """The only writer of a run. A step enters the history once the store has it."""

    def __init__(self, store: RunStore, run: Run) -> None:
        self.store = store
        self.run = run
        self.steps: list[Step] = []
        self.records: list[Record] = []
        self.is_stored = False
        self.outdated_blobs: set[str] = set()
        """Those that the store keeps though their step was written again. A later secret may be in them."""
        self.fallback: Callable[[StoreError], Awaitable[RunStore]] | None = None
        """Returns a store in which to go on if this one fails. The run so far is copied there."""
        self._has_fallen_back = False
        self._brain_steps = 0
        self._lease = AsyncExitStack()

    @classmethod
    async def open(cls, store: RunStore, run: Run) -> Self:
        """Take the run's lease. If the store has a run with this id, that one is loaded instead."""
        journal = cls(store, run)
        async with AsyncExitStack() as lease:
            await lease.enter_async_context(store.lease(run.id))
            if stored := await store.load_run(run.id):
                journal._load(stored, await store.load_steps(run.id))
            journal._lease = lease.pop_all()
        return journal

    async def close(self) -> None:
        await self._lease.aclose()

    @property
    def result(self) -> AgentResult:
        run, usage, history = self.run, self.run.usage, tuple(self.steps)
        return AgentResult(
            run.id, [*self.records], run.steps, usage.tokens, run.stop_reason, usage.cost, history
        )

    @property
    def unfinished(self) -> Step | None:
        """The last step, if it was decided and has no outcome."""
        return self.steps[-1] if self.steps and self.steps[-1].outcome is None else None

    @property
    def tokens_left(self) -> int | None:
        budget = self.run.max_budget_tokens
        return None if budget is None else max(0, budget - self.run.usage.tokens)

    def reason_to_stop(self) -> StopReason | None:
        """Why the brain may take no further step, if it may not."""
        if self.run.stop_reason is StopReason.STOPPED:
            return StopReason.STOPPED
        if self.tokens_left == 0:
            return StopReason.MAX_BUDGET_TOKENS
        if self.run.max_steps is not None and self._brain_steps >= self.run.max_steps:
            return StopReason.MAX_STEPS
        return None

    def amend(self, **changes: Any) -> None:
        """Change the header. The next write stores it."""
        self.run = self.run.model_copy(update=changes)

    async def save(self, **changes: Any) -> None:
        self.amend(**changes, updated_at=now())
        await self._store(lambda store: store.save_run(self.run))
        self.is_stored = True

    async def write(self, step: Step, blobs: Mapping[str, bytes]) -> None:
        """Store the next step, or the outcome of the unfinished one."""
        await self._store(lambda store: store.save_step(self._header_with(step), step, blobs))
        self._admit(step)
        self.amend(updated_at=now())
        self.is_stored = True

    async def replace(self, step: Step, blobs: Mapping[str, bytes]) -> None:
        """Store another wording of a step."""
        await self._store(lambda store: store.save_step(self.run, step, blobs))
        self.outdated_blobs |= digests_of(self.steps[step.number - 1]) - digests_of(step)
        self.steps[step.number - 1] = step
        self.records = [record for each in self.steps if each.outcome for record in each.outcome.records]

    async def move_to(self, run_id: str) -> bool:
        """Store the run under another id. Return False if a failed store may still have the old one."""
        old_id = self.run.id

        async def copy(store: RunStore) -> None:
            async with store.lease(run_id):
                await self._copy(store, self.run.model_copy(update={"id": run_id}))

        await self._store(copy)
        self.amend(id=run_id)
        await self.close()
        try:
            await self.store.delete_run(old_id)
        except StoreError:
            return False
        return not self._has_fallen_back

    async def _copy(self, other: RunStore, run: Run) -> None:
        copied: set[str] = set()
        for step in self.steps:
            blobs = {
                each: await self.store.load_blob(self.run.id, each) for each in digests_of(step) - copied
            }
            await other.save_step(run, step, blobs)
            copied |= blobs.keys()
        await other.save_run(run)

    async def _store(self, write: Callable[[RunStore], Awaitable[None]]) -> None:
        try:
            await write(self.store)
        except StoreError as error:
            if self.fallback is None:
                raise
            other, self.fallback = await self.fallback(error), None
            await self._lease.enter_async_context(other.lease(self.run.id))
            await self._copy(other, self.run)
            self.store, self.outdated_blobs, self._has_fallen_back = other, set(), True
            await write(other)

    def _header_with(self, step: Step) -> Run:
        records = len(self.records) + len(step.outcome.records if step.outcome else ())
        changes: dict[str, Any] = {"steps": step.number, "records": records, "updated_at": now()}
        if step.after and step.after.url != BLANK and not self.run.first_url:
            changes["first_url"] = step.after.url
        if isinstance(step.decision, Stop) and step.outcome and step.outcome.ok and self._is_own(step):
            changes["stop_reason"] = StopReason.STOPPED
        return self.run.model_copy(update=changes)

    def _admit(self, step: Step) -> None:
        self.run = self._header_with(step)
        self.steps[step.number - 1 :] = [step]
        if step.outcome:
            self.records += step.outcome.records
            self._brain_steps += step.source is not Source.PERSON and self._is_own(step)

    def _is_own(self, step: Step) -> bool:
        """The steps that a fork inherits count against none of its limits."""
        return step.number >= (self.run.forked_at or 1)

    def _load(self, run: Run, steps: list[Step]) -> None:
        self.run = run
        # The header may lag behind the steps after a crash, but only it counts decisions that failed.
        own = sum((step.usage for step in steps if self._is_own(step)), Usage())
        usage = max(run.usage, own, key=lambda usage: usage.tokens)
        self.run = run.model_copy(update={"usage": usage, "steps": 0, "records": 0})
        for step in steps:
            self._admit(step)
        self.is_stored = True
