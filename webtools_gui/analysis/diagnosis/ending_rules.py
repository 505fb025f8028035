"""Rules about how a run ended: what stood unresolved, and what its agent said of it."""

import re
from collections.abc import AsyncIterator, Sequence

from webtools_gui.analysis.diagnosis.agent_words import claim_of, task_of
from webtools_gui.analysis.diagnosis.finding import Finding, FindingKind
from webtools_gui.analysis.diagnosis.messages import reads_as_error
from webtools_gui.analysis.diagnosis.refusals import standing_refusals
from webtools_gui.browser.addresses import BLANK
from webtools_gui.model.decision import Act, Extract, Stop
from webtools_gui.model.doings import SCROLLS
from webtools_gui.model.operation import OperationType
from webtools_gui.model.run import Source, Step, StopReason
from webtools_gui.model.snapshot import Effect
from webtools_gui.model.text import quote, shorten
from webtools_gui.runs.view import RunView

_FILLING = (OperationType.FILL, OperationType.FILL_FORM, OperationType.TYPE, OperationType.SELECT)
_PASSIVE = (*SCROLLS, OperationType.HOVER, OperationType.SNAPSHOT, OperationType.CHECK, OperationType.UNCHECK)
_NOT_TO_SEND = re.compile(r"\b(not|n['’]t|without|never|before)\b.{0,20}\b(submit|send|sav)|\bdraft\b", re.I)
_CONTRADICTING = (
    FindingKind.REFUSED_FORM,
    FindingKind.UNSEEN_ERROR,
    FindingKind.UNSENT_FORM,
    FindingKind.FAILED_REQUEST,
    FindingKind.LOGIN_WALL,
    FindingKind.CAPTCHA,
)
_LIMITS = {StopReason.MAX_STEPS: "steps", StopReason.MAX_BUDGET_TOKENS: "tokens"}
_WORD = re.compile(r"[^\W_]+")


