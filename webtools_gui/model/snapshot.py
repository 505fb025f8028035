"""A snapshot: the page as an agent sees it."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from webtools_gui.model.base import LenientEnum, Value
from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.text import StrippedText, quote, shorten

_OPTIONS_IN_A_LINE = 25
_LINK = re.compile(r"(?<!!)\[((?:[^\[\]\\]|\\.|\[[^\[\]]*\])*+)\]\(([^()\[\s]+)\)")
URL_ESCAPES = str.maketrans({"(": "%28", ")": "%29", " ": "%20"})
"""What Markdown needs of an address."""
_NATIVE_ROLES = {
    "a": "link",
    "button": "button",
    "textarea": "textbox",
    "select": "combobox",
    "summary": "button",
}
_TEXT_ROLES = {"textbox", "searchbox", "spinbutton", "slider"}


class ContentFormat(LenientEnum):
    """How a page's content is written."""

    MARKDOWN = "Markdown"
    PLAIN_TEXT = "PlainText"
    HTML = "Html"


class Box(NamedTuple):
    """A rectangle in CSS pixels from the viewport's top left corner. It may lie outside the viewport."""

    x: int
    y: int
    width: int
    height: int

    def contains(self, x: float, y: float) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height

    def distance_to(self, x: float, y: float) -> float:
        if self.contains(x, y):
            return 0
        across, down = (
            max(self.x - x, x - self.x - self.width + 1, 0),
            max(self.y - y, y - self.y - self.height + 1, 0),
        )
        return math.hypot(across, down)


class Element(Value):
    """Something on the page that a person could operate."""

    index: int
    """From 1, in page order, and good for one snapshot only."""
    tag: str
    type: str | None = None
    role: str | None = None
    text: str = ""
    """Its accessible name."""
    href: str | None = None
    """An absolute URL."""
    name: str | None = None
    placeholder: str | None = None
    value: str | None = None
    """A secret field's value is one row of dots, whatever its length."""
    options: tuple[str, ...] = ()
    checked: bool | None = None
    expanded: bool | None = None
    selected: bool = False
    disabled: bool = False
    read_only: bool = False
    required: bool = False
    invalid: bool = False
    editable: bool = False
    """It is a rich text field."""
    multiple: bool = False
    """Several of its options can be chosen."""
    draggable: bool = False
    droppable: bool = False
    """Something can be dropped on it."""
    scrollable: bool = False
    sideways: bool = Field(False, exclude_if=lambda sideways: not sideways)
    """It scrolls from side to side."""
    pointable: bool = False
    """It is worked by points, as a canvas or a resize handle is, so its line gives its box."""
    secret: bool = False
    """It takes a password, a card's number or code, a one-time code or a key, even if it shows its text."""
    submits: bool = False
    """A click on it sends a form."""
    form: int | None = None
    """Elements of one form share this number."""
    context: str | None = None
    """What tells it from its twins, such as `row "Birch"`."""
    short_href: str | None = None
    """`href` without the part that it shares with the page's address."""
    box: Box | None = None
    clipped: bool = False
    """It is scrolled out of its pane or frame, so its box shows something else."""

    @property
    def takes_text(self) -> bool:
        """Whether Fill can type into it."""
        if self.tag == "input":
            return self.type not in ("checkbox", "radio", "file", "button", "submit", "reset", "image")
        return self.tag == "textarea" or self.editable or self.role in _TEXT_ROLES

    @property
    def takes_option(self) -> bool:
        """Whether Select can choose from it."""
        return self.tag == "select" or self.role in ("combobox", "listbox") or bool(self.options)

    @property
    def chosen(self) -> list[str]:
        """The options that its value names."""
        if not self.multiple:
            return [option for option in self.options if option == self.value]
        return [option for option in self.options if f", {option}, " in f", {self.value}, "]

    @property
    def is_surface(self) -> bool:
        """Whether it matters where on it a click lands."""
        return (
            self.tag in ("canvas", "svg", "video")
            or self.role in ("application", "slider")
            or self.type == "range"
        )

    @property
    def is_field(self) -> bool:
        """Whether FillForm can set it."""
        return self.takes_text or self.takes_option or self.checked is not None

    def describe(self) -> str:
        """Return one line that identifies it without the page's content."""
        kind = f"{self.tag}[{self.type}]" if self.tag == "input" else self.tag
        words = [f"[{self.index}] {kind}:"]
        if self.text:
            words.append(quote(self.text))
        if self.href:
            words.append(f"→ {self.short_href or self.href}")
        if self.role and self.role != _NATIVE_ROLES.get(self.tag) and not self._has_input_role():
            words.append(f"role={self.role}")
        for key, text in (("placeholder", self.placeholder), ("name", self.name), ("value", self.value)):
            if text:
                words.append(f"{key}={quote(shorten(text, 200))}")
        if self.options:
            shown = [quote(shorten(option, 60)) for option in self.options[:_OPTIONS_IN_A_LINE]]
            more = [f"and {hidden} more"] if (hidden := len(self.options) - len(shown)) else []
            words.append(f"options=[{', '.join(shown + more)}]")
        words += self.states()
        if self.pointable and self.box:
            words.append("at x={} y={} width={} height={}".format(*self.box))
        if self.context:
            words.append(f"in {self.context}")
        return " ".join(words)

    def states(self) -> list[str]:
        """Its state in words, such as `checked` and `required`."""
        flags = (
            ("editable", self.editable),
            ("multiple", self.multiple),
            ("draggable", self.draggable),
            ("drop-target", self.droppable),
            ("scrollable sideways" if self.sideways else "scrollable", self.scrollable),
            ("checked", self.checked),
            ("unchecked", self.checked is False),
            ("expanded", self.expanded),
            ("collapsed", self.expanded is False),
            ("selected", self.selected),
            ("disabled", self.disabled),
            ("read-only", self.read_only),
            ("required", self.required),
            ("invalid", self.invalid),
        )
        return [word for word, holds in flags if holds]

    def _has_input_role(self) -> bool:
        return self.tag == "input" and self.role in (*_TEXT_ROLES, "button", self.type)


