"""`webtools shrink`."""

from pathlib import Path
from typing import Annotated

import typer

from webtools_gui.cli.common import (
    WRONG_CALL,
    CdpOption,
    SiteOption,
    StoreOption,
    fail,
    print_result,
    print_status,
    recorded_site,
    require_writable,
    run_command,
)


def shrink(
    file: Annotated[Path, typer.Argument(help="A sequence, a recording, or another tool's file.")],
    shows: Annotated[str, typer.Option(metavar="TEXT", help="What the page must still show at the end.")],
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="OUT.json", help="Write here, not to standard output."),
    ] = None,
    resend: Annotated[
        bool, typer.Option("--resend", help="Also replay steps that send data. They may run many times.")
    ] = False,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Give a parameter its value.")
    ] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="Replay against this server.")] = None,
    cdp_url: CdpOption = None,
    offline: Annotated[
        bool, typer.Option("--offline", help="Replay on the recording's own site, so that nothing is sent.")
    ] = False,
    site: SiteOption = None,
    store: StoreOption = None,
) -> None:
    """Find the fewest steps that still cause a bug.

    It replays fewer and fewer of the steps, as long as the last page shows the text of --shows.
    """
    require_writable(out)
    if out and out.exists() and file.exists() and out.samefile(file):
        fail(f"{out} is the file that is being shrunk. Choose another name", WRONG_CALL)

    async def run() -> None:
        from webtools_gui.exchange.opening import open_file
        from webtools_gui.exchange.sequences import dump_sequence, save_sequence
        from webtools_gui.sequencer import shrinking
        from webtools_gui.sequencer.parameters import read_assignments
        from webtools_gui.workbench import Workbench

        with await open_file(file) as opened:
            sequence = await opened.sequence()
        recorded = await recorded_site(site or (str(file) if offline else None), store)
        values, least = read_assignments(assignments or [], [*sequence.parameters, *sequence.defaults]), [0]

        def report(trials: int, steps: int) -> None:
            if steps != least[-1]:
                least.append(steps)
                print_status(f"Trial {trials}: {steps} steps")

        async with Workbench(store="memory:", cdp_url=cdp_url) as bench:
            result = await shrinking.shrink(
                bench,
                sequence,
                shows,
                resend=resend,
                values=values,
                base_url=base_url,
                offline=recorded,
                on_trial=report,
            )
        if out:
            save_sequence(result.sequence, out)
        else:
            print_result(dump_sequence(result.sequence).rstrip())
        print_status(
            f"{len(result.kept)} of {len(sequence.steps)} steps are needed, as {result.trials} trials showed:"
        )
        for number, step in zip(result.kept, result.sequence.steps, strict=True):
            print_status(f"{number:>4}  {step.describe()}")

    run_command(run())
