"""Small text helpers for the lines that people and models read."""

import json
import re
from bisect import bisect_left
from itertools import accumulate
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The first screen uses this module before pydantic is loaded.
    from pydantic import ValidationError

_NOT_IN_NUMBER = r"(?!(?<=\d)(?:[.,](?!00?\b))?\d|(?<=\d[.,])\d)"


class StrippedText:
    """A text with spans cut out of it, which knows where the rest stood."""

    def __init__(self, whole: str, cuts: list[tuple[int, int]]) -> None:
        edges = [0, *(edge for cut in cuts for edge in cut), len(whole)]
        kept = [whole[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        self.text = "".join(kept)
        self._seams = list(accumulate(map(len, kept[:-1])))
        self._removed = [0, *accumulate(end - start for start, end in cuts)]
        self._length = len(whole)

    def place_of(self, offset: int) -> int:
        """The offset in the whole text. What was cut out goes with what follows it."""
        if offset == len(self.text):
            return self._length
        return offset + self._removed[bisect_left(self._seams, offset)]


def shorten(text: str, limit: int) -> str:
    """Put `text` on one line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def has_words(shown: str, wanted: str) -> bool:
    """Return whether a check finds `wanted` in a page's words. $2 is in $2.00, but not in $25 or $2.50."""
    shown, wanted = _comparable(shown), _comparable(wanted).replace("^", "")
    if wanted not in shown.replace("^", ""):  # A check that waits asks often, and the pattern is slow.
        return False
    words = r"\^?".join(map(re.escape, wanted))
    return re.search(_NOT_IN_NUMBER + words + _NOT_IN_NUMBER, shown) is not None


def _comparable(text: str) -> str:
    """Of the marks of raised and struck text, only one between digits stays: a number may end there."""
    marked = re.sub(r"\^\^+", "^", text.replace("~~", "^"))
    return " ".join(re.sub(r"\^(?:(?<!\d\^)|(?!\d))", "", marked).lower().split())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' if number != 1 else ''}"


def quote(text: str) -> str:
    """Quote `text` so that nothing in it can pass for the line around it."""
    return json.dumps(text, ensure_ascii=False)


def estimate_tokens(text: str) -> int:
    """Estimate what `text` costs a model, at the usual four bytes a token."""
    return (len(text.encode(errors="replace")) + 3) // 4


def explain(error: "ValidationError") -> str:
    """Say what is wrong with a value, field by field, without repeating the value: it may be a secret."""
    problems = []
    for problem in error.errors():
        place = ".".join(str(part + 1) if isinstance(part, int) else part for part in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{place}: {message}" if place else message)
    return "; ".join(problems)
