"""Pressing a key or a chord, however its names are spelled, and typing."""

import re
import sys

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Keyboard

from webtools_gui.browser.failures import OperationError, cause_of
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.model.keys import respell_chord

_MODIFIERS = ("Control", "Shift", "Alt", "Meta")
_CONTROL_KEYS = {"\r\n": "Enter", "\r": "Enter", "\n": "Enter", "\t": "Tab"}


async def press(keyboard: Keyboard, chord: str, hold_ms: int | None = None) -> None:
    try:
        await keyboard.press(respell_chord(chord), delay=hold_ms)
    except PlaywrightError as error:
        # Any other failure means that the key closed its own tab.
        if "Unknown key" in error.message:
            for modifier in _MODIFIERS:  # the chord's first keys are still down
                await keyboard.up(modifier)
            raise OperationError(cause_of(error)) from None


async def set_held(tab: LiveTab, key: str, *, is_down: bool) -> None:
    """Press one key and keep it down, or release it."""
    key = respell_chord(key).replace("ControlOrMeta", "Meta" if sys.platform == "darwin" else "Control")
    try:
        await (tab.page.keyboard.down if is_down else tab.page.keyboard.up)(key)
    except PlaywrightError as error:
        if "Unknown key" in error.message:
            raise OperationError(cause_of(error)) from None
    modifier = next((each for each in _MODIFIERS if key.startswith(each)), key)  # such as ShiftLeft
    (tab.held_keys.add if is_down else tab.held_keys.discard)(modifier)


async def type_text(keyboard: Keyboard, text: str, *, at_once: bool) -> None:
    """Type text key by key.

    A line break is Enter, and a tab is Tab. `at_once` keeps a page from echoing a secret's start.
    """
    for piece in filter(None, re.split(r"(\r\n|[\r\n\t])", text)):
        if piece in _CONTROL_KEYS:
            await press(keyboard, _CONTROL_KEYS[piece])
        else:
            await (keyboard.insert_text if at_once else keyboard.type)(piece)
