"""The HTTP credentials and headers that a program gives its browser, which an export of its run needs."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from pydantic import ValidationError

from webtools_gui.model.access import (
    Access,
    checked_credentials,
    checked_headers,
    is_setting,
    masked_header,
    origin_of,
)
from webtools_gui.redaction.names import as_secret_name, is_secret_header

_NO_ORIGIN = "https://program"
"""A secret is named after its origin, so one without is called `PROGRAM_PASSWORD`, say."""


class Logins:
    """A program names no origin for most of them, so they are bound to that of its next navigation."""

    def __init__(self) -> None:
        self.access = Access()
        self._origin: str | None = None
        self._login: str | None = None
        self._headers: dict[str, str] = {}
        self._secrets: list[tuple[str, str]] = []

    def give_login(self, given: Mapping[str, str], *, was_asked: bool = False) -> None:
        """One that `was_asked` for answers the page that is loading."""
        login = f"{given.get('username', '')}:{given.get('password', '')}"
        secrets: dict[str, str] = {}
        with suppress(ValueError):
            checked_credentials({_NO_ORIGIN: login}, secrets)
        self._secrets += secrets.items()
        if origin := self._origin if was_asked else origin_of(given.get("origin") or ""):
            self._bind(origin, login, {})
        else:
            self._login = login

    def give_headers(self, headers: Mapping[str, str]) -> None:
        """They add to the earlier ones, as a page's do to its context's."""
        for name, value in headers.items():
            # Other headers, such as `Referer`, would be masked all over a run.
            if is_secret_header(name) or is_setting(name, value):
                secrets: dict[str, str] = {}
                masked_header(_NO_ORIGIN, name, value, secrets)
                self._secrets += secrets.items()
                with suppress(ValueError):  # One that an export cannot send must not cost it the others.
                    checked_headers({_NO_ORIGIN: {name: value}}, {})
                    self._headers = _joined(self._headers, {name: value})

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
            self._bind(origin, self._login, self._headers)
            self._origin, self._login, self._headers = origin, None, {}

    def _bind(self, origin: str, login: str | None, headers: dict[str, str]) -> None:
        headers = _joined(self.access.extra_headers.get(origin, {}), headers)
        with suppress(ValidationError):  # The program's own call is the one to fail.
            self.access |= Access(
                http_credentials={origin: login} if login else {},
                extra_headers={origin: headers} if headers else {},
            )


def _joined(earlier: Mapping[str, str], later: Mapping[str, str]) -> dict[str, str]:
    """A header's name has no case."""
    return dict({name.lower(): (name, value) for name, value in (*earlier.items(), *later.items())}.values())
