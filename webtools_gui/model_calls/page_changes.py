"""What has changed between the page in a recorded prompt and the one in today's."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from webtools_gui.matching.volatile import without_spoken_times
from webtools_gui.model.placeholders import SECRET
from webtools_gui.model.text import quote, shorten
from webtools_gui.turns.agent_view import pair_sent_elements
from webtools_gui.turns.sent_page import SentPage

_WORD = re.compile(r"\w+")
_Plain = Callable[[str], str]


def words_of(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


def changed_wording(
    recorded: SentPage, live: SentPage, plain_then: _Plain, plain_now: _Plain
) -> tuple[list[str], list[str]]:
    """Return the texts that are gone, and those that are new. Only one with a figure counts each time."""
    then, now = _by_key(recorded, plain_then), _by_key(live, plain_now)
    return _lacking(then, now), _lacking(now, then)


def describe_change(gone: list[str], new: list[str]) -> str:
    first, other = (quote(shorten(each[0], 80)) if each else "" for each in (gone, new))
    told = [*([f"no longer has {first}"] if gone else []), *([f"now has {other}"] if new else [])]
    more = len(gone[1:] + new[1:])
    return f"the page {', and '.join(told)}" + (f" ({more} more differ)" if more else "")


def is_from_page(was: str, today: str, page: frozenset[str]) -> bool:
    """Whether a changed line of a prompt in an unknown form has lost something that the page said."""
    words = words_of(without_spoken_times(was))
    return bool((words - words_of(today)) & page) and 3 * len(words & page) >= 2 * len(words)


def current_numbers(
    named: Iterable[str],
    recorded: SentPage,
    live: SentPage,
    by_lines: Mapping[str, str],
    plain: tuple[_Plain, _Plain],
) -> tuple[dict[str, str], list[str]]:
    """Return today's number for each that a reply names, and the elements that today's page lacks.

    `by_lines` has the pairs from equal lines, for an element with no words or of an earlier page.
    """
    then, now = (lambda text, own=own: without_spoken_times(own(text)) for own in plain)
    paired, numbers, lost = pair_sent_elements(recorded, live, then, now), {}, []
    for number in named:
        element = recorded.by_number.get(number)
        current = paired.get(number) or (None if element and element.text else by_lines.get(number))
        if element and not current:
            lost.append(f"{element.kind} {quote(shorten(element.label, 80))}")
        # What named nothing then must name nothing now.
        numbers[number] = current or (f"{number}00000" if number in live.by_number else number)
    return numbers, lost


def _by_key(page: SentPage, plain: _Plain) -> list[tuple[str, str]]:
    keys = (without_spoken_times(SECRET.sub("\0", plain(text))) for text in page.wording)
    return [(" ".join(key.casefold().split()), text) for key, text in zip(keys, page.wording, strict=True)]


def _lacking(one: list[tuple[str, str]], other: list[tuple[str, str]]) -> list[str]:
    left, lacking = Counter(key for key, _ in other), []
    whole = f" {' '.join(key for key, _ in other)} "  # A text may be split at other places.
    for key, text in one:
        has_figure = any(map(str.isdigit, key))
        if left[key] > 0:
            left[key] -= has_figure
        elif _WORD.search(key) and (has_figure or f" {key} " not in whole):
            lacking.append(text)
    return lacking
