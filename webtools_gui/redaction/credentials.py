"""Credentials that nobody named as secrets, known by where they stand."""

import itertools
import re
from urllib.parse import unquote

from webtools_gui.redaction.masker import Masker

_STARS = "***"
_NAME = r"[\w.-]*(?:token|secret|passw(?:or)?d|pwd|api[_-]?key|signature|credential|session_?id)|key|auth|sig"
_IN_TEXT = re.compile(
    rf"""(?<![\w.-])((?:{_NAME})["']?\s?[=:]\s?["']?)(?!\{{\{{secret:)[^&\s"',;#]+"""
    r"|(\b(?:Bearer|Basic) )[\w.+/=~-]{8,}"
    r"|(://)[^/@\s]+(?=@)",
    re.IGNORECASE,
)
# Greedy, because a password that was not percent-encoded may hold any character.
URL_PASSWORD = re.compile(r"^(?!(?:file|sqlite):)(?:[\w+]+:/+)?+(?:[^:@/]*:)?(.+)@", re.I | re.S)
_URL_OPTION = re.compile(r"[?&;]\w*(?:password|key|secret|token|properties)=([^&;]+)", re.I)


def mask_credentials(text: str) -> str:
    """Mask what looks like a credential, such as `token=…` or `Bearer …`."""
    return _IN_TEXT.sub(lambda found: found[found.lastindex or 0] + _STARS, text)


def mask_url(url: str) -> str:
    """A store's URL as it may be displayed."""
    spans = [found.span(1) for pattern in (URL_PASSWORD, _URL_OPTION) for found in pattern.finditer(url)]
    runs = itertools.groupby(range(len(url)), lambda at: any(start <= at < end for start, end in spans))
    return "".join(_STARS if is_secret else "".join(url[at] for at in run) for is_secret, run in runs)


def masker_for_url(url: str) -> Masker:
    """Masks whatever is secret in `url`, for the messages of a client that was given it."""
    secrets = [*URL_PASSWORD.findall(url), *_URL_OPTION.findall(url)]
    return Masker(dict.fromkeys([*secrets, *map(unquote, secrets)], _STARS), shortest=1)
