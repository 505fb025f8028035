"""A target names an element in a way that outlives its index."""

from collections.abc import Callable
from typing import Annotated, Self

from pydantic import Field, PositiveInt, StringConstraints, model_validator
from pydantic.json_schema import SkipJsonSchema

from webtools_gui.model.base import LenientEnum, WireValue
from webtools_gui.model.text import quote, shorten

_Keyword = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]


class LocatorKind(LenientEnum):
    """How a locator finds its element, best first. Words match whole and by case, unless it is loose."""

    TEST_ID = "TestId"
    ROLE = "Role"
    LABEL = "Label"
    PLACEHOLDER = "Placeholder"
    TEXT = "Text"
    CSS = "Css"
    XPATH = "XPath"


_BY_WORDS = (LocatorKind.TEST_ID, LocatorKind.LABEL, LocatorKind.PLACEHOLDER, LocatorKind.TEXT)
_NOUNS = {
    LocatorKind.TEST_ID: "test id",
    LocatorKind.LABEL: "label",
    LocatorKind.PLACEHOLDER: "placeholder",
    LocatorKind.TEXT: "text",
}
ANY_ROW = "tr, li, article, [role=row], [role=listitem], [role=article]"
"""CSS for what js/walk.js takes for the row or card of an element."""


class Locator(WireValue):
    """One way to find an element. It maps one to one onto a Playwright locator."""

    kind: LocatorKind
    value: str
    """The test id, role, words or selector."""
    name: str | None = None
    """The accessible name that goes with a role."""
    has: "Locator | None" = None
    """Keeps only the matches that hold this: `filter(has=...)`."""
    within: "Locator | None" = None
    """The row, card or section in which to look."""
    place: tuple[PositiveInt, PositiveInt] | None = None
    """Such as (1, 2) for the first of two matches. A session takes it only while they are that many."""
    loose: bool = False
    """Its words match any part of the element's, in any letter case."""

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        if self.place and self.place[0] > self.place[1]:
            raise ValueError("Place is a position and then the number of matches, such as [1, 2]")
        return self

    @property
    def matches_by_text(self) -> bool:
        """Whether what it matches is named by the page's words, and not by its markup or its order."""
        return self.kind not in (LocatorKind.CSS, LocatorKind.XPATH) and not self.place

    @property
    def words(self) -> str | None:
        """The text by which it goes. A selector and a bare role have none."""
        return self.value if self.kind in _BY_WORDS else self.name if self.kind is LocatorKind.ROLE else None

    @property
    def parts(self) -> list["Locator"]:
        """Itself, and each locator that narrows it."""
        return [self, *(part for each in (self.has, self.within) if each for part in each.parts)]

    def saying(self, words: str) -> Self:
        return self.model_copy(update={"name" if self.kind is LocatorKind.ROLE else "value": words})

    def map_words(self, change: Callable[[str], str]) -> Self:
        own = self if self.words is None else self.saying(change(self.words))
        has, within = (each and each.map_words(change) for each in (self.has, self.within))
        return own.model_copy(update={"has": has, "within": within})

    def describe(self) -> str:
        """Describe the locator. Such as `button "Remove" in row with text "Birch"`."""
        if self.words is None:
            selector = f"{'CSS' if self.kind is LocatorKind.CSS else 'XPath'} {shorten(self.value, 200)}"
            is_role = self.kind is LocatorKind.ROLE
            said = self.value if is_role else "row or card" if self.value == ANY_ROW else selector
        else:
            like = "containing " if self.loose else ""
            said = f"{_NOUNS.get(self.kind, self.value)} {like}{quote(shorten(self.words, 80))}"
        said += f" with {self.has.describe()}" if self.has else ""
        said += f" in {self.within.describe()}" if self.within else ""
        return said + (" (number {} of {})".format(*self.place) if self.place else "")


class Fingerprint(WireValue):
    """What an element looked like, to know it again after the page has changed."""

    tag: _Keyword = ""
    type: _Keyword = ""
    role: _Keyword = ""
    text: str = ""
    name: str = ""
    id: str = ""
    test_id: str = ""
    placeholder: str = ""
    href: str = ""
    """Without the origin, when that was the page's own."""
    context: str = ""
    """The words of its row, card or section."""
    twins: int = 0
    """How many other elements looked the same but for their context."""
    telling: int = 0
    """How many parts of the context, which ` · ` separates, it took to tell it from its twins."""
    lookalikes: tuple[str, ...] = ()
    """Labels that other elements had, and that healing must not take for this one's, reworded.

    Its own label is among them if an element of another kind had it too.
    """
    among_copies: tuple[int, int] | None = None
    """Such as (1, 2) for the first of two twins that not even their context told apart."""
    container: SkipJsonSchema[str] = Field("", exclude=True)
    """Such as `row` or `card`. Only a live page's have it, since version 1 of a sequence has no such key."""

    @property
    def place(self) -> str:
        """The first parts of its context, as many as it takes to name its row or card."""
        parts = self.context.split(" · ")
        named = next((count for count, part in enumerate(parts, 1) if any(map(str.isalpha, part))), 1)
        return " · ".join(parts[: max(named, self.telling)])

    @property
    def is_plain_control(self) -> bool:
        """Whether it is all one where it is clicked. `PLAIN_CONTROLS` of js/points.js says the same."""
        is_plain_input = self.tag == "input" and self.type not in ("range", "image")
        return is_plain_input or self.tag in ("a", "area", "button", "summary", "select")


class DialogPart(LenientEnum):
    """A control of an open `confirm` or `prompt`."""

    ACCEPT = "Accept"
    DISMISS = "Dismiss"
    FIELD = "Field"


_DIALOG_WORDS: dict[DialogPart | None, str] = {
    DialogPart.FIELD: "the prompt",
    DialogPart.ACCEPT: '"OK"',
    DialogPart.DISMISS: '"Cancel"',
}


class Target(WireValue):
    """Ranked locators and a fingerprint."""

    locators: tuple[Locator, ...] = ()
    """Each matched this element alone when it was recorded. None reaches into a closed shadow root."""
    frames: tuple[str, ...] = ()
    """A CSS selector for each frame around the element, outermost first."""
    fingerprint: Fingerprint | None = None
    dialog: DialogPart | None = None
    imported: bool = False
    """Its locators were made from another tool's file, and have not been checked against the page."""
    edited: bool = False
    """A person wrote its locator. It is followed as it stands, and a sequence's may hold parameters."""

    @model_validator(mode="after")
    def _require_one_locator(self) -> Self:
        if self.edited and (len(self.locators) != 1 or self.imported):
            raise ValueError("An Edited target has exactly one locator, and is not Imported")
        return self

    @property
    def templates(self) -> list[str]:
        """The words that may hold a parameter."""
        parts = self.locators[0].parts if self.edited and self.locators else []
        return [part.words for part in parts if part.words is not None]

    def map_templates(self, change: Callable[[str], str]) -> Self:
        changed = tuple(each.map_words(change) for each in self.locators)
        return self.model_copy(update={"locators": changed}) if self.edited else self

    def describe(self) -> str:
        """Name the element as a person would."""
        mark = self.fingerprint
        if self.templates:
            return " in ".join(quote(shorten(each, 60)) for each in self.templates)
        if mark and (words := mark.text or mark.placeholder or mark.name):
            place = f" in {quote(shorten(mark.context, 40))}" if mark.twins and mark.context else ""
            return quote(shorten(words, 60)) + place
        if self.locators:
            return quote(shorten(self.locators[0].name or self.locators[0].value, 60))
        return (mark and mark.tag) or _DIALOG_WORDS.get(self.dialog, "an element")
