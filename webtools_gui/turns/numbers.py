"""The numbers by which a prompt lists a page's elements. They change between two runs on the same page."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from webtools_gui.matching.volatile import TAB_ID

LISTED = re.compile(
    r"\*?(?:\|scroll element)?\[(\d+)\](?=<)|\[(\d+-\d+)\]|(?:(?<=\[)|(?<=, ))ref=(\w+)(?=[\],])|\buid=(\w+)"
)
"""browser-use's, with its star for a new one; Stagehand's; Playwright's and agent-browser's; DevTools'."""

NAMED = re.compile(
    r"""(?P<lead>\\{0,7}"(?:index|element_?(?:[Ii]ndex|[Ii]d)|(?:\w+_)?(?:ref|uid|target)|\w+(?:Ref|Uid|Target))"""
    r"""\\{0,7}"\s*:\s*(?:\\{0,7}")?@?|(?<![\w.])@(?=e\d+\b))"""
    r"""(?P<number>\d+(?:[-_]\d+)?|(?:f\d+)?e\d+)(?![\w.-])"""
)
"""In a reply: an argument that names an element, or agent-browser's `@e3` in a command."""


_OF_ONE_RUN = re.compile(rf"{TAB_ID}|\d+(?= total elements</page_stats>)")


class Mention(NamedTuple):
    number: str
    start: int
    end: int


def listed_in(text: str) -> list[str]:
    return ["".join(groups) for groups in LISTED.findall(text)]


def named_in(text: str) -> list[str]:
    return list(dict.fromkeys(found["number"] for found in NAMED.finditer(text)))


def mentions_in(text: str) -> Iterator[Mention]:
    """Yield each number in a prompt or a reply, with its place."""
    for found in LISTED.finditer(text):
        group = found.lastindex or 0
        yield Mention(found[group], *found.span(group))
    for found in NAMED.finditer(text):
        yield Mention(found["number"], *found.span("number"))


def without_numbering(text: str) -> str:
    """Return a prompt with `#` for the numbers of its elements and tabs, and for browser-use's node count."""
    return NAMED.sub(r"\g<lead>#", _OF_ONE_RUN.sub("#", LISTED.sub("#", text)))


def with_numbers(text: str, numbers: Mapping[str, str]) -> str:
    """Return a reply that names each element by what `numbers` has for it."""
    return NAMED.sub(lambda found: found["lead"] + numbers.get(found["number"], found["number"]), text)
