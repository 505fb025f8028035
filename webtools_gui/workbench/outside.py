"""A workbench whose brain is an outside agent."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property
from typing import Self, TypeVar

from webtools_gui.engine.engine import Engine
from webtools_gui.engine.events import Event, PageObserved, Status, StatusChanged, StepSaved
from webtools_gui.model.errors import RunError
from webtools_gui.model.model_call import Usage
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.run import StopReason
from webtools_gui.runs.journal import AgentResult
from webtools_gui.workbench.bench import Workbench
from webtools_gui.workbench.calls import Answer, Call, OutsideBrain
from webtools_gui.workbench.holdback import Holdback

T = TypeVar("T")

STOPPED = "The person stopped this run in the WebTools window"


class OutsideBench(Workbench):
    """Runs by itself from `admit` on, and is `DECIDING` while it waits for the agent's next call.

    The person's commands are those of any workbench. The agent makes one call at a time.
    """

    is_persons = False
    """Whether the person has taken over or stopped the agent, and so may still want the page."""
    remark = ""
    """The agent's reason for its latest call, if that was not a step."""
    _agent: OutsideBrain | None = None
    _driver: asyncio.Task[None] | None = None
    _until: int | None = None
    _is_stalled = False
    _turns = 0

    @classmethod
    async def beside(cls, other: Workbench, options: BrowserSessionOptions) -> Self:
        """One with a context of its own, on the browser, the store and the breakpoints of `other`."""
        return await cls._beside(other, options)

    @property
    def has_agent(self) -> bool:
        return self._agent is not None and self.brain is self._agent

    @property
    def waiting(self) -> str | None:
        """Why the agent's call is held, if it is."""
        if pending := self.pending if self.status is Status.PAUSED else None:
            return f"Paused in the WebTools window before step {pending.number}"
        is_held = self.is_persons or self.status is Status.TAKEN_OVER
        return "The person has taken over in the WebTools window" if is_held else None

    async def admit(self, goal: str) -> None:
        """Begin the agent's run, on a blank page."""
        await self.new_run()
        self._agent = OutsideBrain()
        await self.start_agent(goal, self._agent, max_steps=None)
        self.is_persons = False
        self._go_on(None)

    async def serve(self, call: Call) -> Answer:
        """Wait for what comes of a call. If this is cancelled, the call never runs later."""
        if self._agent is None or not self.has_agent:
            raise RunError(STOPPED)
        self._holdback.call_began()
        self._agent.put(call)
        if self._is_stalled:
            self._go_on(self._until)
        try:
            answer = await call.answer
        except asyncio.CancelledError:
            self._withdraw(call)
            raise
        finally:
            self._holdback.call_ended()
        if answer.step is None:
            self._emit(PageObserved(answer.page.model_copy(update={"error": None, "notices": ()})))
        return answer

    def take_remark(self, text: str) -> None:
        if self._agent:
            self.remark = self._agent.mask(text)
            super()._emit(StatusChanged(self.status))

    async def see_off(self, error: str | None = None, unspent: Usage | None = None) -> None:
        """End the agent's run, after any operation under way. `unspent` is what no step has counted."""

        async def command() -> None:
            if self.has_agent and (engine := self._engine):
                engine.drop()
                engine.brain, agent, self._agent = None, self._agent, None
                assert agent is not None
                agent.fail(RunError("The session is closed"))
                await engine.journal.save(
                    stop_reason=None if error else StopReason.STOPPED,
                    error=error and agent.mask(error),
                    usage=engine.journal.run.usage + (unspent or Usage()),
                )

        if self.has_agent:
            super()._interrupt_brain()
            await self._do(command)

    async def run(self, *, until: int | None = None) -> AgentResult | None:
        super()._interrupt_brain()  # Queued behind the run under way, it would pass that one's breakpoint.
        self._until = until
        return await super().run(until=until)

    async def skip(self) -> AgentResult | None:
        self._until = 0
        return await super().skip()

    async def ask_again(self, hint: str = "") -> None:
        """Turn the agent's call down with the hint, and pause at its next one."""
        super()._interrupt_brain()
        if self._agent:
            self._agent.is_asked_again, self._until = True, 0
        await super().ask_again(hint)

    async def refresh(self) -> None:
        if not self._is_driving:
            await super().refresh()

    async def close(self) -> None:
        if self._driver:
            self._driver.cancel()
        self._holdback.release()
        await super().close()

    def _withdraw(self, call: Call) -> None:
        """Take a cancelled call out of the loop. If it was held, the next one is held too."""
        if not (call.answer.cancelled() and call.number and self.has_agent and (engine := self._engine)):
            return
        if self._is_driving and not engine.halt_wanted:
            self._go_on(0 if engine.pause_wanted else self._until, after=1)
        elif engine.pending and not self._is_driving:
            engine.drop()
            self._go_on(0)
        if self._is_driving:
            self._commands.interrupt()

    def _go_on(self, until: int | None, after: int = 0) -> None:
        """Run in the background `after` so many commands, unless the person gives one first."""
        turn = self._turns + after

        async def command() -> None:
            if self._turns == turn and self.has_agent and not self._commands.has_queue:
                self._until = until
                await self._driving(lambda engine: engine.run(until=until))

        async def drive() -> None:
            with suppress(Exception):  # It has gone to the agent, and into the run's header.
                await self._do(command)

        self._is_stalled = False
        self._driver = asyncio.ensure_future(drive())

    async def _driving(self, command: Callable[[Engine], Awaitable[T]]) -> T:
        was_paused, self.is_persons, self._is_stalled = self.pending, False, False
        try:
            return await super()._driving(command)
        except Exception as error:
            if self._agent and not (was_paused and self.pending):  # Else the person can try again.
                self._agent.fail(error)
                self._is_stalled = True
            raise

    def _interrupt_brain(self) -> None:
        self.is_persons, self._is_stalled = True, False
        super()._interrupt_brain()

    async def _settle(self, cancelled: bool) -> None:
        agent, engine = self._agent, self._engine
        if agent and engine and self.has_agent and not (agent.call and agent.call.number):
            engine.drop()
        try:
            await super()._settle(cancelled)
        finally:
            self._turns += 1
            if agent and not self.has_agent:
                agent.fail(RunError(STOPPED))
                self.is_persons = True

    @cached_property
    def _holdback(self) -> Holdback:
        return Holdback(super()._tell)

    def _tell(self, event: Event) -> None:
        self._holdback.tell(event)

    def _emit(self, event: Event) -> None:
        if isinstance(event, StepSaved) and self._agent and self.has_agent:
            self.remark = ""
            self._agent.hear(event.step, self.snapshot)
        super()._emit(event)
