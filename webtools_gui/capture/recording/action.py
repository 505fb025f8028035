"""One action of a program, from the moment at which a tap tells of it until its step is stored."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from webtools_gui.agent.executors import already_done
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.browser.session import BrowserSession
from webtools_gui.browser.watched_session import LocatedNode, WatchedSession
from webtools_gui.capture.messages import (
    ActionResult,
    Backlog,
    InterceptDecision,
    InterceptResponse,
    PendingAction,
)
from webtools_gui.exchange.playwright.selectors import fingerprint_of_selector, target_of
from webtools_gui.matching.healing import nearest
from webtools_gui.model.decision import Act
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.program import ActionTarget
from webtools_gui.model.run import Outcome, StepStatus
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.target import DialogPart
from webtools_gui.redaction.fields import kind_of_typed
from webtools_gui.waiting import first_of
from webtools_gui.workbench.external_agent import ExternalAgent

_GRACE_SECONDS = 1.0
"""How long an action that has no result yet may hold up the next, which it may be waiting for."""
_TYPING_SECONDS = 2.0
_SURFACES = {"canvas", "svg", "video", "range", "slider", "application"}
_LEAST_PATIENCE_SECONDS = 0.3
"""What is left to the program, so that its call can still say why it fails."""
_STILL_UNDER_WAY = "The program went on before this call had returned, so its result is unknown."
_GONE_TOO_SOON = "The page was closed before it could be read after this step, so it is shown as it was."


class NoStepError(Exception):
    """The action has no operation, and just passes."""


class OtherTabError(Exception):
    """While the action waited, another tab than its own became the active one."""


class ProgramAction:
    def __init__(self, number: int, intent: PendingAction) -> None:
        self.number = number
        self.intent = intent
        self.call = intent.call
        self.opens_tab = False
        """It is the first Navigate in a tab that the program has opened."""
        self.clearance: asyncio.Future[InterceptResponse] = asyncio.get_running_loop().create_future()
        self._result: ActionResult | None = None
        self._reported = asyncio.Event()
        self._hurry = asyncio.Event()
        self._out_of_grace = asyncio.Event()
        self._sighted: LocatedNode | None = None
        self._sighted_in = Snapshot()
        self._session: WatchedSession | None = None
        self._is_typing = intent.keys["Type"] == "Type"
        self._takes_keys = self._is_typing
        self._waited = 0.0

    def conclude(self, result: ActionResult) -> None:
        self._result = result
        self._reported.set()

    def hurry(self, *, at_once: bool = False) -> None:
        """The program has gone on to something else."""
        self._hurry.set()
        asyncio.get_running_loop().call_later(0 if at_once else _GRACE_SECONDS, self._out_of_grace.set)

    async def goes_on_in(self, intent: PendingAction) -> bool:
        """Whether `intent` is more typing into the same field."""
        is_open = self._takes_keys and not self._hurry.is_set() and self.clearance.done()
        if not (is_open and self._session and intent.keys["Type"] == "Type" and not intent.failure):
            return False
        if (intent.aim.tab_id, intent.aim.tab_url) != (self.intent.aim.tab_id, self.intent.aim.tab_url):
            return False
        sighted = await self._session.sight(intent.aim)
        if (sighted and sighted.handle) != (self._sighted and self._sighted.handle) or not self._takes_keys:
            return False
        self._result = None
        self._reported.set()
        return True

    async def take(
        self, external_agent: ExternalAgent, session: WatchedSession, tab: LiveTab | None, backlog: Backlog
    ) -> None:
        """Raises `NoStepError` before it has used the backlog, and `OtherTabError` once it has its calls."""
        intent, self._session = self.intent, session
        await self._wait_for_element(session)
        decision = await self._decide(session)
        external_agent.amend(
            viewport=session.snapshot.viewport
            if all(session.snapshot.viewport)
            else external_agent.run.viewport
        )
        known = Outcome(notices=backlog.notices, duration_ms=1000 * self._waited)
        steps_before = len(external_agent.steps)

        async def decide(_: BrowserSession) -> Act:
            if session.is_away_from(tab):
                raise OtherTabError
            # After the person's steps, the program's locator or point may well mean another element.
            return decision if len(external_agent.steps) == steps_before else await self._decide(session)

        async def execute(_: BrowserSession, operation: BrowserOperation) -> Snapshot:
            return await self._execute(external_agent, session, operation)

        if intent.failure:
            await self._find_nearest(session, intent.failure.kind)
            known = known.with_failure(intent.failure)
        if intent.has_happened:
            await external_agent.take(decide, already_done, backlog.calls, known, self.call)
            return
        outcome = (await external_agent.take(decide, execute, backlog.calls, known, self.call)).step.outcome
        has_failed = outcome and outcome.status is not StepStatus.SKIPPED and outcome.error
        self.rule(
            InterceptDecision.FAIL if has_failed else InterceptDecision.SKIP, message=f"WebTools: {outcome}"
        )

    def rule(self, ruling: InterceptDecision, **more: Any) -> None:
        if not self.clearance.done():
            self.clearance.set_result(
                InterceptResponse(ruling=ruling, step=self.number, waited=self._waited, **more)
            )

    async def _wait_for_element(self, session: WatchedSession) -> None:
        """As the call would, so that the step has the page on which the element is there."""
        if (patience := self.intent.patience - _LEAST_PATIENCE_SECONDS) > 0 and self.intent.aim.selector:
            began = time.monotonic()
            await first_of(session.wait_for(self.intent.aim, patience), self._out_of_grace.wait())
            self._waited = min(patience, time.monotonic() - began)

    async def _decide(self, session: WatchedSession) -> Act:
        intent = self.intent
        keys: dict[str, Any] = intent.keys | ({"Type": "NewTab"} if self.opens_tab else {})
        page = self._sighted_in = await session.observe()
        if intent.aim.dialog:
            if session.dialog_type not in ("confirm", "prompt"):
                raise NoStepError
            keys["ElementIndex"] = len(page.elements) - (intent.aim.dialog is DialogPart.ACCEPT)
        self._sighted = await session.sight(intent.aim, strict=intent.is_strict)
        keys |= _naming(page, intent.aim, self._sighted)
        if intent.to:
            keys["To"] = _naming(page, intent.to, await session.sight(intent.to, strict=intent.is_strict))
        element = page.element(keys.get("ElementIndex"))
        if self._sighted and not element and keys["Type"] in ("Fill", "Type") and keys.get("Value"):
            await session.learn_if_secret(self._sighted, keys["Value"])
        if self._is_typing and element and element.takes_text:
            # One key of a password is no password, and would be masked wherever it stands.
            keys |= {"Type": "Fill", "Value": keys["Value"] if len(keys["Value"]) > 1 else ""}
        try:
            return Act(operation=BrowserOperation.model_validate(keys))
        except ValidationError:
            raise NoStepError from None

    async def _execute(
        self, external_agent: ExternalAgent, session: WatchedSession, operation: BrowserOperation
    ) -> Snapshot:
        is_edited = external_agent.steps[-1].proposed is not None
        is_navigation = (
            operation.type.value in ("Navigate", "NewTab") and self.intent.keys["Type"] == "Navigate"
        )
        if is_edited and not is_navigation:
            return await session.execute(operation)
        if self._sighted and session.snapshot is not self._sighted_in:  # It was read again after a pause.
            self._sighted = await session.sight(self.intent.aim)

        async def complete() -> None:
            nonlocal operation
            if (whole := await self._completed(session, operation)) != operation:
                await external_agent.revise(Act(operation=(operation := whole)))

        async def doing() -> None:
            url = await session.secrets.fill_known(operation.value) if is_edited else None
            self.rule(InterceptDecision.GO, url=url)
            await self._wait_for_result()
            self._takes_keys = False
            await complete()

        page = await session.observe_after(doing, self._hurry)
        if operation.type is OperationType.CLICK:  # A second click may have made it a double one.
            await complete()
        result = self._result or ActionResult()
        if result.failure and result.failure.kind is FailureKind.CLOSED and not await session.has_browser():
            result = ActionResult(failure=result.failure._replace(kind=FailureKind.BROWSER_GONE))
        if result.failure:
            await self._find_nearest(session, result.failure.kind)
            await external_agent.revise(program=self.call)
        # A page that cannot be read, or one with an error status, is no failure of the program's call.
        is_gone = page.error_kind in (FailureKind.CLOSED, FailureKind.BROWSER_GONE) or not session.tabs
        notices = [
            *page.notices,
            *[page.error or ""] * bool(page.error and not result.failure and not is_gone),
            *[_GONE_TOO_SOON] * (is_gone and operation.type is not OperationType.CLOSE_TAB),
            *[_STILL_UNDER_WAY] * (not self._result),
        ]
        return page.with_result(result.failure, notices, page.effects)

    async def _wait_for_result(self) -> None:
        """Typing has no last key: it has ended when the program does something else, or nothing."""
        while (
            not (self._result and (self._hurry.is_set() or not self._is_typing))
            and not self._out_of_grace.is_set()
        ):
            self._reported.clear()
            ending = self._hurry if self._result else self._out_of_grace
            try:
                async with asyncio.timeout(_TYPING_SECONDS if self._result else None):
                    await first_of(self._reported.wait(), ending.wait())
            except TimeoutError:
                return

    async def _completed(self, session: WatchedSession, operation: BrowserOperation) -> BrowserOperation:
        """With what only its end has shown: all of a word, the option that was chosen, where a press let
        go.
        """
        keys = operation.model_dump(mode="json") | (self._result.changes if self._result else {})
        if (
            keys["Type"] != operation.type
            and self._sighted
            and self._sighted.offset
            and self.intent.aim.point
        ):
            keys |= _along(keys, self.intent.aim.point, self._sighted.offset)
        is_select = operation.type is OperationType.SELECT and operation.value is not None
        if (is_select or (self._is_typing and operation.type is OperationType.FILL)) and self._sighted:
            held = None if self._result and self._result.failure else await session.value_of(self._sighted)
            element = session.snapshot.element(operation.element_index)
            if held is None and element and element.secret:
                typed = keys.get("Value") or ""
                held = session.secrets.placeholder_for(typed, kind_of_typed(element, typed))
            keys |= {} if held is None else {"Value": held}
        with suppress(ValidationError):
            return BrowserOperation.model_validate(keys)
        return operation

    async def _find_nearest(self, session: WatchedSession, kind: FailureKind) -> None:
        if aim := self.intent.aim if self.intent.aim.selector else None:
            is_lost = kind is FailureKind.NOT_FOUND
            found = (
                nearest(fingerprint_of_selector(aim.selector), await session.fingerprints())
                if is_lost
                else await session.matched_by(aim)
            )
            self.call = self.call.model_copy(update={"nearest": tuple(found)})


def _naming(page: Snapshot, aim: ActionTarget, sighted: LocatedNode | None) -> dict[str, Any]:
    """The keys by which an operation names what is aimed at. A point counts only where it matters."""
    element = page.element(sighted.index) if sighted else None
    if aim.point and (element is None or _SURFACES & {element.tag, element.type, element.role}):
        return {"X": aim.point[0], "Y": aim.point[1]}
    if element:
        return {"ElementIndex": element.index}
    if sighted and sighted.target and (sighted.target.locators or not aim.selector):
        return {"Target": sighted.target} if aim.selector else {}
    return {"Target": target_of(aim.selector)} if aim.selector else {}


def _along(keys: dict[str, Any], start: tuple[float, float], offset: tuple[float, float]) -> dict[str, Any]:
    """A drag's points, each with its offset on the dragged element. What they lay on is known too late."""

    def placed(place: dict[str, Any]) -> dict[str, Any]:
        return place | {"Offset": (offset[0] + place["X"] - start[0], offset[1] + place["Y"] - start[1])}

    end = placed(keys["To"]) if "X" in keys["To"] else keys["To"]
    return placed({"X": start[0], "Y": start[1]}) | {"Via": [*map(placed, keys["Via"])], "To": end}
