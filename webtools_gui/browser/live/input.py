"""The person's mouse and keys in the window, as values, and sending them to the page as they are."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.act import keys, pointer
from webtools_gui.browser.failures import OperationError
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.operation import Button, Modifier, Point

LEAST_DRAG_PIXELS = 8
"""A press that moves less is a click or a hold, as in js/recorder.js."""


@dataclass(frozen=True)
class MouseMove:
    point: Point


@dataclass(frozen=True)
class MouseClick:
    """A press and its release. The second of a double click has a `count` of 2."""

    point: Point
    button: Button = Button.LEFT
    count: int = 1
    modifiers: tuple[Modifier, ...] = ()


@dataclass(frozen=True)
class MouseDrag:
    """The left button is held, or moved while it is down."""

    point: Point
    modifiers: tuple[Modifier, ...] = ()


@dataclass(frozen=True)
class MouseRelease:
    point: Point
    modifiers: tuple[Modifier, ...] = ()
    """Those with which it was grabbed."""
    seconds: float = 0
    """For how long the button was down."""


@dataclass(frozen=True)
class MouseWheel:
    point: Point
    across: float
    down: float


@dataclass(frozen=True)
class TextInput:
    text: str
    is_pasted: bool = False


@dataclass(frozen=True)
class KeyPress:
    chord: str


InputEvent = MouseMove | MouseClick | MouseDrag | MouseRelease | MouseWheel | TextInput | KeyPress


async def send_input(session: BrowserSession, input_event: InputEvent) -> None:
    """A tab that is gone, or behind a dialog, gets nothing."""
    if (context := session.open_context) and (tab := context.tabs.active) and not tab.dialog:
        with suppress(PlaywrightError, OperationError):
            await context.until_dialog(_send(tab, input_event))


async def _send(tab: LiveTab, input_event: InputEvent) -> None:
    mouse, keyboard = tab.page.mouse, tab.page.keyboard
    if not isinstance(input_event, TextInput | KeyPress):
        await mouse.move(*input_event.point)
    match input_event:
        case MouseClick(_, button, count, modifiers):
            async with pointer.holding(tab, modifiers):
                await mouse.down(button=cast(Any, button.value), click_count=count)
                await mouse.up(button=cast(Any, button.value), click_count=count)
        case MouseDrag(_, modifiers):
            for key in modifiers:
                await keyboard.down(key)
            await mouse.down()
        case MouseRelease(point, modifiers):
            await mouse.move(*point)  # A drop is taken only where a `dragover` came before it.
            await mouse.up()
            for key in modifiers:
                await keyboard.up(key)
        case MouseWheel(_, across, down):
            await mouse.wheel(across, down)
        case TextInput(text, is_pasted):
            await (keyboard.insert_text if is_pasted else keyboard.type)(text)
        case KeyPress(chord):
            await keys.press(keyboard, chord)
