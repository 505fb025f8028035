"""Finding secrets in text: in a sentence, an address, a command line or a program's output."""

import itertools
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from webtools_gui.model.access import is_setting, without_scheme
from webtools_gui.model.operation import headers_in
from webtools_gui.redaction.names import (
    NUMERIC_KINDS,
    TERMS,
    Kind,
    as_secret_name,
    is_ambiguous,
    is_secret_header,
    kind_of,
    words_of,
)
from webtools_gui.redaction.shapes import (
    is_like_a_password,
    is_plausible,
    is_random,
    kind_of_pair,
    shaped_secrets,
)

Found = tuple[str, str]
"""A name for a secret, and its value."""

_TERM = re.compile(
    r"(?<![\w=#.-])(?<!=[\"'])(?:"
    + "|".join(f"(?P<{kind}>{terms.replace(' ', '[ -]')})" for kind, terms in TERMS.items())
    + r")(?:\s+(?:is|code|number)\b){0,2}(?![\w-])",
    re.IGNORECASE,
)
_WHOSE = re.compile(r" (?:for|of)(?: [\w@.-]{1,60}+){1,3}?(?: is\b|(?<!user)(?<!account)(?=: ))")
"""As in "the password for Ada is". After "for user:" comes a name."""
_BOLD_LABEL_END = re.compile(r"\*\*(?=:)|(?<=:)\*\*(?=\s)")
_CODE_BEFORE_ITS_TERM = re.compile(
    rf"(?<![\w.])(\d{{4,8}}) is your (?:\w{{1,30}} )?(?:{TERMS[Kind.ONE_TIME_CODE]})\b", re.IGNORECASE
)
_AFTER_A_TERM = re.compile(
    r"""\s*+[:=]?\s*+ (?:"(?P<double>[^"\n]{1,200})" | “([^”\n]{1,200})” | `([^`\n]{1,200})`)
      | [\s:=]++ '([^'\n]{1,200})'
      | (?:\s*+(?P<sign>[:=])\s*+ | \s++) (?P<bare>\S{1,4096}?) (?=[.,;]?(?:\s|$))""",
    re.VERBOSE,
)
_DIGITS_AFTER_A_TERM = re.compile(r"""[\s:="'`]{1,6}(\d{4}(?:[ -]?\d{3,6}){2,4}|\d{3,10})(?![\w-])""")
_ASSIGNMENT = re.compile(r"""(?<![\w.-])([\w.-]{1,80}+)\\?["']?[ \t]?[=:][ \t]?(?:\\?(["']))?""")
_BARE_VALUE = re.compile(r"""(?:[^&\s"',;#<>\\]|\\/)+""")
_QUOTED_VALUE = re.compile(r"""[^"'\n\\]{1,4096}+(?=\\?["'])""")
_PARAMETER = re.compile(r"[?&#;]([\w.\[\]-]{1,80}+)=([^?&#;\s\"'<>]*+)")
_ADDRESS = re.compile(r"https?://[^\s\"'<>`\\]+")
_LOGIN = re.compile(r"://[^/?#:@\s]*+:([^/?#@\s]++)@")
_LOGIN_PAIR = re.compile(
    r"""(?<![\w-])(?:-u|--(?:\w{1,20}-)?(?:user|auth|credentials)|credentials(?: are)?)[ =:]{1,3}["']?"""
    r"""[\w.@+-]{1,80}+(?::| / )([^\s"']{1,200}?)(?=[.,;]?(?:[\s"']|$))""",
    re.IGNORECASE,
)
_AUTHORIZATION = re.compile(r"\b(?:Bearer|Basic) ([\w.+/=~-]{8,})")
_SIGN_IN_ADDRESS = re.compile(r"auth|callback|verif|reset|log-?in|sign-?in|magic|sso|[?&#]state=", re.I)
_SHORTEST_CODE = 6


