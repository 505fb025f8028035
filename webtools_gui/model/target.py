"""A target names an element in a way that outlives its index."""

from typing import Annotated, Self

from pydantic import PositiveInt, StringConstraints, model_validator

from webtools_gui.model.base import LenientEnum, WireValue
from webtools_gui.model.text import quote, shorten

_Keyword = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]


class LocatorKind(LenientEnum):
    """How a locator finds its element, best first. Words are matched whole and by case."""

    TEST_ID = "TestId"
    ROLE = "Role"
    LABEL = "Label"
    PLACEHOLDER = "Placeholder"
    TEXT = "Text"
    CSS = "Css"
    XPATH = "XPath"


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

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        if self.place and self.place[0] > self.place[1]:
            raise ValueError("Place is a position and then the number of matches, such as [1, 2]")
        return self

    @property
    def goes_by_words(self) -> bool:
        """Whether what it matches is named by the page's words, and not by its markup or its order."""
        return self.kind not in (LocatorKind.CSS, LocatorKind.XPATH) and not self.place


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
    """Labels that other elements had, and that healing must not take for this one's, reworded."""
    among_copies: tuple[int, int] | None = None
    """Such as (1, 2) for the first of two twins that not even their context told apart."""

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

    def describe(self) -> str:
        """Name the element as a person would."""
        mark = self.fingerprint
        if mark and (words := mark.text or mark.placeholder or mark.name):
            place = f" in {quote(shorten(mark.context, 40))}" if mark.twins and mark.context else ""
            return quote(shorten(words, 60)) + place
        if self.locators:
            return quote(shorten(self.locators[0].name or self.locators[0].value, 60))
        return (mark and mark.tag) or "an element"
