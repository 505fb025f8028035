"""One action of a program, from the page before it to the page after it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

from webtools_gui.agent.step_runner import FinishedStep
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.browser.watched_session import LocatedNode, WatchedSession
from webtools_gui.capture.events import ActionBegan, ActionEnded, ScriptEffect
from webtools_gui.capture.messages import InterceptResponse
from webtools_gui.capture.recording.naming import completed, nearest_to, with_elements
from webtools_gui.model.activity import Activity
from webtools_gui.model.decision import Act
from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.run import Outcome, StepStatus
from webtools_gui.model.snapshot import Effect, Snapshot

NO_RESULT = "The program ended or went on before this call had returned, so its result is unknown."
_GONE_TOO_SOON = "The page was closed before it could be read after this step, so it is shown as it was."
_GONE = (FailureKind.CLOSED, FailureKind.BROWSER_GONE)


class ProgramAction:
    session: WatchedSession

    def __init__(self, began: ActionBegan, began_at: float) -> None:
        loop = asyncio.get_running_loop()
        self.began = began
        self.began_at = began_at
        """The time of day. A model call that began earlier led to it, even if we hear of that later."""
        self.operation: BrowserOperation | None = None
        """None until it is described, and if it is no step."""
        self.tab: LiveTab | None = None
        self.switch: BrowserOperation | None = None
        """The SwitchTab that leads to its tab."""
        self.before = Snapshot()
        self.ended: ActionEnded | None = None
        self.is_held = False
        """The engine has its step, since the user has held it."""
        self.response: asyncio.Future[InterceptResponse] = loop.create_future()
        self.steps: asyncio.Future[list[FinishedStep]] = loop.create_future()
        self.hurry = asyncio.Event()
        """The program has gone on, so the page is read as it is."""
        self.described = asyncio.Event()
        self.is_being_read = False
        """The reading of the page after it has begun."""
        self.is_followed = False
        """The next action has begun, and waits for the page after this one."""
        self.was_overtaken = False
        """An action in another tab began while it was under way."""
        self._node: LocatedNode | None = None
        self._early = Outcome()
        self._stop_listening: Callable[[], Awaitable[list[BrowserOperation]]] | None = None
        self._waited_since = time.perf_counter()
        self._waited = 0.0

    @property
    def lacks_element(self) -> bool:
        """Whether its call is likely to be waiting for its element."""
        is_check = self.began.operation.type is OperationType.EXPECT
        return bool(self.began.target.selector and self.operation and not self._node and not is_check)

    async def describe(self, page: Snapshot) -> None:
        """Find its elements on the page that has just been read."""
        operation, node = await with_elements(self.session, self.began.operation, self.began.target)
        self._begin_on(page.with_result(notices=self.session.picture_notices), operation, node)

    def _begin_on(
        self, page: Snapshot, operation: BrowserOperation | None, node: LocatedNode | None = None
    ) -> None:
        if self.ended is None or self.operation is None:  # Otherwise this page may be the one after it.
            self.before, self.operation, self._node = page, operation, node
            self._masker, self._start = self.session.secrets.masker, self.session.mark()
        self.switch = self.switch or _switch_to_active(self.session)
        others = [tab for tab in self.session.used_tabs if not tab.active]
        if self.began.operation.type is OperationType.CLOSE_TAB and not others:
            self.operation = None  # Closing the last page is the end, and no step.

    async def respond(self, response: InterceptResponse) -> None:
        if self.began.script and self.operation:
            self._stop_listening = await self.session.listen_to_script()
        self._waited = time.perf_counter() - self._waited_since
        if not self.response.done():
            self.response.set_result(response)

    def note_early(self, page: Snapshot) -> None:
        """Keep what a reading for another action has reported while this one was under way."""
        self._early = with_events_of(page, self._early)

    async def final_operations(self) -> list[BrowserOperation]:
        """Return what the action came to. Call it before the page is read again."""
        assert self.operation is not None and self.ended is not None
        if self._stop_listening:
            heard = await self._stop_listening()
            did_more = not heard or self.began.script is ScriptEffect.CHANGES
            heard = [self.session.masked(each.by_target() if at else each) for at, each in enumerate(heard)]
            return [*heard, self.operation] if did_more else heard
        start = self.began.operation.point
        operation = await completed(self.session, self.operation, self.ended, self._node, self.before, start)
        return [operation] if operation else []

    async def finish(self, operations: list[BrowserOperation], *, has_result: bool) -> list[FinishedStep]:
        """Read the page after it, and return its steps. All that followed goes with the last."""
        assert self.ended is not None
        session, failure, call = self.session, self.ended.failure, self.began.call
        after, activity = self.before, Activity()
        if not self.began.has_happened and self.tab:
            self.is_being_read = True
            after = await self._read_after(has_failed=bool(failure))
            activity = session.take_activity()
        is_gone = after.error_kind in _GONE or not (session.tabs or self.tab is None)
        seconds = max(0, self.ended.seconds - self._waited)
        outcome = (self._early if after is self.before else with_events_of(after, self._early)).model_copy(
            update={"duration_ms": 1000 * seconds}
        )
        # A page that cannot be read, or one with an error status, is no failure of the program's call.
        if is_gone and self.began.operation.type is not OperationType.CLOSE_TAB:
            effects = tuple(each for each in outcome.effects if each is not Effect.CLOSED_TAB)
            outcome = outcome.model_copy(update={"effects": effects}).with_notices(_GONE_TOO_SOON)
        elif after.error and not (failure or is_gone):
            outcome = outcome.with_notices(after.error)
        if failure:
            if failure.kind is FailureKind.CLOSED and not await session.has_browser():
                failure = failure._replace(kind=FailureKind.BROWSER_GONE)
            call = call.model_copy(
                update={
                    "nearest": await nearest_to(session, self.began.target, failure.kind),
                    "error": self.ended.error,
                }
            )
            outcome = outcome.with_failure(failure)
        elif not has_result:
            outcome = outcome.with_failure(Failure(NO_RESULT), StepStatus.IN_DOUBT)
        if self.began.script is ScriptEffect.UNKNOWN and operations == [self.operation]:
            has_effect = outcome.effects or activity.requests or not is_same_page(self.before, after)
            operations = operations if has_effect else []
        was_typed = self.began.operation.type is OperationType.TYPE
        steps = [
            FinishedStep(
                Act(operation=each),
                self.before,
                self.before,
                Outcome(),
                Activity(),
                call,
                self._masker,
                was_typed,
                datetime.fromtimestamp(self.began_at, UTC),
            )
            for each in operations
        ]
        last = {
            "after": after.with_result(notices=session.picture_notices if after.screenshot else ()),
            "outcome": outcome,
            "activity": activity,
        }
        return [*steps[:-1], *(step._replace(**last) for step in steps[-1:])]  # type: ignore[arg-type]

    async def _read_after(self, *, has_failed: bool) -> Snapshot:
        return await self.session.read(
            since=self._start, is_hurried=self.hurry.is_set() and not has_failed, is_awaited=self.is_followed
        )

    def unread_step(self, error: Exception) -> FinishedStep:
        """Return its step without the page after it, since a step must not go missing."""
        assert self.operation is not None and self.ended is not None
        outcome = Outcome(notices=(f"The page could not be read after this step: {type(error).__name__}",))
        outcome = outcome.with_failure(self.ended.failure) if self.ended.failure else outcome
        known = self.operation.model_copy(update={"value": self.operation.value or "…"})
        decision = Act(operation=known if self.operation.type is OperationType.TYPE else self.operation)
        return FinishedStep(decision, self.before, self.before, outcome, Activity(), self.began.call)


def with_events_of(page: Snapshot, outcome: Outcome) -> Outcome:
    effects: tuple[Effect, ...] = tuple(dict.fromkeys((*outcome.effects, *page.effects)))
    notices = tuple(dict.fromkeys((*outcome.notices, *page.notices)))
    return outcome.model_copy(update={"effects": effects, "notices": notices})


def is_same_page(one: Snapshot, other: Snapshot) -> bool:
    return (one.url, one.title, one.html, one.elements) == (
        other.url,
        other.title,
        other.html,
        other.elements,
    )


def _switch_to_active(session: WatchedSession) -> BrowserOperation | None:
    """Name the tab by its title where that is enough, since a replay's tabs may open in another order."""
    tabs = session.used_tabs
    if (here := next((tab for tab in tabs if tab.active), None)) is None:
        return None
    others = [f"{tab.title} {tab.url}".lower() for tab in tabs if tab is not here]
    is_named = here.title and not any(here.title.lower() in other for other in others)
    value = here.title if is_named else str(tabs.index(here) + 1)
    return BrowserOperation(type=OperationType.SWITCH_TAB, value=session.secrets.mask(value))
