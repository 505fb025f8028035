"""Rules about what a model was shown, and what it said."""

from collections.abc import AsyncIterator, Iterator, Sequence

from webtools_gui.analysis.diagnosis.agent_words import transcript_of
from webtools_gui.analysis.diagnosis.finding import Finding, FindingKind
from webtools_gui.model.decision import Record
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.extraction import Evidence
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.run import Step
from webtools_gui.model.text import quote, shorten
from webtools_gui.runs.view import RunView

_NAMED = 3


async def values_not_on_page(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    for step in steps:
        if step.outcome and (values := missing_values(step.outcome.records, step.outcome.evidence)):
            message = f"Extracted, but not on the page: {values}."
            yield Finding(FindingKind.VALUE_NOT_ON_PAGE, message, (step.number,))


def missing_values(records: Sequence[Record], evidence: Sequence[Evidence]) -> str:
    """Describe the values that were not found. Such as `price "$78"`, or nothing if all were found."""
    missing = [each for each in evidence if not each.found]
    values = [
        f"{each.field} {quote(shorten(str(records[each.record].get(each.field, '')), 60))}"
        for each in missing[:_NAMED]
    ]
    return ", ".join(values) + (f" and {len(missing) - _NAMED} more" if len(missing) > _NAMED else "")


async def replies_without_action(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    """A call that failed has no reply, and a retry may have mended it."""
    for turn in (await transcript_of(view)).turns:
        if turn.came_to_nothing and (turn.said.actions or turn.said.numbers):
            reason = f" ({quote(shorten(turn.said.reason, 80))})" if turn.said.reason else ""
            message = f"The model's reply{reason} led to no action: {shorten(turn.problem, 200)}"
            kind = FindingKind.MISSING_INDEX if turn.unlisted else FindingKind.REFUSED_REPLY
            yield Finding(kind, message, (turn.step,))


async def call_problems(view: RunView, steps: Sequence[Step]) -> AsyncIterator[Finding]:
    for step in steps:
        for finding in problems_of_calls(await view.calls(step), step.number):
            yield finding


def problems_of_calls(calls: Sequence[ModelCall], number: int) -> Iterator[Finding]:
    for call in calls:
        # A call with an error and no answer is the provider's failure, which the retry fixed.
        if call.error and call.answer and not call.api:
            is_index = call.error_kind is FailureKind.MISSING_INDEX
            kind = FindingKind.MISSING_INDEX if is_index else FindingKind.REFUSED_REPLY
            yield Finding(kind, f"The model's reply was sent back: {shorten(call.error, 200)}", (number,))
    if calls and calls[-1].prompt.was_cut:
        message = "The prompt was cut: the model did not see all of the page."
        yield Finding(FindingKind.PROMPT_CUT, message, (number,))
