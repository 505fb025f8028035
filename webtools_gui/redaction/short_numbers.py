"""Telling a PIN or a card's code from the same digits in a price, an address or a product code."""

import re

from webtools_gui.redaction.names import kind_mentioned

LONGEST = 11
"""A number with more digits does not occur by chance."""

_LONGEST_COMMON = 4
_CONTEXT = 24
_ESCAPE_AT_END = re.compile(r"(?:\\[nrt]|\\u[0-9a-f]{4}|%(?:25)*[0-9a-f]{2})$", re.I)
_LAST_NAME = re.compile(r"([A-Za-z][\w -]*)[^\w,;&]*$")
_ORDINARY_BEFORE = re.compile(
    r"""(?:[$€£#\[]|\w[-./]|\d[,:]|localhost:|[^\\]": ?|(?:index|ref|uid)\\?"?[=:] ?)$"""
)
_ORDINARY_AFTER = re.compile(r"[-.,:/]\d|-[A-Za-z]|[ +][A-Z][a-z]| ?(?:[€£]|%(?![0-9A-F]{2})|ms\b)")


def is_ordinary_number(text: str, start: int, end: int) -> bool:
    """Whether the digits at this place belong to something else."""
    before, after = _ESCAPE_AT_END.sub(" ", text[max(0, start - _CONTEXT) : start]), text[end : end + 4]
    if before[-1:].isdigit() or after[:1].isdigit():
        return True
    if end - start > _LONGEST_COMMON:
        return False
    if (name := _LAST_NAME.search(before)) and kind_mentioned(name[1]) and not after[:1].isalpha():
        return False
    is_in_word = before[-1:].isalpha() or after[:1].isalpha()
    return is_in_word or bool(_ORDINARY_BEFORE.search(before) or _ORDINARY_AFTER.match(after))
