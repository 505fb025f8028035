"""The parts of a text that vary between two runs for no reason.

The patterns have no groups and carry their own flags, so a caller can join those that it wants.
"""

import re

LOCAL_PORT = r"(?:localhost|127(?:\.\d+){3}|\[::1\]):\d+"
UUID = r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
ID = rf"{UUID}|(?i:\b(?=[a-z]{{0,64}}\d)(?=\d{{0,64}}[a-z])[a-z\d]{{8,}}\b)"
"""A UUID, or a word of eight or more mixed letters and digits."""
TAB_ID = r"(?:(?<=[Tt]ab )|(?<=[Tt]ab: )|(?<=[Tt]ab #))[0-9A-F]{4}\b"
"""As browser-use names a tab."""
DATE = r"\d{4}-\d\d-\d\d"
_TIMESTAMP = (
    rf"(?i:{DATE}[T_ -]\d\d-\d\d-\d\d(?:[-.]\d+)?Z?|(?<!\d)20\d{{6}}[T_-]\d{{6}}(?!\d)"
    rf"|{DATE}[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?"
    r"|(?<![$€£¥.,])\b\d{9,}\b)"
)
TIME = rf"(?i:{_TIMESTAMP}|\b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?)"
"""A timestamp, also in a file's name, a time of day, or Unix time. A `DATE` alone is none."""

_NUMBER_OR_DAY = (
    r"(?i:\b(?=[\w-]*\d)[\w-]{5,}|\b[a-f]{8,}\b|\d+(?:[.,:/]\d+)*"
    r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|\b[ap]m\b"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?(?=,? \d))"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_SPOKEN_TIME = re.compile(
    r"(?i)\b(?:(?:\d+|an?)\s(?:second|minute|hour|day|week|month|year)s?,?\s){1,3}ago\b|\bjust now\b"
    rf"|\b(?:{_MONTH} \d\d?,|\d\d? {_MONTH}) \d{{4}}\b|(?<=[#\0] )[ap]\.m\."
)
_LOCAL_PORTS = re.compile(LOCAL_PORT)
_IDS_AND_TIMES = re.compile(f"{ID}|{TIME}|{DATE}")
_IDS_AND_TIMESTAMPS = re.compile(f"{ID}|{_TIMESTAMP}")
_ALL_NUMBERS = re.compile(f"{ID}|{TIME}|{_NUMBER_OR_DAY}")
_PLURAL_AFTER_NUMBER = re.compile(r"(# \w{2,}?)s\b")


def without_local_ports(text: str) -> str:
    """Return `text` as it compares between two starts of one local server."""
    return _LOCAL_PORTS.sub("localhost", text)


def without_ids_and_times(text: str) -> str:
    """Return `text` with `#` for its ids, times and dates. Prices and counts stay, as they are results."""
    return _IDS_AND_TIMES.sub("#", without_local_ports(text))


def without_ids_and_timestamps(text: str) -> str:
    """The same, but a date alone or a time of day stays. In an address, it is what was chosen."""
    return _IDS_AND_TIMESTAMPS.sub("#", without_local_ports(text))


def without_spoken_times(text: str) -> str:
    """Return `text` with `#` for such as `2 minutes ago` and `Dec. 29, 2026`."""
    return _SPOKEN_TIME.sub("#", text)


def without_numbers(text: str) -> str:
    """Return `text` with `#` for prices, counts and weekdays too, so that only its wording is left."""
    return _PLURAL_AFTER_NUMBER.sub(r"\1", " ".join(_ALL_NUMBERS.sub("#", text).split()))
