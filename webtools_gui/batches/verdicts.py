"""The verdict on an attempt, from its stored run alone, so that one which has ended is never run again."""

from webtools_gui.batches.tasks import Expectation
from webtools_gui.browser.observe.markdown import render
from webtools_gui.model.decision import Record
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.run import Run, Source, Step, StopReason
from webtools_gui.model.snapshot import ContentFormat, Snapshot
from webtools_gui.model.text import quote, shorten
from webtools_gui.model.verdict import Judgement
from webtools_gui.runs.view import RunView

_LIMITS = {StopReason.MAX_STEPS: "It ran out of steps", StopReason.MAX_BUDGET_TOKENS: "It ran out of tokens"}
_PROVIDERS_FAULTS = (401, 402, 403, 408, 429)


def has_ended(run: Run) -> bool:
    return run.stop_reason is not None or run.exit_status is not None


async def judge(view: RunView, expect: Expectation) -> tuple[Judgement, str]:
    steps = await view.steps()
    failure = _failure_of(view.run, steps) or await _unmet_expectation(view, steps, expect)
    if failure is None:
        return Judgement.PASSED, ""
    if excuse := await _infrastructure_failure(view, steps):
        return Judgement.BROKEN, excuse
    return Judgement.FAILED, failure


def shows(page: Snapshot, text: str) -> bool:
    """Return whether the page shows `text`. In any letter case and spacing, as an Expect has it."""
    shown = [render(page.html, ContentFormat.PLAIN_TEXT), *(each.text for each in page.elements)]
    return _plain(text) in _plain(" ".join(shown))


def _failure_of(run: Run, steps: list[Step]) -> str | None:
    if run.error or run.stop_reason in _LIMITS:
        return run.error or _LIMITS[run.stop_reason or StopReason.MAX_STEPS]
    if (
        run.source is Source.SEQUENCE
    ):  # An agent may recover from a step that failed, and a sequence does not.
        for step in steps:
            if step.outcome and step.outcome.error:
                return f"{step.decision.describe()} failed: {shorten(step.outcome.error, 300)}"
    return None


async def _unmet_expectation(view: RunView, steps: list[Step], expect: Expectation) -> str | None:
    last = next(
        (step.after for step in reversed(steps) if step.after and step.after.url != "about:blank"), None
    )
    if expect.url and expect.url not in (url := last.url if last else "no page"):
        return f"It ended at {shorten(url, 200)}, and not at {quote(expect.url)}"
    if expect.text and not (last and shows(await view.snapshot(last), expect.text)):
        return f"Its last page does not show {quote(expect.text)}"
    records = [record for step in steps if step.outcome for record in step.outcome.records]
    for wanted in expect.records:
        if not any(_holds(record, wanted) for record in records):
            return f"No record has {', '.join(f'{key} {quote(str(value))}' for key, value in wanted.items())}"
    if expect.output:
        printed = "".join([call.output for step in steps if (call := await view.program_call(step))])
        if _plain(expect.output) not in _plain(printed):
            return f"It did not print {quote(expect.output)}"
    return None


async def _infrastructure_failure(view: RunView, steps: list[Step]) -> str | None:
    """Why a failure is not the agent's: its browser went, or its provider had the last word."""
    for step in steps:
        if step.outcome and step.outcome.error_kind is FailureKind.BROWSER_GONE:
            return step.outcome.error
    last = next((step for step in reversed(steps) if step.calls), None)
    call = (await view.calls(last))[-1] if last else None
    if (
        call
        and call.api
        and call.error
        and (call.status is None or call.status in _PROVIDERS_FAULTS or call.status >= 500)
    ):
        return f"Its model could not be asked. {call.error}"
    return None


def _holds(record: Record, wanted: Record) -> bool:
    return all(
        key in record and _plain(str(record[key])) == _plain(str(value)) for key, value in wanted.items()
    )


def _plain(text: str) -> str:
    return " ".join(text.split()).casefold()
