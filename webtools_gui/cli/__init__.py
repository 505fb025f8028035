"""The `webtools` command. Each command imports what it needs when it runs, so `--help` is quick."""

import gc
import io
import sys
from typing import Annotated

import typer

from webtools_gui.cli import (
    agent,
    batch,
    debug,
    demo,
    diff,
    doctor,
    export,
    label,
    mcp,
    pruning,
    run,
    runs,
    search,
    show,
    shrink,
    snapshot,
)
from webtools_gui.cli.common import print_result

app = typer.Typer(
    name="webtools",
    no_args_is_help=True,
    add_completion=False,
    # A traceback's local variables could hold a secret.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib import metadata

        print_result(f"WebTools {metadata.version('webtools-gui')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    """A debugger for browser agents. To begin, try `webtools debug --demo`.

    The exit status is 0 for success, 1 if the run failed, and 2 for a wrong argument or file.
    """


app.command(context_settings={"allow_interspersed_args": False})(debug.debug)
app.command(hidden=True)(debug.guard)
app.command()(snapshot.snapshot)
app.command()(agent.agent)
app.command()(runs.runs)
app.command()(show.show)
app.command()(search.search)
app.command()(pruning.delete)
app.command()(pruning.prune)
app.command()(label.label)
app.command()(agent.resume)
app.command()(diff.diff)
app.command()(run.run)
app.command()(batch.batch)
app.command()(batch.compare)
app.command()(shrink.shrink)
app.command()(export.export)
app.command()(mcp.mcp)
app.command()(demo.demo)
app.command()(doctor.doctor)


def main() -> None:
    gc.set_threshold(
        10_000, 10, 200
    )  # With the default, collecting takes a fifth of the time of the imports.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a file or a pipe its old code page, which lacks most of what pages say.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    app(prog_name="webtools")
