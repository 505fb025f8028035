"""`webtools diff`."""

import json
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from webtools_gui.cli.common import (
    FAILED,
    WRONG_CALL,
    JsonOption,
    StoreOption,
    fail,
    opened_run,
    print_result,
    run_command,
)
from webtools_gui.model.batch import BatchHeader
from webtools_gui.model.decision import describe_with_values
from webtools_gui.model.errors import StoreError
from webtools_gui.model.run import Step
from webtools_gui.model.text import shorten

if TYPE_CHECKING:
    from webtools_gui.analysis.diff import RunDiff
    from webtools_gui.analysis.outcomes import OutcomeRow
    from webtools_gui.batches.failures.explaining import MainDifference

_COLUMN = 48
_LONGEST_LINE = 300

RunName = Annotated[str, typer.Argument(help="A run's id, or a recording.")]


def diff(a: RunName, b: RunName, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Compare two runs, and name the difference that matters. Exits with 1 if there is one."""
    found, outcomes, main, lines = run_command(_compare(a, b, store))
    if as_json:
        rows = [{"a": _brief(row.a), "b": _brief(row.b), "cause": row.cause} for row in found.rows]
        results = {row.aspect.lower(): {"a": row.a, "b": row.b} for row in outcomes}
        first = {"first_difference": found.first_difference, "cause": found.cause, "lines": lines}
        leading = {"main_difference": main and main._asdict()}
        print_result(json.dumps(leading | first | {"rows": rows, "outcomes": results}, indent=2))
    else:
        if main:
            print_result(f"{main.describe()}\n")
        for aspect, *sides in outcomes:
            left, right = (shorten(side, _COLUMN) for side in sides)
            print_result(f"{aspect:<8}  {left:<{_COLUMN}}  {right}")
        print_result("")
        for row in found.rows:
            print_result(f"{row.cause or '':<8}  {_cell(row.a):<{_COLUMN}}  {_cell(row.b)}".rstrip())
        summary = (
            found.cause and f"First difference at step {found.first_difference}: {found.cause.describe()}."
        )
        print_result("\n".join([summary or "No difference.", *(each[:_LONGEST_LINE] for each in lines)]))
    if found.cause:
        raise typer.Exit(FAILED)


async def _compare(
    a: str, b: str, store: str | None
) -> "tuple[RunDiff, list[OutcomeRow], MainDifference | None, list[str]]":
    from webtools_gui.analysis.diff import diff_runs
    from webtools_gui.analysis.diff_lines import differing_lines
    from webtools_gui.analysis.outcomes import compare_outcomes
    from webtools_gui.batches.failures.explaining import main_difference

    try:
        async with AsyncExitStack() as opened:
            views = [await opened.enter_async_context(opened_run(each, store)) for each in (a, b)]
            if batch := next((view.run.id for view in views if isinstance(view.run, BatchHeader)), None):
                fail(f"{batch!r} is a batch. To compare batches, use `webtools compare`.", WRONG_CALL)
            found = await diff_runs(*views)
            first = next((row for row in found.rows if row.cause), None)
            return (
                found,
                await compare_outcomes(*views),
                await main_difference(*views) if found.cause else None,
                await differing_lines(views[0], views[1], first) if first else [],
            )
    except StoreError as error:  # Status 1 would say that the runs differ.
        fail(str(error), WRONG_CALL)


def _brief(step: Step | None) -> dict[str, object] | None:
    if step is None:
        return None
    return {"step": step.number, "decision": step.decision.describe(), "url": step.before and step.before.url}


def _cell(step: Step | None) -> str:
    return shorten(f"{step.number} {describe_with_values(step.decision)}", _COLUMN) if step else "-"