async def refused_forms(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    for each in await standing_refusals(view, steps):
        if each.is_form:
            message = f"The form was refused after {each.action}: {each.describe()}."
            element = each.fields[0].index if each.fields else None
            yield Finding(FindingKind.REFUSED_FORM, message, (each.step,), element, is_after=True)


async def unseen_errors(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    """The model was asked again after an error, and no prompt had its words."""
    for each in await standing_refusals(view, steps):
        wanted, was_asked, had_picture = [_squeezed(line) for line in each.lines], False, False
        for step in steps[each.step :] if wanted else ():
            prompts = [call.prompt for call in await view.calls(step) if call.prompt.parts]
            sent = " ".join(part.text for prompt in prompts for part in prompt.parts)
            was_asked |= bool(prompts)
            had_picture |= "[image " in sent or any(prompt.with_screenshot for prompt in prompts)
            # A prompt may be JSON, in which a line break is two characters.
            squeezed = _squeezed(sent.replace("\\n", " "))
            if any(line[:60] in squeezed for line in wanted):
                break
        else:
            if was_asked:
                unless = " Only a screenshot may have had it." if had_picture else ""
                message = f"No prompt had this error: after {each.action}, {each.describe()}.{unless}"
                yield Finding(FindingKind.UNSEEN_ERROR, message, (each.step,))


async def unsent_forms(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    """An agent's last act was to fill a form, to which the page did not respond."""
    if not _has_ended(view) or view.run.source in (Source.PERSON, Source.SEQUENCE) or not steps:
        return
    last = next((step for step in reversed(steps) if not _is_passive(step)), None)
    if not (last and isinstance(last.decision, Act) and last.before and (end := steps[-1].after)):
        return
    since = [step.outcome for step in steps[last.number - 1 :] if step.outcome]
    if last.decision.operation.type not in _FILLING or any(
        Effect.SENT_DATA in each.effects for each in since
    ):
        return
    before, page = await view.snapshot(last.before), await view.snapshot(end)
    indexes = (each.element_index for each in last.decision.operation.holders)
    field = next(filter(None, map(before.element, indexes)), None)
    if not field or field.form is None or field.type == "search" or before.url != page.url:
        return
    form = [each for each in page.elements if each.form == field.form]
    buttons = [each for each in form if each.submits]
    claim = await claim_of(view, steps)
    if _NOT_TO_SEND.search(await task_of(view)) or sum(each.is_field for each in form) < 2:
        return
    if usable := next((each for each in buttons if not each.disabled), None):
        if not view.run.error:  # The error is why it was not sent.
            message = f"The form was filled in, but never sent: nothing pressed {quote(usable.text)}."
            yield Finding(FindingKind.UNSENT_FORM, message, (steps[-1].number,), usable.index, is_after=True)
    elif view.run.error or (claim and not claim.is_success):
        why = f"{quote(buttons[0].text)} is disabled" if buttons else "it has no submit button"
        message = f"The form was filled in, but never sent: {why}."
        yield Finding(FindingKind.NO_BUTTON, message, (steps[-1].number,))


async def claims(view: RunView, steps: Sequence[Step], found: Sequence[Finding]) -> AsyncIterator[Finding]:
    """`found` has the other findings. One about the last thing that the run did contradicts a success."""
    if not (claim := await claim_of(view, steps)):
        return
    said, at = quote(shorten(claim.words, 200)), (steps[-1].number,)
    if not claim.is_success:
        yield Finding(FindingKind.GAVE_UP, f"The agent said that it did not succeed: {said}.", at)
        return
    sending = (step.number for step in steps if step.outcome and Effect.SENT_DATA in step.outcome.effects)
    last_sent = max(sending, default=0)
    against = (each for each in found if each.kind in _CONTRADICTING and each.steps[-1] >= last_sent)
    if finding := next(against, None):
        message = f"The agent claimed success ({said}), but step {finding.steps[-1]} shows otherwise."
        yield Finding(FindingKind.FALSE_CLAIM, message, at)
        return
    for each in await standing_refusals(view, steps):
        if each.step == last_sent and not reads_as_error(claim.words):
            message = f"The agent claimed success ({said}), but after {each.action} {each.describe()}."
            yield Finding(FindingKind.FALSE_CLAIM, message, at)


async def incomplete_runs(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    run, at = view.run, (len(steps),)
    if (
        run.command
        and run.exit_status == 0
        and not run.members
        and all(_shows_no_page(step) for step in steps)
    ):
        yield Finding(
            FindingKind.NO_BROWSER, "No action in a browser was seen, so there is nothing to judge.", at
        )
    for step in steps:
        if step.outcome is None:
            yet = "" if _has_ended(view) else ", or is still running"
            yield Finding(
                FindingKind.UNFINISHED, f"{step.decision.describe()} never ended{yet}.", (step.number,)
            )
    if run.stop_reason in _LIMITS:
        yield Finding(
            FindingKind.UNFINISHED, f"It ran out of {_LIMITS[run.stop_reason]} before it was done.", at
        )
    elif run.error and not (
        run.exit_status or any(each.outcome and each.outcome.error for each in steps[-2:])
    ):
        yield Finding(FindingKind.UNFINISHED, f"It did not finish: {shorten(run.error, 300)}", at)


def _has_ended(view: RunView) -> bool:
    return view.run.stop_reason is not None or view.run.exit_status is not None


def _is_passive(step: Step) -> bool:
    if isinstance(step.decision, Act):
        has_failed = bool(step.outcome and step.outcome.error and not step.outcome.effects)
        return has_failed or step.decision.operation.type in _PASSIVE
    return isinstance(step.decision, Stop | Extract)


def _shows_no_page(step: Step) -> bool:
    return isinstance(step.decision, Stop) and (step.after is None or step.after.url == BLANK)


def _squeezed(text: str) -> str:
    return "".join(_WORD.findall(text.casefold()))