def secrets_in_prose(text: str, *, is_instruction: bool = True) -> Iterator[Found]:
    """What follows a term such as "password".

    An instruction's password is in quotes, comes after a colon, or has a digit or a sign. Other text may be
    a page's, such as "Password: required", so there it has to look like one.
    """
    text = _BOLD_LABEL_END.sub("", text)
    yield from ((Kind.ONE_TIME_CODE, each) for each in _CODE_BEFORE_ITS_TERM.findall(text))
    for term in _TERM.finditer(text):
        kind, whose = Kind(term.lastgroup or ""), _WHOSE.match(text, term.end())
        end = (whose or term).end()
        if kind in NUMERIC_KINDS:
            digits = _DIGITS_AFTER_A_TERM.match(text, end)
            if digits and is_plausible(kind, digits[1]):
                yield kind, digits[1]
        elif (found := _AFTER_A_TERM.match(text, end)) and "{{" not in found[0]:
            value = found[found.lastindex or 0]
            is_marked = found["sign"] or not found["bare"]
            if kind is not Kind.PASSWORD:
                is_secret = (
                    is_plausible(kind, value) and is_random(value) and not re.search(r"[\s(\[]", value)
                )
            # "Pass" is a verb too.
            elif is_instruction and not whose and words_of(term[0]) not in ("pass", "pass is"):
                is_secret = bool(is_marked or re.search(r"[\d_@#$%&*+-]", value))
            else:
                is_markup = re.search(r"[=<>()\[\]{}]", value)
                is_secret = is_like_a_password(value) and is_plausible(kind, value) and not is_markup
            if is_secret:
                yield kind, value


def secrets_in_address(address: str) -> Iterator[Found]:
    """Those in its query and fragment, as they are spelled there, and in any address that these hold."""
    for name, value in _PARAMETER.findall(address):
        plain = unquote(value)
        is_code = name.lower() == "code" and len(plain) >= _SHORTEST_CODE and "{{" not in plain
        if is_code and (is_random(plain) or _SIGN_IN_ADDRESS.search(address)):
            yield "CODE", value
        elif kind := kind_of_pair(name, plain) or next(
            (kind for kind, key in shaped_secrets(plain) if key == plain), None
        ):
            yield kind, value
        elif plain != value and "=" in plain:
            yield from (
                (kind, inner)
                for name, inner in _PARAMETER.findall(plain)
                if (kind := kind_of_pair(name, inner))
            )


def secrets_in_text(text: str, *, is_instruction: bool = False) -> Iterator[Found]:
    """All that a goal, a prompt, a string of a program or its output gives away."""
    yield from secrets_in_prose(text, is_instruction=is_instruction)
    yield from shaped_secrets(text)
    for address in _ADDRESS.findall(text):
        yield from secrets_in_address(address.rstrip(".,)"))
    yield from ((Kind.PASSWORD, each) for each in _LOGIN.findall(text) if is_plausible(Kind.PASSWORD, each))
    yield from _passwords_in_pairs(text)
    yield from ((Kind.TOKEN, each) for each in _AUTHORIZATION.findall(text) if is_random(each))
    for name, start, end in assignments_in(text):
        value, kind = text[start:end], kind_of(name)
        if kind and is_plausible(kind, value) and not re.search(r"[\s()\[\]]", value):
            is_password = kind is Kind.PASSWORD and is_like_a_password(value)
            if is_password or kind in NUMERIC_KINDS or is_random(value):
                yield kind, value


def secrets_in_headers(lines: str | None) -> Iterator[Found]:
    """Those in the Value of a SetHeaders. A scheme such as `Bearer` is no part of one."""
    for name, value in headers_in(lines).items():
        if is_secret_header(name) and value and not is_setting(name, value):
            yield as_secret_name(name), without_scheme(value)
        else:
            yield from shaped_secrets(value)


def secrets_in_command(command: Sequence[str]) -> Iterator[Found]:
    """The values of options such as `--password`, and of variables that are set on the line."""
    pairs = [pair for pair in itertools.pairwise(command) if pair[0][:1] == "-" and pair[1][:1] != "-"]
    for name, value in (*pairs, *(word.partition("=")[::2] for word in command)):
        if re.fullmatch(r"[\w.-]+", name) and (kind := kind_of_pair(name, value)):
            yield kind, value
    yield from _passwords_in_pairs(" ".join(command))


def _passwords_in_pairs(text: str) -> Iterator[Found]:
    """As in `-u ada:hunter2`. It must look like one, since `-u 1000:1000` names a user and a group."""
    for each in _LOGIN_PAIR.findall(text):
        if is_like_a_password(each) and is_plausible(Kind.PASSWORD, each):
            yield Kind.PASSWORD, each


def assignments_in(text: str) -> Iterator[tuple[str, int, int]]:
    """Each `name=value` and `"name": "value"` whose name may be a secret's, with the value's span."""
    done = 0
    for found in _ASSIGNMENT.finditer(text):
        if found.start() >= done and (kind_of(found[1]) or is_ambiguous(found[1])):
            quoted = _QUOTED_VALUE.match(text, found.end()) if found[2] else None
            if value := quoted or _BARE_VALUE.match(text, found.end()):
                done = value.end()
                yield found[1], *value.span()