class Effect(LenientEnum):
    """Something that an operation caused and that a script has to allow for."""

    NAVIGATED = "Navigated"
    OPENED_TAB = "OpenedTab"
    CLOSED_TAB = "ClosedTab"
    DOWNLOAD = "Download"
    ALERT = "Alert"
    DIALOG = "Dialog"
    """A `confirm` or `prompt` is now open."""
    SENT_DATA = "SentData"
    """A request other than GET, HEAD or OPTIONS went out."""


class Tab(Value):
    """An open tab."""

    number: int
    """From 1, in the order in which the open tabs were opened."""
    url: str
    title: str = ""
    active: bool = False


class Dom(Value):
    """A page's documents as js/dom_copy.js writes them. The styles stand apart, since they seldom change."""

    tree: str
    styles: str


class Snapshot(Value):
    """The page after an operation. A failure is `error`, over the last usable state."""

    url: str = "about:blank"
    title: str = ""
    content: str = ""
    format: ContentFormat = ContentFormat.MARKDOWN
    elements: tuple[Element, ...] = ()
    status_code: int | None = None
    error: str | None = None
    error_kind: FailureKind | None = None
    is_busy: bool = False
    """The page had not finished answering the operation when it was read."""
    has_more_content: bool = False
    screenshot: str | None = None
    """The viewport as a JPEG, in base64."""
    notices: tuple[str, ...] = ()
    effects: tuple[Effect, ...] = ()
    tabs: tuple[Tab, ...] = ()
    viewport: tuple[int, int] = (0, 0)
    """In CSS pixels, the unit of the elements' boxes."""
    html: str = ""
    """The visible content as plain HTML, from which every format is made."""
    secret_boxes: SkipJsonSchema[tuple[Box, ...]] = Field((), exclude=True, repr=False)
    """What was painted over in the screenshot. It is not stored."""
    dom: SkipJsonSchema[Dom | None] = Field(None, exclude=True, repr=False)
    """Of a program's page. It is stored apart, and loaded only to inspect the page."""

    def element(self, index: int | None) -> Element | None:
        """The element with this index, if there is one."""
        return self.elements[index - 1] if index is not None and 0 < index <= len(self.elements) else None

    @property
    def failure(self) -> Failure | None:
        return None if self.error is None else Failure(self.error, self.error_kind or FailureKind.OTHER)

    def with_result(
        self, failure: Failure | None = None, notices: Iterable[str] = (), effects: Iterable[Effect] = ()
    ) -> Self:
        """The same page, with this in place of what it reported of an operation."""
        error, kind = failure or (None, None)
        told = {"error": error, "error_kind": kind, "notices": tuple(notices), "effects": tuple(effects)}
        return self.model_copy(update=told)

    def headline(self) -> str:
        """The lines of `describe()` that come before the content."""
        lines = [f"URL: {self.url}", f"Title: {self.title}"]
        if self.error:
            lines.append(f"Error: {self.error}")
        lines += [f"Notice: {notice}" for notice in self.notices]
        if len(self.tabs) > 1:
            lines += [
                f"Tab {t.number}{' (active)' if t.active else ''}: {quote(t.title)} {t.url}"
                for t in self.tabs
            ]
        if self.has_more_content:
            lines.append("There is more page below the viewport.")
        return "\n".join(lines)

    def describe(self) -> str:
        """The text for a model. A link's address stands once, in its element's line."""
        elements = "\n".join(element.describe() for element in self.elements) or "(none)"
        return f"{self.headline()}\n\nContent:\n{self.lean_content().text}\n\nElements:\n{elements}"

    def lean_content(self) -> StrippedText:
        """The content with each listed link as its words alone."""
        listed = {element.href.translate(URL_ESCAPES) for element in self.elements if element.href}
        links = (link for link in _LINK.finditer(self.content) if link[2] in listed)
        cuts = [cut for link in links for cut in ((link.start(), link.start(1)), (link.end(1), link.end()))]
        return StrippedText(self.content, cuts)
