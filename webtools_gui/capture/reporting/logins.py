"""The HTTP credentials that a program gives its browser, which an export of its run needs."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from pydantic import ValidationError

from webtools_gui.model.access import (
    Access,
    checked_credentials,
    origin_of,
)
from webtools_gui.redaction.names import as_secret_name

_NO_ORIGIN = "https://program"
"""A secret is named after its origin, so one without is called `PROGRAM_PASSWORD`, say."""


class Logins:
    """A program names no origin for most of them, so they are bound to that of its next navigation."""

    def __init__(self) -> None:
        self.access = Access()
        self._origin: str | None = None
        self._login: str | None = None
        self._secrets: list[tuple[str, str]] = []

    def give_login(self, given: Mapping[str, str], *, was_asked: bool = False) -> None:
        """One that `was_asked` for answers the page that is loading."""
        login = f"{given.get('username', '')}:{given.get('password', '')}"
        secrets: dict[str, str] = {}
        with suppress(ValueError):
            checked_credentials({_NO_ORIGIN: login}, secrets)
        self._secrets += secrets.items()
        if origin := self._origin if was_asked else origin_of(given.get("origin") or ""):
            self._bind(origin, login)
        else:
            self._login = login

    def give_secrets(self, named: Iterable[tuple[str, str]]) -> None:
        """Those that the program has declared, as browser-use's `sensitive_data` does."""
        self._secrets += [(as_secret_name(name), value) for name, value in named]

    def take_unbound(self) -> tuple[tuple[str, str], ...]:
        """The new secrets that `access` lacks: they were replaced, or no navigation has followed them."""
        bound: dict[str, str] = {}
        self.access.masked(bound)
        given, self._secrets = self._secrets, []
        return tuple((name, value) for name, value in given if value not in bound.values())

    def go_to(self, url: str) -> None:
        if origin := origin_of(url):
            self._bind(origin, self._login)
            self._origin, self._login = origin, None

    def _bind(self, origin: str, login: str | None) -> None:
        with suppress(ValidationError):  # The program's own call is the one to fail.
            self.access |= Access(http_credentials={origin: login} if login else {})
