"""The workbench: one live run, and the commands that a front end gives it."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, Self, TypeVar

from webtools_gui.agent.brain_identity import brain_of, describe_brain
from webtools_gui.agent.breakpoints import Breakpoints
from webtools_gui.agent.browser_host import UNLIMITED, BrowserHost
from webtools_gui.agent.engine import DEFAULT_MAX_STEPS, Engine
from webtools_gui.agent.events import (
    Event,
    Listener,
    Noticed,
    PageObserved,
    RunOpened,
    Status,
    StatusChanged,
    StepSaved,
    notify,
)
from webtools_gui.agent.fork import Confirm, fork_header, inherit, rebuild_page, warnings_for
from webtools_gui.agent.goal_secrets import hide_secrets
from webtools_gui.agent.pending import PendingDecision
from webtools_gui.agent.sites import inherit_site, offline_site_of
from webtools_gui.brains.brain import Brain
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.decision import Act, Decision
from webtools_gui.model.errors import RunError
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.operation import BrowserOperation
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.run import Run, Source, Step, StepStatus, StopReason
from webtools_gui.model.site import RecordedSite
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.records.extraction import Schema, json_schema_of
from webtools_gui.redaction.masker import map_text
from webtools_gui.runs.journal import AgentResult, Journal, new_run_id
from webtools_gui.runs.labels import label_changes, label_stored
from webtools_gui.runs.site import StoredSite
from webtools_gui.runs.view import RunView
from webtools_gui.stores.protocol import RunStore
from webtools_gui.workbench.agent_adapter import AgentAdapter, BrainAdapter
from webtools_gui.workbench.commands import CommandQueue
from webtools_gui.workbench.event_buffer import EventBuffer
from webtools_gui.workbench.external_agent import ExternalAgent
from webtools_gui.workbench.stores import OpenStores

T = TypeVar("T")


class Workbench:
    """One live run in one browser context.

    Commands are awaited and take turns. They raise `WebToolsError` for what the person should read, and
    return None if `cancel()` or `stop()` ended them. The browser and the store open when first needed; a
    browser that has died is started again, with the run's page restored.
    """

    def __init__(
        self,
        options: BrowserSessionOptions = UNLIMITED,
        *,
        store: str | RunStore | None = None,
        cdp_url: str | None = None,
        breakpoints: Breakpoints | None = None,
    ) -> None:
        """Does no I/O. `store` is a URL, by default the user's own, or a store that the caller closes."""
        self.breakpoints = Breakpoints() if breakpoints is None else breakpoints
        self.status = Status.IDLE
        self.snapshot = Snapshot()
        """The live page, to which the indexes of `perform` and `edit` refer."""
        self.view: RunView | None = None
        """The live run, from its first step or agent on."""
        self.before_handing_back: Callable[[], Awaitable[None]] | None = None
        """Awaited before an agent gets the page, by whoever holds back the clicks on it."""
        self._host = BrowserHost(options, cdp_url)
        self._stores = OpenStores(store)
        self._engine: Engine | None = None
        self._commands = CommandQueue(self._settle)
        self._listeners: list[Listener] = []
        self._event_buffer = EventBuffer(self._notify)
        self._agent = AgentAdapter()
        self._brains: dict[str, Brain] = {}
        """By run id, for a resume or a fork: a header cannot name a brain of the caller's own."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Call `listener` with each event, once the attributes reflect it. Return a function to stop."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    @property
    def options(self) -> BrowserSessionOptions:
        return self._host.options

    @property
    def store_url(self) -> str | None:
        """The store's URL, or None if it was handed an open store."""
        return self._stores.main_url

    @property
    def busy(self) -> bool:
        """Whether a command is under way."""
        return self._commands.busy

    @property
    def brain(self) -> Brain | None:
        """The brain that `step` and `run` would ask; None once it has ended."""
        return self._engine.brain if self._engine else None

    @property
    def external_agent(self) -> ExternalAgent | None:
        """The agent that `connect` let in, until it has left or is stopped."""
        return self._agent if isinstance(self._agent, ExternalAgent) and self._agent.is_active else None

    @property
    def owns_page(self) -> bool:
        """Whether the page is ours. False while the page is that of a program under `webtools debug`."""
        return self._host.borrowed is None

    @property
    def has_agent(self) -> bool:
        return self._agent.is_active

    @property
    def pending(self) -> PendingDecision | None:
        """The decision that waits at the pause point."""
        return self._engine.pending if self._engine else None

    @property
    def held_reply(self) -> ModelCall | None:
        """The model call of a program under `webtools debug`, whose reply waits at the pause point."""
        return self._agent.paused_reply

    @property
    def pending_calls(self) -> Sequence[ModelCall]:
        """The model calls behind the pending decision, or behind the brain's failure to make one."""
        return (*self._engine.calls, *filter(None, [self.held_reply])) if self._engine else ()

    @property
    def open_session(self) -> BrowserSession | None:
        """The session, if there is one already: asking starts no browser."""
        return self._host.open_session

    async def session(self) -> BrowserSession:
        """The session, for looking: operations go through `perform`."""
        return await self._host.session()

    async def store(self, url: str | None = None) -> RunStore:
        """The store of the live run or, for a run browser, any other. All close with the workbench."""
        return await self._stores.open(url)

    async def start(self) -> None:
        """Start the browser now, so that the first command need not wait for it."""
        await self._do(self._host.session, Status.OPENING)

    async def close(self) -> None:
        await self._commands.cancel()
        self._event_buffer.release()
        try:
            await self._leave_run()
        finally:
            try:
                await self._host.close()
            finally:
                await self._stores.close()

    async def sibling(
        self, options: BrowserSessionOptions | None = None, *, store: str | None = None
    ) -> Self:
        """Another workbench with a context of its own, on this one's browser, store and breakpoints."""
        options = options or self.options
        bench = type(self)(options, store=store or await self.store(), breakpoints=self.breakpoints)
        if store is None:
            bench._stores = OpenStores(await self.store(), lender=self._stores)
        if options.headless or not self.options.headless:  # A hidden browser cannot show a context.
            bench._host = BrowserHost(options, shared=self._host)
        return bench

    async def set_options(self, options: BrowserSessionOptions) -> None:
        """Go on in a new session with these options. The run keeps its page, cookies and typed values."""

        async def command() -> None:
            await self._host.set_options(options)
            if self._engine:
                journal = self._engine.journal
                access = options.access.within(journal.run.access.origins)
                journal.amend(viewport=options.viewport, allowed_hosts=options.allowed_hosts, access=access)
                await self._engine.open_page()

        self._agent.interrupt()
        await self._do(command, Status.OPENING)

    async def new_run(self, offline: RecordedSite | None = None, *, keeps_steps: bool = False) -> None:
        """Leave the run, which stays in the store, and begin again with a blank page and no cookies.

        `offline` answers the pages until the next new run. With `keeps_steps`, the actions will be its own.
        """
        await self._commands.cancel()
        await self._do(partial(self._reset_session, offline=offline, keeps_steps=keeps_steps))

    async def begin_run(
        self, run_id: str, url: str | None = None, offline: RecordedSite | None = None
    ) -> None:
        """`new_run` with an id of the caller's. The next step or agent belongs to it."""

        async def command() -> None:
            await self._reset_session(offline=offline)
            await self._enter(self._header(url).model_copy(update={"id": run_id}))

        await self._do(command)

    async def perform(self, action: BrowserOperation | Decision, *, happened: bool = False) -> Step | None:
        """Take a step as the person, taking over from any brain. A failure is the step's outcome.

        With `happened`, the person has done it in a visible browser, and it is only recorded.
        """

        async def command() -> Step:
            engine = self._engine or await self._enter(self._header())
            decision = Act(operation=action) if isinstance(action, BrowserOperation) else action
            return await engine.perform(decision, happened=happened)

        if self._host.borrowed and not self._host.borrowed.open_context:
            raise RunError("The program has no browser open")
        self._agent.interrupt()
        return await self._do(command, Status.EXECUTING)

    async def leave_ended_run(self) -> None:
        """If an agent's run has ended, keep its page and have the next step begin a new run."""

        async def command() -> None:
            if self._engine and self._has_ended:
                session = (await self._engine.open_page()).session
                engine = await self._enter(self._header())
                engine.adopt(session)
                self._open_view(engine.journal.run)

        if self._has_ended:
            await self._do(command)

    @property
    def _has_ended(self) -> bool:
        return bool(self._engine and self._engine.journal.run.stop_reason and self.owns_page)

    async def label(
        self, view: RunView, *, name: str | None = None, verdict: str | None = None, reason: str = ""
    ) -> None:
        """Give a live or stored run a name, or the person's verdict: `passed`, `failed` or `none`."""
        changes, engine = label_changes(name, verdict, reason), self._engine
        if engine and view.reader is engine.journal.store and view.run.id == engine.journal.run.id:
            changes = map_text(changes, engine.mask)
            await self._do(partial(engine.journal.save, **changes))
        else:
            store = self._stores.holding(view, "named or judged. Its file is never changed.")
            await label_stored(store, view.run.id, changes)
        view.note(view.run.model_copy(update=changes))

    async def amend_run(self, **changes: object) -> None:
        """Change the live run's header."""
        if engine := self._engine:
            await self._do(partial(engine.journal.save, **map_text(changes, engine.mask)))

    async def store_site(self) -> None:
        """Store what the live run's pages have got so far. Its end does so too."""
        await self._do(self._store_site)

    async def offline_site_of(self, view: RunView) -> RecordedSite | None:
        """Return the site that answered a run, if it was offline. Raise `RunError` if that is gone."""
        if view.run.offline and self._host.offline and self._host.offline.run_id == view.run.offline:
            return self._host.offline  # It may be a file's.
        return await offline_site_of(view.run, view.reader)

    async def record_manual_step(
        self, beginning: BrowserOperation, finish: Callable[[BrowserOperation], Awaitable[BrowserOperation]]
    ) -> Step | None:
        """Take a step that the person carries out by hand. `finish` returns it as it turned out."""

        async def command() -> Step | None:
            engine = self._engine or await self._enter(self._header())

            async def by_hand(session: BrowserSession, prepared: BrowserOperation) -> Snapshot:
                await engine.revise(Act(operation=await finish(prepared)))
                return await session.observe()

            return await engine.take(Act(operation=beginning), Source.PERSON, by_hand)

        self._agent.interrupt()
        return await self._do(command, Status.EXECUTING)

    async def refresh(self) -> None:
        """Read the live page again, which is not a step. Does nothing while a decision is pending."""

        async def command() -> None:
            if self._engine and not self.pending:
                await self._engine.refresh(user_has_control=not self._agent.is_acting)

        await self._do(command)

    async def cancel(self) -> None:
        """Cancel what is under way. A step that is cut short is recorded as failed, or as in doubt."""
        if interrupts := self._agent.is_acting and not (self.pending or self.held_reply):
            self._agent.interrupt()
        await self._commands.cancel()
        if interrupts:
            self._update_status()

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
                await self._reset_session()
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

    async def connect(self, goal: str, *, store: str | None = None, **header: Any) -> ExternalAgent:
        """Begin a run, on a blank page, for an agent that hands in its own decisions."""

        async def command() -> ExternalAgent:
            await self._reset_session()
            engine = await self._enter(self._header().model_copy(update=header), await self.store(store))
            if engine.journal.is_stored:
                await self._leave_run()
                raise RunError(f"The run {engine.journal.run.id!r} exists. Choose a new id.")
            await self._open_run(engine, goal=goal, source=Source.OUTSIDE)
            self._agent = agent = ExternalAgent(
                engine, self._commands, self._event_buffer, self.snapshot, self._update_status
            )
            return agent

        await self._commands.cancel()
        if external_agent := await self._do(command, Status.OPENING):
            return external_agent
        raise RunError("The run was cancelled in the WebTools window")

    def borrow_session(self, session: BrowserSession) -> None:
        """Go on in a session that the caller owns, such as one that watches another program."""
        self._host.borrowed = session

    async def step(self) -> AgentResult | None:
        """Carry out the pending decision, if there is one, and pause at the next."""
        return await self.run(until=0)

    async def run(self, *, until: int | None = None) -> AgentResult | None:
        """Go on to the end, a breakpoint, `pause()` or the decision of step `until`. It also hands back."""

        async def command(engine: Engine) -> AgentResult:
            self._agent.release_reply()
            if engine.pending is None:
                await engine.refresh()
            return await engine.run(until=until)

        return await self._drive(command)

    def pause(self) -> None:
        """Have the `run()` under way return at its next decision."""
        if self._engine:
            self._engine.pause_requested = True

    async def stop(self) -> None:
        """Cancel what is under way and dismiss the brain. The page stays, and the run can be resumed."""

        async def command() -> None:
            if self._engine and self.has_agent:
                self._agent.dismiss()
                self._engine.drop()
                await self._engine.journal.save()

        if self._agent.is_acting:
            self._agent.interrupt()
        await self._commands.cancel()
        await self._do(command)

    async def edit(self, action: BrowserOperation | Decision) -> None:
        """Replace the pending decision. It stays pending until `step` or `run`."""
        decision = Act(operation=action) if isinstance(action, BrowserOperation) else action
        await self._drive(lambda engine: engine.edit(decision))

    async def edit_reply(self, answer: str) -> None:
        """Replace what a model has said to a program. It stays held until `step` or `run`."""
        self._agent.edit_reply(answer)
        self._update_status()

    async def skip(self) -> AgentResult | None:
        """Record the pending decision as skipped, and pause at the next."""
        return await self._drive(Engine.skip)

    async def ask_again(self, hint: str = "") -> None:
        """Have the brain decide the pending step again, or a program's model answer its held call again."""
        if self.held_reply:
            self._agent.ask_again()
            self._agent.release_reply()
            self._update_status()
            return

        async def command(engine: Engine) -> None:
            if not self.owns_page:
                raise RunError("A program cannot be asked again. Edit its action, or hold its model's reply.")
            self._agent.ask_again()
            await engine.ask_again(hint)

        await self._drive(command)

    async def take_over(self) -> None:
        """Let an operation under way finish, and drop any decision. `step` or `run` hands back."""

        async def command() -> None:
            if self._engine:
                self._engine.drop()

        self._agent.interrupt()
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
            await self._reset_session(view.run.allowed_hosts, await self.offline_site_of(view))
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
        offline: bool = False,
    ) -> bool | None:
        """Begin a run that has the steps of `view` before `number`, and decide that step again.

        It pauses at `decision`, or at what the brain now chooses given `hint`; with neither a brain nor a
        decision, the person goes on. Returns whether the restored page is the recorded one. Earlier steps
        that sent data are repeated only if the page needs it and `confirm` agrees; a later decision that
        would send the same again pauses with `pending.warning`. A fork that is `offline`, or whose parent
        was, is answered by the recorded site and sends nothing.
        """

        async def command() -> bool:
            wanted = (await view.step(number)).before
            steps = await view.steps()
            chosen = brain_of(view.run, brain or self._brains.get(view.run.id))
            await self._store_site()
            site = await self.offline_site_of(view)
            site = site or (await (await StoredSite.require(view)).held() if offline else None)
            await self._reset_session(view.run.allowed_hosts, site)
            engine = await self._enter(fork_header(view.run, number))
            engine.journal.amend(offline=site and site.run_id)
            session = await self._host.session()
            await inherit(engine.journal, view, steps[: number - 1])
            await inherit_site(session, view, engine.journal)
            self._open_view(engine.journal.run)
            snapshot, is_same = await rebuild_page(session, engine.journal, wanted, confirm)
            session.take_activity()
            engine.adopt(session).show(snapshot)
            if not is_same:
                self._emit(Noticed("The restored page differs from the recorded one."))
            engine.ask_before = warnings_for(() if site else steps[number - 1 :], "the parent run")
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
        engine.brain = self._brains[engine.journal.run.id] = brain
        await self._open_run(engine, **describe_brain(brain), **header)

    async def _open_run(self, engine: Engine, **header: object) -> None:
        engine.journal.amend(**header)
        await hide_secrets(engine.journal, await self._host.session())
        await engine.open_page()
        await engine.journal.save()
        self._open_view(engine.journal.run)

    async def _drive(self, command: Callable[[Engine], Awaitable[T]]) -> T | None:
        """Give the page to the agent, and return when it is held again or has ended."""

        async def driving() -> T:
            if self._engine is None or not (self.has_agent or self.pending):
                raise RunError("No agent is running")
            self._engine.pause_requested = self._engine.halt_requested = False
            self._agent.hand_back()
            return await command(self._engine)

        if self.before_handing_back:
            await self.before_handing_back()
        result = await self._do(driving)
        await self._agent.until_held()
        return result

    async def _do(self, command: Callable[[], Awaitable[T]], status: Status | None = None) -> T | None:
        async def announced() -> T:
            if status:
                self._emit(StatusChanged(status))
            return await command()

        return await self._commands.run(announced)

    async def _settle(self, cancelled: bool) -> None:
        """After each command: close a step that it cut short, and say where the loop now is."""
        engine = self._engine
        self._agent.on_command_end()
        try:
            if engine and cancelled:
                await engine.abandon()
        finally:
            if engine and engine.brain and engine.journal.run.stop_reason:
                engine.brain = None
                await self._store_site()
            if engine and self.view:
                self.view.note(engine.journal.run)
            self._update_status()

    def _update_status(self) -> None:
        if self.pending or self.held_reply:
            status = Status.PAUSED
        elif self._agent.is_acting:
            status = Status.DECIDING
        else:
            status = Status.TAKEN_OVER if self.has_agent else Status.IDLE
        self._emit(StatusChanged(status))
        self._agent.wake()

    def _emit(self, event: Event) -> None:
        match event:
            case StatusChanged(status):
                self.status = status
            case PageObserved(snapshot):
                self.snapshot = snapshot
            case StepSaved(run, step, masked):
                for each in (*masked, step):
                    self._open_view(run).note(run, each)
        self._agent.on_event(event)
        self._event_buffer.emit(event)

    def _notify(self, event: Event) -> None:
        for listener in list(self._listeners):
            notify(listener, event)

    def _open_view(self, run: Run) -> RunView:
        if self.view is None:
            assert self._engine is not None
            self.view = RunView(self._engine.journal.store, run)
            self._emit(RunOpened(run))
        return self.view

    def _header(self, start_url: str | None = None) -> Run:
        hosts = self.options.allowed_hosts or self._host.run_hosts
        device = (self._host.open_session or self).options  # A replay gives the session its own.
        return Run(
            id=new_run_id(),
            start_url=start_url,
            viewport=device.viewport,
            emulation=device.emulation,
            allowed_hosts=hosts,
            offline=self._host.site.offline_run if self._host.site else None,
        )

    async def _enter(self, run: Run, store: RunStore | None = None) -> Engine:
        await self._leave_run()
        journal = await Journal.open(store or await self.store(), run)
        self._engine = Engine(journal, self._host.session, breakpoints=self.breakpoints, listener=self._emit)
        self._engine.offline = self._host.offline
        self._agent = BrainAdapter(self._engine, self._commands)
        return self._engine

    async def _leave_run(self) -> None:
        self._agent.dismiss()
        await self._store_site()
        engine, self._engine, self._agent = self._engine, None, AgentAdapter()
        if self.view:
            self.view = None
            self._emit(RunOpened(None))
        if engine:
            engine.drop()
            await engine.journal.close()

    async def _store_site(self) -> None:
        for step in await self._engine.store_site() if self._engine else ():
            if self.view:
                self.view.note(self.view.run, step)

    async def _reset_session(
        self,
        hosts: tuple[str, ...] | None = None,
        offline: RecordedSite | None = None,
        *,
        keeps_steps: bool = False,
    ) -> None:
        await self._leave_run()
        self._host.run_hosts = hosts
        try:
            await self._host.reset(offline, keeps_steps=keeps_steps)
        finally:
            self._emit(PageObserved(Snapshot()))
