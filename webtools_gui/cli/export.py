"""`webtools export`: a file as a script, a sequence or a report."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from webtools_gui.cli.common import WRONG_CALL, fail, run_command, tell

_FORMATS = "playwright-python, pytest, playwright-ts, webtools-python, webtools-csharp, json or html"


def export(
    file: Annotated[
        Path, typer.Argument(help="A sequence, a recording, Chrome Recorder's JSON or a browser-use history.")
    ],
    to: Annotated[str, typer.Option("--to", metavar="FORMAT", help=f"One of {_FORMATS}.")],
    out: Annotated[
        Path | None, typer.Option("--out", "--output", "-o", help="Write here, not to standard output.")
    ] = None,
) -> None:
    """Turn a file into a script, a sequence or a report. Nothing is run, and the script needs no model."""
    from webtools_gui.exchange.exporting import export_file

    result = run_command(export_file(file, to))
    if unrecorded := [problem for problem in result.problems if problem.lacks_target]:
        fail(unrecorded[0].message, WRONG_CALL)
    if out and out.exists() and out.samefile(file):
        fail(f"{out} is the file that is being exported. Choose another name", WRONG_CALL)
    run_command(_write(result.text, out))
    for problem in result.problems:
        tell(f"Warning: {problem}")


async def _write(text: str, out: Path | None) -> None:
    from webtools_gui.exchange.reading import naming_file
    from webtools_gui.files import write_atomically

    if out is None or str(out) == "-":
        sys.stdout.buffer.write(text.encode())
        return
    with naming_file(out, "write"):
        write_atomically(out, text.encode())
