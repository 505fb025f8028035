"""Turning what a person does in a visible browser into operations."""

import asyncio
import json
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.async_api import BrowserContext, Error, Frame, Request

from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.target import Locator, LocatorKind, Target

_SCRIPT = Path(__file__).parent / "js" / "recorder.js"
_MARK = "data-webtools-recorded"
_HELD_BACK = (OperationType.CLICK, OperationType.SELECT, OperationType.PRESS)
_NEEDS_ELEMENT = (OperationType.CLICK, OperationType.SELECT, OperationType.FILL)
_REPORTED = {
    kind.value: kind
    for kind in (
        *_HELD_BACK,
        OperationType.FILL,
        OperationType.NAVIGATE,
        OperationType.SCROLL_DOWN,
        OperationType.SCROLL_UP,
        OperationType.UPLOAD,
    )
}
_ANSWER_SECONDS = 2.0


@dataclass(frozen=True)
class Gesture:
    """One thing that the person did."""

    type: OperationType
    frame: Frame
    mark: str | None = None
    """The value of the attribute that the page script gave its element."""
    value: str | None = None

    @property
    def happened(self) -> bool:
        """False if it was held back from the page, and is yet to be carried out."""
        return self.type not in _HELD_BACK


class Recorder:
    """Watches every tab and frame of a session, from `start` to `stop`."""

    def __init__(self, session: BrowserSession, report: Callable[[Gesture], None]) -> None:
        self._session = session
        self._report = report
        self._binding = f"webtools{uuid.uuid4().hex}"
        self._context: BrowserContext | None = None
        self._installed = AsyncExitStack()
        self._acting = False
        self._redirected: dict[str, str] = {}
        self._calls: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        script = f"({_SCRIPT.read_text(encoding='utf-8')})({json.dumps(self._binding)})"
        async with self._session.borrow_page() as page:
            self._context = context = page.context
        await self._installed.enter_async_context(await context.expose_binding(self._binding, self._receive))
        await self._installed.enter_async_context(await context.add_init_script(script))
        context.on("request", self._note_redirect)
        self._installed.callback(context.remove_listener, "request", self._note_redirect)
        await self._evaluate(script)

    async def stop(self) -> None:
        """Report what is still being typed, and leave the page alone."""
        await self._control("stop")
        with suppress(Error):  # The person may have closed the browser.
            await self._installed.aclose()

    async def end_typing(self) -> None:
        await self._control("endTyping")

    async def operation_for(self, gesture: Gesture) -> BrowserOperation | None:
        """Its operation on the session's latest snapshot, or None if that does not list its element."""
        index = await self._index_of(gesture) if gesture.mark else None
        if gesture.type is OperationType.UPLOAD or (index is None and gesture.type in _NEEDS_ELEMENT):
            return None
        return BrowserOperation(type=gesture.type, element_index=index, value=gesture.value)

    async def release(self, gesture: Gesture) -> None:
        """Give the page a click that was held back and has no operation."""
        if gesture.type is OperationType.CLICK:
            await self._control("click", gesture.mark)

    @asynccontextmanager
    async def acting(self, gesture: Gesture | None = None) -> AsyncIterator[None]:
        """Let the session's own input reach the page: any, or only the click that stands for `gesture`."""
        is_click = gesture is not None and gesture.type is OperationType.CLICK
        self._acting = True
        await self._control("letThrough", gesture.mark if gesture and is_click else True)
        try:
            yield
        finally:
            await self._control("letThrough", None)
            self._acting = False

    def _receive(self, source: dict[str, Any], message: Any) -> None:
        # The page could call this too, so only the shapes that our script sends are taken.
        match message:
            case {"type": str(name), "mark": str() | None as mark, "value": str() | None as value}:
                kind = _REPORTED.get(name)
                if kind is OperationType.NAVIGATE:
                    value = self._redirected.get(value or "", value)
                if kind and not (kind is OperationType.NAVIGATE and self._acting):
                    self._report(Gesture(kind, source["frame"], mark, value))

    def _note_redirect(self, request: Request) -> None:
        """Keep the address that the person gave, which the page that it led to does not know."""
        if request.is_navigation_request():
            first = request
            while first.redirected_from:
                first = first.redirected_from
            self._redirected = (
                {request.url: first.url} if first is not request and first.method == "GET" else {}
            )

    async def _index_of(self, gesture: Gesture) -> int | None:
        frames: list[str] = []
        frame = gesture.frame
        try:
            while frame.parent_frame:
                mark, element = uuid.uuid4().hex, await frame.frame_element()
                await element.evaluate("(node, args) => node.setAttribute(...args)", [_MARK, mark])
                frames.insert(0, _selector(mark))
                frame = frame.parent_frame
        except Error:
            return None
        locator = Locator(kind=LocatorKind.CSS, value=_selector(gesture.mark or ""))
        return (await self._session.index_of(Target(locators=(locator,), frames=tuple(frames))))[0]

    async def _control(self, name: str, argument: object = None) -> None:
        await self._evaluate(f"argument => window.{self._binding}Controls?.{name}(argument)", argument)

    async def _evaluate(self, expression: str, argument: object = None) -> None:
        """Run it in every frame. One behind a dialog answers only later, and is not waited for."""

        async def evaluate(frame: Frame) -> None:
            with suppress(Error):  # It has gone, or is on its way to another page.
                await frame.evaluate(expression, argument)

        pages = self._context.pages if self._context else []
        calls = {asyncio.create_task(evaluate(frame)) for page in pages for frame in page.frames}
        self._calls = {call for call in self._calls if not call.done()} | calls
        if calls:
            await asyncio.wait(calls, timeout=_ANSWER_SECONDS)


def _selector(mark: str) -> str:
    return f"[{_MARK}={json.dumps(mark)}]"
