"""The verdict on an attempt, from its stored run, so that one which has ended is never run again."""

from webtools_gui.batches.breakages import breakage_of
from webtools_gui.batches.tasks import Expectation
from webtools_gui.browser.addresses import BLANK
from webtools_gui.browser.observe.markdown import render
from webtools_gui.model.decision import Record
from webtools_gui.model.program import LEFT_OUT
from webtools_gui.model.run import Run, Source, Step, StopReason
from webtools_gui.model.snapshot import ContentFormat, Snapshot
from webtools_gui.model.text import has_words, quote, shorten
from webtools_gui.model.verdict import Judgement
from webtools_gui.runs.view import RunView

_LIMITS = {StopReason.MAX_STEPS: "It ran out of steps", StopReason.MAX_BUDGET_TOKENS: "It ran out of tokens"}


def has_ended(run: Run) -> bool:
    return run.stop_reason is not None or run.exit_status is not None


async def judge(
    view: RunView, expect: Expectation, *, left_on: Snapshot | None = None, printed: bool | None = None
) -> tuple[Judgement, str]:
    """Return a verdict and its reason.

    Whoever saw the attempt end may know more than its run: the page that it was `left_on`, and whether the
    expected output was `printed`.
    """
    steps = await view.steps()
    failure = (
        _failure_of(view.run, steps)
        or _unmet_on_page(left_on or await _last_page(view, steps), expect)
        or _missing_record(steps, expect)
    )
    if expect.output and not failure:
        printed = await _kept_output_has(view, steps, expect.output) if printed is None else printed
        if printed is None:
            return Judgement.BROKEN, f"The part of its output that was kept lacks {quote(expect.output)}"
        failure = None if printed else f"It did not print {quote(expect.output)}"
    if failure is None:
        return Judgement.PASSED, ""
    if excuse := await breakage_of(view, steps):
        return Judgement.BROKEN, excuse
    return Judgement.FAILED, failure


def shows(page: Snapshot, text: str) -> bool:
    """Return whether the page shows `text`. In any letter case and spacing, as an Expect has it."""
    shown = [render(page.html, ContentFormat.PLAIN_TEXT), *(each.text for each in page.elements)]
    return has_words(" ".join(shown).casefold(), text.casefold())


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


async def _last_page(view: RunView, steps: list[Step]) -> Snapshot | None:
    pages = (step.after for step in reversed(steps) if step.after and step.after.url != BLANK)
    return await view.snapshot(last) if (last := next(pages, None)) else None


def _unmet_on_page(page: Snapshot | None, expect: Expectation) -> str | None:
    if expect.url and expect.url not in (url := page.url if page else "no page"):
        return f"It ended at {shorten(url, 200)}, and not at {quote(expect.url)}"
    if expect.text and not (page and shows(page, expect.text)):
        return f"Its last page does not show {quote(expect.text)}"
    return None


def _missing_record(steps: list[Step], expect: Expectation) -> str | None:
    records = [record for step in steps if step.outcome for record in step.outcome.records]
    for wanted in expect.records:
        if not any(_holds(record, wanted) for record in records):
            return f"No record has {', '.join(f'{key} {quote(str(value))}' for key, value in wanted.items())}"
    return None


async def _kept_output_has(view: RunView, steps: list[Step], text: str) -> bool | None:
    """Return None if it may be among the lines that were left out."""
    kept = "".join([call.output for step in steps if (call := await view.program_call(step))])
    return _plain(text) in _plain(kept) or (None if LEFT_OUT in kept else False)


def _holds(record: Record, wanted: Record) -> bool:
    return all(
        key in record and _plain(str(record[key])) == _plain(str(value)) for key, value in wanted.items()
    )


def _plain(text: str) -> str:
    return " ".join(text.split()).casefold()
