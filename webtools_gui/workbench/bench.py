"""The workbench's commands for a brain: stepping, the pause point, resume and fork."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from webtools_gui.brains.brain import Brain, source_of
from webtools_gui.engine.engine import DEFAULT_MAX_STEPS, Engine
from webtools_gui.engine.events import Noticed, Status
from webtools_gui.engine.fork import Confirm, fork_header, inherit, rebuild_page, warnings_for
from webtools_gui.engine.goal import hide_secrets
from webtools_gui.engine.identity import brain_of, describe_brain
from webtools_gui.model.decision import Act, Decision
from webtools_gui.model.errors import RunError
from webtools_gui.model.operation import BrowserOperation
from webtools_gui.model.run import Source, StepStatus, StopReason
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.records.extraction import Schema, json_schema_of
from webtools_gui.runs.journal import AgentResult
from webtools_gui.runs.view import RunView
from webtools_gui.workbench.base import BenchBase

T = TypeVar("T")


class Workbench(BenchBase):
    """One live run in one browser context.

    Commands are awaited and take turns. They raise `WebToolsError` for what the person should read, and
    return None if `cancel()` or `stop()` ended them. The browser and the store open when first needed; a
    browser that has died is started again, with the run's page restored.
    """

    async def start_agent(
        self,
        goal: str,
        brain: Brain,
        *,
        url: str | None = None,
        max_steps: int | None = DEFAULT_MAX_STEPS,
        max_budget_tokens: int | None = None,
        schema: Schema | None = None,
    ) -> None:
        """Give a brain the live page, or a blank session at `url`. `step` or `run` then asks it.

        A run that holds only the person's steps goes on; after another brain, a new run begins.
        """

        record_schema = json_schema_of(schema)

        async def command() -> None:
            if url:
                await self._start_afresh()
            engine = self._engine
            if engine is None or engine.journal.run.source is not Source.PERSON:
                here = self.snapshot.url if engine and self.snapshot.url != "about:blank" else None
                live = (await engine.open_page()).session if engine else None
                engine = await self._enter(self._header(url or here))
                if live:
                    engine.adopt(live)
            limits = {"max_steps": max_steps, "max_budget_tokens": max_budget_tokens, "stop_reason": None}
            await self._attach(engine, brain, goal=goal, record_schema=record_schema, **limits)
            engine.output.schema = schema

        await self._commands.cancel()
        await self._do(command, Status.OPENING)

    async def step(self) -> AgentResult | None:
        """Carry out the pending decision, if there is one, and pause at the next."""
        return await self.run(until=0)

    async def run(self, *, until: int | None = None) -> AgentResult | None:
        """Go on to the end, a breakpoint, `pause()` or the decision of step `until`. It also hands back."""

        async def command(engine: Engine) -> AgentResult:
            if engine.pending is None:
                await engine.refresh()
            return await engine.run(until=until)

        return await self._drive(command)

    def pause(self) -> None:
        """Have the `run()` under way return at its next decision."""
        if self._engine:
            self._engine.pause_wanted = True

    async def stop(self) -> None:
        """Cancel what is under way and dismiss the brain. The page stays, and the run can be resumed."""

        async def command() -> None:
            if self._engine and self._engine.brain:
                self._engine.drop()
                self._engine.brain = None
                await self._engine.journal.save()

        await self._commands.cancel()
        await self._do(command)

    async def edit(self, action: BrowserOperation | Decision) -> None:
        """Replace the pending decision. It stays pending until `step` or `run`."""
        decision = Act(operation=action) if isinstance(action, BrowserOperation) else action
        await self._drive(lambda engine: engine.edit(decision))

    async def skip(self) -> AgentResult | None:
        """Record the pending decision as skipped, and pause at the next."""
        return await self._drive(Engine.skip)

    async def ask_again(self, hint: str = "") -> None:
        """Have the brain decide the pending step anew."""
        await self._drive(lambda engine: engine.ask_again(hint))

    async def take_over(self) -> None:
        """Let an operation under way finish, and drop any decision. `step` or `run` hands back."""

        async def command() -> None:
            if self._engine:
                self._engine.drop()

        self._interrupt_brain()
        await self._do(command)

    async def resume(self, view: RunView, brain: Brain | None = None, **limits: int | None) -> None:
        """Make a stored run the live one, with its page restored. `step` or `run` goes on.

        The brain is the run's own rules or model unless one is given. `limits` are a new `max_steps` or
        `max_budget_tokens`.
        """

        async def command() -> None:
            store = self._stores.holding(view)
            is_live = self.view is not None and self.view.run.id == view.run.id
            if not is_live and await store.is_leased(view.run.id):
                raise RunError(f"Another process is driving the run {view.run.id!r}")
            await self._start_afresh(view.run.allowed_hosts)
            engine = await self._enter(view.run, store)
            self._open_view(engine.journal.run)
            await engine.open_page()
            run, steps = engine.journal.run, engine.journal.steps
            doubtful = [step for step in steps if step.outcome and step.outcome.status is StepStatus.IN_DOUBT]
            engine.ask_before = warnings_for(doubtful, "this run")
            if run.stop_reason is not StopReason.STOPPED and (
                chosen := brain_of(run, brain or self._brains.get(run.id))
            ):
                await self._attach(engine, chosen, stop_reason=None, **limits)

        await self._commands.cancel()
        await self._do(command, Status.OPENING)

    async def fork(
        self,
        view: RunView,
        number: int,
        *,
        decision: Decision | None = None,
        hint: str = "",
        goal: str | None = None,
        brain: Brain | None = None,
        confirm: Confirm | None = None,
    ) -> bool | None:
        """Begin a run that has the steps of `view` before `number`, and decide that step anew.

        It pauses at `decision`, or at what the brain now chooses given `hint`; with neither a brain nor a
        decision, the person goes on. Returns whether the restored page is the recorded one. Earlier steps
        that sent data are repeated only if the page needs it and `confirm` agrees; a later decision that
        would send the same again pauses with `pending.warning`.
        """

        async def command() -> bool:
            wanted = (await view.step(number)).before
            steps = await view.steps()
            chosen = brain_of(view.run, brain or self._brains.get(view.run.id))
            await self._start_afresh(view.run.allowed_hosts)
            engine = await self._enter(fork_header(view.run, number))
            session = await self._host.session()
            await inherit(engine.journal, view, steps[: number - 1])
            self._open_view(engine.journal.run)
            snapshot, is_same = await rebuild_page(session, engine.journal, wanted, confirm)
            session.take_activity()
            engine.adopt(session).show(snapshot)
            if not is_same:
                self._emit(Noticed("The restored page differs from the recorded one."))
            engine.ask_before = warnings_for(steps[number - 1 :], "the parent run")
            if chosen:
                await self._attach(engine, chosen, goal=view.run.goal if goal is None else goal)
            else:
                await engine.journal.save(source=Source.PERSON)
            if decision:
                recorded = await view.snapshot(wanted) if wanted else Snapshot()
                await engine.propose(decision, steps[number - 1], recorded)
            elif chosen:
                await engine.ask_again(hint)
            return is_same

        await self._commands.cancel()
        return await self._do(command, Status.OPENING)

    async def _attach(self, engine: Engine, brain: Brain, **header: object) -> None:
        engine.brain = brain
        if source_of(brain) is not Source.OUTSIDE:
            self._brains[engine.journal.run.id] = brain
        engine.journal.amend(**describe_brain(brain), **header)
        await hide_secrets(engine.journal, await self._host.session())
        await engine.open_page()
        await engine.journal.save()
        self._open_view(engine.journal.run)

    async def _drive(self, command: Callable[[Engine], Awaitable[T]]) -> T | None:
        return await self._do(lambda: self._driving(command))

    async def _driving(self, command: Callable[[Engine], Awaitable[T]]) -> T:
        if self._engine is None or not (self.brain or self.pending):
            raise RunError("No agent is at work")
        self._is_driving = True
        self._engine.pause_wanted = self._engine.halt_wanted = False
        return await command(self._engine)
