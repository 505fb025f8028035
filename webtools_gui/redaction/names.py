"""The one definition of a secret by its name: that of a variable, field, parameter, header or option.

The patterns match a name's words, in lower case and with one space between them. Page code gets
`SECRET_FIELD`, so they are valid in JavaScript too.
"""

import re
from enum import StrEnum
from functools import lru_cache


class Kind(StrEnum):
    """Also the name of a secret that nobody has named."""

    ONE_TIME_CODE = "ONE_TIME_CODE"
    CARD_CODE = "CARD_CODE"
    CARD_NUMBER = "CARD_NUMBER"
    PASSWORD = "PASSWORD"
    PIN = "PIN"
    API_KEY = "API_KEY"
    TOKEN = "TOKEN"
    SECRET = "SECRET"


TERMS = {
    Kind.ONE_TIME_CODE: (
        "one ?time ?(?:pass ?code|code|password|pin)|[th]?otp|2 ?fa|mfa|(?:verification|verify|authentication"
        "|authenticator|auth|two factor|sms|login|sign in|recovery|backup|[4-8] digit) code"
    ),
    Kind.CARD_CODE: "cv[vcn]|csc|security ?code|card ?(?:verification (?:value|number)|code)",
    Kind.CARD_NUMBER: "(?:credit|debit) ?card|(?:card|cc) ?(?:number|num|no)|kartennummer",
    Kind.PASSWORD: "pass ?(?:word|phrase|code)|passwd|pass|pwd|pw|passwort|kennwort|mot de passe|contraseña",
    Kind.PIN: "pin",
    Kind.API_KEY: (
        "(?:api|access|secret|private|signing|encryption|master|account|app|auth|admin|service|role"
        "|subscription|licen[sc]e) ?key"
    ),
    Kind.TOKEN: "token|jwt|bearer",
    Kind.SECRET: "secret|credentials?",
}
NUMERIC_KINDS = (Kind.ONE_TIME_CODE, Kind.CARD_CODE, Kind.CARD_NUMBER, Kind.PIN)
AUTOCOMPLETE = "(?:current|new)-password|one-time-code|cc-number|cc-csc"
"""The values of a field's `autocomplete` that mark it as secret."""

_AMBIGUOUS = (
    "key|auth|authorization|sig|signature|session|session ?id|sid|cookie|code|ticket|pat|dsn"
    "|[cx]srf|sesskey|wpnonce"
)
_HEADER_TERMS = r"access|auth\w*|bypass|cookie|\w*key|session\w*"
_ABOUT_A_SECRET = (
    "url|uri|endpoint|host|port|file|path|dir|folder|name|names|id|arn|type|count|limit|budget|usage|length"
    "|size|ttl|timeout|expiry|expires|enabled|required|mode|method|policy|header|prefix|pattern|regex|label"
    "|selector|locator|xpath|css|field|input|button|link|page|hint|prompt|placeholder|message|error|title"
    "|store|helper|provider|backend|command|rate|holder|brand|month|year|symbol|address|var|env"
)
_NOT_SECRET = (
    "public|publishable|site key|(?:page|next|continuation|pagination|sync|cursor|max|min|num|eos|bos|pad)"
    " ?token|(?:loyalty|library|membership|id|identity) card|(?:boarding|day|season|bus|first|second) pass"
)
_AFTER_A_LABEL = (
    r"\d+|digits?|code|number|confirm|confirmation|again|repeat|required|optional|input|field|box|element"
)
_LONGEST_NAME = 200

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z])(?=\d)")
_RUN_TOGETHER = r"(?:[a-z]+(?=passw|token|secret|apikey))?"  # as in PGPASSWORD


def _words(pattern: str) -> str:
    return f"(?:^| )(?:{pattern})(?= |$)"


def _terms(*kinds: Kind) -> str:
    return "|".join(TERMS[kind] for kind in kinds)


_KINDS = {kind: re.compile(_words(f"{_RUN_TOGETHER}(?:{terms})")) for kind, terms in TERMS.items()}
_EXCLUDED = re.compile(f"{_words(_NOT_SECRET)}| (?:{_ABOUT_A_SECRET})$")
_ENDS_AMBIGUOUSLY = re.compile(rf"{_words(_AMBIGUOUS)}(?: \d+)?$")
_IN_HEADER = re.compile(_words(_HEADER_TERMS))
_ANY_TERM = re.compile(_terms(*Kind))

# A label is a phrase. "Code sent to your phone" goes on after its term, and "Secret recipes" is no secret.
_OTHER_FIELD = "search|filter|forgot|forgotten|reset your|name|holder|expiry|expiration"
SECRET_FIELD = (
    f"^(?!.*{_words(f'{_NOT_SECRET}|{_OTHER_FIELD}')})"
    f".*(?:{_words(_terms(Kind.ONE_TIME_CODE, Kind.CARD_CODE))}"
    f"|{_words(f'{_RUN_TOGETHER}(?:{_terms(*Kind)})')}(?: (?:{_AFTER_A_LABEL}))*$)"
)
_SECRET_FIELD = re.compile(SECRET_FIELD)


def words_of(name: str) -> str:
    """`apiKey2` and `API_KEY_2` are both "api key 2"."""
    return _WORD_BREAK.sub(" ", name[:_LONGEST_NAME]).strip().lower()


@lru_cache(maxsize=4096)
def kind_of(name: str) -> Kind | None:
    """What a variable or a parameter of this name holds. `TOKEN_URL` and `nextPageToken` hold no secret."""
    return None if _EXCLUDED.search(words_of(name)) else kind_mentioned(name)


def kind_mentioned(text: str) -> Kind | None:
    """The first kind that a short text has a term for."""
    words = words_of(text)
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(words)), None)


def kind_of_field(*names: str | None) -> Kind | None:
    """What a field holds, by its label, placeholder, name or id."""
    return next(
        (kind_mentioned(name) for name in names if name and _SECRET_FIELD.match(words_of(name))), None
    )


@lru_cache(maxsize=4096)
def is_ambiguous(name: str) -> bool:
    """Whether only the value can tell, as with `key` and `code`."""
    words = words_of(name)
    return bool(_ENDS_AMBIGUOUSLY.search(words)) and not re.search(_words(_NOT_SECRET), words)


def is_secret_header(name: str) -> bool:
    return bool(kind_mentioned(name) or _IN_HEADER.search(words_of(name)))


def is_term(text: str) -> bool:
    """Whether a text only names a secret, as the label "Password" does."""
    return bool(_ANY_TERM.fullmatch(" ".join(text.lower().replace("_", " ").strip(" :*").split())))


def as_secret_name(name: str) -> str:
    """A name that a placeholder and a variable can have."""
    return re.sub(r"\W", "_", name, flags=re.ASCII).upper()
