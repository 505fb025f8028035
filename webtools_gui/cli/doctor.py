"""`webtools doctor`."""

from typing import Annotated

import typer

from webtools_gui.cli.common import FAILED, StoreOption, print_result, print_status, run_command


def doctor(
    store: StoreOption = None,
    fetch: Annotated[
        bool, typer.Option("--fetch-browser", help="First download Playwright's Chromium.")
    ] = False,
) -> None:
    """Check that WebTools can run on this computer.

    It checks the browser, Qt, the folders, the store and the model keys.
    """
    if not run_command(_examine(store, fetch)):
        print_status("WebTools cannot run until what failed is fixed.")
        raise typer.Exit(FAILED)
    print_result("WebTools is ready.")


async def _examine(store: str | None, fetch: bool) -> bool:
    from webtools_gui.browser.launch.install import install_browser
    from webtools_gui.cli.doctor_checks import examine

    if fetch:
        await install_browser(lambda part, percent: print_status(f"Fetching {part}: {percent}%"))
    is_ready = True
    async for subject, finding in examine(store):
        print_result(f"{finding.verdict:<8}{subject:<17}{finding.text}")
        if finding.remedy:
            print_result(f"{'':<25}{finding.remedy}")
        is_ready = is_ready and finding.verdict != "FAILED"
    return is_ready
