"""Words, for telling how much a text has to do with a goal."""

import re
from functools import lru_cache

# Scripts that are written without spaces are taken a character at a time.
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u3040-\u30ff\u4e00-\u9fff]+")

_FILLER = """a all an and any are as at be by do does each every for from how i in into is it its me my of on
or our please s that the their them then there these they this those to what when where which who with you
your"""
_COMMAND_VERBS = """collect extract fetch find gather get give go grab list locate look navigate open page
read save scrape search show site tell up visit website"""
EMPTY_WORDS = frozenset(_FILLER.split() + _COMMAND_VERBS.split())
"""Words that say nothing of what a goal is about."""


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Reduce `price`, `prices` and `pricing` to one spelling."""
    word = re.sub(r"(?<=\w\w)ies$", "y", word)
    word = re.sub(r"(?<=\w\w[^su])s$", "", word)
    return re.sub(r"(?<=\w{3})(ing|e)$", "", word)


def split_words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def terms_of(text: str) -> frozenset[str]:
    """The stems of the words that carry meaning."""
    return frozenset(stem(word) for word in split_words(text) if word not in EMPTY_WORDS)


def share_of(wanted: frozenset[str], found: frozenset[str]) -> float:
    """How much of `wanted` is in `found`, from 0 to 1."""
    return len(wanted & found) / len(wanted) if wanted else 0
