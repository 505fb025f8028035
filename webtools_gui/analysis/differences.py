"""The lines in which two steps differ, for one row of a diff."""

import asyncio
from difflib import unified_diff
from itertools import islice

from webtools_gui.analysis.diff import Cause, DiffRow, prompt_of
from webtools_gui.matching.pages import without_local_ports
from webtools_gui.model.run import PageRef, Step
from webtools_gui.runs.view import RunView

_MOST_LINES = 400


async def differing_lines(a: RunView, b: RunView, row: DiffRow) -> list[str]:
    """Of whatever the row's cause names. A line begins with `-` if only `a` has it, and `+` if only `b`."""
    if row.cause is None:
        return []
    x, y = row.compared
    if row.cause is Cause.PAGE and x and y:
        began_alike = not (x.before and y.before) or x.before.signature == y.before.signature
        texts = [await _page(view, step, began_alike) for view, step in ((a, x), (b, y))]
    elif row.cause is Cause.PROMPT and x and y:
        asked = bool(x.calls and y.calls)
        texts = [await prompt_of(v, step) if asked else _brief(v, step) for v, step in ((a, x), (b, y))]
    else:
        texts = [_decision(x), _decision(y)]
    return await asyncio.to_thread(_compare, *texts)


async def _page(view: RunView, step: Step, after: bool) -> str:
    page: PageRef | None = step.after if after else step.before
    text = await asyncio.to_thread((await view.snapshot(page)).describe) if page else ""
    return f"Outcome: {step.outcome}\n{text}" if after else text


def _brief(view: RunView, step: Step) -> str:
    return "\n".join([f"Goal: {view.run.goal}", *(f"Hint: {hint}" for hint in step.hints)])


def _decision(step: Step | None) -> str:
    if step is None:
        return ""
    records = getattr(step.decision, "records", ())
    ending = [step.outcome.status.value] if step.outcome and not step.outcome.ok else []
    return "\n".join([step.decision.describe(), *map(str, records), *ending])


def _compare(one: str, other: str) -> list[str]:
    sides = (without_local_ports(text).splitlines() for text in (one, other))
    lines = islice(unified_diff(next(sides), next(sides), lineterm="", n=1), 3, 4 + _MOST_LINES)
    kept = ["…" if line.startswith("@@") else line for line in lines]
    return kept if len(kept) <= _MOST_LINES else [*kept[:_MOST_LINES], "… and more"]
