"""The ways in which URLs, HTML, JSON and source code write a text, in any order on top of each other.

Encoders leave ASCII letters and digits alone. They write any other character with signs (`%`, `&`, `#`, `;`
and a backslash), which the next encoder writes in its own way. So each sign has a pattern too.
"""

import re
from functools import cache
from html.entities import html5

_MOST_BACKSLASHES = 32  # Each layer of JSON doubles them. With no bound, a run of them takes quadratic time.
_PIECES = re.compile(r"[A-Za-z0-9]+|\\+| +|.", re.DOTALL)
_ESCAPE_LETTERS = {"\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t"}


def _either(*patterns: str) -> str:
    return f"(?:{'|'.join(dict.fromkeys(filter(None, patterns)))})"


def _hex(number: int, digits: int = 2) -> str:
    return re.sub("[a-f]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", f"{number:0{digits}x}")


def _in_url(character: str) -> str:
    """As it is, or percent-encoded any number of times. A page with no charset sends Windows-1252."""
    encodings = character.encode(errors="surrogatepass"), character.encode("cp1252", "ignore")
    return _either(
        *("".join(f"%(?:25)*{_hex(byte)}" for byte in each) for each in encodings), re.escape(character)
    )


_BACKSLASH, _HASH, _SEMICOLON = map(_in_url, "\\#;")
_ESCAPE = f"{_BACKSLASH}{{1,{_MOST_BACKSLASHES}}}"
_AMPERSAND = f"(?:{_ESCAPE}u0026|(?:{_ESCAPE})?{_in_url('&')})(?:(?:amp|{_HASH}0*38|{_HASH}x26){_SEMICOLON})*"
_NOT_AMID_BACKSLASHES = r"(?!(?<=\\)\\)"


def _in_html(character: str) -> str:
    names = [name[:-1] for name, meaning in html5.items() if meaning == character and name.endswith(";")]
    number = f"{_HASH}(?:0*{ord(character)}|[xX]0*{_hex(ord(character), 1)})"
    return _AMPERSAND + _either(*names, number) + _SEMICOLON


def _in_code(character: str) -> str:
    """The escapes of JSON, JavaScript and Python."""
    units = character.encode("utf-16-be", "surrogatepass")
    return _ESCAPE + _either(
        _ESCAPE.join(f"u{_hex(int.from_bytes(units[at : at + 2]), 4)}" for at in range(0, len(units), 2)),
        _ESCAPE.join(f"x{_hex(byte)}" for byte in character.encode(errors="surrogatepass")),
        f"x{_hex(ord(character))}" if ord(character) < 0x100 else f"U{_hex(ord(character), 8)}",
        _ESCAPE_LETTERS.get(character, ""),
    )


@cache
def any_spelling(character: str) -> str:
    if character == "&":
        return _AMPERSAND
    plain = f"(?:{_ESCAPE})?{_in_url(character)}"
    plus = any_spelling("+") if character == " " else ""
    return _either(_in_code(character), _in_html(character), plain, plus)


def _pattern_of_piece(piece: str) -> str:
    if piece.isascii() and piece.isalnum():
        return piece
    if piece[0] == "\\":
        return f"{_BACKSLASH}{{{len(piece)},{len(piece) * _MOST_BACKSLASHES}}}"
    # A page shows a run of spaces as one.
    return any_spelling(piece[0]) + (f"{{1,{len(piece)}}}" if piece[1:] else "")


def pattern_of(text: str) -> str:
    """Matches each spelling of `text`. It has no capturing group, and is valid in JavaScript too."""
    start = "" if text[:1].isalnum() else _NOT_AMID_BACKSLASHES
    return start + "".join(map(_pattern_of_piece, _PIECES.findall(text)))


def constant_parts(text: str) -> list[str]:
    """The parts that all spellings share, longest first."""
    return sorted(dict.fromkeys(re.split("[^A-Za-z0-9]", text)), key=len, reverse=True)
