"""Whether two pages say the same."""

import hashlib

from webtools_gui.matching.volatile import without_ids_and_times, without_local_ports
from webtools_gui.model.snapshot import Element, Snapshot

_described: tuple[tuple[Element, ...], list[str]] = (), []


def signature_of(snapshot: Snapshot) -> str:
    """A hash of what a page says."""
    return _hash(without_local_ports(_words_of(snapshot)))


def stable_signature_of(snapshot: Snapshot) -> str:
    """The same, whatever ids and times it shows."""
    return _hash(without_ids_and_times(_words_of(snapshot)))


def _words_of(snapshot: Snapshot) -> str:
    return "\n".join([snapshot.url, snapshot.content, *_lines_of(snapshot.elements)])


def _lines_of(elements: tuple[Element, ...]) -> list[str]:
    """A page whose elements have not changed has the very same tuple, and thousands take long to describe."""
    global _described
    if (known := _described)[0] is not elements:
        known = _described = elements, [element.describe() for element in elements]
    return known[1]


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
