"""`webtools demo`."""

import signal
import time
from contextlib import suppress
from typing import Annotated

import typer

from webtools_gui.cli.common import fail, print_result, print_status
from webtools_gui.model.errors import WebToolsError


def demo(
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, help="The port: by default 8642 if it is free. 0 picks any free port."
        ),
    ] = None,
    shuffle: Annotated[
        int | None,
        typer.Option(metavar="SEED", help="Serve the same pages with different markup, to try healing."),
    ] = None,
) -> None:
    """Serve the demo shop on this computer until Ctrl+C."""
    from webtools_gui.demo import EMAIL, DemoShop, server

    try:
        shop = DemoShop(port)
    except WebToolsError as error:
        fail(str(error))
    shop.shuffle(shuffle)
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), shop:
        print_result(shop.url)
        if port is None and not shop.url.endswith(f":{server.USUAL_PORT}"):
            print_status(f"Port {server.USUAL_PORT} is in use, so use this address in place of the manual's.")
        print_status(
            f"The demo shop is open. Its sign-in page shows the password for {EMAIL}. Ctrl+C closes it."
        )
        while True:
            time.sleep(1)
