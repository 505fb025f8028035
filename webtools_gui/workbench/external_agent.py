"""An agent that runs elsewhere. A brain is asked for its decisions; this one hands them in."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from webtools_gui.agent.engine import Engine
from webtools_gui.agent.events import Event, PageObserved, StepSaved
from webtools_gui.agent.executors import Executor, by_session
from webtools_gui.agent.step_runner import FinishedStep, StepRunner
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.decision import Decision
from webtools_gui.model.errors import RunError, StoreError
from webtools_gui.model.model_call import ModelCall, Usage
from webtools_gui.model.program import ProgramCall
from webtools_gui.model.prompting.model_reply import ModelReply
from webtools_gui.model.run import Outcome, Run, Source, Step, StopReason
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.stores.protocol import RunStore
from webtools_gui.workbench.agent_adapter import AgentAdapter
from webtools_gui.workbench.commands import CommandQueue
from webtools_gui.workbench.event_buffer import EventBuffer

T = TypeVar("T")

STOPPED = "The person stopped this run in the WebTools window"


class TakenStep(NamedTuple):
    step: Step
    page: Snapshot


class AskedAgainError(Exception):
    """The person has turned the decision down. The message says so, with their hint."""


class ExternalAgent(AgentAdapter):
    """Makes one call at a time. The person's commands are those of any workbench."""

    def __init__(
        self,
        engine: Engine,
        commands: CommandQueue,
        event_buffer: EventBuffer,
        page: Snapshot,
        update_status: Callable[[], None],
    ) -> None:
        """`update_status` has the workbench say where the loop now is."""
        self.user_has_control = False
        """Whether the person has taken over or stopped it, and so has the page."""
        self.is_asked_again = False
        self.held_reply: ModelCall | None = None
        """The model call whose reply waits at the pause point."""
        self._engine = engine
        self._commands = commands
        self._event_buffer = event_buffer
        self._update_status = update_status
        self._close_reason: str | None = None
        self._changed = asyncio.Event()
        self._is_reply_held = False
        self._number: int | None = None
        self._taken: TakenStep | None = None
        self._page = page

    @property
    def is_connected(self) -> bool:
        return self._close_reason is None

    @property
    def is_active(self) -> bool:
        return self.is_connected

    @property
    def is_acting(self) -> bool:
        return self.is_connected and not self.user_has_control

    @property
    def paused_reply(self) -> ModelCall | None:
        return self.held_reply if self._is_reply_held and self.is_acting else None

    @property
    def run(self) -> Run:
        return self._engine.journal.run

    @property
    def may_hold_replies(self) -> bool:
        return self._engine.may_hold_replies

    @property
    def may_hold(self) -> bool:
        return self._engine.may_hold

    @property
    def store(self) -> RunStore:
        return self._engine.journal.store

    @property
    def steps(self) -> Sequence[Step]:
        return self._engine.journal.steps

    @property
    def waiting(self) -> str | None:
        """Why its call is held, if it is."""
        if (pending := self._engine.pending) and not self._commands.busy:
            return f"Paused in the WebTools window before step {pending.number}"
        if self.paused_reply:
            return "Paused in the WebTools window at the model's reply"
        return "The person has taken over in the WebTools window" if self.user_has_control else None

    async def take(
        self,
        decide: Callable[[BrowserSession], Awaitable[Decision]],
        executor: Executor = by_session,
        calls: Sequence[ModelCall] = (),
        known: Outcome | None = None,
        program: ProgramCall | None = None,
    ) -> TakenStep:
        """Take a step, however long the person holds it. If this is cancelled, the step never runs later.

        `decide` is called when the agent has the page, and again after the person has taken over.
        """
        engine = self._engine

        async def offer(runner: StepRunner) -> None:
            if self._taken:  # Its outcome has only now reached the store.
                return
            if self.is_asked_again:
                self.is_asked_again, hints = False, (engine.hints or ())[-1:]
                raise AskedAgainError(", and says: ".join(["the person asks you to decide again", *hints]))
            decision = await decide(runner.session)
            runner.catch_up()
            self._number = engine.next_number
            try:
                await engine.take(decision, Source.OUTSIDE, executor, known, program)
            except BaseException as error:
                engine.drop()
                if isinstance(error, Exception):
                    await engine.note(error)
                raise

        self._number = self._taken = None
        for call in calls:
            engine.count(call)
        self._event_buffer.call_began()
        try:
            while not self._taken:
                await self._run_queued(offer)
                await self._until(lambda: self._taken or not (engine.pending or self._commands.busy))
            return self._taken
        except asyncio.CancelledError:
            self._withdraw()
            raise
        finally:
            self._number = None
            self._event_buffer.call_ended()

    def would_hold(self, decision: Decision, page: Snapshot) -> bool:
        return self._engine.would_hold(decision, page)

    async def record(
        self, done: FinishedStep, calls: Sequence[ModelCall], *, replaces_last: bool = False
    ) -> None:
        """Store a step that has been taken. Nothing holds it, and no cancellation undoes it."""
        engine, storing = self._engine, None

        async def store() -> None:
            runner = await engine.open_page()
            engine.journal.amend(usage=sum((call.usage for call in calls), engine.journal.run.usage))
            await runner.record(done, calls, replaces_last=replaces_last)

        async def command() -> None:
            nonlocal storing
            if storing is None and not engine.pending:
                storing = asyncio.ensure_future(store())
            if storing:
                await asyncio.shield(storing)

        while not (storing and storing.done()):
            await self._until(lambda: storing or not engine.pending)
            if not (self.is_connected or storing):
                return
            await self._commands.run(command)

    def require_connected(self) -> None:
        if self._close_reason:
            raise RunError(self._close_reason)

    def warn(self, warning: str) -> None:
        if warning not in self.run.warnings:
            self.amend(warnings=(*self.run.warnings, warning))

    def on_store_failure(self, replace: Callable[[StoreError], Awaitable[RunStore]]) -> None:
        """Go on in the store that `replace` returns, if the run's own fails."""
        self._engine.journal.fallback = replace

    async def hold_reply(self, call: ModelCall) -> ModelCall:
        """Wait while the person holds a model's reply, and return the call as they have left it."""
        if self._engine.holds_reply(call.answer):
            self.held_reply, self._is_reply_held = call, True
            self._update_status()
            try:
                await self._until(lambda: not self._is_reply_held)
            finally:
                call, self.held_reply = self.held_reply or call, None
                self._update_status()
        self.require_connected()
        return call

    def amend(self, **header: object) -> None:
        self._engine.journal.amend(**header)

    async def revise(self, decision: Decision | None = None, program: ProgramCall | None = None) -> None:
        """Add to the last step: from its executor, or after it."""
        if self._engine.journal.unfinished:
            await self._engine.revise(decision, program)
        else:
            await self._commands.run(lambda: self._engine.revise(decision, program))

    async def look(self, action: Callable[[BrowserSession], Awaitable[Snapshot]]) -> Snapshot:
        """Do something that reads the page again and is not a step."""

        async def command(runner: StepRunner) -> Snapshot:
            page = await action(runner.session)
            runner.show(page.with_result())
            return page

        self._event_buffer.call_began()
        try:
            while (page := await self._run_queued(command)) is None:
                pass
            return page
        finally:
            self._event_buffer.call_ended()

    async def close(self, error: str | None = None, unspent: Usage | None = None) -> None:
        """End its run, after any operation under way. `unspent` is what no step has counted."""

        async def command() -> None:
            if self.is_connected:
                self._engine.drop()
                self._close_reason, journal = "The session is closed", self._engine.journal
                await journal.save(
                    stop_reason=None if error else StopReason.STOPPED,
                    error=error and self.mask(error),
                    usage=journal.run.usage + (unspent or Usage()),
                )

        if self.is_connected:
            await self._commands.run(command)

    async def amend_last_step(self, blobs: Mapping[str, bytes], **changes: object) -> None:
        """Add to its ended run what is masked already."""
        journal = self._engine.journal
        await self._commands.run(lambda: journal.replace(journal.steps[-1].model_copy(update=changes), blobs))

    async def move_to(self, run_id: str) -> bool:
        """Give its ended run another id. Return whether the old one is free in its first store."""
        return bool(await self._commands.run(lambda: self._engine.journal.move_to(run_id)))

    def mask(self, text: str) -> str:
        return self._engine.mask(text)

    def release_reply(self) -> None:
        self._is_reply_held = False

    def edit_reply(self, answer: str) -> None:
        if (call := self.paused_reply) is None:
            raise RunError("No reply is waiting")
        ModelReply.read(answer, call.answer)
        first = call.answer if call.first_answer is None else call.first_answer
        self.held_reply = call.model_copy(update={"answer": answer, "first_answer": first})

    def interrupt(self) -> None:
        if self.is_connected:
            self.user_has_control = True

    def hand_back(self) -> None:
        if self.is_connected:
            self.user_has_control = False

    def ask_again(self) -> None:
        self.is_asked_again = True

    def dismiss(self) -> None:
        if self.is_connected:
            self._close_reason, self.user_has_control = STOPPED, True
        self.wake()

    def on_event(self, event: Event) -> None:
        match event:
            case PageObserved(page):
                self._page = page
            case StepSaved(_, step) if step.outcome and step.source is Source.OUTSIDE:
                if self.is_connected and step.number == self._number:
                    self._taken = TakenStep(step, self._page)
                    self.wake()

    def wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def until_held(self) -> None:
        await self._until(lambda: self.waiting)

    async def until_handed_back(self) -> None:
        """Return when the page is not the person's, or the agent is gone."""
        await self._until(lambda: not self.user_has_control)

    async def until_changed(self) -> None:
        await self._changed.wait()

    async def _until(self, condition: Callable[[], object]) -> None:
        while self.is_connected and not condition():
            await self._changed.wait()

    async def _run_queued(self, work: Callable[[StepRunner], Awaitable[T]]) -> T | None:
        """Run `work` in its turn. Return None if the person took over first."""

        async def command() -> T | None:
            return (
                None
                if self.user_has_control or not self.is_connected
                else await work(await self._engine.open_page())
            )

        await self.until_handed_back()
        self.require_connected()
        return await self._commands.run(command)

    def _withdraw(self) -> None:
        """Withdraw a cancelled call. If the cancelled call was held, the next one is held too."""
        if self._number and not (self._taken or self.user_has_control):
            self._commands.interrupt()
            if self._engine.pending:
                self._engine.drop()
                self._engine.pause_requested = True
                self._update_status()
