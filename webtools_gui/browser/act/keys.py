"""Pressing a key or a chord, however its names are spelled, and typing."""

import re

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Keyboard

from webtools_gui.browser.failures import OperationError, cause_of
from webtools_gui.model.keys import respell_chord

_MODIFIERS = ("Control", "Shift", "Alt", "Meta")
_CONTROL_KEYS = {"\r\n": "Enter", "\r": "Enter", "\n": "Enter", "\t": "Tab"}


async def press(keyboard: Keyboard, chord: str) -> None:
    try:
        await keyboard.press(respell_chord(chord))
    except PlaywrightError as error:
        # Any other failure means that the key closed its own tab.
        if "Unknown key" in error.message:
            for modifier in _MODIFIERS:  # the chord's first keys are still down
                await keyboard.up(modifier)
            raise OperationError(cause_of(error)) from None


async def type_text(keyboard: Keyboard, text: str, *, at_once: bool) -> None:
    """Type text key by key.

    A line break is Enter, and a tab is Tab. `at_once` keeps a page from echoing a secret's start.
    """
    for piece in filter(None, re.split(r"(\r\n|[\r\n\t])", text)):
        if piece in _CONTROL_KEYS:
            await press(keyboard, _CONTROL_KEYS[piece])
        else:
            await (keyboard.insert_text if at_once else keyboard.type)(piece)
