"""Secrets by name: filled in at the last moment, and masked in all that comes back."""

import asyncio
import os
import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TypeVar
from urllib.parse import unquote

from webtools_gui.model.access import LOGIN_IN_ADDRESS, origin_of
from webtools_gui.model.browser_state import BrowserState
from webtools_gui.model.placeholders import SECRET, placeholder, secret_names, unused_name
from webtools_gui.redaction.base64_text import fill_stand_ins
from webtools_gui.redaction.credentials import mask_credentials
from webtools_gui.redaction.environment import VARIABLE_PREFIX, named_secrets, secrets_in
from webtools_gui.redaction.finding import Found, secrets_in_address, secrets_in_text
from webtools_gui.redaction.masker import Masker, map_text
from webtools_gui.redaction.names import Kind
from webtools_gui.redaction.shapes import card_digits, shaped_secrets

V = TypeVar("V")

_KEYRING_SERVICE = "webtools"
_MOST_SEEN = 100
"""Each new secret has a run's steps masked again, and a site may put a new token into every address."""
_SHORTEST_PART = 8
"""A shorter secret of the environment counts only where it is all that is typed."""


def variable_of(name: str) -> str:
    return VARIABLE_PREFIX + name.upper()


def stand_in_for(name: str) -> str:
    """Return a value for a secret that nobody has given. It needs only to be the same wherever it stands."""
    return f"stand-in-{name.lower()}"


def without_parameters(address: str, names: Iterable[str]) -> str:
    """An address less the parameters that hold these secrets, such as a token of an earlier session."""
    for name in names:
        address = re.sub(rf"(?<=[?&#])[^?&#=]*={re.escape(placeholder(name))}(?:&|(?=#|$))", "", address)
    return address


def _finished(renamed: Mapping[str, str], is_past_limit: bool, masked: str) -> str:
    if renamed:
        masked = SECRET.sub(lambda found: renamed.get(found[1], found[0]), masked)
    return mask_credentials(masked) if is_past_limit else masked


def _from_keyring(name: str) -> str | None:
    import keyring  # slow to import, and seldom needed

    try:
        return keyring.get_password(_KEYRING_SERVICE, name)
    except keyring.errors.KeyringError:
        return None


