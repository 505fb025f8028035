"""`webtools runs`."""

import json
from typing import Annotated

import typer

from webtools_gui.cli.common import JsonOption, StoreOption, opened_store, run_command, say, tell
from webtools_gui.model.run import Run
from webtools_gui.model.text import shorten

_HEADINGS = ("ID", "STATE", "STEPS", "RECORDS", "TOKENS", "UPDATED", "GOAL")


def runs(
    store: StoreOption = None,
    as_json: JsonOption = False,
    limit: Annotated[int | None, typer.Option(metavar="N", min=1, help="List only the latest N.")] = None,
) -> None:
    """List a store's runs, the latest first."""
    run_command(_list(store, limit, as_json))


async def _list(url: str | None, limit: int | None, as_json: bool) -> None:
    from webtools_gui.runs.listing import FIRST_SCREEN, list_runs

    async with opened_store(url) as store:
        listed = await list_runs(store, limit=limit if as_json or limit else FIRST_SCREEN)
        if as_json:
            say(
                json.dumps(
                    [each.run.model_dump(mode="json") | {"state": each.state} for each in listed], indent=2
                )
            )
        elif not listed:
            tell("The store has no runs.")
        else:
            # The first screen is out before the rest is read, and sets the widths.
            rows = [_HEADINGS, *(_row(each.run, each.state) for each in listed)]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            _print(rows, widths)
            if not limit and len(shown := {each.run.id for each in listed}) == FIRST_SCREEN:
                rest = [each for each in await list_runs(store) if each.run.id not in shown]
                _print([_row(each.run, each.state) for each in rest], widths)


def _print(rows: list[tuple[str, ...]], widths: list[int]) -> None:
    if rows:
        say("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))


def _row(run: Run, state: str) -> tuple[str, ...]:
    counts = map(str, (run.steps, run.records, run.usage.tokens))
    return run.id, state, *counts, f"{run.updated_at.astimezone():%Y-%m-%d %H:%M}", shorten(run.title, 80)
