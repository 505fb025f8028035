"""The workbench's side of `webtools debug`: it reads the pages around a program's actions.

An action waits for one reading of its page, which is also the page after the step before it. Its step is
stored afterwards. Only an action that the user holds goes through the engine's pause point.
"""

import asyncio
import logging
from collections.abc import Coroutine, Sequence
from typing import Any

from webtools_gui.agent.step_runner import FinishedStep
from webtools_gui.browser.addresses import BLANK
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.browser.watched_session import WatchedSession
from webtools_gui.capture.events import ActionBegan, ActionEnded, Update
from webtools_gui.capture.messages import Backlog, HoldState, InterceptDecision, InterceptResponse
from webtools_gui.capture.recording.action import ProgramAction, is_same_page, with_events_of
from webtools_gui.capture.recording.browsers import WatchedBrowsers
from webtools_gui.capture.recording.heard import HeardAction
from webtools_gui.capture.recording.holding import decision_of, hold
from webtools_gui.capture.recording.replay_check import Expected, ReplayCheck
from webtools_gui.capture.recording.writer import StepWriter
from webtools_gui.matching.pages import stable_signature_of
from webtools_gui.model.activity import Activity
from webtools_gui.model.decision import Act, Stop
from webtools_gui.model.doings import failed_last_action
from webtools_gui.model.errors import Failure, RunError, StoreError
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.operation import OperationType
from webtools_gui.model.program import ProgramCall
from webtools_gui.model.prompting.model_reply import ReplyDecision
from webtools_gui.model.replay import STOPPED_REPLAY, ReplayVerdict
from webtools_gui.model.run import Outcome, Run
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.redaction.programs import ProgramSecrets
from webtools_gui.stores.protocol import RunStore
from webtools_gui.turns.task import task_in
from webtools_gui.waiting import first_of
from webtools_gui.workbench import Workbench
from webtools_gui.workbench.external_agent import ExternalAgent

_BREAKPOINTS_SECONDS = 0.2  # No event tells of a new breakpoint.
_GRACE_SECONDS = 1.0
"""How long a held action that has no result yet may keep back the next, which it may be waiting for."""
_NOT_STORED = "{} is not in the store, though --record has all of it. {}"
_UNREACHED = "WebTools could not connect to one of the program's browsers, so its actions are missing."
_INTERRUPTED = InterceptResponse(
    decision=InterceptDecision.FAIL, message="WebTools: the program was interrupted while it was held"
)

_log = logging.getLogger(__name__)


