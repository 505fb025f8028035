"""The text at which a person points on the screenshot."""

import asyncio
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Error, Frame

from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.errors import BrowserError

_SCRIPT = Path(__file__).parent / "js" / "text_at_point.js"
_ANSWER_SECONDS = 10


async def texts_at(session: BrowserSession, x: float, y: float) -> list[str]:
    """The sentence and the run of text under a point of the viewport, masked. A page that hangs has none."""
    with suppress(BrowserError, Error, TimeoutError):
        async with session.borrow_page() as page, asyncio.timeout(_ANSWER_SECONDS):
            return [session.secrets.mask(text) for text in await _texts_in(page.main_frame, [x, y])]
    return []


async def _texts_in(frame: Frame, point: list[float]) -> list[str]:
    found = await (await frame.evaluate_handle(_SCRIPT.read_text(encoding="utf-8"), point)).get_properties()
    if "texts" in found:
        return list(map(str, await found["texts"].json_value()))
    element = found["frame"].as_element()
    inner = await element.content_frame() if element else None
    return await _texts_in(inner, await found["point"].json_value()) if inner else []
