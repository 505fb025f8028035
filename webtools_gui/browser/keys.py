"""Pressing a key or a chord, however its names are spelled."""

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Keyboard

from webtools_gui.browser.failures import OperationError, cause_of

_MODIFIERS = ("Control", "Shift", "Alt", "Meta")
_TWO_WORDS = ("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "PageUp", "PageDown", "ControlOrMeta")
_NAMES = {name.lower(): name for name in _TWO_WORDS} | {
    "ctrl": "Control",
    "cmd": "Meta",
    "esc": "Escape",
    "return": "Enter",
    "del": "Delete",
}


async def press(keyboard: Keyboard, chord: str) -> None:
    try:
        await keyboard.press("+".join(_name_of(key.strip() or key) for key in chord.split("+")))
    except PlaywrightError as error:
        # Any other failure means that the key closed its own tab.
        if "Unknown key" in error.message:
            for modifier in _MODIFIERS:  # the chord's first keys are still down
                await keyboard.up(modifier)
            raise OperationError(cause_of(error)) from None


def _name_of(key: str) -> str:
    is_in_one_case = len(key) > 1 and (key.islower() or key.isupper())
    return _NAMES.get(key.lower(), key.capitalize() if is_in_one_case else key)
