"""Filling secrets in at the last moment, and masking them in all that comes back."""

import asyncio
import html
import itertools
import os
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel

from webtools_gui.browser.failures import OperationError
from webtools_gui.model.placeholders import SECRET, secret_names

V = TypeVar("V")

_ENVIRONMENT_PREFIX = "WEBTOOLS_SECRET_"
_KEYRING_SERVICE = "webtools"
_SHORTEST_MASKED = 3  # one or two characters stand all over any page
_DIGEST = re.compile(r"[0-9a-f]{16}|[0-9a-f]{64}")
_NEVER_TEXT = {"kind", "screenshot", "tag", "type", "role"}


def _placeholder(name: str) -> str:
    return f"{{{{secret:{name}}}}}"


def _any_spelling(character: str) -> str:
    """Match a character as it is, or as a URL (once or twice over), HTML or JSON writes it."""
    if character.isascii() and character.isalnum():
        return character
    encoded = "".join(f"%(?:25)?(?:{byte:02X}|{byte:02x})" for byte in character.encode())
    literal = {character, html.escape(character), f"&#{ord(character)};", f"\\{character}"}
    literal |= {f"\\u{ord(character):04x}", *("+" if character == " " else "")}
    return f"(?:{'|'.join([encoded, *map(re.escape, sorted(literal, key=len, reverse=True))])})"


def _pattern_of(value: str) -> str:
    """A pattern that is valid in JavaScript too."""
    pattern = "".join(map(_any_spelling, value))
    return rf"\b{pattern}\b" if len(value) == _SHORTEST_MASKED and value.isalnum() else pattern


def _map_text(value: Any, change: Callable[[str], str]) -> Any:
    if type(value) is str:
        return change(value)
    if isinstance(value, BaseModel):
        fields = {name: _map_text(field, change) for name, field in value if name not in _NEVER_TEXT}
        return value.model_copy(update=fields)
    if isinstance(value, dict):
        return {key: _map_text(item, change) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_map_text(item, change) for item in value)
    return value


def _from_keyring(name: str) -> str | None:
    import keyring  # slow to import, and seldom needed

    try:
        return keyring.get_password(_KEYRING_SERVICE, name)
    except keyring.errors.KeyringError:
        return None


class Secrets:
    """The secrets that a session knows: those given, those of the environment and the passwords typed."""

    def __init__(self, given: Mapping[str, str] | None = None) -> None:
        self._values: dict[str, str] = {}
        self._names: dict[str, str] = {}  # by value; a value that was replaced stays masked
        self._in_text: re.Pattern[str] | None = None
        self._in_html: re.Pattern[str] | None = None
        self._placeholders: list[str] = []
        self.pattern = ""
        for variable, value in os.environ.items():
            if variable.startswith(_ENVIRONMENT_PREFIX):
                self.add(variable.removeprefix(_ENVIRONMENT_PREFIX), value)
        for name, value in (given or {}).items():
            self.add(name, value)

    def add(self, name: str, value: str) -> None:
        self._values[name.upper()] = value
        self._names[value] = name
        # Longest first, so that a secret inside another leaves nothing of the longer one.
        masked = sorted((v for v in self._names if len(v.strip()) >= _SHORTEST_MASKED), key=len, reverse=True)
        if masked:
            self.pattern = "|".join(f"({_pattern_of(value)})" for value in masked)
            self._placeholders = [_placeholder(self._names[value]) for value in masked]
            kept = r"\{\{secret:[\w.-]+\}\}"
            self._in_text = re.compile(f"{kept}|{self.pattern}")
            self._in_html = re.compile(rf'{kept}|</?\w+| (?:href|src|alt|value)="|{self.pattern}')

    def update(self, other: "Secrets") -> None:
        """Learn all that another session knew."""
        for value, name in other._names.items():
            self.add(name, value)

    def placeholder_for(self, password: str) -> str:
        """What to record in place of text that is typed into a password field."""
        if not password or SECRET.fullmatch(password):
            return password
        password = self._fill_known(password)
        if password not in self._names:
            names = itertools.chain(["PASSWORD"], (f"PASSWORD_{number}" for number in itertools.count(2)))
            self.add(next(name for name in names if name not in self._values), password)
        return _placeholder(self._names[password])

    def missing(self, text: str) -> list[str]:
        """The names in `text` that have no value. It may ask the keyring, which blocks."""
        for name in secret_names(text):
            if name.upper() not in self._values:
                value = os.environ.get(_ENVIRONMENT_PREFIX + name.upper()) or _from_keyring(name)
                if value is not None:
                    self.add(name, value)
        return [name for name in secret_names(text) if name.upper() not in self._values]

    async def fill(self, text: str) -> str:
        """Put the values in place of the placeholders."""
        if SECRET.search(text) and (missing := await asyncio.to_thread(self.missing, text)):
            variable = _ENVIRONMENT_PREFIX + missing[0].upper()
            raise OperationError(f"The secret {missing[0]} has no value: set {variable}")
        return self._fill_known(text)

    async def fill_known(self, value: V) -> V:
        """Fill the placeholders that have a value, in every text of plain containers."""
        await asyncio.to_thread(self.missing, repr(value))
        filled: V = _map_text(value, self._fill_known)
        return filled

    def _fill_known(self, text: str) -> str:
        return SECRET.sub(lambda found: self._values.get(found[1].upper(), found[0]), text)

    def mask(self, text: str) -> str:
        """Put placeholders in place of the values."""
        return self._in_text.sub(self._replace, text) if self._in_text else text

    def mask_html(self, markup: str) -> str:
        """The same for a snapshot's HTML, whose tags stay whole even if a password is `table`."""
        return self._in_html.sub(self._replace, markup) if self._in_html else markup

    def mask_value(self, value: V) -> V:
        """Mask every text in a pydantic value or in plain containers."""
        masked: V = _map_text(value, self._mask_unless_digest) if self._in_text else value
        return masked

    def _mask_unless_digest(self, text: str) -> str:
        return text if _DIGEST.fullmatch(text) and text not in self._names else self.mask(text)

    def _replace(self, found: re.Match[str]) -> str:
        return self._placeholders[found.lastindex - 1] if found.lastindex else found[0]
