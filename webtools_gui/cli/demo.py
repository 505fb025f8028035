"""`webtools demo`."""

import signal
import time
from contextlib import suppress
from typing import Annotated

import typer

from webtools_gui.cli.common import fail, say, tell
from webtools_gui.model.errors import WebToolsError


def demo(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 8642 if it is free. 0 is any free port.")
    ] = None,
    shuffle: Annotated[
        int | None, typer.Option(metavar="SEED", help="Serve other markup for the same pages.")
    ] = None,
) -> None:
    """Serve the demo shop on this computer until Ctrl+C."""
    from webtools_gui.demo import EMAIL, DemoShop

    try:
        shop = DemoShop(port)
    except WebToolsError as error:
        fail(str(error))
    shop.shuffle(shuffle)
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), shop:
        say(shop.url)
        tell(f"The demo shop is open. Its sign-in page tells the password of {EMAIL}. Ctrl+C closes it.")
        while True:
            time.sleep(1)
