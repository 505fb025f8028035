"""The `webtools` command. Each command imports what it needs when it runs, so `--help` is quick."""

import io
import sys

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
    show,
    shrink,
    snapshot,
)

app = typer.Typer(
    name="webtools",
    help="A debugger for browser agents. Exit status: 0 done, 1 the run failed, 2 a wrong call or file.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback's local variables could hold a secret.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.command(context_settings={"allow_interspersed_args": False})(debug.debug)
app.command(hidden=True)(debug.guard)
app.command()(snapshot.snapshot)
app.command()(agent.agent)
app.command()(runs.runs)
app.command()(show.show)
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
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a file or a pipe its old code page, which lacks most of what pages say.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    app(prog_name="webtools")
