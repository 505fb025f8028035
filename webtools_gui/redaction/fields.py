"""Whether what is typed into a field is a secret, where no live page can say."""

import re
from collections.abc import Iterable

from webtools_gui.model.snapshot import Element
from webtools_gui.model.target import LocatorKind, Target
from webtools_gui.redaction.names import AUTOCOMPLETE, Kind, kind_mentioned, kind_of_field, words_of
from webtools_gui.redaction.shapes import card_digits, is_like_a_password

TEXT_TYPES = ("", "text", "tel", "number")
"""The types of input that may be secret by their names."""

_SHORTEST_WORD = 6
_ORDINARY_FIELD = re.compile(
    r"\b(?:q|query|search|searchbox|user|username|name|mail|email|login id|sku|product|item|order|code|coupon"
    r"|promo|address|title|comment|message|url|id)$"
)
_LAST_IN_SELECTOR = re.compile(r"(?:[^\s>+~\[]|\[[^\]]*\])+")


def kind_of_markup(attributes: dict[str, str], label: str = "") -> Kind | None:
    """What an `input` holds. `isSecretField` of browser/js/secret_fields.js says the same of a live one."""
    kind, purpose = attributes.get("type", "").lower(), attributes.get("autocomplete", "").lower()
    if kind == "password":
        return Kind.PASSWORD
    names = [label, *(attributes.get(key) for key in ("aria-label", "placeholder", "name", "id"))]
    is_hidden = re.search(r"text-security:\s*(?!none)\w", attributes.get("style", ""))
    if re.search(AUTOCOMPLETE, purpose) or is_hidden:
        return kind_mentioned(purpose) or kind_of_field(*names) or Kind.PASSWORD
    return kind_of_field(*names) if kind in TEXT_TYPES and purpose in ("", "on", "off") else None


def kind_of_target(target: Target | None) -> Kind | None:
    """By its fingerprint or, where another tool kept none, by the words of its locators."""
    if target is None:
        return None
    if (mark := target.fingerprint) and mark.tag:
        attributes = {"type": mark.type, "placeholder": mark.placeholder, "name": mark.name, "id": mark.id}
        return kind_of_markup(attributes, mark.text) if mark.tag == "input" else None
    names = _names_in(target)
    mentions_password = any(re.search("passw", name, re.I) for name in names)
    return kind_of_field(*names) or (Kind.PASSWORD if mentions_password else None)


def kind_of_unseen(target: Target | None, value: str, elements: Iterable[Element] = ()) -> Kind | None:
    """For a field that was never seen, as when a Fill found none. Then the value's looks count too.

    If the page's `elements` have an empty password field, a plain word may have been meant for that.
    """
    if (kind := kind_of_target(target)) or (target and target.fingerprint and target.fingerprint.type):
        return kind
    if target and any(_ORDINARY_FIELD.search(words_of(name)) for name in _names_in(target)):
        return None
    is_word = value.isalpha() and not value.isupper() and len(value) >= _SHORTEST_WORD
    is_wanted = is_word and any(each.type == "password" and not each.value for each in elements)
    return Kind.PASSWORD if is_wanted or is_like_a_password(value) else None


def kind_of_typed(element: Element | None, value: str) -> Kind:
    """The best name for what goes into a field that the page knows to be secret."""
    if element and element.type == "password":
        return Kind.PASSWORD
    if card_digits(value):
        return Kind.CARD_NUMBER
    named = element and kind_of_field(element.text, element.placeholder, element.name)
    return named or (Kind.PIN if element and value.isdigit() else Kind.PASSWORD)


def _names_in(target: Target) -> list[str]:
    """Of a selector, only the last part names the field: `#password-form input` may be any of them."""
    names = []
    for way in target.locators:
        if way.kind is LocatorKind.CSS:
            parts = [
                part
                for part in _LAST_IN_SELECTOR.findall(way.value[-500:])
                if not part.startswith(("nth=", "visible="))
            ]
            names += parts[-1:]
        else:
            names.append(way.words or way.value)
    return names
