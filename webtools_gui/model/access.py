"""What lets a session into a site: HTTP credentials and extra headers, each for one origin."""

import re
from collections.abc import Container, Iterable
from typing import Self
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, model_validator

from webtools_gui.model.base import Value
from webtools_gui.model.placeholders import placeholder, secret_names

Credentials = dict[str, str]
"""`user:password`, by origin."""
Headers = dict[str, dict[str, str]]
"""Values by name, by origin."""

LOGIN_IN_ADDRESS = re.compile(
    r"(?P<scheme>https?://)(?P<user>[^/?#:\s]*)(?::(?P<password>[^/?#\s]*))?@(?P<host>[^/?#\s]*)", re.I
)
_LOGIN = re.compile(r"(\{\{[^}]*\}\}|[^:{]*):(.*)")
_PORTS = {"http": 80, "https": 443}
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_BROWSERS_OWN = re.compile(
    r"host|cookie2?|content-length|connection|keep-alive|te|trailer|transfer-encoding|upgrade|proxy-.*", re.I
)
_SCHEME_OF_TOKEN = re.compile(r"((?:Bearer|Basic|Token) +)?(.*)", re.I | re.S)
_FLAG = re.compile(r"true|false|on|off|yes|no|none|\d{1,2}", re.I)
_NAMES_A_SETTING = re.compile(
    r"(?:.*[-_])?(?:env|environment|format|kind|language|level|locale|mode|region|role|scope|type|user|version)",
    re.I,
)
_PLAIN_WORDS = re.compile(r"(?:(?:[a-z]{1,12}|v?\d{1,4})(?:[-_.,;=/ ]+|$)){1,12}", re.I)


class Access(Value):
    """The credentials and headers that a run used, or that a sequence needs."""

    model_config = ConfigDict(hide_input_in_errors=True)

    http_credentials: Credentials = Field(default_factory=dict, repr=False)
    extra_headers: Headers = Field(default_factory=dict, repr=False)

    @model_validator(mode="after")
    def _can_be_sent(self) -> Self:
        self.masked()
        return self

    def __bool__(self) -> bool:
        return bool(self.origins)

    def __or__(self, other: "Access") -> "Access":
        """Merge the two. For an origin that both have, the other's credentials or headers count."""
        return Access.model_construct(
            http_credentials=self.http_credentials | other.http_credentials,
            extra_headers=self.extra_headers | other.extra_headers,
        )

    @property
    def origins(self) -> list[str]:
        return list(dict.fromkeys([*self.http_credentials, *self.extra_headers]))

    @property
    def values(self) -> list[str]:
        headers = (value for named in self.extra_headers.values() for value in named.values())
        return [*self.http_credentials.values(), *headers]

    def masked(self, secrets: dict[str, str] | None = None) -> "Access":
        """Return it with a placeholder for each value that is spelled out. Those move into `secrets`."""
        secrets = {} if secrets is None else secrets
        return Access.model_construct(
            http_credentials=checked_credentials(self.http_credentials, secrets),
            extra_headers=checked_headers(self.extra_headers, secrets),
        )

    def within(self, origins: Container[str]) -> "Access":
        parts = {name: {at: given[at] for at in given if at in origins} for name, given in self}
        return self.model_copy(update=parts)


def origin_of(url: str) -> str | None:
    """Return a URL's origin.

    As a browser writes it: `https://example.com`, with the port unless it is the usual one.
    """
    try:
        address = urlsplit(url.strip())
        host, port = (address.hostname or "").encode("idna").decode(), address.port
    except ValueError:
        return None
    if address.scheme not in _PORTS or not re.fullmatch(r"[\w.:-]+", host):
        return None
    origin = f"{address.scheme}://{f'[{host}]' if ':' in host else host}"
    return origin if port in (None, _PORTS[address.scheme]) else f"{origin}:{port}"


