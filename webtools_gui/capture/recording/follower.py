"""The workbench's side of `webtools debug`: it watches the program's browsers, and makes steps of its
actions.
"""

import asyncio
import itertools
from collections.abc import Coroutine
from contextlib import AsyncExitStack, suppress
from typing import Any

from webtools_gui.agent.executors import already_done
from webtools_gui.browser.addresses import BLANK
from webtools_gui.browser.launch.factory import Browser, BrowserSessionFactory, start_driver
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.browser.session import BrowserSession
from webtools_gui.browser.watched_session import WatchedSession
from webtools_gui.capture.messages import (
    ActionResult,
    Backlog,
    HoldState,
    InterceptDecision,
    InterceptResponse,
    PendingAction,
)
from webtools_gui.capture.program.output import bounded
from webtools_gui.capture.recording.action import NoStepError, OtherTabError, ProgramAction
from webtools_gui.model.decision import Act, Decision, Stop
from webtools_gui.model.errors import BrowserError, Failure
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.program import ActionTarget, ProgramCall
from webtools_gui.model.run import Outcome
from webtools_gui.redaction.programs import ProgramSecrets
from webtools_gui.waiting import first_of
from webtools_gui.workbench import Workbench
from webtools_gui.workbench.external_agent import ExternalAgent

_SCRIPT_SECONDS = 1.0
"""What a script does later than this after it began is not seen."""
_BREAKPOINTS_SECONDS = 0.2  # No event tells of a new breakpoint.


