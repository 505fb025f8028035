"""Telling a value that an input mask only reformatted from one that it changed."""

import re

_TWO_DECIMALS = re.compile(r"\D*\d+(?:[\s.,]\d{3})*[.,]\d\d\D*")
_NUMBER = re.compile(r"(-?)(\d+)(?:\.(\d+))?")


def is_reformatted(typed: str, held: str) -> bool:
    """Return whether `held` differs only in punctuation, letter case, a country code or trailing zeros."""
    number = _NUMBER.fullmatch(typed)
    if number and (number[1] or number[3] or _TWO_DECIMALS.fullmatch(held)):
        return _is_amount(held, *number.groups(""))
    bare_typed, bare_held = ("".join(filter(str.isalnum, text)).casefold() for text in (typed, held))
    if not bare_typed:
        return not (typed or bare_held)
    has_country_code = held.startswith("+") and "+" not in typed and len(bare_held) - len(bare_typed) <= 3
    return bare_held == bare_typed or (has_country_code and bare_held.endswith(bare_typed))


def _is_amount(held: str, sign: str, whole: str, decimals: str) -> bool:
    """A mask that moves the point or drops the sign keeps every digit, and changes the amount."""
    digits = r"[\s.,']?".join(re.split(r"\B(?=(?:\d{3})+$)", whole))
    fraction = rf"[.,]{decimals}0*" if decimals else r"(?:[.,]0+)?"
    return bool(re.fullmatch(rf"\D*{digits}{fraction}\D*", held)) and ("-" in held) == bool(sign)
