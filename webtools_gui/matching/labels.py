"""Whether two labels say the same.

Likeness of spelling is no guide: "Subscribe" is close to "Unsubscribe" and "Item 1" to "Item 11". So labels
are compared by whole words, and a word is never taken for another unless it is listed here.
"""

import re
import unicodedata
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache


class Similarity(IntEnum):
    """How close two labels are."""

    DIFFERENT = 0
    EXTENDED = 1
    """One goes on where the other ends, as "Send message" does from "Send"."""
    REWORDED = 2
    """They differ in letter case, punctuation, small words or a usual synonym."""
    SAME = 3


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_MAX_LOOKALIKES = 20
_SENTENCE = 5
_SMALL = _set_of("a an the my your our this now please here item required optional")
_SIGNIFICANT = _set_of(
    "all every everything everyone any none other others only selected more less again and or as but except "
    "no not never without don cannot anyway later instead permanently forever on off in out up down back "
    "first last next previous new old copy draft confirm confirmation repeat retype cancel undo "
    "delete remove clear reset with via stop end hide disable skip reject decline deny block leave"
)
_BEFORE_AN_OBJECT = _set_of("for of to about from selected")
_IRREVERSIBLE = _set_of(
    "delete remove erase destroy discard clear reset cancel revoke close pay buy transfer"
)
_SYNONYMS = {
    r"\b(log|sign)[ -]?(in|on)\b": "signin",
    r"\b(log|sign)[ -]?(out|off)\b": "signout",
    r"\bsign[ -]?up\b": "signup",
    r"\bcheck[ -]out\b": "checkout",
    r"\be-?mail( address)?\b": "email",
    r"\buser name\b": "username",
    r"\b(basket|bag)\b": "cart",
    "&": " and ",
}
# A sign counts where it is part of a number or of a name such as C++, and not where it decorates.
_WORD = re.compile(r"[-+−$€£¥]?\d+(?:[.,:]\d+)*%?|\w+[+#]*|[+−✓✔✗✘★☆▲▼]")


@lru_cache(maxsize=4096)
def words_of(label: str) -> tuple[str, ...]:
    """The words that carry a label's meaning. A label with none, such as an arrow, stands for itself."""
    text = unicodedata.normalize("NFKC", label).casefold()
    for spelling, word in _SYNONYMS.items():
        text = re.sub(spelling, word, text)
    words = _WORD.findall(text)
    half = words[: len(words) // 2]
    if words == half * 2 and any(
        map(str.isalpha, half)
    ):  # An icon's alt text may repeat the label beside it.
        words = half
    # At the end, "a" is a name, as in "Plan A".
    kept = [word for word in words[:-1] if word not in _SMALL]
    kept += [word for word in words[-1:] if word == "a" or word not in _SMALL]
    return tuple(kept or words or text.split())


def compare(one: str, other: str) -> Similarity:
    if one == other:
        return Similarity.SAME
    short, long = sorted((words_of(one), words_of(other)), key=len)
    if short == long:
        return Similarity.REWORDED
    added = long[len(short) :]
    if short and long[: len(short)] == short and len(added) <= 2 and not any(map(_is_significant, added)):
        return Similarity.EXTENDED
    return Similarity.DIFFERENT


def conflict(one: str, other: str) -> bool:
    """Return whether two labels cannot be one thing's, even when its attributes say so.

    "Show" and "Hide", say.
    """
    short, long = sorted((set(words_of(one)), set(words_of(other))), key=len)
    return not short <= long or any(map(_is_significant, long - short))


def are_opposite(one: str, other: str) -> bool:
    """Return whether two labels could be the two states of one control, or two items of one series."""
    old, new = set(words_of(one)), set(words_of(other))
    is_derived = any(a in b or b in a for a in old - new for b in new - old)  # as "unfollow" from "follow"
    return is_derived or any(map(_is_significant, old ^ new))


def is_within(label: str, text: str) -> bool:
    """Return whether `text` has the label's words in a row."""
    part, whole = words_of(label), words_of(text)
    return bool(part) and any(whole[at : at + len(part)] == part for at in range(len(whole)))


def is_explained(old: str, new: str) -> bool:
    """Return whether `new` is `old` with a sentence of help. A word or two may make it another thing."""
    return is_within(old, new) and len(words_of(new)) - len(words_of(old)) >= _SENTENCE


def object_added(old: str, new: str) -> tuple[str, ...]:
    """Return the words by which `new` says what `old` acts on, such as `birch` in "Remove Birch"."""
    start, whole = words_of(old), words_of(new)
    added = whole[len(start) :] if start and whole[: len(start)] == start else ()
    return added[1:] if added and added[0] in _BEFORE_AN_OBJECT else added


def only_selects(label: str) -> bool:
    """Return whether it says no more than that a row is selected."""
    return words_of(label) in (("select",), ("select", "row"), ("select", "record"))


def lookalikes(label: str, others: Iterable[str]) -> tuple[str, ...]:
    """Return those of a page's other labels that could later be taken for `label`, reworded."""
    near = (other for other in others if compare(label, other))
    return tuple(dict.fromkeys(near))[:_MAX_LOOKALIKES]


def is_irreversible(label: str) -> bool:
    """Return whether it starts with a verb for which the object matters too much to guess."""
    return not _IRREVERSIBLE.isdisjoint(words_of(label)[:1])


def _is_significant(word: str) -> bool:
    return word in _SIGNIFICANT or len(word) == 1 or not word.isalpha()
