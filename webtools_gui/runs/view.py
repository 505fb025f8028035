"""A run as a window sees it: live, stored or in a file, and loaded only where it is looked at."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator, Sequence
from typing import Self

from webtools_gui.brains.brain import AgentState
from webtools_gui.matching.changes import Changes, changes_between
from webtools_gui.model.activity import Activity
from webtools_gui.model.decision import Record
from webtools_gui.model.errors import RunError
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.program import ProgramCall
from webtools_gui.model.run import PageRef, Run, Step
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.stores.blobs import load_page, load_value
from webtools_gui.stores.protocol import RunReader

_PAGE = 20
_SCAN = 200
_KEPT = 1000


class RunView:
    """Reads one run. It keeps the latest steps and the pieces of long calls, but no page."""

    def __init__(self, reader: RunReader, run: Run) -> None:
        self.reader = reader
        self.run = run
        self._steps: OrderedDict[int, Step] = OrderedDict()
        self._pieces: dict[str, bytes] = {}

    @classmethod
    async def open(cls, reader: RunReader, run_id: str) -> Self:
        view = cls(reader, Run(id=run_id))
        await view.refresh()
        return view

    def __len__(self) -> int:
        return self.run.steps

    def __bool__(self) -> bool:
        return True

    async def refresh(self) -> bool:
        """Catch up with a run that another process is writing, and say whether it has changed."""
        run = await self.reader.load_run(self.run.id)
        if run is None:
            raise RunError(f"There is no run {self.run.id!r}")
        earlier = self.run, self.cached(len(self))
        self._steps.pop(len(self), None)  # It may have gained its outcome.
        tail = await self.reader.load_steps(run.id, max(1, run.steps))
        self.run = run.model_copy(update={"steps": tail[-1].number if tail else max(0, run.steps - 1)})
        self._keep(tail)
        return earlier != (self.run, self.cached(len(self)))

    def note(self, run: Run, step: Step | None = None) -> None:
        """Take in what this process has just written."""
        self.run = run
        self._keep([step] if step else [])

    def cached(self, number: int) -> Step | None:
        """Return the step if it is in memory, for code that cannot wait, such as painting a list."""
        return self._steps.get(number)

    async def step(self, number: int) -> Step:
        """The step with this number, from 1. Its neighbours are loaded with it."""
        if number not in self._steps and 0 < number <= len(self):
            self._keep(await self.reader.load_steps(self.run.id, number - (number - 1) % _PAGE, _PAGE))
        if number not in self._steps:
            raise RunError(f"Run {self.run.id!r} has no step {number}")
        self._steps.move_to_end(number)
        return self._steps[number]

    async def scan(self, start: int = 1) -> AsyncIterator[Step]:
        """Every step from `start` on, with few in memory at a time."""
        while steps := await self.reader.load_steps(self.run.id, start, _SCAN):
            for step in steps:
                yield step
            start = steps[-1].number + 1

    async def steps(self) -> list[Step]:
        """Return all the steps at once, as for an export or a chart."""
        return [step async for step in self.scan()]

    async def records(self) -> list[Record]:
        return [record async for step in self.scan() if step.outcome for record in step.outcome.records]

    async def snapshot(self, page: PageRef) -> Snapshot:
        """A step's `before` or `after`, whole."""
        return await load_page(self.reader, self.run.id, page)

    async def screenshot(self, page: PageRef) -> bytes | None:
        """Return only the JPEG, as for a film strip."""
        return await self.reader.load_blob(self.run.id, page.screenshot) if page.screenshot else None

    async def calls(self, step: Step) -> list[ModelCall]:
        """What was asked of the model for this step, retries too. The last call gave the decision."""
        return [
            await load_value(self.reader, self.run.id, digest, ModelCall, self._pieces)
            for digest in step.calls
        ]

    async def activity(self, step: Step) -> Activity:
        if step.activity is None:
            return Activity()
        return await load_value(self.reader, self.run.id, step.activity, Activity)

    async def program_call(self, step: Step) -> ProgramCall | None:
        """Return a step's program call.

        For another program's step: its locator, its source line and what the program printed.
        """
        return await load_value(self.reader, self.run.id, step.program, ProgramCall) if step.program else None

    async def changes(
        self, step: Step, *, before: Snapshot | None = None, after: Snapshot | None = None
    ) -> Changes | None:
        """What a step changed in the page; None until it has ended. A page that is given is not loaded."""
        if not (step.before and step.after):
            return None
        before, after = before or await self.snapshot(step.before), after or await self.snapshot(step.after)
        return await asyncio.to_thread(changes_between, before, after)

    async def state_at(self, number: int) -> AgentState:
        """What the brain knew when it decided this step, for asking again with no effect on the run."""
        step = await self.step(number)
        page = await self.snapshot(step.before) if step.before else Snapshot()
        return await self.state_on(number, page, step.hints)

    async def state_on(self, number: int, page: Snapshot, hints: Sequence[str] = ()) -> AgentState:
        """The same for a step that is not stored, such as the pending one."""
        history = await self.reader.load_steps(self.run.id, 1, number - 1) if number > 1 else []
        return AgentState(
            goal=self.run.goal,
            step=number,
            snapshot=page,
            history=history,
            records=[record for each in history if each.outcome for record in each.outcome.records],
            last_outcome=history[-1].outcome if history else None,
            hints=hints,
            schema=self.run.record_schema,
        )

    def _keep(self, steps: list[Step]) -> None:
        for step in steps:
            # A load that began before a step got its outcome must not take the outcome away.
            if step.outcome or (kept := self.cached(step.number)) is None or kept.outcome is None:
                self._steps[step.number] = step
        while len(self._steps) > _KEPT:
            self._steps.popitem(last=False)
