"""Stars for credentials that are known by where they stand, in text that nothing is restored from."""

import itertools
import re
from collections.abc import Iterable
from urllib.parse import unquote

from webtools_gui.redaction.finding import assignments_in, secrets_in_address
from webtools_gui.redaction.masker import Masker
from webtools_gui.redaction.names import is_ambiguous, kind_of, words_of
from webtools_gui.redaction.shapes import is_random, shaped_secrets

_STARS = "***"
_AFTER_A_SCHEME = re.compile(r"(\b(?:Bearer|Basic) )[\w.+/=~-]{8,}|(://)[^/@\s]+(?=@)", re.IGNORECASE)
# Greedy, because a password that was not percent-encoded may hold any character.
URL_PASSWORD = re.compile(r"^(?!(?:file|sqlite):)(?:[\w+]+:/+)?+(?:[^:@/]*:)?(.+)@", re.I | re.S)
_URL_OPTION = re.compile(r"[?&;](\w+)=([^&;]+)")
_OPTION_WITH_SECRETS = "authmechanismproperties"  # MongoDB's, which may hold a session token


def mask_credentials(text: str) -> str:
    """Mask what looks like a credential, such as `token=…`, `Bearer …` or a provider's key."""
    text = _AFTER_A_SCHEME.sub(lambda found: found[found.lastindex or 0] + _STARS, text)
    spans = [
        (start, end) for name, start, end in assignments_in(text) if _is_credential(name, text[start:end])
    ]
    text = _starred(text, spans)
    found = [value for _, value in (*secrets_in_address(text), *shaped_secrets(text))]
    return Masker(dict.fromkeys(found, _STARS)).mask(text) if found else text


def mask_url(url: str) -> str:
    """A store's URL as it may be displayed."""
    spans = _secret_spans(url)
    runs = itertools.groupby(range(len(url)), lambda at: any(start <= at < end for start, end in spans))
    return "".join(_STARS if is_secret else "".join(url[at] for at in run) for is_secret, run in runs)


def masker_for_url(url: str) -> Masker:
    """Masks whatever is secret in `url`, for the messages of a client that was given it."""
    secrets = [url[start:end] for start, end in _secret_spans(url)]
    return Masker(dict.fromkeys([*secrets, *map(unquote, secrets)], _STARS), shortest=1)


def _is_credential(name: str, value: str) -> bool:
    if "{{secret:" in value:
        return False
    return is_random(value) if words_of(name).endswith(("code", "ticket")) and not kind_of(name) else True


def _starred(text: str, spans: Iterable[tuple[int, int]]) -> str:
    edges = [0, *itertools.chain.from_iterable(spans), len(text)]
    return _STARS.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _secret_spans(url: str) -> list[tuple[int, int]]:
    options = (
        found.span(2)
        for found in _URL_OPTION.finditer(url)
        if kind_of(found[1]) or is_ambiguous(found[1]) or found[1].lower() == _OPTION_WITH_SECRETS
    )
    return [*(found.span(1) for found in URL_PASSWORD.finditer(url)), *options]
