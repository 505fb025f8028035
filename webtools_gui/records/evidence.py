"""Look each extracted value up on the page."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any
from urllib.parse import urljoin

from bs4 import BeautifulSoup

from webtools_gui.model.decision import Record
from webtools_gui.model.extraction import Evidence
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import shorten

_BLOCK_TAG = re.compile(r"</?(?!(?:a|b|i|em|strong|code|span|sub|sup)\b)[a-z]")
_NUMBER = re.compile(r"(?<![\d.,])\d+(?:[.,]\d+| \d{3}(?!\d))*")
_PLAIN = str.maketrans("‘’“”–—−", "''\"\"---")
_AROUND = 50
_MAX_PLACES = 2_000


def find_evidence(records: Sequence[Record], snapshot: Snapshot) -> tuple[Evidence, ...]:
    """Return one entry for each text and number. `true`, `false` and blanks are not words of the page."""
    page = _Page(snapshot)
    evidence = []
    near = 0
    for number, record in enumerate(records):
        values = [(name, value, page.places_of(value)) for name, value in _leaves(record)]
        # The rarest value says where the record stands, and the others are taken from beside it.
        if rarest := min((places for *_, places in values if places), key=len, default=None):
            near = next((start for start, _ in rarest if start > near), rarest[0][0])
        for name, value, places in values:
            passage = page.passage(places, near) if places else page.element_with(value)
            evidence.append(Evidence(record=number, field=name, found=bool(passage), passage=passage))
    return tuple(evidence)


def _leaves(record: Record) -> Iterator[tuple[str, str | float]]:
    """A value inside a list or an object counts towards the field that holds it."""

    def flatten(value: Any) -> Iterator[str | float]:
        if isinstance(value, dict | list | tuple):
            for part in value.values() if isinstance(value, dict) else value:
                yield from flatten(part)
        elif value is not None and not isinstance(value, bool) and str(value).strip():
            yield value if isinstance(value, int | float) else str(value)

    return ((name, leaf) for name, value in record.items() for leaf in flatten(value))


class _Page:
    """The page's words, searched without regard to case, spacing or the shape of quotes."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        soup = BeautifulSoup(_BLOCK_TAG.sub(r" \g<0>", snapshot.html), "html.parser")
        pictures = [str(image.get("alt", "")) for image in soup.find_all("img")]
        words = [soup.get_text() if snapshot.html else snapshot.content, snapshot.title, *pictures]
        self._text = " ".join(" ".join(words).split())
        self._offsets = [at for at, letter in enumerate(self._text) if letter != " "]
        self._letters = _fold(self._text)
        self._links = {element.href: element for element in reversed(snapshot.elements) if element.href}
        self._places: dict[str | float, list[tuple[int, int]]] = {}
        for match in _NUMBER.finditer(self._text):
            self._note_numbers(match)

    def _note_numbers(self, match: re.Match[str]) -> None:
        is_negative = _fold(self._text[max(match.start() - 2, 0) : match.start()]).rstrip("$€£").endswith("-")
        for written in {match[0].replace(" ", ""), *match[0].split()}:
            # 1,299.50 and 1.299,50 are one number, but 1.299 is read only the first way.
            decimal_comma = re.fullmatch(r"[\d.]+,\d\d?", written)
            digits = written.replace(".", "").replace(",", ".") if decimal_comma else written.replace(",", "")
            if digits.count(".") < 2:
                for number in {float(digits), -float(digits)} if is_negative else {float(digits)}:
                    self._places.setdefault(number, []).append(match.span())

    def places_of(self, value: str | float) -> list[tuple[int, int]]:
        if isinstance(value, str) and value not in self._places:
            self._places[value] = list(islice(self._search(_fold(value)), _MAX_PLACES))
        return self._places.get(value, [])

    def _search(self, letters: str) -> Iterator[tuple[int, int]]:
        at = -1
        while (at := self._letters.find(letters, at + 1)) >= 0:
            start, end = self._offsets[at], self._offsets[at + len(letters) - 1] + 1
            if not self._splits_word(start) and not self._splits_word(end):
                yield start, end

    def _splits_word(self, at: int) -> bool:
        """Return whether a cut here would find "$9" in "$99" or "$9.50", or "Pro" in "Product"."""
        before, after = self._text[max(at - 2, 0) : at], self._text[at : at + 2]
        if not before or not after:
            return False
        in_number = re.search(r"\d\|[.,]?\d|\d[.,]\|\d", f"{before}|{after}")
        return bool(in_number) or ((before[-1].islower() or before[-1].isupper()) and after[0].islower())

    def passage(self, places: list[tuple[int, int]], near: int) -> str:
        start, end = min(places, key=lambda place: max(place[0] - near, 2 * (near - place[0])))
        first, last = max(start - _AROUND, 0), end + _AROUND
        return (
            ("…" if first > 0 else "")
            + shorten(self._text[first:last], 300)
            + ("…" if last < len(self._text) else "")
        )

    def element_with(self, value: str | float) -> str:
        """The line of a link or a field that holds `value`, which the content does not show."""
        text = str(value)
        if text == self._snapshot.url:
            return f"The page's address: {text}"
        try:
            if link := self._links.get(urljoin(self._snapshot.url, text)):
                return link.describe()
        except ValueError:
            pass  # Not an address.
        holders = (e for e in self._snapshot.elements if text in (e.text, e.value, e.placeholder, *e.options))
        return next((element.describe() for element in holders), "")


def _fold(text: str) -> str:
    """Return one character for each that is not white space."""
    return "".join(text.replace("İ", "i").lower().replace("ς", "σ").translate(_PLAIN).split())