def checked_credentials(given: Credentials, secrets: dict[str, str]) -> Credentials:
    """Return validated credentials.

    Each password that is spelled out moves into `secrets`, and leaves a placeholder.
    """
    checked = {}
    for written, login in given.items():
        origin = _required_origin(written)
        if not (found := _LOGIN.fullmatch(login)):
            raise ValueError(f"The credentials for {origin} must be written as user:password")
        user, password = found.groups()
        checked[origin] = f"{user}:{_store_secret(secrets, origin, 'password', password)}"
    return checked


def is_setting(name: str, value: str) -> bool:
    """Return whether a header is plainly no secret.

    As one, its `true` or `admin` would be masked on every page.
    """
    return bool(
        _FLAG.fullmatch(value) or (_NAMES_A_SETTING.fullmatch(name) and _PLAIN_WORDS.fullmatch(value))
    )


def checked_headers(given: Headers, secrets: dict[str, str]) -> Headers:
    """Return validated headers.

    Each value that is spelled out, but a setting's, moves into `secrets` and leaves a placeholder.
    """
    checked: Headers = {}
    for written, headers in given.items():
        origin = _required_origin(written)
        for name, value in headers.items():
            if not _HEADER_NAME.fullmatch(name) or not value.isprintable():
                raise ValueError(f"A header for {origin} must be one line, written as Name: value")
            if _BROWSERS_OWN.fullmatch(name):
                raise ValueError(f"Only the browser may set the header {name}")
            checked.setdefault(origin, {})[name] = masked_header(origin, name, value, secrets)
    return checked


def without_scheme(value: str) -> str:
    """Return a header's value without a `Bearer` or the like before it."""
    return str(_SCHEME_OF_TOKEN.findall(value)[0][1])


def masked_header(origin: str, name: str, value: str, secrets: dict[str, str]) -> str:
    """The value with a placeholder for what is secret in it. That moves into `secrets`."""
    scheme, token = _SCHEME_OF_TOKEN.findall(value.strip())[0]
    is_plain = is_setting(name, value.strip())
    return f"{scheme}{token if is_plain else _store_secret(secrets, origin, name, token)}"


def bound_secrets(credentials: Credentials, headers: Headers) -> dict[str, str]:
    """The origin of each secret that was made for one, by the secret's name."""
    uses = [(origin, "password") for origin in credentials]
    uses += [(origin, name) for origin, named in headers.items() for name in named]
    return {_secret_name(origin, what): origin for origin, what in uses}


def read_credentials(lines: Iterable[str]) -> Credentials:
    """Parse credentials. From lines of `ORIGIN=USER:PASSWORD`."""
    return dict(_by_origin(lines, "USER:PASSWORD"))


def read_headers(lines: Iterable[str]) -> Headers:
    """Parse headers. From lines of `ORIGIN=NAME: VALUE`."""
    headers: Headers = {}
    for origin, header in _by_origin(lines, "NAME: VALUE"):
        name, _, value = header.partition(":")
        headers.setdefault(origin, {})[name.strip()] = value.strip()
    return headers


def _by_origin(lines: Iterable[str], form: str) -> Iterable[tuple[str, str]]:
    for line in filter(None, map(str.strip, lines)):
        origin, _, rest = line.partition("=")
        if ":" not in rest:
            raise ValueError(f"Write each as ORIGIN={form}, with an origin such as https://example.com")
        yield origin.strip(), rest.strip()


def _required_origin(written: str) -> str:
    if origin := origin_of(written):
        return origin
    raise ValueError("An origin is a scheme, a host and any port, such as https://staging.example.com")


def _store_secret(secrets: dict[str, str], origin: str, what: str, value: str) -> str:
    if not value or secret_names(value):
        return value
    secrets[name := _secret_name(origin, what)] = value
    return placeholder(name)


def _secret_name(origin: str, what: str) -> str:
    """Return the name of an origin's secret.

    It is the same at every start, so that a variable can give the value next time.
    """
    site = origin.removeprefix("https://").replace("://", "_").replace("-", "__")
    return re.sub(r"\W", "_", f"{site}_{what}").upper()
