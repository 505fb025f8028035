"""The part of the workbench that needs no brain: its resources, its events and the person's steps."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Self, TypeVar

from webtools_gui.brains.brain import Brain
from webtools_gui.browser.session import BrowserSession
from webtools_gui.engine.breakpoints import Breakpoints
from webtools_gui.engine.engine import Engine
from webtools_gui.engine.events import (
    Event,
    Listener,
    PageObserved,
    RunOpened,
    Status,
    StatusChanged,
    StepSaved,
)
from webtools_gui.engine.host import UNLIMITED, BrowserHost
from webtools_gui.engine.pending import Pending
from webtools_gui.model.decision import Act, Decision
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.operation import BrowserOperation
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.run import Run, Step
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.runs.journal import Journal, new_run_id
from webtools_gui.runs.view import RunView
from webtools_gui.stores.protocol import RunStore
from webtools_gui.workbench.commands import Commands
from webtools_gui.workbench.stores import Stores

T = TypeVar("T")


class BenchBase:
    """See `Workbench`."""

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
        self._host = BrowserHost(options, cdp_url)
        self._stores = Stores(store)
        self._engine: Engine | None = None
        self._commands = Commands(self._settle)
        self._listeners: list[Listener] = []
        self._is_driving = False
        self._brains: dict[str, Brain] = {}
        """By run id, for a resume or a fork: a header cannot name a brain of the caller's own."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """Hear of each event, after the attributes reflect it. Returns the way to unsubscribe."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    @property
    def options(self) -> BrowserSessionOptions:
        return self._host.options

    @property
    def busy(self) -> bool:
        """Whether a command is under way."""
        return self._commands.busy

    @property
    def brain(self) -> Brain | None:
        """The brain that `step` and `run` would ask; None once it has ended."""
        return self._engine.brain if self._engine else None

    @property
    def pending(self) -> Pending | None:
        """The decision that waits at the pause point."""
        return self._engine.pending if self._engine else None

    @property
    def pending_calls(self) -> Sequence[ModelCall]:
        """The model calls behind the pending decision, or behind the brain's failure to make one."""
        return tuple(self._engine.calls) if self._engine else ()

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
        try:
            await self._leave_run()
        finally:
            try:
                await self._host.close()
            finally:
                await self._stores.close()

    async def sibling(self, options: BrowserSessionOptions | None = None) -> Self:
        """Another workbench with a context of its own, on this one's browser, store and breakpoints."""
        return await self._beside(self, options or self.options)

    @classmethod
    async def _beside(cls, other: "BenchBase", options: BrowserSessionOptions) -> Self:
        bench = cls(options, store=await other.store(), breakpoints=other.breakpoints)
        if options.headless or not other.options.headless:  # A hidden browser cannot show a context.
            bench._host = BrowserHost(options, shared=other._host)
        return bench

    async def set_options(self, options: BrowserSessionOptions) -> None:
        """Go on in a new session with these options. The run keeps its page, cookies and typed values."""

        async def command() -> None:
            await self._host.set_options(options)
            if self._engine:
                self._engine.journal.amend(viewport=options.viewport, allowed_hosts=options.allowed_hosts)
                await self._engine.open_page()

        self._interrupt_brain()
        await self._do(command, Status.OPENING)

    async def new_run(self) -> None:
        """Leave the run, which stays in the store, and begin again with a blank page and no cookies."""
        await self._commands.cancel()
        await self._do(self._start_afresh)

    async def perform(self, action: BrowserOperation | Decision, *, happened: bool = False) -> Step | None:
        """Take a step as the person, taking over from any brain. A failure is the step's outcome.

        With `happened`, the person has done it in a visible browser, and it is only recorded.
        """

        async def command() -> Step:
            engine = self._engine or await self._enter(self._header())
            decision = Act(operation=action) if isinstance(action, BrowserOperation) else action
            return await engine.perform(decision, happened=happened)

        self._interrupt_brain()
        return await self._do(command, Status.EXECUTING)

    async def refresh(self) -> None:
        """Read the live page again, which is not a step. Does nothing while a decision is pending."""

        async def command() -> None:
            if self._engine and not self._engine.pending:
                await self._engine.refresh()

        await self._do(command)

    async def cancel(self) -> None:
        """Cancel what is under way. A step that is cut short is recorded as failed, or as in doubt."""
        await self._commands.cancel()

    async def _do(self, command: Callable[[], Awaitable[T]], status: Status | None = None) -> T | None:
        async def announced() -> T:
            if status:
                self._emit(StatusChanged(status))
            return await command()

        return await self._commands.run(announced)

    async def _settle(self, cancelled: bool) -> None:
        """After each command: close a step that it cut short, and say where the loop now is."""
        engine, self._is_driving = self._engine, False
        try:
            if engine and cancelled:
                await engine.abandon()
        finally:
            if engine and engine.journal.run.stop_reason:
                engine.brain = None
            if engine and self.view:
                self.view.note(engine.journal.run)
            resting = Status.TAKEN_OVER if self.brain else Status.IDLE
            self._emit(StatusChanged(Status.PAUSED if self.pending else resting))

    def _interrupt_brain(self) -> None:
        """Have a brain at work give way: at once if it is deciding, else after its operation."""
        if self._engine and self._is_driving:
            self._engine.halt_wanted = self._engine.pause_wanted = True
            if self.status is Status.DECIDING:
                self._commands.interrupt()

    def _emit(self, event: Event) -> None:
        match event:
            case StatusChanged(status):
                self.status = status
                if status is Status.DECIDING and self._engine and self._engine.halt_wanted:
                    self._commands.interrupt()  # It was told to give way just before it began.
            case PageObserved(snapshot):
                self.snapshot = snapshot
            case StepSaved(run, step):
                self._open_view(run).note(run, step)
        self._tell(event)

    def _tell(self, event: Event) -> None:
        for listener in list(self._listeners):
            listener(event)

    def _open_view(self, run: Run) -> RunView:
        if self.view is None:
            assert self._engine is not None
            self.view = RunView(self._engine.journal.store, run)
            self._emit(RunOpened(run))
        return self.view

    def _header(self, start_url: str | None = None) -> Run:
        viewport, hosts = self.options.viewport, self.options.allowed_hosts or self._host.run_hosts
        return Run(id=new_run_id(), start_url=start_url, viewport=viewport, allowed_hosts=hosts)

    async def _enter(self, run: Run, store: RunStore | None = None) -> Engine:
        await self._leave_run()
        journal = await Journal.open(store or await self.store(), run)
        self._engine = Engine(journal, self._host.session, breakpoints=self.breakpoints, listener=self._emit)
        return self._engine

    async def _leave_run(self) -> None:
        engine, self._engine = self._engine, None
        if self.view:
            self.view = None
            self._emit(RunOpened(None))
        if engine:
            engine.drop()
            await engine.journal.close()

    async def _start_afresh(self, hosts: tuple[str, ...] | None = None) -> None:
        await self._leave_run()
        await self._host.close_session()
        self._host.run_hosts = hosts
        self._emit(PageObserved(Snapshot()))
