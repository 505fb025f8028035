"""Real mouse input that reaches its element or fails."""

import asyncio
from typing import Any

from webtools_gui.browser.failures import DocumentGoneError, RefusalError
from webtools_gui.browser.observe.reading import Handle
from webtools_gui.browser.observe.tab import LiveTab

_PATIENCE_SECONDS = 0.4  # for a cover that is on its way out


async def aim(handle: Handle, *, will_press: bool = False) -> dict[str, float]:
    """Bring the element into view, and return an uncovered point of it in the page's viewport."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + _PATIENCE_SECONDS
    while True:
        try:
            document = handle.document
            point: dict[str, float] = await handle.call("aim", document.parent is not None, will_press)
            while parent := document.parent:
                point = await parent.world.call("throughFrame", parent.serial, document.number, point)
                document = parent
            return point
        except RefusalError as refusal:
            if not refusal.may_pass or loop.time() > deadline:
                raise


async def hover(tab: LiveTab, handle: Handle) -> None:
    await _send(tab, await aim(handle), "mouseMoved")


async def click(tab: LiveTab, handle: Handle) -> str | None:
    """Click. If that should have sent a form, return what the browser's validation said against it."""
    for _ in range(2):
        await _send(tab, await aim(handle, will_press=True), "mouseMoved", "mousePressed", "mouseReleased")
        try:
            result = await handle.document.world.call("pressResult")
        except DocumentGoneError:
            return None  # the click took the page away
        if not result["pressed"] and handle.document.parent:
            raise RefusalError("did not receive the click")
        if not result["missed"]:
            complaint: str | None = result["invalid"]
            return complaint
    raise RefusalError(f"is covered by {result['missed']}")


async def _send(tab: LiveTab, point: dict[str, float], *types: str) -> None:
    """Send the events in one go: awaited alone, a move is held back until the next frame."""

    def event(kind: str) -> dict[str, Any]:
        press = {"button": "left", "clickCount": 1, "buttons": int(kind == "mousePressed")}
        return {"type": kind, **point, **({} if kind == "mouseMoved" else press)}

    sent = await asyncio.gather(
        *(tab.cdp.send("Input.dispatchMouseEvent", event(kind)) for kind in types), return_exceptions=True
    )
    if isinstance(sent[0], BaseException):  # a later one fails when the click closes its own tab
        raise sent[0]
