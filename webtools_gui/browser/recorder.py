"""Turning what a person does in a visible browser into operations."""

import asyncio
import json
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

from playwright.async_api import BrowserContext, Error, Frame, Page, Request
from pydantic import ConfigDict, ValidationError

from webtools_gui.browser.failures import cause_of
from webtools_gui.browser.live.input import MouseMove, send_input
from webtools_gui.browser.observe.isolated_world import script
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.base import Value
from webtools_gui.model.doings import as_check
from webtools_gui.model.errors import BrowserError
from webtools_gui.model.operation import BrowserOperation, Button, Modifier, OperationType, Point
from webtools_gui.model.snapshot import Element
from webtools_gui.model.strokes import drag_along
from webtools_gui.model.target import Locator, LocatorKind, Target

_MARK = "data-webtools-recorded"
_HELD_BACK = (OperationType.CLICK, OperationType.DRAG, OperationType.SELECT, OperationType.PRESS)
_NEEDS_ELEMENT = (
    OperationType.HOVER,
    OperationType.CLICK,
    OperationType.DRAG,
    OperationType.SELECT,
    OperationType.FILL,
)
_ARRIVALS = (OperationType.NAVIGATE, OperationType.RELOAD)
_REPORTED = (
    *_HELD_BACK,
    *_ARRIVALS,
    OperationType.HOVER,
    OperationType.FILL,
    OperationType.TYPE,
    OperationType.SCROLL_DOWN,
    OperationType.SCROLL_UP,
    OperationType.UPLOAD,
)
_INNER_CORNER = """frame => [
    frame.clientLeft + parseFloat(getComputedStyle(frame).paddingLeft),
    frame.clientTop + parseFloat(getComputedStyle(frame).paddingTop)]"""
_ANSWER_SECONDS = 2.0
_LARGE_PIXELS = 100
_MAY_BE_CUT = 100
"""An element's name is cut short, so this many of a menu's characters stand for all."""


