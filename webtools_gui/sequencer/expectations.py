"""The checks that a person may mean by pointing at a place on the page."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from webtools_gui.browser.observe.markdown import render
from webtools_gui.model.operation import BrowserOperation, Check, OperationType
from webtools_gui.model.snapshot import ContentFormat, Element, Snapshot
from webtools_gui.model.text import has_words, quote, shorten

_LONGEST = 200
_MARKS = r"(?:~~|\^)*"
_TAGS = ("a", "area", "button", "input", "summary")
_NAMED_BY_WORDS = {*_TAGS, "link", "checkbox", "radio", "switch", "tab", "menuitem", "option"}
"""The tags and roles whose locators hold their names."""


def expectations(
    page: Snapshot, element: Element | None, texts: Sequence[str]
) -> dict[str, BrowserOperation]:
    """Return each Expect that holds now, under the words that offer it, the likeliest first."""
    offers: dict[str, BrowserOperation] = {}

    def offer(words: str, check: Check, value: str | None = None, index: int | None = None) -> None:
        expect = BrowserOperation(type=OperationType.EXPECT, check=check, value=value, element_index=index)
        offers.setdefault(words, expect)

    if element:
        name = _quoted(element.text or element.placeholder or element.name or element.tag)
        if element.checked is not None:
            state = "checked" if element.checked else "unchecked"
            offer(f"{name} is {state}", Check.VALUE, str(element.checked).lower(), element.index)
        elif element.is_field and not element.secret:
            held = element.value or ""
            offer(
                f"{name} holds {_quoted(held)}" if held else f"{name} is empty",
                Check.VALUE,
                held,
                element.index,
            )
        # A pane or a card is only named after some words in it, and is visible without them too.
        if (
            not element.text
            or element.is_field
            or element.tag in _NAMED_BY_WORDS
            or element.role in _NAMED_BY_WORDS
        ):
            offer(f"{name} is visible", Check.ELEMENT, index=element.index)
        elif not texts:
            offer(f"The page shows {name}", Check.TEXT, _first_words(element.text))
    shown = " ".join(render(page.html, ContentFormat.PLAIN_TEXT).split()) if texts else ""
    # The last is one node's text. Those before it were pieced together, so they may not be what a check sees.
    joined = [_as_read(_first_words(text), shown) for text in texts[:-1]]
    for text in filter(None, dict.fromkeys([*joined, *map(_first_words, texts[-1:])])):
        if has_words(shown, text) or text not in shown:  # It may be only a part of a number.
            offer(f"The page shows {quote(shorten(text, 80))}", Check.TEXT, text)
    if (path := urlsplit(page.url).path).strip("/"):
        offer(f"The address contains {_quoted(path)}", Check.URL, path)
    return offers


def _as_read(text: str, shown: str) -> str:
    """Return `text` with the marks that it has in `shown`, or nothing if it is not there."""
    found = re.search(f"(?:~~)?{_MARKS.join(map(re.escape, text))}(?:~~)?", shown, re.IGNORECASE)
    if not found:
        return ""
    return text if len(found[0]) == len(text) else found[0]


def _first_words(text: str) -> str:
    """Whole words only, so that a secret's placeholder is never cut in two."""
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST else text[: _LONGEST + 1].rpartition(" ")[0] or text


def _quoted(text: str) -> str:
    return quote(shorten(text, 50))
