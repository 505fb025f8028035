"""Real mouse input that reaches its element or fails."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.failures import DocumentGoneError, RefusalError
from webtools_gui.browser.observe.reading import Document, Handle
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.model.operation import Button, Modifier, Point

_WAIT_SECONDS = 0.4  # for a cover that is on its way out
_RELEASE_SECONDS = 2
_BUTTON_BITS = {Button.LEFT: 1, Button.RIGHT: 2, Button.MIDDLE: 4}
_MODIFIER_BITS = {Modifier.ALT: 1, Modifier.CONTROL: 2, Modifier.META: 4, Modifier.SHIFT: 8}


async def aim(handle: Handle, offset: Point | None = None, *, will_press: bool = False) -> dict[str, float]:
    """Bring the element into view, and return an uncovered point of it in the page's viewport."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + _WAIT_SECONDS
    while True:
        try:
            point = await handle.call("aim", handle.document.parent is not None, will_press, offset)
            return await through_frames(handle.document, point)
        except RefusalError as refusal:
            if not refusal.may_pass or loop.time() > deadline:
                raise


async def through_frames(
    document: Document, point: dict[str, float], *, checked: bool = True
) -> dict[str, float]:
    """Carry a point of a document into the page's viewport. If `checked`, it must not be covered there."""
    while parent := document.parent:
        point = await parent.world.call("throughFrame", parent.serial, document.number, point, checked)
        document = parent
    return point


async def hover(tab: LiveTab, handle: Handle, offset: Point | None = None) -> None:
    await _send(tab, await aim(handle, offset), [{"type": "mouseMoved", **_held(tab)}])


async def wheel(tab: LiveTab, delta: Point) -> None:
    """Turn the wheel where the pointer is, and return once the scroll has begun."""
    turn = {"type": "mouseWheel", "deltaX": delta[0], "deltaY": delta[1], **_held(tab)}
    await _send(tab, tab.pointer, [turn])
    with suppress(DocumentGoneError):
        await (await tab.main_world()).call("scrollReported")


async def click(
    tab: LiveTab,
    handle: Handle,
    offset: Point | None = None,
    *,
    button: Button = Button.LEFT,
    clicks: int = 1,
    modifiers: Sequence[Modifier] = (),
    hold_ms: int | None = None,
    touch: bool = False,
) -> str | None:
    """Click. If that should have sent a form, return what the browser's validation said against it."""
    held = _held(tab, modifiers)
    events: list[dict[str, Any]] = [{"type": "mouseMoved", **held}]
    for count in range(1, clicks + 1):
        for kind, bits in (("mousePressed", _BUTTON_BITS[button]), ("mouseReleased", 0)):
            events.append(
                {"type": kind, "button": button.value, "clickCount": count, "buttons": bits, **held}
            )
    for _ in range(2):
        point = await aim(handle, offset, will_press=True)
        async with holding(tab, modifiers):
            await (_tap(tab, point, held) if touch else _press(tab, point, events, hold_ms))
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


def _held(tab: LiveTab, modifiers: Sequence[Modifier] = ()) -> dict[str, int]:
    """An event's modifiers. As in Playwright, an operation's own go in place of the keys that are down."""
    return {
        "modifiers": sum(bit for key, bit in _MODIFIER_BITS.items() if key in (modifiers or tab.held_keys))
    }


async def _press(
    tab: LiveTab, point: dict[str, float], events: list[dict[str, Any]], hold_ms: int | None
) -> None:
    if not hold_ms:
        await _send(tab, point, events)
        return
    await _send(tab, point, events[:-1])
    try:
        await asyncio.sleep(hold_ms / 1000)
    finally:
        await release_safely(tab, _send(tab, point, events[-1:]))


async def _tap(tab: LiveTab, point: dict[str, float], held: dict[str, int]) -> None:
    touches = ({"type": "touchStart", "touchPoints": [point]}, {"type": "touchEnd", "touchPoints": []})
    await asyncio.gather(*(tab.cdp.send("Input.dispatchTouchEvent", touch | held) for touch in touches))


@asynccontextmanager
async def holding(tab: LiveTab, modifiers: Sequence[Modifier]) -> AsyncIterator[None]:
    modifiers = [key for key in modifiers if key not in tab.held_keys]
    try:
        for key in modifiers:
            await tab.page.keyboard.down(key)
        yield
    finally:
        for key in reversed(modifiers):
            await release_safely(tab, tab.page.keyboard.up(key))


async def release_safely(tab: LiveTab, release: Coroutine[Any, Any, None]) -> None:
    """Release a key or a button even if the operation is cut short, but wait for no dialog or hung page."""

    async def releasing() -> None:
        with suppress(PlaywrightError):  # the input closed its own tab
            await release

    await asyncio.wait([asyncio.ensure_future(releasing())], timeout=0 if tab.dialog else _RELEASE_SECONDS)


async def _send(tab: LiveTab, point: dict[str, float], events: list[dict[str, Any]]) -> None:
    """Send the events in one go: awaited alone, a move is held back until the next frame."""
    tab.pointer = point
    sent = await asyncio.gather(
        *(tab.cdp.send("Input.dispatchMouseEvent", event | point) for event in events), return_exceptions=True
    )
    if isinstance(sent[0], BaseException):  # a later one fails when the click closes its own tab
        raise sent[0]
