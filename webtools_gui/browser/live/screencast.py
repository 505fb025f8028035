"""The active tab's picture as it moves, from Chromium's screencast, with where its elements now are."""

import asyncio
import base64
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.failures import OperationError
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.reading import Document, Handle
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.snapshot import Box, Element
from webtools_gui.waiting import first_of

_QUALITY = 75
_TRACKING_SECONDS = 0.5
_LEAST_REST_SECONDS = 0.01
_WORKING_REST_SECONDS = 0.1
"""The least time between two pictures while an agent is running."""
_AFTER_A_STEP_SECONDS = 0.5
"""Steps that follow each other sooner show their own screenshots, and need no other picture."""
_WORKING_SHARE = 0.07
"""The most of an agent's time that may go to showing pictures, however slow the window is."""
_PAGE_ERRORS = (OperationError, PlaywrightError, TimeoutError)


@dataclass
class LiveFrame:
    jpeg: bytes
    size: tuple[int, int]
    """What the picture covers, in CSS pixels."""
    elements: tuple[Element, ...] = ()
    """Those of the latest snapshot, which whoever shows the picture may not have been given yet."""
    boxes: dict[int, Box] = field(default_factory=dict)
    """By index, those of `elements` that are in view."""
    secrets: list[Box] = field(default_factory=list)
    """What must be painted over."""
    is_changed: bool = True
    """Whether the page has changed since the latest snapshot."""


class Screencast:
    """Takes one picture at a time, and none while the last is being shown: so nothing can queue up.

    Chromium sends a picture when a screencast starts, and then only when the page is drawn again.
    """

    def __init__(
        self,
        session: BrowserSession,
        show: Callable[[LiveFrame], None],
        is_working: Callable[[], bool],
        on_loss: Callable[[], None] = lambda: None,
    ) -> None:
        """`on_loss` is called when the tab of the last picture has gone and no other is left."""
        self.session = session
        self.most_pixels = (1280, 800)
        """The browser scales a picture down to fit."""
        self._show = show
        self._is_working = is_working
        self._on_loss = on_loss
        self._shown: str | None = None
        self._lacks_boxes = False
        self._renewed = asyncio.Event()

    def renew(self) -> None:
        """Show the next picture even if it is the last one again, and follow the active tab."""
        self._renewed.set()

    async def run(self) -> None:
        """Deliver frames until cancelled. It takes no lock, so no step waits for it."""
        while True:
            context = self.session.open_context
            if self._renewed.is_set():
                self._shown = None
                self._renewed.clear()
                if self._is_working() and self.session.snapshot.screenshot:
                    await asyncio.sleep(_AFTER_A_STEP_SECONDS)
                    continue
            try:
                if not (context and (tab := context.tabs.active)):
                    if self._shown:
                        self._on_loss()
                    await self._renewed.wait()
                elif tab.dialog:
                    await self._renewed.wait()
                elif picture := await self._next_picture(context, tab):
                    await self._present(context, picture)
            except PlaywrightError:  # The tab has closed, or is between two processes.
                await first_of(self._renewed.wait(), asyncio.sleep(_AFTER_A_STEP_SECONDS))

    async def _next_picture(self, context: WatchedContext, tab: LiveTab) -> dict[str, Any] | None:
        arrived: asyncio.Future[dict[str, Any]] = asyncio.get_running_loop().create_future()

        def receive(picture: dict[str, Any]) -> None:
            if picture["data"] == self._shown and not self._lacks_boxes:
                context.events.spawn(
                    tab.cdp.send("Page.screencastFrameAck", {"sessionId": picture["sessionId"]})
                )
            elif not arrived.done():
                arrived.set_result(picture)

        async def arrival() -> None:
            width, height = self.most_pixels
            wanted = {"format": "jpeg", "quality": _QUALITY, "maxWidth": width, "maxHeight": height}
            await tab.cdp.send("Page.startScreencast", wanted)
            await arrived

        tab.cdp.on("Page.screencastFrame", receive)
        try:
            await first_of(
                arrival(), self._renewed.wait(), context.events.until(lambda: context.tabs.active is not tab)
            )
        finally:
            tab.cdp.remove_listener("Page.screencastFrame", receive)
            # Not awaited: a page that hangs answers nothing, and the next start is sent after it anyway.
            context.events.spawn(tab.cdp.send("Page.stopScreencast"))
        return arrived.result() if arrived.done() and not arrived.cancelled() else None

    async def _present(self, context: WatchedContext, picture: dict[str, Any]) -> None:
        seen, about = context.observer.handles, picture["metadata"]
        size = round(about["deviceWidth"]), round(about["deviceHeight"])
        frame, is_tracked = LiveFrame(base64.b64decode(picture["data"]), size), False
        deadline = asyncio.timeout(_TRACKING_SECONDS)
        with suppress(*_PAGE_ERRORS):
            async with deadline:  # `wait_for` can swallow a cancellation.
                await _track(context, frame)
            is_tracked = True
        began = time.perf_counter()
        if seen is context.observer.handles:
            # A still page sends no other picture, so one whose boxes came too late is asked for again.
            self._shown, self._lacks_boxes = picture["data"], deadline.expired()
            if not is_tracked and context.secrets.masker:
                frame.jpeg = b""  # A document that has not been read may show a secret anywhere.
            self._show(frame)
        spent = time.perf_counter() - began
        rest = max(_WORKING_REST_SECONDS, spent / _WORKING_SHARE) if self._is_working() else spent
        await asyncio.sleep(max(_LEAST_REST_SECONDS, rest))


async def _track(context: WatchedContext, frame: LiveFrame) -> None:
    documents, masker = context.observer.documents, context.secrets.masker
    frame.elements = context.observer.snapshot.elements
    indexes = {handle: index for index, handle in enumerate(context.observer.handles, 1)}
    answers = await asyncio.gather(
        *(each.world.call("track", each.serial, masker.pattern if masker else None) for each in documents),
        return_exceptions=True,
    )
    if answers and isinstance(answers[0], BaseException):
        raise answers[0]
    found = {
        each: answer for each, answer in zip(documents, answers, strict=True) if isinstance(answer, dict)
    }
    views: dict[Document, Box] = {}
    for document, answer in found.items():  # A parent comes before its frames.
        if document.parent is None:
            view = Box(0, 0, *frame.size)
        elif outer := views.get(document.parent):
            view = _moved(found[document.parent]["frames"][document.number], outer)
        else:
            continue
        views[document] = view
        frame.secrets += [_moved(box, view) for box in answer["secrets"]]
        for position, box in answer["boxes"]:
            if index := indexes.get(Handle(document, position)):
                frame.boxes[index] = _moved(box, view)
    frame.boxes = dict(sorted(frame.boxes.items()))
    frame.is_changed = len(found) < len(documents) or any(each["changed"] for each in found.values())


def _moved(box: list[float], view: Box) -> Box:
    x, y, width, height = map(round, box)
    return Box(x + view.x, y + view.y, width, height)
