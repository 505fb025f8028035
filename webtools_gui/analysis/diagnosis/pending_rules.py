"""Rules about a decision that waits at the pause point, while there is still time to change it."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import Protocol

from webtools_gui.analysis.diagnosis.action_rules import (
    consent_button,
    intended_element,
    name_of,
    used_places,
)
from webtools_gui.analysis.diagnosis.agent_words import task_of
from webtools_gui.analysis.diagnosis.finding import Finding, FindingKind
from webtools_gui.analysis.diagnosis.model_rules import missing_values, problems_of_calls
from webtools_gui.matching.actions import action_of, action_of_step
from webtools_gui.matching.pages import signature_of
from webtools_gui.model.decision import Act, Decision, Extract
from webtools_gui.model.doings import SCROLLS
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.run import Outcome, Source, Step
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import quote, shorten
from webtools_gui.records.evidence import find_evidence
from webtools_gui.runs.loops import loop_key
from webtools_gui.runs.view import RunView


class HeldDecision(Protocol):
    """What the rules read of a workbench's `pending`."""

    @property
    def number(self) -> int: ...
    @property
    def source(self) -> Source: ...
    @property
    def decision(self) -> Decision: ...
    @property
    def snapshot(self) -> Snapshot: ...
    @property
    def known(self) -> Outcome: ...


async def diagnose_pending(
    view: RunView, pending: HeldDecision, calls: Sequence[ModelCall] = ()
) -> list[Finding]:
    """What is wrong with a decision that has not run yet. `calls` are the model calls behind it."""
    steps, task = await view.steps(), await task_of(view)

    def judge() -> list[Finding]:
        return [
            *_certain_failure(pending),
            *_repeat(pending, steps),
            *_wrong_row(pending, task, steps),
            *_invented_values(pending),
            *problems_of_calls(calls, pending.number),
        ]

    return await asyncio.to_thread(judge)


def _certain_failure(pending: HeldDecision) -> Iterator[Finding]:
    what, at = pending.decision.describe(), (pending.number,)
    holders = pending.decision.operation.holders if isinstance(pending.decision, Act) else []
    if pending.known.error:
        yield Finding(FindingKind.FAILED_STEP, f"{what} will fail: {shorten(pending.known.error, 300)}", at)
    elif any(
        each.element_index is not None
        and not each.target
        and not pending.snapshot.element(each.element_index)
        for each in holders
    ):
        yield Finding(FindingKind.MISSING_INDEX, f"{what} names an index that the page does not have.", at)


def _repeat(pending: HeldDecision, steps: Sequence[Step]) -> Iterator[Finding]:
    """Yield a finding if the decision would begin a loop.

    One earlier try is a loop in the making only if it came to nothing.
    """
    decision, page = pending.decision, pending.snapshot
    is_scroll = isinstance(decision, Act) and decision.operation.type in SCROLLS
    if is_scroll or pending.source in (Source.PERSON, Source.SEQUENCE):
        return
    action, signature = action_of(decision, page.url), signature_of(page)
    tries = [
        step
        for step in steps
        if step.before
        and step.before.signature == signature
        and loop_key(step)
        and action_of_step(step) == action
    ]
    last = tries[-1] if tries else None
    if not (last and last.outcome and last.after):
        return
    if last.outcome.error:
        result = f"it failed: {shorten(last.outcome.error, 200).rstrip('.')}"
    elif last.after.signature == signature:
        result = "the page stayed as it was"
    elif len(tries) > 1:
        result = "the run came back here"
    else:
        return
    earlier = ", ".join(str(step.number) for step in tries[-5:])
    noun = "steps" if len(tries) > 1 else "step"
    message = f"A loop: this repeats {noun} {earlier} on the same page, where {result}."
    if banner := consent_button(page):
        message += f" A cookie banner is open, and {quote(banner.text)} would close it."
    yield Finding(FindingKind.LOOP, message, (pending.number,), banner.index if banner else None)


def _wrong_row(pending: HeldDecision, goal: str, steps: Sequence[Step]) -> Iterator[Finding]:
    if not isinstance(pending.decision, Act) or pending.source is Source.PERSON:
        return
    chosen = pending.snapshot.element(pending.decision.operation.element_index)
    if chosen and (meant := intended_element(goal, pending.snapshot, chosen, used_places(steps))):
        message = (
            f"Wrong row: {'this ' if chosen.text else ''}{name_of(chosen)} is in {chosen.context}, "
            f"but the goal names the one in {meant.context}, element [{meant.index}]."
        )
        yield Finding(FindingKind.WRONG_ROW, message, (pending.number,), meant.index)


def _invented_values(pending: HeldDecision) -> Iterator[Finding]:
    records = pending.decision.records if isinstance(pending.decision, Extract) else ()
    if records and (values := missing_values(records, find_evidence(records, pending.snapshot))):
        message = f"About to be extracted, but not on the page: {values}."
        yield Finding(FindingKind.VALUE_NOT_ON_PAGE, message, (pending.number,))
