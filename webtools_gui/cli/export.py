"""`webtools export`: a file or a run as a script, a sequence or a report."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webtools_gui.cli.common import (
    WRONG_CALL,
    StoreOption,
    WithSiteOption,
    fail,
    opened_run,
    print_status,
    run_command,
    write_recording,
)
from webtools_gui.model.batch import BatchHeader

if TYPE_CHECKING:
    from webtools_gui.exchange.exporters import Export
    from webtools_gui.runs.view import RunView

_FORMATS = (
    "playwright-python, pytest, playwright-ts, webtools-python, webtools-csharp, json, html or recording"
)
_FILE_ENDINGS = (".json", ".webtools", ".zip")


def export(
    file: Annotated[
        Path, typer.Argument(help="A run's id, a sequence, a recording, or another tool's trace or history.")
    ],
    to: Annotated[str, typer.Option("--to", metavar="FORMAT", help=f"One of {_FORMATS}.")],
    out: Annotated[
        Path | None, typer.Option("--out", "--output", "-o", help="Write here, not to standard output.")
    ] = None,
    store: StoreOption = None,
    with_site: WithSiteOption = False,
) -> None:
    """Turn a file or a run into a script, a sequence or a report. Nothing is run, and no model is needed."""
    from webtools_gui.exchange.exporting import export_file

    if to.lower() == "recording":
        if out is None or str(out) == "-":
            fail("A recording is a zip file: name it with --out", WRONG_CALL)
        run_command(_export_recording(file.as_posix(), out, store, with_site=with_site))
        return
    if with_site:
        fail("--with-site goes only with --to recording", WRONG_CALL)
    # A run may be named like a folder beside it. A pipe, such as /dev/stdin, counts as a file.
    is_there = os.path.exists(file) and not file.is_dir()  # noqa: PTH110 (as in opened_run)
    is_file = is_there or file.suffix.lower() in _FILE_ENDINGS
    result = run_command(export_file(file, to) if is_file else _export_stored(file.as_posix(), to, store))
    if unrecorded := [problem for problem in result.problems if problem.lacks_target]:
        fail(unrecorded[0].message, WRONG_CALL)
    if is_file and out and out.exists() and out.samefile(file):
        fail(f"{out} is the file that is being exported. Choose another name", WRONG_CALL)
    run_command(_write(result.text, out))
    for problem in result.problems:
        print_status(f"Warning: {problem}")


async def _export_recording(name: str, out: Path, store: str | None, *, with_site: bool) -> None:
    async with _opened_single_run(name, store) as view:
        await write_recording(view, out, with_site=with_site)


async def _export_stored(run_id: str, to: str, store: str | None) -> "Export":
    from webtools_gui.exchange.exporting import export_run

    async with _opened_single_run(run_id, store) as view:
        return await export_run(view.reader, view.run.id, to)


@asynccontextmanager
async def _opened_single_run(run_id: str, store: str | None) -> AsyncIterator["RunView"]:
    async with opened_run(run_id, store) as view:
        if isinstance(view.run, BatchHeader):
            first = view.run.tasks[0].run_id(run_id, 1)
            fail(f"{run_id!r} is a batch. Export one of its attempts, such as {first!r}.", WRONG_CALL)
        yield view


async def _write(text: str, out: Path | None) -> None:
    from webtools_gui.exchange.reading import naming_file
    from webtools_gui.files import write_atomically

    if out is None or str(out) == "-":
        sys.stdout.buffer.write(text.encode())
        return
    with naming_file(out, "write"):
        write_atomically(out, text.encode())
