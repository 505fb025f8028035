"""The names of keys."""

_TWO_WORDS = ("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "PageUp", "PageDown", "ControlOrMeta")
_NAMES = {name.lower(): name for name in _TWO_WORDS} | {
    "ctrl": "Control",
    "cmd": "Meta",
    "esc": "Escape",
    "return": "Enter",
    "del": "Delete",
}


def respell_chord(chord: str) -> str:
    """A key or a chord as Playwright spells it: `ctrl + enter` is `Control+Enter`."""
    return "+".join(_name_of(key.strip() or key) for key in chord.split("+"))


def _name_of(key: str) -> str:
    is_in_one_case = len(key) > 1 and (key.islower() or key.isupper())
    return _NAMES.get(key.lower(), key.capitalize() if is_in_one_case else key)
