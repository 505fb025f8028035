"""What an agent that uses our session has been shown and told, and what it is told next."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple, Protocol

from webtools_gui.agent.executors import by_session
from webtools_gui.browser.session import BrowserSession
from webtools_gui.matching.elements import LostElementError, carry_decision_over
from webtools_gui.model.activity import Activity
from webtools_gui.model.decision import Act, Decision
from webtools_gui.model.errors import Failure, FailureKind, RunError
from webtools_gui.model.model_call import ModelCall, Usage
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.run import Source, Step, StepStatus
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.runs.loops import notice_loop
from webtools_gui.workbench import Workbench
from webtools_gui.workbench.external_agent import STOPPED, AskedAgainError, ExternalAgent, TakenStep

_MAX_REPORTED_STEPS = 10


class _TakenOverError(Exception):
    """The person has worked the page since the agent saw it."""


class CallResult(NamedTuple):
    page: Snapshot
    """Its error and notices say what really happened."""
    step: Step | None = None
    """A call that is turned down has none."""
    activity: Activity | None = None
    """Given if the answer has come before the step's outcome is stored."""


class ProgramRecording(Protocol):
    """What makes steps of the actions of a program under `webtools debug`."""

    async def close(self) -> None: ...


class AgentSession:
    """One agent's runs on one workbench."""

    def __init__(self, bench: Workbench, on_remark: Callable[[], None] = lambda: None) -> None:
        self.bench = bench
        self.external_agent: ExternalAgent | None = None
        self.program_recorder: ProgramRecording | None = None
        """Set if the agent is a program that acts for itself."""
        self.remark = ""
        """The agent's reason for its latest call, if that was not a step."""
        self._on_remark = on_remark
        self._seen = Snapshot()
        self._steps_seen = 0
        self._taking: asyncio.Future[TakenStep] | None = None

    async def catch_up(self) -> None:
        """Wait until the step that was answered early is stored, and raise what kept it from being so."""
        if taking := self._taking:
            await asyncio.wait([taking])
            self._taking = None
            if not taking.cancelled():
                taking.result()

    async def begin(self, goal: str) -> None:
        """Begin a run, and end the one before it."""
        if self.external_agent:
            await self.look(BrowserSession.observe)  # Not under the hands of a person who has taken over.
            await self.end()
        self.external_agent = await self.bench.connect(goal)
        self._seen, self._steps_seen = Snapshot(), 0

    async def end(self, error: str | None = None, unspent: Usage | None = None) -> None:
        if self.program_recorder:
            await self.program_recorder.close()
        try:
            await self.catch_up()
        finally:
            if self.external_agent:
                await self.external_agent.close(error, unspent)

    def take_remark(self, text: str) -> None:
        self.remark = self._connected.mask(text)
        self._on_remark()

    async def look(
        self, action: Callable[[BrowserSession], Awaitable[Snapshot]], *, shown: bool = True
    ) -> Snapshot:
        """Read the page outside a step.

        Unless the page is `shown`, the agent's indexes stay those of the one before.
        """
        await self.catch_up()
        page = await self._connected.look(action)
        return self._show(page) if shown else page

    async def execute(self, requested: Act, calls: Sequence[ModelCall], *, early: bool = False) -> CallResult:
        """Take the agent's step, and return what it is told.

        With `early`, a step that went as asked is answered before its picture and outcome are stored.
        """
        await self.catch_up()
        answered: asyncio.Future[CallResult] = asyncio.get_running_loop().create_future()
        kind, was_offered, self.remark = requested.operation.type, False, ""

        async def decide(session: BrowserSession) -> Decision:
            nonlocal was_offered
            holds_anywhere = kind is OperationType.SNAPSHOT or (
                kind is OperationType.NAVIGATE and not was_offered
            )
            if self._unreported_steps() and not holds_anywhere:
                raise _TakenOverError("the person took over. Decide again from the page as it is now")
            was_offered = True
            return carry_decision_over(requested, self._seen, session.snapshot)

        def answer(page: Snapshot, activity: Activity) -> None:
            step = self._connected.steps[-1]
            if not (page.error or step.proposed or step.hints):
                answered.set_result(CallResult(page, step, activity))

        async def answering(session: BrowserSession, operation: BrowserOperation) -> Snapshot:
            return await session.execute_early(operation, answer)

        taking = asyncio.ensure_future(
            self._connected.take(decide, answering if early else by_session, calls)
        )
        either: list[asyncio.Future[Any]] = [taking, answered]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            taking.cancel()
            await asyncio.gather(taking, return_exceptions=True)
            raise
        if not taking.done():
            self._taking = taking
            return answered.result()._replace(page=self._show(answered.result().page))
        try:
            step, page = taking.result()
        except (AskedAgainError, _TakenOverError) as objection:
            failure = Failure(f"Your {kind} did not run: {objection}", FailureKind.CANCELLED)
        except LostElementError as lost:
            why = f"the page has changed since you saw it, and {lost} is no longer there"
            failure = Failure(f"Your {kind} did not run: {why}", FailureKind.NOT_FOUND)
        else:
            return CallResult(self._show(self._with_outcome(page, step)), step)
        return CallResult(
            self._show((await self._connected.look(BrowserSession.observe)).with_result(failure))
        )

    @property
    def _connected(self) -> ExternalAgent:
        if self.external_agent is None:
            raise RunError(STOPPED)
        return self.external_agent

    def _with_outcome(self, page: Snapshot, step: Step) -> Snapshot:
        outcome = step.outcome
        assert outcome is not None
        failure = Failure(outcome.error, outcome.error_kind or FailureKind.OTHER) if outcome.error else None
        if outcome.status is StepStatus.SKIPPED:
            failure = Failure(f"Skipped: {step.decision.describe()} did not run", FailureKind.CANCELLED)
        # Advice that the agent would not get without the debugger would change what is being debugged.
        advice = notice_loop(self._connected.steps[: step.number - 1], step)
        return page.with_result(
            failure, (each for each in outcome.notices if each not in advice), page.effects
        )

    def _unreported_steps(self) -> list[Step]:
        return [step for step in self._connected.steps[self._steps_seen :] if step.source is Source.PERSON]

    def _show(self, page: Snapshot) -> Snapshot:
        told = [
            f"The person took over and did: {s.decision.describe()} ({s.outcome})"
            for s in self._unreported_steps()
        ]
        if (earlier := len(told) - _MAX_REPORTED_STEPS) > 0:
            told[:earlier] = [f"The person took {earlier} more steps before these"]
        self._seen = page.model_copy(update={"notices": (*told, *page.notices)})
        self._steps_seen = len(self._connected.steps)
        return self._seen
