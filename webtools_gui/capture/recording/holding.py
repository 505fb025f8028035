"""Taking an action that the user holds through the engine, where it can be edited or skipped."""

import asyncio

from webtools_gui.browser.session import BrowserSession
from webtools_gui.capture.messages import InterceptDecision, InterceptResponse
from webtools_gui.capture.recording.action import ProgramAction
from webtools_gui.capture.recording.writer import StepWriter
from webtools_gui.model.decision import Act
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.run import Outcome, StepStatus
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.workbench.external_agent import ExternalAgent


class _OtherTabError(Exception):
    """While the action waited, another tab than its own became the active one."""


def decision_of(action: ProgramAction) -> Act:
    """Typing is held at its first key, when the rest is not known."""
    assert action.operation is not None
    operation, text = action.operation, action.began.operation.value or ""
    if operation.type is OperationType.TYPE:
        element = action.before.element(operation.element_index)
        if element and element.takes_text:
            shown = text if len(text) > 1 and not element.secret else ""
            return Act(operation=operation.model_copy(update={"type": OperationType.FILL, "value": shown}))
        operation = operation.model_copy(update={"value": text})
    return Act(operation=operation)


async def hold(agent: ExternalAgent, writer: StepWriter, action: ProgramAction) -> bool:
    """Return when its step is stored. False if it must be described again first, in its own tab."""
    session, steps_before = action.session, len(agent.steps)
    load_calls, notices = writer.claim_calls(action.began_at)

    async def decide(_: BrowserSession) -> Act:
        if session.is_away_from(action.tab):
            raise _OtherTabError
        if len(agent.steps) != steps_before:  # The program's locator or point may now mean another element.
            await action.describe(await session.read())
        return decision_of(action)

    async def execute(_: BrowserSession, operation: BrowserOperation) -> Snapshot:
        is_edited = agent.steps[-1].proposed is not None
        is_new_address = is_edited and operation.opens_url and action.began.operation.opens_url
        if is_edited and not is_new_address:
            return await session.execute(operation)
        await action.describe(session.snapshot)  # It was read again after the pause.
        url = await session.secrets.fill_known(operation.value) if is_new_address else None
        action.operation = operation if operation.opens_url else action.operation
        await action.respond(InterceptResponse(url=url))
        action.described.set()
        for step in (await asyncio.shield(action.steps))[-1:]:
            if step.call != action.began.call or step.decision != agent.steps[-1].decision:
                await agent.revise(step.decision, step.call)
            writer.note_held(step._replace(outcome=step.outcome.with_notices(*notices)))
            session.keep_activity(step.activity)
            outcome = step.outcome
            return step.after.with_result(outcome.failure, outcome.notices, outcome.effects)
        return session.snapshot.with_result()

    calls = [*writer.take_unclaimed(), *await load_calls()]
    try:
        taken = await agent.take(decide, execute, calls, Outcome(notices=notices), action.began.call)
    except _OtherTabError:
        return False
    if not action.response.done():
        outcome, action.operation = taken.step.outcome, None
        has_failed = outcome and outcome.status is not StepStatus.SKIPPED and outcome.error
        decision = InterceptDecision.FAIL if has_failed else InterceptDecision.SKIP
        action.response.set_result(InterceptResponse(decision=decision, message=f"WebTools: {outcome}"))
    return True
