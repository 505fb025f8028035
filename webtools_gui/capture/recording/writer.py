"""Storing a program's steps behind its back, in order, each with its model calls and its output."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable

from webtools_gui.agent.step_runner import FinishedStep
from webtools_gui.capture.messages import Backlog
from webtools_gui.model.decision import Act, Decision
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.operation import OperationType
from webtools_gui.model.program import ProgramCall, bounded_output
from webtools_gui.redaction.programs import ProgramSecrets
from webtools_gui.redaction.secrets import Secrets
from webtools_gui.workbench.external_agent import ExternalAgent

_MOST_WAITING = 40
"""Past this many jobs, the program waits for the store, so that memory stays bounded."""


class StepWriter:
    def __init__(self, agent: ExternalAgent, secrets: Secrets, program_secrets: ProgramSecrets) -> None:
        self.last: FinishedStep | None = None
        """The step that was stored last, which goes on until the next begins."""
        self._agent = agent
        self._secrets = secrets
        self._program_secrets = program_secrets
        self._jobs: list[asyncio.Future[None]] = []
        self._undescribed: dict[asyncio.Future[None], asyncio.Event] = {}
        self._last_number = 0
        self._calls: defaultdict[int, asyncio.Future[ModelCall]] = defaultdict(asyncio.Future)
        self._ended_calls: dict[int, float] = {}
        self._notices: list[str] = []
        self._late_notices: list[str] = []
        self._output = ""
        self._early_output = ""
        """Output whose step has yet to be stored."""
        self._unclaimed: list[ModelCall] = []
        """The calls of an action that turned out to be no step, which the next one takes."""
        self._unclaimed_notices: list[str] = []

    @property
    def has_leftovers(self) -> bool:
        """Whether something is waiting that no step has taken."""
        has_calls = self._ended_calls or self._unclaimed
        return bool(has_calls or self._notices or self._unclaimed_notices or self._early_output)

    def add(self, backlog: Backlog) -> None:
        header: dict[str, object] = {}
        if backlog.access:
            header["access"] = backlog.access.masked(spelled := dict[str, str]())
            for name, value in spelled.items():
                self._secrets.add(name, value)
        for name, value in backlog.secrets:
            self._secrets.add(name, value)
        header |= {"viewport": backlog.viewport} if backlog.viewport else {}
        self._agent.amend(emulation=backlog.emulation, **header)
        self._program_secrets.read_output(backlog.output)
        self._ended_calls |= backlog.ended_calls
        self._notices += backlog.notices
        self._late_notices += backlog.late_notices
        self._output = bounded_output(self._output + backlog.output)

    def add_call(self, number: int, call: ModelCall) -> None:
        self._program_secrets.read_calls([call])
        self._calls[number].set_result(call)

    def claim_calls(self, until: float) -> tuple[Callable[[], Awaitable[list[ModelCall]]], tuple[str, ...]]:
        """Set aside for one step the calls that began `until` then and have ended, and the notices."""
        ended = self._ended_calls
        numbers = sorted((number for number in ended if ended[number] <= until), key=ended.__getitem__)
        self._ended_calls = {number: began for number, began in ended.items() if began > until}
        notices, self._notices = tuple(self._notices), []

        async def load() -> list[ModelCall]:
            calls = [await self._calls[number] for number in numbers]
            for number in numbers:
                del self._calls[number]
            return calls

        return load, notices

    def queue_steps(
        self, steps: Awaitable[list[FinishedStep]], began_at: float, described: asyncio.Event | None = None
    ) -> None:
        """Store them in their turn. The first that is not a change of tab gets the model calls.

        Until their action is `described`, no wait includes them: it may be in line behind the one who waits.
        """
        load_calls, notices = self.claim_calls(began_at)

        async def store() -> None:
            finished = await steps
            self._unclaimed += await load_calls()
            self._unclaimed_notices += notices
            for step in finished:
                is_switch = step is not finished[-1] and _type_of(step.decision) is OperationType.SWITCH_TAB
                await self._store(step, takes_calls=not is_switch)

        self._queue(store)
        if described:
            self._undescribed[job := self._jobs[-1]] = described
            job.add_done_callback(self._undescribed.pop)

    def queue_update(self, change: Callable[[FinishedStep], FinishedStep] = lambda step: step) -> None:
        """Add to the last step what has come since, with all that the program has printed."""
        output, self._output = self._output, ""
        notices, self._late_notices = self._late_notices, []

        async def update() -> None:
            self._early_output = bounded_output(self._early_output + output)
            if self.last and self._last_number == len(self._agent.steps):
                changed = self._with_output(change(self.last))
                new = (each for each in notices if each not in changed.outcome.notices)
                changed = changed._replace(outcome=changed.outcome.with_notices(*new))
                if changed != self.last:
                    self.last = changed
                    await self._agent.record(changed, (), replaces_last=True)

        self._queue(update)

    def note_held(self, step: FinishedStep) -> None:
        """Take a step that the engine has stored as the last."""
        self.last, self._last_number = step, len(self._agent.steps)

    def take_unclaimed(self) -> list[ModelCall]:
        calls, self._unclaimed = self._unclaimed, []
        return calls

    async def wait_for_room(self) -> None:
        """Raises what an earlier job raised, as when the user has stopped the run."""
        await self._wait_until(_MOST_WAITING)

    async def drain(self) -> None:
        await self._wait_until(0)

    def cancel(self) -> list[asyncio.Future[None]]:
        for job in self._jobs:
            job.cancel()
        return self._jobs

    async def _store(self, step: FinishedStep, *, takes_calls: bool) -> None:
        calls: list[ModelCall] = []
        if takes_calls:
            step = step._replace(outcome=step.outcome.with_notices(*self._unclaimed_notices))
            calls, self._unclaimed_notices = self.take_unclaimed(), []
        last = self.last if self._last_number == len(self._agent.steps) and not calls else None
        if last and _goes_on_typing(last, step):
            self.last = step._replace(
                before=last.before, call=last.call, activity=last.activity + step.activity
            )
            await self._agent.record(self.last, (), replaces_last=True)
        else:
            self.last = self._with_output(step)
            await self._agent.record(self.last, calls)
            self._last_number = len(self._agent.steps)

    def _with_output(self, step: FinishedStep) -> FinishedStep:
        """What is printed before the first step goes with that one."""
        output, self._early_output = self._early_output, ""
        call: ProgramCall = step.call.model_copy(update={"output": bounded_output(step.call.output + output)})
        return step._replace(call=call) if output else step

    def _queue(self, job: Callable[[], Awaitable[None]]) -> None:
        async def in_turn(earlier: list[asyncio.Future[None]]) -> None:
            for each in earlier:
                await asyncio.shield(each)
            await job()

        self._jobs = [each for each in self._jobs if not each.done() or each.cancelled() or each.exception()]
        self._jobs.append(asyncio.ensure_future(in_turn(self._jobs[-1:])))

    async def _wait_until(self, most_left: int) -> None:
        jobs = list(self._jobs)
        for at, job in enumerate(jobs):
            if job in self._undescribed and not self._undescribed[job].is_set():
                return
            if job.done() or len(jobs) - at > most_left:
                await asyncio.shield(job)


def _type_of(decision: Decision) -> OperationType | None:
    return decision.operation.type if isinstance(decision, Act) else None


def _goes_on_typing(last: FinishedStep, step: FinishedStep) -> bool:
    """A word that was typed in two goes, since the program paused or ran a script between its keys."""
    if not (last.was_typed and step.was_typed and last.outcome.ok and not last.outcome.effects):
        return False
    assert isinstance(last.decision, Act) and isinstance(step.decision, Act)
    one, other = last.decision.operation, step.decision.operation
    is_same_field = one.element_index == other.element_index and last.before.url == step.before.url
    return is_same_field and one.type is other.type is OperationType.FILL
