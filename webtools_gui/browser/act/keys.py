"""Pressing a key or a chord, however its names are spelled."""

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Keyboard

from webtools_gui.browser.failures import OperationError, cause_of
from webtools_gui.model.keys import respell_chord

_MODIFIERS = ("Control", "Shift", "Alt", "Meta")


async def press(keyboard: Keyboard, chord: str) -> None:
    try:
        await keyboard.press(respell_chord(chord))
    except PlaywrightError as error:
        # Any other failure means that the key closed its own tab.
        if "Unknown key" in error.message:
            for modifier in _MODIFIERS:  # the chord's first keys are still down
                await keyboard.up(modifier)
            raise OperationError(cause_of(error)) from None
