"""`webtools runs`."""

import json

from webtools_gui.cli.common import JsonOption, StoreOption, opened_store, run_command, say, tell
from webtools_gui.model.run import Run
from webtools_gui.model.text import shorten

_HEADINGS = ("ID", "STATE", "STEPS", "RECORDS", "TOKENS", "UPDATED", "GOAL")


def runs(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List a store's runs, the latest first."""
    listed = run_command(_list(store))
    if as_json:
        say(json.dumps([run.model_dump(mode="json") | {"state": state} for run, state in listed], indent=2))
    elif listed:
        rows = [_HEADINGS, *(_row(run, state) for run, state in listed)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            say("  ".join(map(str.ljust, row, widths)).rstrip())
    else:
        tell("The store has no runs.")


async def _list(url: str | None) -> list[tuple[Run, str]]:
    from webtools_gui.runs.listing import list_runs

    async with opened_store(url) as store:
        return [(each.run, each.state) for each in await list_runs(store)]


def _row(run: Run, state: str) -> tuple[str, ...]:
    counts = map(str, (run.steps, run.records, run.usage.tokens))
    return run.id, state, *counts, f"{run.updated_at.astimezone():%Y-%m-%d %H:%M}", shorten(run.title, 80)
