"""`webtools delete` and `webtools prune`."""

import json
import re
from collections.abc import Callable, Coroutine
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Any

import typer

from webtools_gui.cli.common import (
    WRONG_CALL,
    JsonOption,
    StoreOption,
    fail,
    opened_store,
    print_result,
    print_status,
    run_command,
)
from webtools_gui.model.errors import RunError
from webtools_gui.model.text import counted, shorten
from webtools_gui.stores.protocol import RunStore

if TYPE_CHECKING:
    from webtools_gui.runs.pruning import Deletion

DryRun = Annotated[bool, typer.Option("--dry-run", help="List what would be deleted, and delete nothing.")]

_UNITS = {"h": "hours", "d": "days", "w": "weeks"}


def delete(
    run_ids: Annotated[
        list[str],
        typer.Argument(metavar="ID", help="The ids of runs or batches, as `webtools runs` lists them."),
    ],
    store: StoreOption = None,
    dry_run: DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Delete runs or batches, and free their space. A batch's attempts are deleted with it."""
    from webtools_gui.runs.pruning import delete_runs

    deletion = _execute_pending(
        lambda runs: delete_runs(runs, run_ids, dry_run=dry_run), store, dry_run, as_json
    )
    if deletion.in_use:
        fail("A run that is being written cannot be deleted. Stop it, or wait for it to end.")


def prune(
    older_than: Annotated[
        str | None,
        typer.Option(
            metavar="AGE", help="Delete the runs last written longer ago than this, such as 12h, 30d or 2w."
        ),
    ] = None,
    keep: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="Keep the latest N runs. A batch counts as one run."),
    ] = None,
    store: StoreOption = None,
    dry_run: DryRun = False,
    as_json: JsonOption = False,
) -> None:
    """Delete old runs, and free their space.

    With both options, a run is deleted only if it is too old and is not among the latest N.
    """
    from webtools_gui.runs.pruning import prune_runs

    if older_than is None and keep is None:
        fail("Say which runs to delete: give --older-than, --keep or both", WRONG_CALL)
    age = None if older_than is None else _age_of(older_than)
    _execute_pending(
        lambda runs: prune_runs(runs, older_than=age, keep=keep, dry_run=dry_run), store, dry_run, as_json
    )


def _age_of(text: str) -> timedelta:
    if not (found := re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?) ?([hdw])", text.strip().lower())):
        fail("Write --older-than as hours, days or weeks, such as 12h, 30d or 2w", WRONG_CALL)
    return timedelta(**{_UNITS[found[2]]: float(found[1])})


def _execute_pending(
    deleting: Callable[[RunStore], Coroutine[Any, Any, "Deletion"]],
    url: str | None,
    dry_run: bool,
    as_json: bool,
) -> "Deletion":
    async def command() -> "Deletion":
        async with opened_store(url) as store:
            try:
                return await deleting(store)
            except RunError as error:
                fail(str(error), WRONG_CALL)

    deletion = run_command(command())
    if as_json:
        ids = {"deleted": [run.id for run in deletion.deleted], "in_use": [run.id for run in deletion.in_use]}
        print_result(json.dumps(ids | {"dry_run": dry_run}, indent=2))
    else:
        width = max((len(run.id) for run in deletion.deleted), default=0)
        for run in deletion.deleted:
            print_result(
                f"{run.id:<{width}}  {run.updated_at.astimezone():%Y-%m-%d %H:%M}  {shorten(run.title, 80)}"
            )
    for run in deletion.in_use:
        print_status(f"Kept {run.id}, because a process is still writing to it.")
    print_status(f"{'Would delete' if dry_run else 'Deleted'} {counted(len(deletion.deleted), 'run')}.")
    if not deletion.is_space_returned:
        print_status(
            "The store's file has not shrunk yet. It will when you prune while no run is being written."
        )
    return deletion
