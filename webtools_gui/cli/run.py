"""`webtools run`: its arguments. `run_sequence.py` does the work."""

from pathlib import Path
from typing import Annotated

import typer

from webtools_gui.cli.common import (
    FAILED,
    WRONG_CALL,
    CdpOption,
    CredentialsOption,
    HeaderOption,
    JsonOption,
    SiteOption,
    StoreOption,
    WithSiteOption,
    fail,
    run_command,
    site_access,
)


def run(
    file: Annotated[
        Path, typer.Argument(help="A sequence, a recording, Chrome Recorder's JSON or a browser-use history.")
    ],
    record: Annotated[
        Path | None, typer.Option(metavar="OUT.webtools", help="Save the run as this file, even if it fails.")
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Run against this server in place of the recorded one.")
    ] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Give a parameter its value.")
    ] = None,
    csv: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Run once for each row of this file, whose header names the parameters."
        ),
    ] = None,
    keep_going: Annotated[bool, typer.Option("--keep-going", help="Go on after a failed step.")] = False,
    save_healed: Annotated[
        Path | None, typer.Option(metavar="OUT.json", help="Save the sequence with its healed targets.")
    ] = None,
    wait: Annotated[
        float,
        typer.Option(metavar="SECONDS", min=0, max=86_400, help="How long a step waits for its element."),
    ] = 10,
    storage_state: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Load and keep cookies in this file.")
    ] = None,
    headed: Annotated[bool, typer.Option("--headed", help="Show the browser.")] = False,
    as_json: JsonOption = False,
    store: StoreOption = None,
    cdp_url: CdpOption = None,
    http_credentials: CredentialsOption = None,
    header: HeaderOption = None,
    with_site: WithSiteOption = False,
    offline: Annotated[
        bool,
        typer.Option("--offline", help="Repeat a recording, or a run by its id, on its own recorded site."),
    ] = False,
    site: SiteOption = None,
) -> None:
    """Replay a sequence or a recording, and print the last page.

    If the markup has changed, each element is found again by its words and surroundings (healing).
    """
    from webtools_gui.cli.run_sequence import Job

    if with_site and (record is None or offline or site):
        fail("--with-site needs --record, and a run on the real site", WRONG_CALL)
    if offline and (site or base_url or assignments or csv or save_healed or keep_going):
        fail("--offline repeats a run as it was. To change anything, use --site RUN in its place", WRONG_CALL)
    if (offline or site) and storage_state:
        fail("An offline run has the recorded cookies, so it takes no --storage-state", WRONG_CALL)
    job = Job(
        file=file,
        record=record,
        base_url=base_url,
        assignments=assignments or [],
        csv=csv,
        keep_going=keep_going,
        save_healed=save_healed,
        wait=wait,
        storage_state=storage_state,
        headed=headed,
        as_json=as_json,
        store=store,
        cdp_url=cdp_url,
        access=site_access(http_credentials, header),
        with_site=with_site,
        site=site,
    )
    if not run_command(job.run_offline() if offline else job.run()):
        raise typer.Exit(FAILED)