class Gesture(Value):
    """One thing that the person did."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    type: OperationType
    frame: Frame
    mark: str | None = None
    """The value of the attribute that the page script gave its element."""
    value: str | None = None
    values: tuple[str, ...] | None = None
    points: tuple[Point, ...] = ()
    """Where the pointer went, in its frame's viewport."""
    button: Button = Button.LEFT
    clicks: int = 1
    modifiers: tuple[Modifier, ...] = ()
    menu: str = ""
    """The words of the menu that a Hover opened."""

    @property
    def happened(self) -> bool:
        """Whether the page has had it.

        False if it was held back from the page, and is yet to be carried out.
        """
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
        self._hovers: list[Gesture] = []
        """Those that opened the way to the next gesture's element."""
        self._calls: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        source = f"({script('recorder')})({json.dumps(self._binding)}, {script('hover_menus')})"
        async with self._session.borrow_page() as page:
            self._context = context = page.context
            install = self._installed.enter_async_context
            try:
                await install(await context.expose_binding(self._binding, self._receive))
                await install(await context.add_init_script(source))
            except Error as error:
                raise BrowserError(f"Recording could not begin: {cause_of(error)}") from error
        context.on("request", self._note_redirect)
        self._installed.callback(context.remove_listener, "request", self._note_redirect)
        context.on("page", self._note_tab)
        self._installed.callback(context.remove_listener, "page", self._note_tab)
        for page in context.pages:
            self._watch_closing(page)
        await self._evaluate(source)

    async def stop(self) -> None:
        """Report what is still being typed, and leave the page alone."""
        await self._control("stop")
        with suppress(Error):  # The person may have closed the browser.
            await self._installed.aclose()

    async def end_typing(self) -> None:
        await self._control("endTyping")

    async def end_clicking(self) -> None:
        """Report a click that is waiting for a second one."""
        await self._control("endClicking")

    async def operation_for(self, gesture: Gesture) -> BrowserOperation | None:
        """Return its operation on the session's latest snapshot, or None if its element has gone."""
        operation = await self._operation_for(gesture)
        if gesture.type is not OperationType.HOVER:
            self._hovers.clear()
        elif operation:
            prepared = await self._session.prepare(operation)
            if prepared.target and (closed := _without_menu(prepared.target, gesture.menu)):
                return prepared.by_target().model_copy(update={"target": closed})
        return operation

    async def reopen_menus(self, gesture: Gesture) -> None:
        """Hover again over the menus that lead to the element.

        The person's pointer may have left a menu, and closed it, while their click in it was held back.
        """
        if gesture.type is OperationType.HOVER:
            self._hovers.append(gesture)
        target = await self._target_of(gesture) if self._hovers else None
        if target and not await self._session.is_visible(target):
            with suppress(Error):  # Its frame has gone.
                for hover in self._hovers:
                    for point in await _in_viewport(hover.points, hover.frame):
                        await send_input(self._session, MouseMove(point))

    async def _operation_for(self, gesture: Gesture) -> BrowserOperation | None:
        if gesture.type is OperationType.UPLOAD:
            return None
        target = await self._target_of(gesture) if gesture.mark else None
        index = (await self._session.index_of(target))[0] if target else None
        element = self._session.snapshot.element(index)
        keys = gesture.model_dump(include={"type", "value", "values", "button", "clicks", "modifiers"})
        if gesture.points and (
            gesture.type is OperationType.DRAG or not element or _is_aimed_within(element)
        ):
            if not (target and await self._session.is_visible(target)):
                return None
            points = await _in_viewport(gesture.points, gesture.frame)
            if gesture.type is OperationType.DRAG:
                return drag_along(points, gesture.modifiers)
            return BrowserOperation(**keys, x=points[0][0], y=points[0][1])
        if index is None and gesture.type in _NEEDS_ELEMENT:
            return None
        operation = BrowserOperation(**keys, element_index=index)
        return as_check(operation, element) if element else operation

    @asynccontextmanager
    async def acting(self, gesture: Gesture | None = None) -> AsyncIterator[None]:
        """Let the session's own input reach the page: any, or only the click that stands for `gesture`."""
        is_one_click = gesture is not None and gesture.type is OperationType.CLICK and gesture.clicks == 1
        self._acting = True
        await self._control("letThrough", gesture.mark if gesture and is_one_click else True)
        try:
            yield
        finally:
            await self._control("letThrough", None)
            self._acting = False

    def _receive(self, source: dict[str, Any], message: Any) -> None:
        # The page could call this too, so only the shapes that our script sends are taken.
        with suppress(ValidationError, TypeError):
            gesture = Gesture(**message, frame=source["frame"])
            if gesture.type is OperationType.NAVIGATE and gesture.value in self._redirected:
                gesture = gesture.model_copy(update={"value": self._redirected[gesture.value]})
            if gesture.type in _REPORTED and not (gesture.type in _ARRIVALS and self._acting):
                self._report(gesture)

    def _note_tab(self, page: Page) -> None:
        """A tab that begins on no site is the person's. A page may open and close others by itself."""
        if not self._acting and not page.url.startswith("http"):
            self._report(Gesture(type=OperationType.NEW_TAB, frame=page.main_frame))
            self._watch_closing(page)

    def _watch_closing(self, page: Page) -> None:
        def note(_: Page) -> None:
            if page.context.pages and not self._acting:
                is_active = any(tab.active and tab.url == page.url for tab in self._session.snapshot.tabs)
                value = None if is_active else page.url
                self._report(Gesture(type=OperationType.CLOSE_TAB, frame=page.main_frame, value=value))

        page.on("close", note)
        self._installed.callback(page.remove_listener, "close", note)

    def _note_redirect(self, request: Request) -> None:
        """Keep the address that the person gave, which the page that it led to does not know."""
        if request.is_navigation_request():
            first = request
            while first.redirected_from:
                first = first.redirected_from
            self._redirected = (
                {request.url: first.url} if first is not request and first.method == "GET" else {}
            )

    async def _target_of(self, gesture: Gesture) -> Target | None:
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
        return Target(locators=(locator,), frames=tuple(frames))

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
        if calls and (watched := self._session.open_context):
            await watched.until_dialog(asyncio.wait(calls, timeout=_ANSWER_SECONDS))


def _is_aimed_within(element: Element) -> bool:
    """A large picture or box with a listener, such as a puzzle, may tell one point from another."""
    is_large = element.box is not None and min(element.box.width, element.box.height) >= _LARGE_PIXELS
    is_picture = element.tag == "img" or (element.tag == "div" and not element.text)
    return element.is_surface or (is_large and is_picture and not element.role)


def _without_menu(target: Target, menu: str) -> Target | None:
    """An opener that holds its open menu is named by the menu's words too, which a replay does not yet see.

    None if it is not named so.
    """
    if not (mark := target.fingerprint):
        return None
    words, items = mark.text.split(), "".join(menu.casefold().split())
    for count in range(len(words)):
        rest = "".join(words[count:]).casefold()
        if rest == items or (len(rest) >= _MAY_BE_CUT and items.startswith(rest)):
            own = mark.model_copy(update={"text": " ".join(words[:count])}) if count else None
            others = tuple(each for each in target.locators if mark.text not in (each.name, each.value))
            return target.model_copy(update={"fingerprint": own, "locators": others or target.locators})
    return None


async def _in_viewport(points: tuple[Point, ...], frame: Frame) -> list[Point]:
    left, top = 0.0, 0.0
    if frame.parent_frame and (box := await (element := await frame.frame_element()).bounding_box()):
        across, down = await element.evaluate(_INNER_CORNER)
        left, top = box["x"] + across, box["y"] + down
    return [(round(x + left), round(y + top)) for x, y in points]


def _selector(mark: str) -> str:
    return f"[{_MARK}={json.dumps(mark)}]"
