"""The command's side of `webtools debug`: all that the taps and the relay tell the workbench goes through
here.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from pathlib import Path
from typing import Any

from webtools_gui.capture.messages import ActionResult, Backlog, HoldState, InterceptResponse, PendingAction
from webtools_gui.capture.program.hook_state import HookState
from webtools_gui.capture.program.logins import Logins
from webtools_gui.capture.recording import requests
from webtools_gui.link.client import Link
from webtools_gui.link.requests import R, Request
from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.program import ActionTarget, ProgramCall

_CALL_SECONDS = 0.5
"""How long an action waits for a reply to end, as a program may act on its last word before that.

A stream that still runs goes with a later step.
"""


class Reporter:
    def __init__(
        self, link: Link, state: HookState, take_output: Callable[[], str], tell: Callable[[str], None]
    ) -> None:
        self.broken: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        """Why the program may not go on: the person has stopped it, or its window or its store has gone."""
        self.holds_replies = False
        self.browsers = 0
        self.actions = 0
        self.epoch = 0
        """Goes up whenever the step under way is ended, so that a tap knows to tell of the next key anew."""
        self.notices: list[str] = []
        self.logins = Logins()
        self._link = link
        self._state = state
        self._tell = tell
        self._take_output = take_output
        self._calls: dict[asyncio.Future[ModelCall], asyncio.Event] = {}
        self._background: set[asyncio.Future[Any]] = set()

    async def begin(self, request: requests.BeginProgram) -> str:
        async def follow(holding: HoldState) -> None:
            while True:
                self._hold_replies(holding.may_hold_replies)
                self._state.hold(holding.is_held)
                holding = await self._ask(requests.NextHolding(known=holding))

        run_id = await self._link.send(request)
        holding = await self._link.send(requests.NextHolding(known=None))
        self._hold_replies(holding.may_hold_replies)
        self._spawn(follow(holding))
        return run_id

    def watch(self, browser: str) -> None:
        self.browsers += 1
        self._spawn(self._ask(requests.WatchBrowser(browser=browser)))

    async def announce(self, intent: PendingAction) -> InterceptResponse:
        self.epoch += 1
        if intent.keys["Type"] in ("Navigate", "NewTab"):
            self.logins.go_to(intent.keys.get("Value") or "")
        clearance = await self._ask(requests.Announce(intent=intent, backlog=await self._backlog()))
        self.actions += bool(clearance.step or intent.has_happened)
        return clearance

    def conclude(self, step: int, result: ActionResult) -> None:
        if step:
            self._spawn(self._ask(requests.Conclude(step=step, result=result)))

    async def begin_script(self, aim: ActionTarget, call: ProgramCall) -> None:
        self.epoch += 1
        await self._ask(requests.BeginScript(aim=aim, call=call, backlog=await self._backlog()))

    def end_script(self) -> None:
        self._spawn(self._ask(requests.EndScript()))

    async def finish(self) -> None:
        """Before the program closes a page: have it read for the last time."""
        self.epoch += 1
        await asyncio.sleep(0)  # A result that has just come is sent first.
        await self._ask(requests.Finish())

    def let_go(self) -> None:
        self._spawn(self._ask(requests.Finish(let_go=True)))

    def call_began(self) -> None:
        """While the model thinks, the last step can be stored at no cost."""
        self._spawn(self.finish())

    def replay_ended(self) -> None:
        self._state.set_replaying(False)

    def warn(self, warning: str) -> None:
        if warning not in self.notices:
            self.notices.append(warning)
            self._tell(warning)

    def keep(self, call: Awaitable[ModelCall], has_ended: asyncio.Event) -> None:
        self._calls[asyncio.ensure_future(call)] = has_ended

    async def hold_reply(self, call: ModelCall) -> str | None:
        return await self._ask(requests.HoldReply(call=call, backlog=await self._backlog()))

    async def end(self, status: int | None, error: str | None, recording: Path | None) -> int:
        """Gives the number of steps."""
        await asyncio.sleep(0)
        backlog = await self._backlog(patience=10)
        return await self._link.send(
            requests.ProgramEnded(status=status, error=error, backlog=backlog, recording=recording)
        )

    def close(self) -> None:
        self._state.hold(False)
        for task in (*self._background, *self._calls):
            task.cancel()

    def _hold_replies(self, holds_replies: bool) -> None:
        self.holds_replies = holds_replies
        if holds_replies:
            self._state.intercept_calls()

    async def _backlog(self, patience: float = _CALL_SECONDS) -> Backlog:
        if self._calls:
            await asyncio.wait(self._calls, timeout=patience)
        else:
            await asyncio.sleep(0)
        if unread := [call for call, has_ended in self._calls.items() if has_ended.is_set()]:
            await asyncio.wait(
                unread
            )  # However slow the machine, a call goes with the action that it led to.
        ended = [call for call in self._calls if call.done()]
        self._calls = {call: event for call, event in self._calls.items() if call not in ended}
        notices, self.notices = tuple(self.notices), []
        return Backlog(
            calls=tuple(call.result() for call in ended),
            output=self._take_output(),
            notices=notices,
            access=self.logins.access,
            secrets=self.logins.take_unbound(),
        )

    async def _ask(self, request: Request[R]) -> R:
        """If it fails it never returns, so that no action runs unrecorded or against the person's will."""
        try:
            return await self._link.send(request)
        except Exception as error:
            if not self.broken.done():
                is_plain = isinstance(error, WebToolsError)
                self.broken.set_result(
                    error if is_plain else WebToolsError(f"{type(error).__name__}: {error}")
                )
            await asyncio.Event().wait()
            raise

    def _spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        task = asyncio.ensure_future(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)
