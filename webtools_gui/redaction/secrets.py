"""Secrets by name: filled in at the last moment, and masked in all that comes back."""

import asyncio
import os
import re
from collections.abc import Mapping
from typing import TypeVar

from webtools_gui.model.access import LOGIN_IN_ADDRESS, origin_of
from webtools_gui.model.placeholders import SECRET, password_names, placeholder, secret_names
from webtools_gui.redaction.base64_text import fill_stand_ins
from webtools_gui.redaction.masker import Masker, map_text

V = TypeVar("V")

VARIABLE_PREFIX = "WEBTOOLS_SECRET_"
_KEYRING_SERVICE = "webtools"
_PASSWORD_IN_PROSE = re.compile(
    r"""\b(?:password|passphrase|passcode)(?:\s+is\b)?
        (?: \s*[:=]?\s* (?:"([^"]+)" | “([^”]+)” | `([^`]+)`)
          | [\s:=]+ '([^']+)'
          | \s*[:=]\s* (\S+?) (?=[.,;]?(?:\s|$))
          | \s+ (?=\S*[\d_@#$%&*+-])(\S+?) (?=[.,;]?(?:\s|$)) )""",
    re.IGNORECASE | re.VERBOSE,
)


def variable_of(name: str) -> str:
    return VARIABLE_PREFIX + name.upper()


def passwords_in(prose: str) -> list[str]:
    """What follows the word "password": in quotes, after a colon, or holding a digit or a sign."""
    found = (match[match.lastindex or 0] for match in _PASSWORD_IN_PROSE.finditer(prose))
    return list(dict.fromkeys(text for text in found if "{{" not in text))


def _from_keyring(name: str) -> str | None:
    import keyring  # slow to import, and seldom needed

    try:
        return keyring.get_password(_KEYRING_SERVICE, name)
    except keyring.errors.KeyringError:
        return None


class Secrets:
    """The secrets that were given, those of the environment and the passwords that were typed."""

    def __init__(self, given: Mapping[str, str] | None = None) -> None:
        self.masker = Masker({})
        """Replaced whenever there is something new to mask."""
        self.logins: dict[str, str] = {}
        """The `user:password` as an address spelled it, by its origin."""
        self._named: dict[str, tuple[str, str]] = {}  # the name as written and its value, by upper-case name
        self._placeholders: dict[str, str] = {}  # by value; a value that was replaced stays masked
        for variable, value in os.environ.items():
            if variable.startswith(VARIABLE_PREFIX):
                self.add(variable.removeprefix(VARIABLE_PREFIX), value)
        for name, value in (given or {}).items():
            self.add(name, value)

    def add(self, name: str, value: str) -> None:
        """Several names may share a value. The first of them stands for it."""
        self._named[name.upper()] = name, value
        self._mask_too({})

    def update(self, other: "Secrets") -> None:
        """Learn all that another knew."""
        self._named |= other._named
        self.logins |= other.logins
        self._mask_too(other._placeholders)

    def placeholder_for(self, password: str) -> str:
        """What to record in place of text that is typed into a password field."""
        if not password or SECRET.fullmatch(password):
            return password
        password = self._fill(password)
        if all(value != password for _, value in self._named.values()):
            self.add(next(password_names(taken=self._named)), password)
        return self._placeholders[password]

    def mask_login(self, text: str) -> str:
        """Learn the login of each `user:password@` address, and put a placeholder for its password."""

        def masked(found: re.Match[str]) -> str:
            login = f"{found['user']}:{self.placeholder_for(found['password'] or '')}"
            if origin := origin_of(found["scheme"] + found["host"]):
                self.logins[origin] = login
            return f"{found['scheme']}{login}@{found['host']}" if found["password"] else found[0]

        return LOGIN_IN_ADDRESS.sub(masked, text)

    def mask_prose(self, text: str) -> str:
        """Learn each password that a goal or a hint spells out, and mask the text."""
        for password in passwords_in(text):
            self.placeholder_for(password)
        return self.mask(self.mask_login(text))

    def mask(self, text: str) -> str:
        return self.masker.mask(text)

    def mask_value(self, value: V) -> V:
        return self.masker.mask_value(value)

    async def missing(self, text: str) -> list[str]:
        """The names in `text` that have no value, not even in the environment or the keyring."""
        for name in secret_names(text):
            if name.upper() not in self._named:
                value = os.environ.get(variable_of(name)) or await asyncio.to_thread(_from_keyring, name)
                if value is not None:
                    self.add(name, value)
        return [name for name in secret_names(text) if name.upper() not in self._named]

    async def fill_known(self, value: V) -> V:
        """Fill the placeholders that have a value, in a text or in every text of a container."""
        await self.missing(repr(value))
        return map_text(value, self._fill)

    def _fill(self, text: str) -> str:
        text = fill_stand_ins(text, self._fill)
        return SECRET.sub(lambda found: self._named.get(found[1].upper(), ("", found[0]))[1], text)

    def _mask_too(self, placeholders: dict[str, str]) -> None:
        current = {value: placeholder(name) for name, value in reversed(self._named.values())}
        if (wanted := placeholders | self._placeholders | current) != self._placeholders:
            self._placeholders, self.masker = wanted, Masker(wanted)