class ProgramRecorder:
    agent: ExternalAgent
    _writer: StepWriter

    def __init__(
        self, bench: Workbench, expected: Expected | None = None, *, is_titled: bool = False
    ) -> None:
        self._replay = ReplayCheck(expected) if expected else None
        self._is_titled = is_titled
        self.browsers = WatchedBrowsers(bench.options)
        self.stores: list[RunStore] = []
        """The command's store, if it could be opened."""
        self._bench = bench
        self.secrets = self.browsers.placeholder.secrets
        self._program_secrets = ProgramSecrets(self.secrets)
        self._session: WatchedSession | None = None
        self._open: dict[int, ProgramAction] = {}
        self._last_ended: ProgramAction | None = None
        self._shown_tab: tuple[WatchedSession, LiveTab] | None = None
        """The tab in which a replay of the steps so far would be."""
        self._beginning = asyncio.Lock()
        self._reading = asyncio.Lock()
        self._tasks: set[asyncio.Future[Any]] = set()
        self._holds: set[asyncio.Future[Any]] = set()
        self._executing: set[asyncio.Future[Any]] = set()
        self._waiting = 0

    async def begin(self, goal: str, store: str | None, **header: Any) -> ExternalAgent:
        self._bench.borrow_session(self.browsers.placeholder)
        await self._program_secrets.read_command(header["command"], header.get("folder", ""))
        goal = self.secrets.mask_prose(goal)
        header["command"] = tuple(map(self.secrets.mask_prose, header["command"]))
        header["members"] = tuple(header.get("members", ()))
        try:
            self.stores.append(await self._bench.store(store))
            self.agent = await self._bench.connect(goal, store=store, **header)
        except StoreError as error:
            self.agent = await self._bench.connect(goal, store="memory:", **header)
            self.agent.warn(_NOT_STORED.format("The run", error))
        self.agent.on_store_failure(self._go_on_in_memory)
        self._writer = StepWriter(self.agent, self.secrets, self._program_secrets)
        return self.agent

    async def report(self, updates: Sequence[Update], backlog: Backlog) -> InterceptResponse:
        """Return when the last action that has begun may go on, however long the user holds it."""
        self._writer.add(backlog)
        if self._last_ended:
            self._last_ended.hurry.set()
        waits: list[asyncio.Future[Any]] = []
        for update in updates:
            earlier = self._last_ended
            if earlier:
                earlier.hurry.set()
                earlier.is_followed |= isinstance(update, ActionBegan)
            if isinstance(update, ActionBegan):
                self._open[update.number] = action = self._action_of(update, backlog.time)
                self._writer.queue_update()
                waits = [action.response, self._spawn(self._begin(action, earlier), self._holds)]
            elif ending := self._open.pop(update.number, None):
                self._end(ending, update)
        if not waits:
            return InterceptResponse()
        await self._wait(*waits)
        return waits[0].result() if waits[0].done() else _INTERRUPTED

    def add_call(self, number: int, call: ModelCall) -> None:
        self._take_task(call)
        self._writer.add_call(number, call)

    async def hold_reply(self, call: ModelCall, backlog: Backlog, *, pauses: bool = False) -> ReplyDecision:
        async def held() -> ReplyDecision:
            async with self._beginning:
                await self._read_last()
                await self._writer.drain()
                self._check_replay(None)
                if pauses:
                    self._bench.pause()
                left = await self.agent.hold_reply(self.secrets.mask_value(call))
            asks_again, self.agent.is_asked_again = self.agent.is_asked_again, False
            answer = None if left.first_answer is None else await self.secrets.fill_known(left.answer)
            return ReplyDecision(answer=answer, asks_again=asks_again)

        self._writer.add(backlog)
        self._program_secrets.read_calls([call])
        self._take_task(call)
        await self._wait(holding := self._spawn(held(), self._holds))
        return ReplyDecision() if holding.cancelled() else holding.result()

    async def finish(self, *, releases: bool = False) -> None:
        """Read the page for the last time. With `releases`, what the user holds is given up."""
        if releases and self.agent.waiting:
            for task in self._holds:
                task.cancel()
        async with self._beginning:
            await self._read_last()

    async def next_hold_state(self, known: HoldState | None) -> HoldState:
        while True:
            is_held = bool(self._waiting and self.agent.waiting)
            state = HoldState(is_held=is_held, may_hold_replies=self.agent.may_hold_replies)
            if state != known:
                return state
            await first_of(self.agent.until_changed(), asyncio.sleep(_BREAKPOINTS_SECONDS))

    async def end(
        self, status: int | None, error: str | None, header: dict[str, Any], backlog: Backlog
    ) -> None:
        """Give the last calls and output a step, so that the run is whole."""
        self._writer.add(backlog)
        await self.finish(releases=True)
        if not self.agent.is_connected:
            return
        self.agent.user_has_control = False
        for action in list(self._open.values()):
            self._abandon(action)
        await self._read_last()
        await self._writer.drain()
        told = Run.model_validate(self.secrets.mask_value(header) | {"id": ""})
        self.agent.amend(exit_status=status, **{name: getattr(told, name) for name in header})
        self.agent.amend(failed_step=failed_last_action(self.agent.steps))
        page = self._writer.last.after if self._writer.last else Snapshot()
        if self._replay:
            self._replay.at_end(self.agent.steps, await asyncio.to_thread(stable_signature_of, page))
        if self._replay and self._replay.divergence:
            verdict = (self.agent.run.replay or ReplayVerdict()).with_divergence(self._replay.divergence)
            self.agent.amend(replay=self.secrets.mask_value(verdict))
        if self._writer.has_leftovers:
            outcome = Outcome().with_failure(Failure(error)) if error else Outcome()
            stop = FinishedStep(
                Stop(reason="The program ended."), page, page, outcome, Activity(), ProgramCall()
            )
            self._writer.queue_steps(asyncio.sleep(0, [stop]), backlog.time)
            await self._writer.drain()
        await self.agent.close(error)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        jobs = self._writer.cancel() if hasattr(self, "_writer") else []
        await asyncio.gather(*self._tasks, *jobs, return_exceptions=True)
        await self.browsers.close()

    def _action_of(self, began: ActionBegan, began_at: float) -> ProgramAction:
        if not began.target.is_heard_in_page:
            return ProgramAction(began, began_at)
        action = HeardAction(began, began_at)
        action.earlier = earlier = self._last_ended
        if isinstance(earlier, HeardAction) and not earlier.steps.done():
            earlier.following = action
        return action

    def _take_task(self, call: ModelCall) -> None:
        """Make the task in a prompt the run's goal, in place of the command."""
        if not self._is_titled and (task := task_in(call.prompt)):
            self._is_titled = True
            self.agent.amend(goal=self.secrets.mask_prose(task))

    @property
    def _has_undescribed_step(self) -> bool:
        """Whether an action, such as a hover, has ended without waiting for us, and lacks its step."""
        return self._last_ended is not None and not self._last_ended.described.is_set()

    def _check_replay(self, action: ProgramAction | None) -> None:
        """Raise if a replay has left its recording, so that the action never runs."""
        coming = None if action is None or action.began.has_happened else action.operation
        under_way = sum(each.response.done() for each in self._open.values())
        replay = self._replay
        if replay and replay.before(self.agent.steps, coming, under_way) and not replay.expected.keep_going:
            raise RunError(self.secrets.mask(f"{STOPPED_REPLAY} {replay.divergence}"))

    async def _go_on_in_memory(self, error: StoreError) -> RunStore:
        self.agent.warn(_NOT_STORED.format(f"The run from step {len(self.agent.steps) + 1} on", error))
        memory = await self._bench.store("memory:")
        if view := self._bench.view:
            view.reader = memory
        return memory

    async def _begin(self, action: ProgramAction, earlier: ProgramAction | None) -> None:
        try:
            async with self._beginning:
                await self._writer.wait_for_room()
                await self._program_secrets.read_file(action.began.call.file)
                if session := await self.browsers.watch(action.began.target.browser):
                    action.session = session
                    await self.agent.until_handed_back()
                    self.agent.require_connected()
                    await self._describe(action, earlier)
                else:
                    self.agent.warn(_UNREACHED)
                if self._replay and isinstance(action, HeardAction):  # The step before may be waiting for it.
                    self._check_replay(None)
                elif self._replay and not self._replay.divergence and not self._has_undescribed_step:
                    await self._writer.drain()
                    self._check_replay(action)
                while await self._is_held(action) and not await self._hold(action):
                    await self._describe(action, None)
                if not action.is_held:
                    await action.respond(InterceptResponse())
        except BaseException:
            action.operation = None
            action.described.set()
            raise
        action.described.set()
        if action.lacks_element and not action.is_held:
            self._spawn(self._follow_element(action))

    async def _describe(self, action: ProgramAction, earlier: ProgramAction | None) -> None:
        session, operation = action.session, action.began.operation
        is_heard = action.began.target.is_heard_in_page  # A reading now would show what it has done.
        was_just_read = earlier is not None and await self._was_read_just_now(earlier)
        is_for_dialog = bool(operation.target and operation.target.dialog) and not is_heard
        action.tab = await session.tab_of(action.began.target, has_dialog=is_for_dialog)
        async with self._reading:
            if is_for_dialog or not (is_heard or (was_just_read and session.is_read)):
                await self._read_since_last(beginning=action)
            if session is not self._session or session.is_away_from(action.tab) or not session.is_read:
                self._bench.borrow_session(session)
                self._session = session
                session.turn_to(action.tab)
                await session.read()
            await action.describe(session.snapshot)
        if not self.agent.run.viewport and all(viewport := session.snapshot.viewport) and action.tab:
            self.agent.amend(viewport=viewport)

    async def _was_read_just_now(self, earlier: ProgramAction) -> bool:
        """Wait for the step before. Its page serves this one too, if it is read only now."""
        was_read = earlier.is_being_read
        await asyncio.shield(earlier.steps)
        return not was_read and earlier.is_being_read

    async def _read_last(self) -> None:
        """Read the page before a pause or its end, with the time to do so."""
        if earlier := self._last_ended:
            if self._has_undescribed_step:  # Its turn comes after this.
                return
            await asyncio.wait([earlier.steps], timeout=_GRACE_SECONDS)
            earlier.hurry.set()
            await asyncio.shield(earlier.steps)
        async with self._reading:
            await self._read_since_last(is_hurried=False)
        self._writer.queue_update()

    async def _read_since_last(
        self, beginning: ProgramAction | None = None, *, is_hurried: bool = True
    ) -> None:
        """Give the last step what has come since it was read: it lasts until the next begins."""
        if not ((session := self._session) and session.active_tab):
            return
        last_ended = self._last_ended
        page = await session.read(is_hurried=is_hurried)
        if any(isinstance(each, HeardAction) for each in self._open.values()) or (
            isinstance(self._last_ended, HeardAction) and self._last_ended is not last_ended
        ):
            return  # The page may already show an action that has not waited.
        if under_way := [
            each for each in self._open.values() if each.response.done() and each is not beginning
        ]:
            under_way[0].note_early(page)
            return
        self._note_shown(session)
        if not session.active_tab or (page.error_kind and not page.status_code):  # It went as it was read.
            return
        activity, bare = session.take_activity(), page.with_result(notices=session.picture_notices)

        def extended(step: FinishedStep) -> FinishedStep:
            outcome = with_events_of(page, step.outcome)
            outcome = outcome.with_notices(page.error) if page.error else outcome
            is_known = is_same_page(step.after, page) and step.after.screenshot == page.screenshot
            after = step.after if is_known else bare
            return step._replace(after=after, outcome=outcome, activity=step.activity + activity)

        self._writer.queue_update(extended)

    async def _follow_element(self, action: ProgramAction) -> None:
        """The call waits for its element by itself. If we see that first, the step gets the page with it."""
        while action.lacks_element and not action.ended and action.began.number in self._open:
            await action.session.wait_for_change(1)
            if action.ended or action.session.is_away_from(action.tab) or not action.session.tabs:
                return
            if await action.session.count_matches(action.began.target):
                async with self._reading:
                    if not action.ended:
                        action.note_early(page := await action.session.read(is_hurried=True))
                        await action.describe(page)
                return

    def _end(self, action: ProgramAction, ended: ActionEnded, *, has_result: bool = True) -> None:
        action.ended, earlier, self._last_ended = ended, self._last_ended, action
        self._spawn(self._complete(action, earlier, has_result))
        if not action.is_held:
            self._writer.queue_steps(action.steps, action.began_at, action.described)

    def _abandon(self, action: ProgramAction) -> None:
        began = self._open.pop(action.began.number).began
        action.hurry.set()
        self._end(action, ActionEnded(number=began.number, operation=began.operation), has_result=False)

    async def _complete(self, action: ProgramAction, earlier: ProgramAction | None, has_result: bool) -> None:
        steps: list[FinishedStep] = []
        try:
            await action.described.wait()
            if earlier:
                await asyncio.shield(earlier.steps)
            if action.operation is None:
                return
            session, switching = action.session, [] if action.is_held else self._switch_for(action)
            async with self._reading:
                if action.was_overtaken:
                    session.turn_to(action.tab)
                operations = await action.final_operations()
            if operations and not (action.began.has_happened or (action.ended and action.ended.failure)):
                await session.settle(action.hurry)
            async with self._reading:
                steps = await action.finish(operations, has_result=has_result)
                steps = [*switching, *steps] if steps else []
                if steps:
                    self._note_shown(session)
        except Exception as error:
            _log.exception("A program's step could not be completed")
            steps = [action.unread_step(error)]
        finally:
            action.steps.set_result(steps)

    def _switch_for(self, action: ProgramAction) -> list[FinishedStep]:
        """A change of tab is a step too, or a replay would go on in the wrong one."""
        session, tab = self._shown_tab or (None, None)
        assert action.operation is not None
        if session is not action.session or action.tab in (tab, None):
            return []
        is_new = action.before.url == BLANK and action.switch is None
        if is_new and action.operation.type is OperationType.NAVIGATE:
            action.operation = action.operation.model_copy(update={"type": OperationType.NEW_TAB})
        if action.switch is None:
            return []
        page = action.before
        return [FinishedStep(Act(operation=action.switch), page, page, Outcome(), Activity(), ProgramCall())]

    def _note_shown(self, session: WatchedSession) -> None:
        if (tab := session.active_tab) and tab.is_used:
            self._shown_tab = session, tab

    async def _is_held(self, action: ProgramAction) -> bool:
        """Breakpoints go by the steps so far, so with any set the program does wait for the store."""
        for other in self._open.values():
            other.was_overtaken |= (
                other is not action and other.response.done() and other.tab is not action.tab
            )
        if (
            action.operation is None
            or action.began.has_happened
            or action.began.target.is_heard_in_page
            or _is_unrepeatable(action)
            or not self.agent.may_hold
        ):
            return False
        if held := [each for each in self._open.values() if each.is_held]:
            await asyncio.wait([each.steps for each in held], timeout=_GRACE_SECONDS)
            for each in held:
                if each.began.number in self._open:
                    self._abandon(each)
        await asyncio.gather(*(asyncio.shield(each) for each in self._executing), return_exceptions=True)
        await self._writer.drain()
        if switching := self._switch_for(action):
            self._writer.queue_steps(asyncio.sleep(0, switching), 0)
            self._shown_tab = action.session, action.tab  # type: ignore[assignment]
            await self._writer.drain()
        return self.agent.would_hold(decision_of(action), action.before)

    async def _hold(self, action: ProgramAction) -> bool:
        """Return once the user has dealt with it. False if they left another tab in front, to begin again."""
        action.is_held = True
        task = self._spawn(hold(self.agent, self._writer, action), self._holds, self._executing)
        await asyncio.wait([action.response, task], return_when=asyncio.FIRST_COMPLETED)
        if not action.response.done():
            action.is_held = task.result()
        return action.is_held

    async def _wait(self, *either: asyncio.Future[Any]) -> None:
        """Wait for the first. Raises what the last raised, if that is the one to end."""
        self._waiting += 1
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._waiting -= 1
            self.agent.wake()
        if either[-1].done() and not either[-1].cancelled():
            either[-1].result()

    def _spawn(self, work: Coroutine[Any, Any, Any], *sets: set[asyncio.Future[Any]]) -> asyncio.Future[Any]:
        task = asyncio.ensure_future(work)
        for each in (self._tasks, *sets):
            each.add(task)
            task.add_done_callback(each.discard)
        return task


def _is_unrepeatable(action: ProgramAction) -> bool:
    """Such a call may return a value, so it can be neither skipped nor edited."""
    return action.began.operation.type is OperationType.UNREPEATABLE
