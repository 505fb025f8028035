"""What two runs came to, side by side: the answer to "did my fix work?"."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from webtools_gui.analysis.diagnosis import diagnose
from webtools_gui.matching.volatile import without_local_ports
from webtools_gui.model.decision import Record
from webtools_gui.model.run import Run, StopReason
from webtools_gui.model.text import shorten
from webtools_gui.runs.view import RunView

_NAMED = 3
ENDINGS = {
    StopReason.STOPPED: "Finished",
    StopReason.MAX_STEPS: "Out of steps",
    StopReason.MAX_BUDGET_TOKENS: "Out of tokens",
}


class OutcomeRow(NamedTuple):
    """One aspect of both runs, in words."""

    aspect: str
    """`Verdict`, `Records`, `Findings`, `Steps` or `Cost`."""
    a: str
    b: str


async def compare_outcomes(a: RunView, b: RunView) -> list[OutcomeRow]:
    records_a, records_b = await a.records(), await b.records()
    return [
        OutcomeRow("Verdict", verdict_in_words(a.run), verdict_in_words(b.run)),
        OutcomeRow("Records", _records(records_a, records_b), _records(records_b, records_a)),
        OutcomeRow("Findings", await _findings(a), await _findings(b)),
        OutcomeRow("Steps", await _steps(a), await _steps(b)),
        OutcomeRow("Cost", _cost(a.run), _cost(b.run)),
    ]


def ending_of(run: Run) -> str:
    """Return how a run has ended, or an empty text if it has not."""
    if run.failed_step:
        return f"Ended on failed step {run.failed_step}"
    return ENDINGS[run.stop_reason] if run.stop_reason else ""


def verdict_in_words(run: Run) -> str:
    if verdict := run.standing_verdict:
        whose = "by your word" if run.review else "by its test" if verdict.is_tests else "by its batch"
        return f"{verdict.judgement.capitalize()}, {whose}" + (
            f": {verdict.reason}" if verdict.reason else ""
        )
    if run.error:
        return f"Failed: {run.error}"
    return f"{ending_of(run)}, not judged" if run.stop_reason else "Not judged"


def _records(own: Sequence[Record], other: Sequence[Record]) -> str:
    """Summarise a run's records. Those that the other run lacks are the ones to show."""
    if not own:
        return "None"
    unmatched, only_here = Counter(map(_key_of, other)), []
    for record in own:
        if unmatched[key := _key_of(record)] > 0:
            unmatched[key] -= 1
        else:
            only_here.append(record)
    if not only_here:
        note = ", all in the other run too"
    else:
        note = f", of which {len(only_here):,} only here" if len(only_here) < len(own) else ""
    shown = only_here or own
    lines = [
        shorten(", ".join(f"{name} {value}" for name, value in record.items()), 120)
        for record in shown[:_NAMED]
    ]
    return f"{len(own):,}{note}: " + "; ".join(lines + (["…"] if len(shown) > _NAMED else []))


def _key_of(record: Record) -> str:
    return without_local_ports(json.dumps(record, sort_keys=True, default=str))


async def _findings(view: RunView) -> str:
    findings = await diagnose(view)
    messages = [each.without_indexes for each in findings[:_NAMED]] + (
        ["…"] if len(findings) > _NAMED else []
    )
    return f"{len(findings):,}: {' '.join(messages)}" if findings else "None"


async def _steps(view: RunView) -> str:
    failed = sum([bool(step.outcome and step.outcome.error) async for step in view.scan()])
    return f"{len(view):,}" + (f", of which {failed:,} failed" if failed else "")


def _cost(run: Run) -> str:
    if not run.usage.tokens:
        return "No tokens"
    money = "" if run.usage.cost is None else f", ${run.usage.cost:.4f}"
    return f"{run.usage.tokens:,} tokens{money}" + (f" from step {run.forked_at} on" if run.forked_at else "")
