"""Finding the secrets that a program's source spells out, in Python, JavaScript and their like."""

import re
from collections.abc import Iterator

from webtools_gui.redaction.finding import Found, secrets_in_text
from webtools_gui.redaction.names import NUMERIC_KINDS, Kind, is_term, kind_mentioned, kind_of, kind_of_field
from webtools_gui.redaction.shapes import is_like_a_password, is_plausible, kind_of_pair

_TOKEN = re.compile(
    r"(?P<quote>\"{3}|'{3}|`)(?P<long>.{0,20000}?)(?:(?P=quote)|(?<=.{20000})|\Z)"
    r"""|"(?P<double>(?:[^"\\\n]|\\.)*+)"?|'(?P<single>(?:[^'\\\n]|\\.)*+)'?"""
    r"|(?<![^\s;])(?:#|//)(?P<comment>[^\n]*)"
    r"|(?<![\w.])(?P<number>\d{3,19})(?![\w.])",
    re.DOTALL,
)
_MOST_IN_A_FILE = 200
_CONTEXT = 240
_OPENING = r"\s*[bfru]{0,2}$"
_ASSIGNED = re.compile(
    r"""(?<![\w-])([\w-]++)["']?[\])]?\s*+(?::\s*+[\w.\[\]| ]{1,40}?\s*+)?(?:[:=]=?=?|=>|\|\||\?\?|\bor\b)"""
    rf"(?:\s*+\w*(?:Secret\w*)?\()?{_OPENING}"
)
_DEFAULT = re.compile(
    rf"""(?:env|get|setdefault|option|argument)\w*\(\s*["']([\w-]+)["'],(?:\s*default=)?{_OPENING}"""
)
_TYPED = re.compile(
    r"\b(?:fill|type|send_?keys|press_?sequentially|insert_?text|set_?value)\("
    rf"""(?:\s*(?P<selector>"[^"]*"|'[^']*'|[\w.]+)\s*,)?{_OPENING}""",
    re.IGNORECASE,
)
_SECOND_OF_LOGIN = re.compile(
    rf"(?:auth|log_?in|sign_?in|cred)\w*\s*=?\s*[(\[](?:[^,()\n]*,){{1,2}}{_OPENING}", re.IGNORECASE
)
_STRING_OR_NAME = re.compile(r""""([^"]*)"|'([^']*)'|(\w+)(?=\)*\.\s*$)""")
_SELECTOR = re.compile(r"[#.][A-Za-z][\w-]*|.*\[[@\w-]+[*^$]?=.*|[A-Z]+(?:_[A-Z]+)+|[a-z]+[#.][a-z_-]+|.* .*")
_SHORTEST_UNCOMMON_WORD = 6


def secrets_in_source(source: str) -> list[Found]:
    """Those that can be masked wherever they stand."""
    return list(dict.fromkeys(_secrets_in(source)))[:_MOST_IN_A_FILE]


def _secrets_in(source: str) -> Iterator[Found]:
    for token, kind in _tokens(source):
        text = token[token.lastgroup or 0]
        if kind and not _is_common_word(text):
            yield kind, re.sub(r"""\\([\\"'])""", r"\1", text)
        elif token.lastgroup != "number" or len(text) > 12:
            found = secrets_in_text(
                text.replace("\\n", "\n").replace('\\"', '"'), is_instruction=token.lastgroup != "comment"
            )
            yield from ((name, value) for name, value in found if _is_worth_masking(name, value))


def without_common_passwords(source: str) -> str:
    """With stars for a password such as `admin`, which would be masked all over a run if it were learnt."""
    pieces, done = [], 0
    for token, kind in _tokens(source):
        if kind and _is_common_word(token[group := token.lastgroup or 0]):
            pieces += [source[done : token.start(group)], "***"]
            done = token.end(group)
    return "".join([*pieces, source[done:]])


def _tokens(source: str) -> Iterator[tuple[re.Match[str], Kind | None]]:
    """Each string, comment and long number, with the kind of secret that the code before it makes it."""
    for token in _TOKEN.finditer(source):
        before, text = source[max(0, token.start() - _CONTEXT) : token.start()], token[token.lastgroup or 0]
        kind = None if token.lastgroup == "comment" or len(text) < 3 else _kind_after(before, text)
        is_count = token.lastgroup == "number" and kind not in NUMERIC_KINDS
        # A selector, a variable's name or a message that is about a secret is none.
        is_about = kind and _SELECTOR.fullmatch(text) and kind_mentioned(text)
        yield token, None if is_count or is_about else kind


def _kind_after(before: str, value: str) -> Kind | None:
    if typed := _TYPED.search(before):
        statement = re.split(r";|\n(?!\s*\.)", before[: typed.start()])[-1]
        names = [each[each.lastindex or 0] for each in _STRING_OR_NAME.finditer(statement)]
        names = [typed["selector"]] if typed["selector"] else names[-2:]
        kind = kind_of_field(*names)
        return kind if kind and is_plausible(kind, value) else None
    if named := _DEFAULT.search(before) or _ASSIGNED.search(before[-120:]):
        return kind_of_pair(named[1], value) if kind_of(named[1]) or " " not in value else None
    return Kind.PASSWORD if is_like_a_password(value) and _SECOND_OF_LOGIN.search(before) else None


def _is_common_word(text: str) -> bool:
    return text.isalpha() and len(text) < _SHORTEST_UNCOMMON_WORD


def _is_worth_masking(name: str, value: str) -> bool:
    is_prose = name == Kind.PASSWORD and (not is_plausible(Kind.PASSWORD, value) or _is_common_word(value))
    return not (is_prose or is_term(value))
