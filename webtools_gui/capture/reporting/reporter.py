"""The command's side of `webtools debug`: all that the sources and the model calls tell the workbench."""

import asyncio
import itertools
import time
import uuid
from collections.abc import Awaitable, Callable, Coroutine, Hashable
from typing import Any, TypeVar

from webtools_gui.capture.assembler import ActionAssembler
from webtools_gui.capture.events import ActionBegan, ActionEnded, Event, Idle, Input, Update
from webtools_gui.capture.messages import Backlog, HoldState, InterceptResponse
from webtools_gui.capture.recording import requests
from webtools_gui.capture.reporting.hook_state import HookState
from webtools_gui.capture.reporting.logins import Logins
from webtools_gui.link.client import Link
from webtools_gui.link.requests import R, Request
from webtools_gui.model.emulation import Emulation
from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.operation import OperationType
from webtools_gui.model.prompting.model_reply import ReplyDecision
from webtools_gui.waiting import first_of

T = TypeVar("T")

_IDLE_SECONDS = 1.0
"""A word or a click that gets no more input for this long is shown as a step."""
_LAST_CALLS_SECONDS = 10
_MOST_NOTICES = 20
_NO_INPUT = (OperationType.UNREPEATABLE, OperationType.EXPECT, OperationType.HOVER, OperationType.SET_HEADERS)


