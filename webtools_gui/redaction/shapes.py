"""Secrets that are known by their value: providers' keys, card numbers and random text."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from webtools_gui.redaction.names import NUMERIC_KINDS, Kind, is_ambiguous, is_term, kind_of

_CANDIDATE = re.compile(r"(?<![\w.-])[\w.-]{20,4096}+(?![\w.-])", re.ASCII)
_ESCAPE = re.compile(r"\\[nrt]|%[0-9A-F]{2}")
_NEWER_KEYS = re.compile(
    r"(?:sk-|[sr]k_(?:test|live)_|whsec_|github_pat_|AIza|ya29\.|gsk_|xai-|hf_|pplx-|npm_|bu_|bb_live_)[\w-]{16}"
)
"""Those that detect-secrets lacks, most of them model providers'."""
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----((?:[\w+/=\s]|\\[nr]){40,8192}+)")
_CARD = re.compile(
    r"(?<![\w.-])\d{4}(?:[ -]?\d{4}){3}(?![\w-])|(?<![\w.-])3\d{3}[ -]?\d{6}[ -]?\d{4,5}(?![\w-])"
)
_ISSUED_CARD = re.compile(r"(?:4\d|5[1-5]|2[2-7]|6[025]|35)\d{14}|3[47]\d{13}|3[068]\d{12}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_AUTHENTICATOR_SEED = re.compile(r"[A-Z2-7]{16,}=*|(?=.*\d)(?:[A-Za-z2-7]{4} ){3,}[A-Za-z2-7]{4}")
"""Base32, whole or in the groups in which a site shows it."""
_HASH_OR_FILE = re.compile(r"[\da-f-]+|.*\.[a-z][a-z\d]{1,4}")
_CAMEL_CASE = re.compile(r"[A-Za-z][a-z]+(?:[A-Z][a-z]+)+")
_RANDOM_PIECE = re.compile(r"(?=.*[a-z])(?=.*\d.*[A-Za-z]|.+[A-Z].*[A-Z]).{6,}|(?=.*\d)(?=.*[A-Za-z]).{20,}")
_STAND_INS = re.compile(
    r"true|false|yes|none|null|nil|undefined|empty|unset|dummy|test|example|string|required|optional|missing"
    r"|invalid|incorrect|wrong|hidden|redacted|include|omit|same-origin|not[-_ ]?needed|ollama|replayed"
    r"|(.)\1*(?<!\d)|<.*>|\$\{?[A-Z_]+\}?|.*\{\{.*|.*\{[\w.\[\]'\"()]*\}.*",
    re.I | re.S,
)
_ADDRESS_OR_PATH = re.compile(r"\w+://.*|[^@\s]+@[\w-]+(?:\.[\w-]+)+|(?:~|\.{0,2}|\w:)[/\\][\w ./\\-]*\.\w+")
_SHORTEST = {Kind.PASSWORD: 4, Kind.API_KEY: 6, Kind.TOKEN: 6, Kind.SECRET: 6}
_LONGEST = 8192
_LONGEST_WORD = 11


def shaped_secrets(text: str) -> Iterator[tuple[Kind, str]]:
    """The keys and card numbers in a text."""
    text = _ESCAPE.sub(lambda found: "\n" if found[0][0] == "\\" else " ", text)
    for found in _CANDIDATE.finditer(text):
        if kind := _kind_of_key(candidate := found[0].strip(".")):
            yield kind, candidate
    for body in _PRIVATE_KEY.findall(text):
        yield from ((Kind.API_KEY, line) for line in body.split() if len(line) >= 16)
    yield from ((Kind.CARD_NUMBER, each) for each in _CARD.findall(text) if card_digits(each))


def card_digits(text: str) -> str | None:
    """The digits of a payment card's number, or None if an issuer's prefix or the check digit is wrong."""
    digits = text.replace(" ", "").replace("-", "")
    if not _ISSUED_CARD.fullmatch(digits):
        return None
    total = sum(sum(divmod(int(digit) * (1 + at % 2), 10)) for at, digit in enumerate(reversed(digits)))
    return None if total % 10 else digits


def is_random(value: str) -> bool:
    """Whether a value looks generated, unlike `SKU-2024-XL`, `blue-widget-2` and `sortByName`."""
    pieces = [piece for piece in re.split(r"[\W_]", value[:200]) if not _CAMEL_CASE.fullmatch(piece)]
    return len(value) >= 10 and bool(_UUID.fullmatch(value) or any(map(_RANDOM_PIECE.match, pieces)))


def is_like_a_password(value: str) -> bool:
    """One word with a small letter, and a digit or a sign."""
    is_mixed = re.search("[a-z]", value) and re.search(r"[\d!#$%^&*@]", value)
    return bool(is_mixed and re.fullmatch(r"\S{6,200}", value) and not _ADDRESS_OR_PATH.fullmatch(value))


def is_plausible(kind: Kind, value: str) -> bool:
    """Whether a value can be a secret of this kind, and is no flag, path, template or stand-in."""
    if len(value) > _LONGEST or _STAND_INS.fullmatch(value) or is_term(value):
        return False
    if kind in NUMERIC_KINDS:
        digits = r"[\d -]{12,23}" if kind is Kind.CARD_NUMBER else r"\d{3,10}|\d{3}[ -]\d{3}"
        is_seed = kind is Kind.ONE_TIME_CODE and bool(_AUTHENTICATOR_SEED.fullmatch(value))
        return is_seed or bool(re.fullmatch(digits, value)) or is_random(value)
    if len(value.strip()) < _SHORTEST[kind] or _ADDRESS_OR_PATH.fullmatch(value):
        return False
    is_word = (
        value.isalpha()
        and len(value) <= _LONGEST_WORD
        and value[1:] in (value[1:].lower(), value[1:].upper())
    )
    return kind is Kind.PASSWORD or not is_word


def kind_of_pair(name: str, value: str) -> Kind | None:
    """The kind of secret that a name and its value are, if they are one."""
    if kind := kind_of(name):
        return kind if is_plausible(kind, value) else None
    return Kind.TOKEN if is_ambiguous(name) and is_plausible(Kind.TOKEN, value) and is_random(value) else None


@lru_cache(maxsize=1024)
def _kind_of_key(candidate: str) -> Kind | None:
    if not re.search(r"[\dA-Z]", candidate):
        return None
    if _NEWER_KEYS.match(candidate):
        return Kind.API_KEY
    # The library is slow to import, and a hash, a file's name or a constant's is no reason to.
    if _HASH_OR_FILE.fullmatch(candidate):
        return None
    if is_random(candidate) or (candidate.isalnum() and candidate.isupper()):
        return next((kind for kind, pattern in _library_patterns() if pattern.match(candidate)), None)
    return None


@cache
def _library_patterns() -> list[tuple[Kind, re.Pattern[str]]]:
    """Only its patterns are used: its scanner reads files, and can send a key away to verify it."""
    from detect_secrets.plugins import (
        aws,
        discord,
        github_token,
        gitlab_token,
        jwt,
        mailchimp,
        openai,
        pypi_token,
        sendgrid,
        slack,
        square_oauth,
        stripe,
        twilio,
    )

    detectors = {
        Kind.API_KEY: [
            aws.AWSKeyDetector(),
            mailchimp.MailchimpDetector(),
            openai.OpenAIDetector(),
            sendgrid.SendGridDetector(),
            square_oauth.SquareOAuthDetector(),
            stripe.StripeDetector(),
            twilio.TwilioKeyDetector(),
        ],
        Kind.TOKEN: [
            discord.DiscordBotTokenDetector(),
            github_token.GitHubTokenDetector(),
            gitlab_token.GitLabTokenDetector(),
            jwt.JwtTokenDetector(),
            pypi_token.PypiTokenDetector(),
            slack.SlackDetector(),
        ],
    }
    return [
        (kind, pattern) for kind, group in detectors.items() for each in group for pattern in each.denylist
    ]
