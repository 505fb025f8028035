"""The text at which a person points on the screenshot."""

import asyncio
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Error, Frame

from webtools_gui.browser.session import BrowserSession

_SCRIPT = Path(__file__).parent / "js" / "pointed.js"
_ANSWER_SECONDS = 10


async def text_at(session: BrowserSession, x: float, y: float) -> str:
    """The run of text under a point of the viewport, with secrets masked. A page that hangs has none."""
    with suppress(Error, TimeoutError):
        async with session.borrow_page() as page, asyncio.timeout(_ANSWER_SECONDS):
            return session.secrets.mask(await _text_in(page.main_frame, [x, y]))
    return ""


async def _text_in(frame: Frame, point: list[float]) -> str:
    found = await (await frame.evaluate_handle(_SCRIPT.read_text(encoding="utf-8"), point)).get_properties()
    if "text" in found:
        return str(await found["text"].json_value())
    element = found["frame"].as_element()
    inner = await element.content_frame() if element else None
    return await _text_in(inner, await found["point"].json_value()) if inner else ""
