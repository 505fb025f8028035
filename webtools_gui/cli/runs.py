"""`webtools runs`."""

import json
from typing import Annotated, Any

import typer

from webtools_gui.cli.common import (
    JsonOption,
    StoreOption,
    opened_store,
    print_result,
    print_status,
    run_command,
)
from webtools_gui.model.run import Run
from webtools_gui.model.text import shorten
from webtools_gui.stores.protocol import RunStore

_HEADINGS = ("ID", "STATE", "STEPS", "RECORDS", "TOKENS", "UPDATED")


def runs(
    store: StoreOption = None,
    as_json: JsonOption = False,
    limit: Annotated[int | None, typer.Option(metavar="N", min=1, help="List only the latest N.")] = None,
    findings: Annotated[
        bool, typer.Option("--findings", help="Diagnose each run too, which reads all of its steps.")
    ] = False,
) -> None:
    """List a store's runs, the latest first."""
    run_command(_list(store, limit, as_json, findings))


async def _list(url: str | None, limit: int | None, as_json: bool, with_findings: bool) -> None:
    from webtools_gui.runs.listing import FIRST_SCREEN, ListedRun, list_runs

    async def row_of(listed: ListedRun) -> tuple[str, ...]:
        *figures, title = _row(listed.run, listed.state)
        if not with_findings:
            return *figures, title
        kinds = dict.fromkeys(each["kind"] for each in await _findings(store, listed.run))
        return *figures, ",".join(kinds) or "-", title

    async def entry_of(listed: ListedRun) -> dict[str, Any]:
        entry: dict[str, Any] = (
            {"name": "", "review": None, "tasks": [], "warnings": []}
            | listed.run.model_dump(mode="json")
            | {"state": listed.state}
        )
        return entry | ({"findings": await _findings(store, listed.run)} if with_findings else {})

    async with opened_store(url, create=True) as store:
        listed = await list_runs(store, limit=limit if as_json or limit else FIRST_SCREEN)
        if as_json:
            print_result(json.dumps([await entry_of(each) for each in listed], indent=2))
        elif not listed:
            print_status("The store has no runs.")
        else:
            # The first screen is out before the rest is read, and sets the widths.
            headings = (*_HEADINGS, *(["FINDINGS"] if with_findings else []), "GOAL")
            rows = [headings, *[await row_of(each) for each in listed]]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            _print(rows, widths)
            if not limit and len(shown := {each.run.id for each in listed}) == FIRST_SCREEN:
                rest = [each for each in await list_runs(store) if each.run.id not in shown]
                _print([await row_of(each) for each in rest], widths)


async def _findings(store: RunStore, run: Run) -> list[dict[str, Any]]:
    from webtools_gui.analysis.diagnosis import diagnose
    from webtools_gui.runs.view import RunView

    found = await diagnose(RunView(store, run))
    return [{"kind": each.kind, "message": each.message, "steps": each.steps} for each in found]


def _print(rows: list[tuple[str, ...]], widths: list[int]) -> None:
    if rows:
        print_result("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))


def _row(run: Run, state: str) -> tuple[str, ...]:
    counts = map(str, (run.steps, run.records, run.usage.tokens))
    title = shorten(run.title, 80) + "".join(f" (warning: {shorten(each, 120)})" for each in run.warnings[:1])
    return run.id, state, *counts, f"{run.updated_at.astimezone():%Y-%m-%d %H:%M}", title