class Reporter:
    """Reports one run. What it is told before the run has begun waits, in order."""

    link: Link

    def __init__(
        self,
        state: HookState,
        take_output: Callable[[], str],
        tell: Callable[[str], None],
        broken: asyncio.Future[Exception],
        on_action: Callable[["Reporter"], None],
    ) -> None:
        """`broken` is told why the program may not go on. `on_action` begins the run, if need be."""
        self.key = uuid.uuid4().hex
        self.acted_in: set[str] = set()
        """The addresses at which it watches the browsers of its actions."""
        self.tabs: set[str] = set()
        self.acted_at = 0.0
        self.inputs = 0
        """The actions that a replay must repeat, however its timing and its setting differ."""
        self.holds_replies = False
        self.browsers = 0
        self.actions = 0
        self.has_calls = False
        self.lacks: set[str] = set()
        """Warnings for the run's header."""
        self.logins = Logins()
        self.viewport: tuple[int, int] | None = None
        self.emulation = Emulation()
        self.contexts: set[Hashable] = set()
        """Those whose setting has been noted."""
        self._broken = broken
        self._on_action = on_action
        self._state = state
        self._tell = tell
        self._take_output = take_output
        self._has_begun = asyncio.Event()
        self._assembler = ActionAssembler()
        self._responses: dict[int, asyncio.Future[InterceptResponse]] = {}
        self._idle: asyncio.TimerHandle | None = None
        self._notices: list[str] = []
        self._late_notices: dict[str, None] = {}
        self._call_numbers = itertools.count(1)
        self._open_calls: dict[int, tuple[float, asyncio.Event]] = {}
        self._calls_to_send: set[asyncio.Future[None]] = set()
        self._background: set[asyncio.Future[Any]] = set()
        self._is_closed = False

    async def begin(self, link: Link, request: requests.BeginProgram) -> str:
        async def follow(state: HoldState) -> None:
            while True:
                self._hold_replies(state.may_hold_replies)
                self._state.hold(self, state.is_held)
                state = await self._ask(requests.NextHoldState(known=state))

        self.link = link
        run_id = await link.send(request)
        state = await link.send(requests.NextHoldState(known=None))
        self._hold_replies(state.may_hold_replies)
        self._spawn(follow(state))
        self._has_begun.set()
        return run_id

    def begin_soon(self, open_link: Callable[[], Awaitable[Link]], request: requests.BeginProgram) -> None:
        async def begin() -> None:
            await self.begin(await open_link(), request)

        self._spawn(self._or_break(begin()))

    def watch(self, browser: str) -> None:
        self.browsers += 1
        self._spawn(self._ask(requests.WatchBrowser(browser=browser)))

    async def intercept(self, event: Input) -> InterceptResponse:
        """Return when the call may go on. Only the first of an action waits, for the page to be read."""
        updates, number = self._assembler.feed(event)
        reported = self._report(updates)
        if reported and number and number not in self._responses:
            self._responses[number] = reported
        response = self._responses.get(number or 0) or reported
        self._forget_ended(updates)
        return await asyncio.shield(response) if response else InterceptResponse()

    def note(self, event: Event) -> None:
        """Take in an event for which the program does not wait."""
        self._report(updates := self._assembler.feed(event)[0])
        self._forget_ended(updates)
        if self._idle:
            self._idle.cancel()
        if not isinstance(event, Idle):
            self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self.note, Idle())

    async def finish(self) -> None:
        """Before the program closes a page: have it read for the last time."""
        if self.actions and not self._is_closed:
            self.note(Idle())
            await asyncio.wait([self._spawn(self._ask(requests.Finish()))])

    async def read_again(self) -> None:
        """The page has changed, and no call of the program's will wait for it to be read."""
        if self.actions and not (self._is_closed or self._assembler.has_open_action):
            await asyncio.wait([self._spawn(self._ask(requests.Finish()))])

    def release(self) -> None:
        """Give up whatever the user holds, since the program is to end."""
        self._spawn(self._ask(requests.Finish(releases=True)))

    def call_began(self) -> None:
        """The program has seen what its last step did, and may close its browser once the model answers."""
        if self.actions and not self._is_closed:
            self.note(Idle())
            self._spawn(self._ask(requests.Report(updates=(), backlog=Backlog(emulation=self.emulation))))

    def notice(self, notice: str) -> None:
        """Add it to the latest step, up to a limit."""
        if len(self._late_notices) < _MOST_NOTICES:
            self._late_notices[notice] = None

    def warn(self, warning: str) -> None:
        if warning not in self._notices:
            self._notices.append(warning)
            self._tell(warning)

    def keep(self, call: Awaitable[ModelCall], began: float, has_ended: asyncio.Event) -> None:
        async def send(number: int) -> None:
            try:
                read = await call
            except Exception as error:  # Its step waits for it.
                read = ModelCall(error=f"WebTools could not read this call: {type(error).__name__}")
            await self._ask(requests.AddCall(number=number, call=read))

        number, self.has_calls = next(self._call_numbers), True
        self._open_calls[number] = began, has_ended
        self._calls_to_send.add(sending := self._spawn(send(number)))
        sending.add_done_callback(self._calls_to_send.discard)

    async def hold_reply(self, call: ModelCall, *, pauses: bool) -> ReplyDecision:
        return await self._ask(requests.HoldReply(call=call, backlog=self._backlog(), pauses=pauses))

    async def end(
        self,
        status: int | None,
        error: str | None,
        header: dict[str, object],
        keeping: requests.Keeping = requests.Keeping(),  # noqa: B008 (it is frozen)
        warnings: tuple[str, ...] = (),
    ) -> requests.Summary:
        await first_of(self._has_begun.wait(), asyncio.shield(self._broken))
        if not self._has_begun.is_set():
            raise self._broken.result()
        self._report(self._assembler.finish())
        await asyncio.sleep(0)
        if self._calls_to_send:
            waits = [asyncio.gather(*self._calls_to_send), self._broken]
            await asyncio.wait(waits, timeout=_LAST_CALLS_SECONDS, return_when=asyncio.FIRST_COMPLETED)  # type: ignore[type-var]
        ended = requests.ProgramEnded(
            status=status,
            error=error,
            header=header,
            backlog=self._backlog(),
            keeping=keeping,
            warnings=(*self.lacks, *warnings),
        )
        return await self.link.send(ended)

    def close(self) -> None:
        self._is_closed = True
        self._state.hold(self, False)
        if self._idle:
            self._idle.cancel()
        for task in self._background:
            task.cancel()

    def _report(self, updates: list[Update]) -> asyncio.Future[InterceptResponse] | None:
        """Return the response to the last action that has begun, if one has."""
        if not updates or self._is_closed:
            return None
        begun = [each for each in updates if isinstance(each, ActionBegan)]
        self.actions += len(begun)
        for each in begun:
            self._on_action(self)
            self.acted_in.add(each.target.browser)
            self.tabs.add(each.target.tab_id)
            self.acted_at = time.monotonic()
            self.inputs += each.operation.type not in _NO_INPUT
            if each.operation.opens_url:
                self.logins.go_to(each.operation.value or "")
        reporting = self._spawn(self._ask(requests.Report(updates=tuple(updates), backlog=self._backlog())))
        return reporting if begun else None

    def _forget_ended(self, updates: list[Update]) -> None:
        for each in updates:
            if isinstance(each, ActionEnded):
                self._responses.pop(each.number, None)

    def _hold_replies(self, holds_replies: bool) -> None:
        self.holds_replies = holds_replies
        if holds_replies:
            self._state.intercept_calls()

    def _backlog(self) -> Backlog:
        ended = {number: began for number, (began, end) in self._open_calls.items() if end.is_set()}
        for number in ended:
            del self._open_calls[number]
        notices, self._notices = tuple(self._notices), []
        late_notices, self._late_notices = tuple(self._late_notices), {}
        return Backlog(
            late_notices=late_notices,
            ended_calls=ended,
            time=time.time(),
            output=self._take_output(),
            notices=notices,
            viewport=self.viewport,
            emulation=self.emulation,
            access=self.logins.access,
            secrets=self.logins.take_unbound(),
        )

    async def _ask(self, request: Request[R]) -> R:
        await self._has_begun.wait()
        return await self._or_break(self.link.send(request))

    async def _or_break(self, work: Awaitable[T]) -> T:
        """If it fails it never returns, so that no action runs against the user's will."""
        try:
            return await work
        except Exception as error:
            if not self._broken.done():
                is_plain = isinstance(error, WebToolsError)
                self._broken.set_result(
                    error if is_plain else WebToolsError(f"{type(error).__name__}: {error}")
                )
            await asyncio.Event().wait()
            raise

    def _spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Future[T]:
        """Tasks start in the order in which they were made, and so do their requests."""
        task = asyncio.ensure_future(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)
        return task
