"""`webtools mcp`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from webtools_gui.cli.common import (
    CdpOption,
    CredentialsOption,
    HeaderOption,
    HostsOption,
    StoreOption,
    UploadFolder,
    fail,
    hosts_in,
    site_access,
)
from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.options import BrowserSessionOptions


def mcp(
    runs: Annotated[
        bool, typer.Option("--runs", help="Serve tools that read and replay stored runs, and no browser.")
    ] = False,
    allowed_hosts: HostsOption = None,
    upload_folder: UploadFolder = None,
    storage_state: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Load cookies from this file, and save them to it.")
    ] = None,
    headed: Annotated[bool, typer.Option("--headed", help="Show the browser.")] = False,
    max_chars: Annotated[
        int | None,
        typer.Option(min=2000, help="The most characters in a reply. By default 40000, or 8 KB for VS Code."),
    ] = None,
    goal: Annotated[str, typer.Option(help="The run's title.")] = "",
    no_window: Annotated[
        bool, typer.Option("--no-window", help="Do not show the run in an open window.")
    ] = False,
    store: StoreOption = None,
    cdp_url: CdpOption = None,
    http_credentials: CredentialsOption = None,
    header: HeaderOption = None,
    answer_within: Annotated[
        float,
        typer.Option(
            min=0,
            metavar="SECONDS",
            help="If a call is paused or slow for this long, tell the client to wait for it with "
            "another call. 0 means no limit.",
        ),
    ] = 50,
) -> None:
    """Serve the browser to an MCP client over stdio. With a window open, the run appears there."""
    hosts = hosts_in(allowed_hosts)

    from webtools_gui.link.attach import AttachedSession
    from webtools_gui.mcp.calls import ToolCalls
    from webtools_gui.mcp.run_tools import RunCalls
    from webtools_gui.mcp.server import serve

    options = BrowserSessionOptions(
        max_operations=None,
        max_duration=None,
        viewport=(1280, 800),
        allowed_hosts=hosts or None,
        upload_folder=upload_folder,
        storage_state_path=storage_state,
        headless=not headed,
        **site_access(http_credentials, header),
    )

    def attach(client: str) -> AttachedSession:
        title = goal or f"{client}, over MCP"
        return AttachedSession(
            title, options, name=client, window=not no_window, store=store, cdp_url=cdp_url, answer_early=True
        )

    try:
        asyncio.run(
            serve(RunCalls(store, max_chars) if runs else ToolCalls(attach, max_chars, answer_within or None))
        )
    except WebToolsError as error:
        fail(str(error))
