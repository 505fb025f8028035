"""Secrets inside base64, which is decoded to be searched, since any other encoding may lie under it.

The groups of characters that hold a secret become, for example, `base64(s:{{secret:NAME}})`. That can be
encoded again, so a token with a secret in it still works when a run's state is restored.
"""

import base64
import re
from collections.abc import Callable
from urllib.parse import quote, unquote

from webtools_gui.model.placeholders import SECRET
from webtools_gui.redaction.spellings import any_spelling

_SIGNS = {"base64": ("+", "/"), "base64url": ("-", "_"), "base64query": ("%2B", "%2F")}
"""How each kind writes the last two characters of its alphabet."""
_PLUS, _SLASH = any_spelling("+"), any_spelling("/")
_SIGN = re.compile(rf"(?P<plus>{_PLUS}|-)|{_SLASH}|_")
_CHARACTER = re.compile(rf"[A-Za-z0-9_-]|{_PLUS}|{_SLASH}")
_PLACEHOLDER = re.compile(rb"(\{\{secret:\w+\}\})")
_UNPRINTABLE = bytes([*range(32), *range(127, 256)])

RUN = rf"[A-Za-z0-9_+/-](?:[A-Za-z0-9_+/-]++|(?=[%&\\])(?:{_PLUS}|{_SLASH}))*+"
IMAGE = r"(?<![\w+/])(?:\\?/9j\\?/[24]|_9j_[24]|iVBORw0KGg|R0lGOD|UklGR)(?:[\w+/-]++|\\/)*+"
"""A JPEG, PNG, GIF or WebP, in which a short secret stands only by chance."""
OPENING = rf"(?:{'|'.join(_SIGNS)})\("
STAND_IN = re.compile(
    rf"({'|'.join(_SIGNS)})\(([\w%.~:-]*+(?:\{{\{{secret:\w+\}}\}}[\w%.~:-]*+)++)\)", re.ASCII
)


def cores_of(data: bytes) -> list[str]:
    """For each of its three alignments, the characters that `data` alone decides."""
    return [
        base64.b64encode(bytes(shift) + data).decode()[-(-shift * 8 // 6) : (shift + len(data)) * 8 // 6]
        for shift in range(3)
    ]


def clues_of(constant: str) -> list[str]:
    """Whatever holds `constant` in base64 holds one of these, however its signs are written."""
    return [max(re.split("[+/]", core), key=len) for core in cores_of(constant.encode())]


def mask_run(run: str, mask: Callable[[str, bool], str], charsets: tuple[str, ...]) -> str:
    """`mask` gets what the run decodes to, and whether that looks like text and not like chance."""
    plain = _SIGN.sub(lambda sign: "+" if sign["plus"] else "/", run)
    found: list[tuple[int, int, bytes]] = []
    for shift in range(4):  # Other letters may stand right before it, as in a path.
        usable = len(plain) - ((len(plain) - shift) % 4 == 1)
        data = base64.b64decode(plain[shift:usable] + "==")
        is_text = 3 * len(data.translate(None, _UNPRINTABLE)) >= 2 * len(data)
        for charset in charsets:
            text = data.decode(charset, "surrogateescape")
            if (masked := mask(text, is_text)) != text:
                start, end, inside = _difference(data, masked.encode(charset, "surrogateescape"))
                found.append((shift + _length(start), shift + _length(end), inside))
                break
    if not found:
        return run
    characters, pieces, done = _CHARACTER.findall(run), [], 0
    for start, end, inside in sorted(found):
        # One that spans another holds that one's secret as bytes that nothing would mask.
        is_alone = sum(start < last and first < end for first, last, _ in found) == 1
        inside = inside if is_alone else b"".join(_PLACEHOLDER.findall(inside))
        pieces += [*characters[done:start], f"{_kind_of(run)}({_quoted(inside)})"]
        done = max(done, end)
    return "".join(pieces + characters[done:])


def fill_stand_ins(text: str, fill: Callable[[str], str]) -> str:
    """Encode each stand-in again, if `fill` knows its secrets."""

    def encoded(found: re.Match[str]) -> str:
        inside = fill(unquote(found[2], errors="surrogateescape"))
        if SECRET.search(inside):
            return found[0]
        plus, slash = _SIGNS[found[1]]
        plain = base64.b64encode(inside.encode(errors="surrogateescape")).decode().rstrip("=")
        return plain.replace("+", plus).replace("/", slash)

    return STAND_IN.sub(encoded, text)


def _length(size: int) -> int:
    """The characters that so many bytes take, without padding."""
    return -(-size * 4 // 3)


def _difference(data: bytes, masked: bytes) -> tuple[int, int, bytes]:
    """Where the groups of three bytes that differ start and end, and what has taken their place."""
    # A secret may begin or end as its stand-in does, which is to stay whole.
    start = _shared_start(data, masked.partition(b"{{")[0].partition(b"base64")[0]) // 3 * 3
    after = masked[start:].rpartition(b"}}")[2].rpartition(b")")[2]
    same_end = _shared_start(data[start:][::-1], after[::-1])
    end = min(len(data), -(-(len(data) - same_end) // 3) * 3)
    return start, end, masked[start : len(masked) - (len(data) - end)]


def _shared_start(one: bytes, other: bytes) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (first, second) in pairs if first != second), min(len(one), len(other)))


def _kind_of(run: str) -> str:
    return "base64query" if "%" in run else "base64url" if re.search("[_-]", run) else "base64"


def _quoted(data: bytes) -> str:
    pieces = _PLACEHOLDER.split(data)
    return "".join(piece.decode() if at % 2 else quote(piece, safe=":") for at, piece in enumerate(pieces))
