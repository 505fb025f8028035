"""The lines in which two steps differ, for one row of a diff."""

import asyncio
from collections.abc import Callable
from difflib import SequenceMatcher

from webtools_gui.analysis.diff import Cause, DiffRow, PageComparer, prompt_of
from webtools_gui.matching.actions import action_of_step
from webtools_gui.matching.volatile import without_ids_and_times, without_local_ports
from webtools_gui.model.run import PageRef, Step
from webtools_gui.runs.view import RunView

_MOST_LINES = 400


async def differing_lines(a: RunView, b: RunView, row: DiffRow) -> list[str]:
    """Return the lines that differ in a row.

    Of whatever the row's cause names. A line begins with `-` if only `a` has it, and `+` if only `b`.
    """
    if row.cause is None:
        return []
    x, y = row.compared
    if row.cause is Cause.PAGE and x and y:
        began_alike = await parts_after_the_step(a, b, row)
        texts = [await _page(view, step, began_alike) for view, step in ((a, x), (b, y))]
        lines = await asyncio.to_thread(_compare, texts, without_ids_and_times)
        if action_of_step(x) != action_of_step(y):  # What came of it, before the many lines of the pages.
            lines[:0] = [*_compare([_decision(x), _decision(y)]), "…"]
        return lines
    if row.cause is Cause.PROMPT and x and y:
        asked = bool(x.calls and y.calls)
        texts = [await prompt_of(v, step) if asked else _brief(v, step) for v, step in ((a, x), (b, y))]
        if lines := await asyncio.to_thread(_compare, texts, without_ids_and_times):
            return lines
    else:
        texts = [_decision(x), _decision(y)]
    return await asyncio.to_thread(_compare, texts)


async def parts_after_the_step(a: RunView, b: RunView, row: DiffRow) -> bool:
    """Return whether the pages that differ are those that the row's steps led to."""
    x, y = row.compared
    return bool(
        row.cause is Cause.PAGE and x and y and not await PageComparer(a, b).differ(x.before, y.before)
    )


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


def _compare(texts: list[str], key: Callable[[str], str] = without_local_ports) -> list[str]:
    """Lines with equal keys count as the same."""
    old, new = (without_local_ports(text).splitlines() for text in texts)
    lines: list[str] = []
    for group in SequenceMatcher(None, list(map(key, old)), list(map(key, new))).get_grouped_opcodes(1):
        lines += ["…"] if lines else []
        for change, old_from, old_to, new_from, new_to in group:
            lines += [(" " if change == "equal" else "-") + line for line in old[old_from:old_to]]
            lines += [] if change == "equal" else [f"+{line}" for line in new[new_from:new_to]]
    return lines if len(lines) <= _MOST_LINES else [*lines[:_MOST_LINES], "… and more"]