class Secrets:
    """The secrets that were given, those of the environment, and those that were typed or found."""

    def __init__(self, given: Mapping[str, str] | None = None) -> None:
        self.masker = Masker({})
        """Replaced whenever there is something new to mask."""
        self.logins: dict[str, str] = {}
        """The `user:password` as an address spelled it, by its origin."""
        self.uses_stand_ins = False
        """Whether a secret with no value gets a stand-in, since a recorded login lets anybody in."""
        self._named: dict[str, tuple[str, str]] = {}  # the name as written and its value, by upper-case name
        self._placeholders: dict[str, str] = {}  # by value; a value that was replaced stays masked
        self._issued: set[str] = set()  # the values that were found in the address of a page
        self._seen = 0
        self._guessed: dict[str, str] = {}  # by value: the names that `learn` has made up
        self._renamed: dict[str, str] = {}
        self._unused = secrets_in(os.environ)  # Not named until they are used, or a model could type any.
        for name, value in (*named_secrets(os.environ).items(), *(given or {}).items()):
            self.add(name, value)

    def add(self, name: str, value: str) -> None:
        """Several names may share a value. The first stands for it, unless that one was only guessed."""
        self._named[name.upper()] = name, value
        guessed = self._guessed.pop(value, name.upper())
        if guessed != name.upper() and self._named[guessed][1] == value:
            self._named[guessed] = self._named.pop(guessed)
            self._renamed[guessed] = placeholder(name)
        self._mask_too({})

    @property
    def named(self) -> tuple[tuple[str, str], ...]:
        """Each name with its value."""
        return tuple(self._named.values())

    def update(self, other: "Secrets") -> None:
        """Learn all that another knew. A stand-in must not reach a real site."""
        self._named |= {key: each for key, each in other._named.items() if each[1] != stand_in_for(key)}
        self.logins |= other.logins
        self._issued |= other._issued
        self._mask_too(other._placeholders)

    def value_or_stand_in(self, name: str) -> str:
        if name.upper() not in self._named:
            self.add(name, stand_in_for(name))
        return self._named[name.upper()][1]

    def placeholder_for(self, typed: str, kind: Kind = Kind.PASSWORD) -> str:
        """What to record in place of text that is typed into a secret field."""
        if not typed or SECRET.fullmatch(typed):
            return typed
        self._learn_variables_in(typed := self._fill(typed))
        if card_digits(typed):
            if SECRET.fullmatch(masked := self.mask(typed)):  # The field may have regrouped its digits.
                return masked
            kind = Kind.CARD_NUMBER
        is_misnamed = not self._guessed.get(typed, kind).startswith(kind) and kind is Kind.PASSWORD
        if is_misnamed or all(value != typed for _, value in self._named.values()):
            self.add(unused_name(kind, self._named), typed)
        return self._placeholders[typed]

    def learn(self, found: Iterable[Found]) -> list[str]:
        """Mask these too, each under a free name. Return the values that were new, in each spelling."""
        new: dict[str, str] = {}
        for stem, value in found:
            if value not in new and not self._is_known(value):
                name = unused_name(stem, self._named)
                self._named[name], self._guessed[value] = (name, value), name
                new |= dict.fromkeys([value, unquote(value)], placeholder(name))
        self._mask_too(new)
        return list(new)

    def learn_seen(self, found: Iterable[Found]) -> list[str]:
        """The same for what pages and output show. Past a limit, such secrets get stars and no name."""
        new = []
        for each in found:
            if self._seen < _MOST_SEEN and not self._is_known(each[1]):
                self._seen += 1
                new += self.learn([each])
        return new

    def learn_typed(self, text: str) -> None:
        """Learn the keys and card numbers in what is typed into any field, and the environment's secrets."""
        self._learn_variables_in(text)
        self.learn(shaped_secrets(text))

    def learn_address(self, address: str) -> None:
        self._learn_variables_in(address)
        self._issued.update(self.learn_seen(secrets_in_address(self.mask(address))))

    def mask_login(self, text: str) -> str:
        """Learn the login of each `user:password@` address, and put a placeholder for its password."""

        def masked(found: re.Match[str]) -> str:
            login = f"{found['user']}:{self.placeholder_for(found['password'] or '')}"
            if origin := origin_of(found["scheme"] + found["host"]):
                self.logins[origin] = login
            return f"{found['scheme']}{login}@{found['host']}" if found["password"] else found[0]

        return LOGIN_IN_ADDRESS.sub(masked, text)

    def mask_prose(self, text: str) -> str:
        """Learn each secret that a goal or a hint spells out, and mask the text."""
        self._learn_variables_in(text)
        masked = self.mask_login(text)
        self.learn(secrets_in_text(masked, is_instruction=True))
        return self.mask(masked)

    def mask(self, text: str) -> str:
        return self.masker.mask(text)

    def mask_state(self, state: BrowserState) -> BrowserState:
        """A token that the site issued stays in cookies and storage: nobody could give it for a resume."""
        if not self._issued:
            return self.mask_value(state)
        own = Masker({value: name for value, name in self._placeholders.items() if value not in self._issued})
        kept = own.mask_value({"storage": state.storage, "session_storage": state.session_storage})
        return self.mask_value(state).model_copy(update=kept)

    def mask_value(self, value: V) -> V:
        return self.masker.mask_value(value)

    async def missing(self, text: str) -> list[str]:
        """The names in `text` that have no value, not even in the environment or the keyring."""
        for name in secret_names(text):
            if self.uses_stand_ins:
                self.value_or_stand_in(name)
            elif name.upper() not in self._named:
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

    def _is_known(self, value: str) -> bool:
        return "{{" in value or value in self._placeholders or bool(SECRET.fullmatch(self.mask(value)))

    def _learn_variables_in(self, text: str) -> None:
        for name, value in list(self._unused.items()):
            if value == text or (len(value) >= _SHORTEST_PART and value in text):
                del self._unused[name]
                if value not in self._placeholders:
                    self.add(unused_name(name, self._named), value)

    def _mask_too(self, placeholders: dict[str, str]) -> None:
        current = {value: placeholder(name) for name, value in reversed(self._named.values())}
        if (wanted := placeholders | self._placeholders | current) != self._placeholders:
            self._placeholders = wanted
            then = partial(_finished, dict(self._renamed), self._seen >= _MOST_SEEN)
            self.masker = Masker(wanted, then=then)
