"""`webtools batch` and `webtools compare`."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webtools_gui.cli.common import (
    FAILED,
    WRONG_CALL,
    CdpOption,
    JsonOption,
    StoreOption,
    fail,
    opened_store,
    print_result,
    print_status,
    require_writable,
    run_command,
    spent,
)
from webtools_gui.model.errors import RunError

if TYPE_CHECKING:
    from webtools_gui.batches.running import Progress


def batch(
    file: Annotated[Path, typer.Argument(metavar="TASKS.toml", help="The file that lists the tasks.")],
    times: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=10_000,
            help="How many times to run each task. By default the file's number, or 10.",
        ),
    ] = None,
    jobs: Annotated[
        int, typer.Option(metavar="J", min=1, max=1000, help="How many attempts to run at once.")
    ] = 1,
    cluster: Annotated[
        str | None, typer.Option(metavar="tcp://HOST:PORT", help="Run on this Dask scheduler's workers.")
    ] = None,
    store: StoreOption = None,
    batch_id: Annotated[
        str | None,
        typer.Option(
            "--id",
            metavar="ID",
            help="The batch's id. If that batch exists, only its missing attempts are run.",
        ),
    ] = None,
    min_pass_rate: Annotated[
        float,
        typer.Option(
            metavar="R", min=0, max=1, help="Exit with 1 if fewer than this share of a task's attempts pass."
        ),
    ] = 1,
    max_tokens: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Start no new attempt once the batch has used this many tokens."
        ),
    ] = None,
    max_cost: Annotated[
        float | None,
        typer.Option(
            metavar="DOLLARS", min=0.0001, help="Start no new attempt once the batch has cost this much."
        ),
    ] = None,
    as_json: JsonOption = False,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write JUnit XML here.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write an HTML report here.")
    ] = None,
    cdp_url: CdpOption = None,
) -> None:
    """Run tasks many times, and say how often each fails, and why."""
    require_writable(junit, html)

    async def run() -> bool:
        from webtools_gui.batches import report_formats
        from webtools_gui.batches.attempts import OPTIONS
        from webtools_gui.batches.report import read_batch
        from webtools_gui.batches.running import fill_batch
        from webtools_gui.batches.tasks import load_tasks
        from webtools_gui.exchange.reading import naming_file
        from webtools_gui.files import write_atomically
        from webtools_gui.runs.journal import new_run_id
        from webtools_gui.stores.registry import absolute_url, default_store_url
        from webtools_gui.workbench import Workbench

        caps = {"max_tokens": max_tokens, "max_cost": max_cost}
        tasks = (await load_tasks(file)).model_copy(update={name: cap for name, cap in caps.items() if cap})
        url, name = absolute_url(store or default_store_url()), batch_id or new_run_id()
        print_status(f"Batch {name}. If it is interrupted, run the command again with --id {name}")
        async with Workbench(OPTIONS, store=url, cdp_url=cdp_url) as host:
            with _progress_bar() as show:
                await fill_batch(
                    host,
                    tasks,
                    name,
                    times=times,
                    jobs=jobs,
                    store_url=url,
                    cluster=cluster,
                    on_progress=show,
                )
            report = await read_batch(await host.store(), name)
            if junit:
                with naming_file(junit, "write"):
                    write_atomically(junit, report_formats.as_junit(report))
            if html:
                with naming_file(html, "write"):
                    write_atomically(
                        html, (await report_formats.as_html(report, await host.store())).encode()
                    )
        # Last, so that a pipe which has closed costs no file.
        print_result(json.dumps(report.as_json(), indent=2) if as_json else report_formats.as_summary(report))
        for task in report.tasks:
            if task.rate >= min_pass_rate > task.passed / len(task.attempts):
                print_status(
                    f"{task.task.label} does not meet the pass rate: {len(task.attempts) - task.runs} of its "
                    f"{len(task.attempts)} attempts were not counted. To run those, add --id {name}"
                )
        return report.meets(min_pass_rate)

    if not run_command(run()):
        raise typer.Exit(FAILED)


def compare(
    a: Annotated[str, typer.Argument(help="A batch's id.")],
    b: Annotated[
        str | None, typer.Argument(help="A later batch's id. Without it, the models within A are compared.")
    ] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare the pass rates of two batches. Exits with 1 if a task got worse by more than chance."""

    async def run() -> bool:
        from webtools_gui.batches.comparing import compare_batches
        from webtools_gui.batches.report import read_batch

        async with opened_store(store) as runs:
            try:
                found = compare_batches(
                    *[await read_batch(runs, each, explained=False) for each in (a, b) if each]
                )
            except RunError as error:  # Status 1 would say that a task got worse.
                fail(str(error), WRONG_CALL)
        print_result(
            json.dumps([each.as_json() for each in found], indent=2)
            if as_json
            else "\n".join(each.describe() for each in found)
        )
        return any(each.change == "worse" for each in found)

    if run_command(run()):
        raise typer.Exit(FAILED)


@contextmanager
def _progress_bar() -> Iterator[Callable[["Progress"], None]]:
    """A bar on a terminal, and else a line for each attempt."""
    from rich import console, progress

    columns = (
        progress.BarColumn(),
        progress.TextColumn("{task.description}"),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        row = bar.add_task("")

        warned: set[str] = set()

        def show(state: "Progress") -> None:
            for warning in state.warnings:
                if warning not in warned:
                    warned.add(warning)
                    print_status(f"Warning: {warning}")
            counts = f"{state.passed} passed, {state.failed} failed" + (
                f", {state.broken} broke" if state.broken else ""
            )
            words = f"{state.done} of {state.total}: {counts}" + (
                f", {spent(state.usage)}" if state.usage.tokens else ""
            )
            bar.update(row, completed=state.done, total=state.total, description=words)
            if bar.disable:
                print_status(words)

        yield show