class Follower:
    """It takes one step at a time, in the order in which the taps told of them."""

    external_agent: ExternalAgent

    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._placeholder_session = WatchedSession(Browser(bench.options, None, watched=True))
        """Stands in until there is a browser. Its secrets are those of every session."""
        self._program_secrets = ProgramSecrets(self._placeholder_session.secrets)
        self._sessions: dict[str, asyncio.Task[WatchedSession | None]] = {}
        self._closing = AsyncExitStack()
        self._driver: asyncio.Future[Any] | None = None
        self._turn = asyncio.Lock()
        self._work: set[asyncio.Future[Any]] = set()
        self._numbers = itertools.count(1)
        self._actions: dict[int, ProgramAction] = {}
        self._script_ended = asyncio.Event()
        self._backlog = Backlog()
        self._waiting = 0

    async def begin(self, goal: str, store: str | None, **header: Any) -> ExternalAgent:
        self._bench.borrow_session(self._placeholder_session)
        self._driver = asyncio.ensure_future(start_driver(self._closing))
        secrets = self._placeholder_session.secrets
        await self._program_secrets.read_command(header["command"], header.get("folder", ""))
        goal = secrets.mask_prose(goal)
        header["command"] = tuple(map(secrets.mask_prose, header["command"]))
        self.external_agent = await self._bench.connect(goal, store=store, **header)
        return self.external_agent

    def watch(self, browser: str) -> asyncio.Task[WatchedSession | None]:
        """Connect to a browser. It gives None if that has gone."""

        async def connect() -> WatchedSession | None:
            assert self._driver is not None
            driver = await asyncio.shield(self._driver)  # It has been starting beside the program.
            with suppress(BrowserError):
                factory = BrowserSessionFactory(self._bench.options, cdp_url=browser)
                session = WatchedSession(await self._closing.enter_async_context(factory.watch(driver)))
                session.secrets = self._placeholder_session.secrets
                return await self._closing.enter_async_context(session)
            return None

        if browser not in self._sessions:
            self._sessions[browser] = asyncio.ensure_future(connect())
        return self._sessions[browser]

    async def announce(self, intent: PendingAction, backlog: Backlog) -> InterceptResponse:
        """Return when the step is stored and the program may act, however long the person holds it."""
        self._add(backlog)
        if (last := next(reversed(self._actions.values()), None)) and await last.goes_on_in(intent):
            return last.clearance.result().model_copy(update={"waited": 0})
        self.hurry(at_once=intent.aim.dialog is not None)
        action = ProgramAction(next(self._numbers), intent)
        self._actions[action.number] = action
        await self._until(action.clearance, self._take(action))
        return action.clearance.result() if action.clearance.done() else InterceptResponse()

    def conclude(self, step: int, result: ActionResult) -> None:
        if action := self._actions.get(step):
            action.conclude(result)

    def hurry(self, *, at_once: bool = False) -> None:
        for action in self._actions.values():
            action.hurry(at_once=at_once)
        self._script_ended.set()

    async def begin_script(self, aim: ActionTarget, call: ProgramCall, backlog: Backlog) -> None:
        """Return when a script that may act on the page can run. What it did becomes steps afterwards."""
        may_run = asyncio.get_running_loop().create_future()

        async def ran() -> None:
            self._script_ended.clear()
            may_run.set_result(None)
            await first_of(self._script_ended.wait(), asyncio.sleep(_SCRIPT_SECONDS))

        async def listen() -> None:
            await self._program_secrets.read_file(call.file)
            if (session := await self.watch(aim.browser)) and await self._turn_to(
                session, await session.tab_of(aim)
            ):
                await session.observe()
                for at, operation in enumerate(await session.scripted(ran)):
                    await self._take_done(Act(operation=operation.by_target() if at else operation), call)

        self._add(backlog)
        self.hurry()
        await self._until(may_run, listen())

    def end_script(self) -> None:
        self._script_ended.set()

    async def hold_reply(self, call: ModelCall, backlog: Backlog) -> str | None:
        answer: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()

        async def hold() -> None:
            secrets = self._placeholder_session.secrets
            await self._store_output()
            left = await self.external_agent.hold_reply(secrets.mask_value(call))
            answer.set_result(None if left.first_answer is None else await secrets.fill_known(left.answer))

        self._add(backlog)
        self.hurry()
        await self._until(answer, hold())
        return answer.result() if answer.done() else None

    async def finish(self, *, let_go: bool = False) -> None:
        """Return when every step has its outcome. With `let_go`, what the person holds is given up."""
        self.hurry(at_once=let_go)
        if let_go and self.external_agent.waiting:
            for action in self._actions.values():
                action.rule(
                    InterceptDecision.FAIL, message="WebTools: the program was interrupted while it was held"
                )
            for work in self._work:
                work.cancel()
        async with self._turn:
            pass

    async def next_holding(self, known: HoldState | None) -> HoldState:
        while True:
            is_held = bool(self._waiting and self.external_agent.waiting)
            holding = HoldState(is_held=is_held, may_hold_replies=self.external_agent.may_hold_replies)
            if holding != known:
                return holding
            await first_of(self.external_agent.until_changed(), asyncio.sleep(_BREAKPOINTS_SECONDS))

    async def end(self, status: int | None, error: str | None, backlog: Backlog) -> None:
        """Give the last calls and output a step, so that the run is whole."""
        await self.finish(let_go=True)
        self._add(backlog)
        if not self.external_agent.is_connected:
            return
        self.external_agent.user_has_control = False
        self.external_agent.amend(exit_status=status)
        if (
            self._backlog.calls
            or self._backlog.notices
            or (self._backlog.output and not self.external_agent.steps)
        ):
            known = Outcome().with_failure(Failure(error)) if error else Outcome()
            await self._take_done(Stop(reason="The program ended."), ProgramCall(), known)
        await self._store_output()
        await self.external_agent.close(error)

    async def close(self) -> None:
        self.hurry(at_once=True)
        for each in (*self._work, *self._sessions.values()):
            each.cancel()
        await asyncio.gather(
            *self._work, *self._sessions.values(), *filter(None, [self._driver]), return_exceptions=True
        )
        await self._closing.aclose()

    async def _until(self, answer: asyncio.Future[Any], work: Coroutine[Any, Any, None]) -> None:
        """Do `work` in its turn, and wait only until it has given `answer`."""

        async def in_turn() -> None:
            try:
                async with self._turn:
                    await work
            finally:
                work.close()

        task = asyncio.ensure_future(in_turn())
        self._work.add(task)
        task.add_done_callback(self._work.discard)
        self._waiting += 1
        try:
            await asyncio.wait([answer, task], return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._waiting -= 1
            self.external_agent.wake()
        if not answer.done() and not task.cancelled():
            task.result()

    async def _take(self, action: ProgramAction) -> None:
        try:
            await self._program_secrets.read_file(action.call.file)
            await self._store_output()
            if (session := await self.watch(action.intent.aim.browser)) is None:
                return
            tab = await session.tab_of(action.intent.aim)
            while await self._turn_to(session, tab, action):
                backlog, self._backlog = self._backlog, Backlog(output=self._backlog.output)
                try:
                    await action.take(self.external_agent, session, tab, backlog)
                except OtherTabError:
                    self._add(Backlog(notices=backlog.notices))
                    continue
                except NoStepError:
                    self._add(backlog.model_copy(update={"output": ""}))
                return
        finally:
            del self._actions[action.number]

    async def _turn_to(
        self, session: WatchedSession, tab: LiveTab | None, action: ProgramAction | None = None
    ) -> bool:
        """A change of tab is a step too, or a replay would go on in the wrong one.

        False if the action closes the last page, which is no step.
        """
        await self.external_agent.until_handed_back()
        self._bench.borrow_session(session)
        has_switched, kind = session.turn_to(tab), action.intent.keys["Type"] if action else ""
        others = [tab for tab in session.tabs if not tab.active and tab.url != BLANK]
        if kind == "CloseTab" and not others:
            return False
        here = next((tab for tab in session.tabs if tab.active), None)
        if has_switched and here and self.external_agent.steps:
            if action and kind == "Navigate" and here.url == BLANK:
                action.opens_tab = True
            elif here.url != BLANK:
                is_named = here.title and not any(
                    here.title.lower() in f"{t.title} {t.url}".lower() for t in others
                )
                place = sum(tab.url != BLANK and tab.number <= here.number for tab in session.tabs)
                switch = BrowserOperation(
                    type=OperationType.SWITCH_TAB, value=here.title if is_named else str(place)
                )
                await self._take_done(Act(operation=switch), ProgramCall())
        return True

    async def _take_done(self, decision: Decision, call: ProgramCall, known: Outcome | None = None) -> None:
        async def decide(_: BrowserSession) -> Decision:
            return decision

        backlog, self._backlog = self._backlog, Backlog(output=self._backlog.output)
        await self.external_agent.take(
            decide, already_done, backlog.calls, (known or Outcome()).with_notices(*backlog.notices), call
        )

    def _add(self, more: Backlog) -> None:
        if more.access:
            spelled: dict[str, str] = {}
            self.external_agent.amend(access=more.access.masked(spelled))
            for name, value in spelled.items():
                self._placeholder_session.secrets.add(name, value)
        for name, value in more.secrets:
            self._placeholder_session.secrets.add(name, value)
        self._program_secrets.read_output(more.output)
        self._program_secrets.read_calls(more.calls)
        earlier = self._backlog
        output = bounded(earlier.output + more.output)
        self._backlog = Backlog(
            calls=earlier.calls + more.calls, output=output, notices=earlier.notices + more.notices
        )

    async def _store_output(self) -> None:
        """Under the last step. What is printed before the first step waits for that one."""
        if self._backlog.output and self.external_agent.steps and (view := self._bench.view):
            output, self._backlog = self._backlog.output, self._backlog.model_copy(update={"output": ""})
            call = await view.program_call(self.external_agent.steps[-1]) or ProgramCall()
            await self.external_agent.revise(
                program=call.model_copy(update={"output": bounded(call.output + output)})
            )
