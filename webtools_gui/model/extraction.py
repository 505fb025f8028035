"""Where extracted records came from, and how to extract them again with no model."""

from webtools_gui.model.base import Value, WireValue


class FieldRule(WireValue):
    """How to read one value of a record."""

    name: str
    selector: str = ""
    """CSS as Playwright's `item.locator()` reads it: `:scope ~ dd` is a sibling. Empty for the item."""
    attribute: str | None = None
    """Read in place of the text. `href` and `src` are made absolute."""
    pattern: str | None = None
    """A regular expression, valid in Python and JavaScript alike, whose first group is the value."""
    number: bool = False
    """The value is a number, with any thousands commas dropped."""
    many: bool = False
    """The value is a list, read from every match and not only the first."""
    as_written: bool = False
    """Read `textContent`, which no style changes, in place of `innerText`."""


class Recipe(WireValue):
    """Selectors that were checked to give a step's records.

    Text is read with its white space collapsed. A value whose selector or pattern has no match is `None`.
    """

    items: str
    """CSS that matches one element for each record."""
    fields: tuple[FieldRule, ...]


class Evidence(Value):
    """Where one value of one record stands on the page."""

    record: int
    """Its place among the step's records, from 0."""
    field: str
    found: bool
    passage: str = ""
    """The words around it."""
