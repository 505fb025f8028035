"""Operations: what a caller asks the browser to do."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import BeforeValidator, Field, PlainSerializer, model_validator
from pydantic.alias_generators import to_pascal

from webtools_gui.model.base import LenientEnum, WireValue
from webtools_gui.model.keys import respell_chord
from webtools_gui.model.snapshot import Element
from webtools_gui.model.target import Target
from webtools_gui.model.text import quote, shorten


class OperationType(LenientEnum):
    """The kinds of operation. `SPECS` says what each needs."""

    NAVIGATE = "Navigate"
    CLICK = "Click"
    FILL = "Fill"
    FILL_FORM = "FillForm"
    SELECT = "Select"
    SUBMIT = "Submit"
    SCROLL_DOWN = "ScrollDown"
    SCROLL_UP = "ScrollUp"
    WAIT_FOR = "WaitFor"
    BACK = "Back"
    SNAPSHOT = "Snapshot"
    HOVER = "Hover"
    PRESS = "Press"
    UPLOAD = "Upload"
    SWITCH_TAB = "SwitchTab"
    EXPECT = "Expect"
    DRAG = "Drag"
    TYPE = "Type"
    FORWARD = "Forward"
    RELOAD = "Reload"
    NEW_TAB = "NewTab"
    CLOSE_TAB = "CloseTab"
    CHECK = "Check"
    UNCHECK = "Uncheck"
    WHEEL = "Wheel"
    KEY_DOWN = "KeyDown"
    KEY_UP = "KeyUp"
    RESIZE = "Resize"
    SET_HEADERS = "SetHeaders"
    UNREPEATABLE = "Unrepeatable"


class Button(LenientEnum):
    """A button of the mouse."""

    LEFT = "left"
    RIGHT = "right"
    MIDDLE = "middle"


class Modifier(LenientEnum):
    """A key that is held during a click or a drag."""

    ALT = "Alt"
    CONTROL = "Control"
    META = "Meta"
    SHIFT = "Shift"

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        return super()._missing_(respell_chord(value) if isinstance(value, str) else value)


TRUE_WORDS = ("true", "on", "yes", "1", "checked")
"""The values that mean a ticked checkbox."""


class Check(LenientEnum):
    """What an Expect looks at."""

    TEXT = "Text"
    """The page, or the element, shows Value."""
    URL = "Url"
    """The address contains Value."""
    ELEMENT = "Element"
    """The element is visible."""
    VALUE = "Value"
    """The field holds exactly Value: "true" or "false" for a checkbox, the option's text for a select."""
    HIDDEN = "Hidden"
    """The element is absent, or not visible."""
    NO_TEXT = "NoText"
    """The page, or the element, does not show Value."""
    TITLE = "Title"
    """The page's title contains Value."""
    COUNT = "Count"
    """The first locator of the target matches Value elements."""

    @property
    def takes_element(self) -> bool:
        return self not in (Check.URL, Check.TITLE)

    @property
    def takes_value(self) -> bool:
        return self not in (Check.ELEMENT, Check.HIDDEN)


class Spec(NamedTuple):
    """What one kind of operation does and takes. Forms, prompts and tools are built from this."""

    summary: str
    needs: tuple[str, ...] = ()
    may_take: tuple[str, ...] = ()
    value: str = ""
    """What Value means."""
    fits: Callable[[Element], bool] = lambda element: True
    """The elements that it can be used on."""
    only_looks: bool = False
    """It cannot send data, and so is safe to run twice."""
    leaves_page: bool = False
    """It needs nothing of the page that is shown, and dismisses a dialog that is open there."""
    points: bool = False
    """X and Y may stand in for ElementIndex."""
    extras: tuple[str, ...] = ()
    """Fields that it may also take, which the built-in model is not told of."""

    @property
    def keys(self) -> tuple[str, ...]:
        """The names of all the fields that it takes."""
        return (*self.needs, *(_POINT if self.points else ()), *self.may_take, *self.extras)

    def requires(self, key: str) -> bool:
        """Return whether it needs this field, and no other can stand in for it."""
        return key in self.needs and _STAND_INS.get(key) not in self.keys


_ELEMENT, _VALUE = "element_index", "value"
_POINT = ("x", "y")
_STAND_INS = {_ELEMENT: "x", _VALUE: "values"}
_REFUSED_IF_STRAY = (
    *_POINT,
    *("button", "clicks", "modifiers", "via", "to", "values"),
    *("delta", "size", "hold_ms", "touch", "positions"),
)
"""To ignore one of these would be to do something other than what was asked."""
_TAB = "tab's number, or part of its title or URL"
MOST_WAYPOINTS = 1000
LONGEST_HOLD_MS = 60_000
WIDEST_VIEWPORT = 10_000

SPECS: dict[OperationType, Spec] = {
    OperationType.NAVIGATE: Spec("Open a URL", (_VALUE,), value="URL", leaves_page=True),
    OperationType.CLICK: Spec(
        "Click an element",
        (_ELEMENT,),
        ("button", "clicks", "modifiers"),
        points=True,
        extras=("hold_ms", "touch"),
    ),
    OperationType.FILL: Spec(
        "Replace the text of a field",
        (_ELEMENT, _VALUE),
        value="text",
        fits=lambda e: e.takes_text and not e.read_only,
    ),
    OperationType.FILL_FORM: Spec(
        'Fill several fields, or none if one is wrong; a checkbox takes "true" or "false"',
        ("fields",),
        fits=lambda e: e.is_field and not e.read_only,
    ),
    OperationType.SELECT: Spec(
        "Choose an option of a list, or all that a multiple one is to hold",
        (_ELEMENT, _VALUE),
        ("values",),
        "option's text",
        fits=lambda e: e.takes_option,
        extras=("positions",),
    ),
    OperationType.SUBMIT: Spec(
        "Submit the form that holds an element", (_ELEMENT,), fits=lambda e: e.form is not None
    ),
    OperationType.SCROLL_DOWN: Spec("Scroll down by one screen", may_take=(_ELEMENT,), only_looks=True),
    OperationType.SCROLL_UP: Spec("Scroll up by one screen", may_take=(_ELEMENT,), only_looks=True),
    OperationType.WAIT_FOR: Spec(
        "Wait until a CSS selector is visible", (_VALUE,), value="CSS selector", only_looks=True
    ),
    OperationType.BACK: Spec("Go back one page", leaves_page=True),
    OperationType.SNAPSHOT: Spec("Read the page again", only_looks=True),
    OperationType.HOVER: Spec("Move the pointer over an element", (_ELEMENT,), points=True),
    OperationType.PRESS: Spec(
        "Press a key or a chord, such as Enter or ControlOrMeta+A",
        (_VALUE,),
        (_ELEMENT,),
        "key",
        extras=("hold_ms",),
    ),
    OperationType.UPLOAD: Spec(
        "Give a file to a file field",
        (_ELEMENT, _VALUE),
        value="file's path",
        fits=lambda e: e.type == "file",
        extras=("values",),
    ),
    OperationType.SWITCH_TAB: Spec("Go to another tab", (_VALUE,), value=_TAB, leaves_page=True),
    OperationType.EXPECT: Spec(
        "Check text, the URL or an element", (), (_ELEMENT, _VALUE, "check"), "expected text", only_looks=True
    ),
    OperationType.DRAG: Spec("Drag and drop", (_ELEMENT, "to"), ("via", "modifiers"), points=True),
    OperationType.TYPE: Spec(
        "Type key by key, adding to an element or to what has the focus", (_VALUE,), (_ELEMENT,), "text"
    ),
    OperationType.FORWARD: Spec("Go forward one page", leaves_page=True),
    OperationType.RELOAD: Spec("Load the page again", leaves_page=True),
    OperationType.NEW_TAB: Spec("Open a tab", may_take=(_VALUE,), value="URL", leaves_page=True),
    OperationType.CLOSE_TAB: Spec(
        "Close this tab, or another", may_take=(_VALUE,), value=_TAB, leaves_page=True
    ),
    OperationType.CHECK: Spec(
        "Tick a checkbox or a radio button", (_ELEMENT,), fits=lambda e: e.checked is not None
    ),
    OperationType.UNCHECK: Spec("Untick a checkbox", (_ELEMENT,), fits=lambda e: e.checked is not None),
    OperationType.WHEEL: Spec(
        "Turn the mouse wheel by [right, down] pixels", ("delta",), (_ELEMENT,), points=True
    ),
    OperationType.KEY_DOWN: Spec("Hold a key down until its KeyUp", (_VALUE,), value="key"),
    OperationType.KEY_UP: Spec("Release a key that is held", (_VALUE,), value="key"),
    OperationType.RESIZE: Spec("Set the viewport to [width, height] pixels", ("size",), only_looks=True),
    OperationType.SET_HEADERS: Spec(
        "Send these headers from now on, in place of the earlier ones",
        may_take=(_VALUE,),
        value="a Name: value on each line",
        only_looks=True,
    ),
    OperationType.UNREPEATABLE: Spec(
        "What a program did that cannot be repeated", (_VALUE,), value="description", only_looks=True
    ),
}

OFFERED: dict[OperationType, Spec] = {
    kind: spec
    for kind, spec in SPECS.items()
    if kind not in (OperationType.SET_HEADERS, OperationType.UNREPEATABLE)
}
"""The operations that a person or an agent can ask for."""
MODEL_SPECS = {
    kind: spec._replace(extras=())
    for kind, spec in OFFERED.items()
    if kind not in (OperationType.KEY_DOWN, OperationType.KEY_UP, OperationType.RESIZE)
}
"""What the built-in model is told of. Each line costs tokens at every step."""

_CHECK_NEEDS = {
    Check.TEXT: (_VALUE,),
    Check.URL: (_VALUE,),
    Check.ELEMENT: (_ELEMENT,),
    Check.VALUE: (_ELEMENT, _VALUE),
    Check.HIDDEN: (_ELEMENT,),
    Check.NO_TEXT: (_VALUE,),
    Check.TITLE: (_VALUE,),
    Check.COUNT: (_ELEMENT, _VALUE),
}
_CHECK_WORDS = {
    Check.HIDDEN: "hidden",
    Check.NO_TEXT: "not shown",
    Check.URL: "address",
    Check.TITLE: "title",
    Check.COUNT: "count",
}


def _scalar_as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def _refuse_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


Text = Annotated[str, BeforeValidator(_scalar_as_text)]
Number = Annotated[int, BeforeValidator(_refuse_boolean)]
Pixels = Annotated[
    float,
    Field(ge=-1e9, le=1e9),
    BeforeValidator(_refuse_boolean),
    PlainSerializer(lambda pixels: int(pixels) if pixels % 1 == 0 else pixels),
]
Point = tuple[Pixels, Pixels]
_Side = Annotated[Number, Field(gt=0, le=WIDEST_VIEWPORT)]


class _Placed(WireValue):
    """The ways to name a place. An index goes before a point, and a point before a target."""

    element_index: Number | None = None
    """The element's number in the latest snapshot."""
    x: Pixels | None = None
    """With Y, a point in CSS pixels of the viewport."""
    y: Pixels | None = None
    offset: Point | None = None
    """Where on the element, from the top left corner inside its border. A point is recorded with it."""
    target: Target | None = None

    @model_validator(mode="after")
    def _check_point(self) -> Self:
        if (self.x is None) != (self.y is None):
            raise ValueError("A point needs both X and Y")
        if self.point and self.element_index is not None and not self.offset:
            raise ValueError("Give ElementIndex or X and Y, not both")
        return self

    @property
    def has_element(self) -> bool:
        """Whether it names an element, in either way."""
        return self.element_index is not None or self.target is not None

    @property
    def point(self) -> Point | None:
        return None if self.x is None or self.y is None else (self.x, self.y)


class Place(_Placed):
    """Where a drag passes or ends. An Offset with no element is measured on the element that is dragged."""

    value: ClassVar[None] = None

    @model_validator(mode="after")
    def _require_place(self) -> Self:
        if not (self.has_element or self.point or self.offset):
            raise ValueError("A place needs ElementIndex, or X and Y")
        return self


class FormField(WireValue):
    """One field of a FillForm."""

    element_index: Number | None = None
    value: Text
    target: Target | None = None

    @model_validator(mode="after")
    def _require_element(self) -> Self:
        if self.element_index is None and self.target is None:
            raise ValueError("A field needs ElementIndex")
        return self


class _Typed(WireValue):
    type: OperationType  # A base of its own, so that it is written first.


class BrowserOperation(_Placed, _Typed):
    """One thing to do in the browser. It names an element by its index, by a point or by its target."""

    value: Text | None = None
    values: tuple[Text, ...] | None = None
    """In place of Value: all the options that a Select chooses, or all the files of an Upload."""
    positions: tuple[Annotated[Number, Field(ge=0)], ...] | None = None
    """For Select, in place of Value: the options by their index, from 0."""
    fields: tuple[FormField, ...] = ()
    check: Check | None = None
    """For Expect. By default Text when there is a Value, else Element."""
    button: Button = Button.LEFT
    clicks: Annotated[Number, Field(ge=1, le=3)] = 1
    modifiers: tuple[Modifier, ...] = ()
    via: Annotated[tuple[Place, ...], Field(max_length=MOST_WAYPOINTS)] = ()
    to: Place | None = None
    hold_ms: Annotated[Number, Field(ge=0, le=LONGEST_HOLD_MS)] | None = None
    """How long a Click keeps the button down, or a Press the key."""
    touch: bool = False
    """Whether a Click is a tap."""
    delta: Point | None = None
    """For Wheel: the pixels to the right and down."""
    size: tuple[_Side, _Side] | None = None
    """For Resize: the viewport's width and height."""
    timeout_ms: Annotated[Number, Field(gt=0, le=86_400_000)] | None = None

    @model_validator(mode="after")
    def _require_fields(self) -> Self:
        may_be_empty = self.type in (OperationType.FILL, OperationType.SELECT) or self.check is Check.VALUE
        keys = self.spec.keys
        if stray := [name for name in _REFUSED_IF_STRAY if name not in keys and self._has(name)]:
            raise ValueError(f"{self.type} takes no {' or '.join(map(to_pascal, stray))}")
        if self.offset and not self.spec.points:
            raise ValueError(f"{self.type} takes no Offset")
        if self.values and self.value:
            raise ValueError("Give Value or Values, not both")
        if self.positions and (self.value or self.values):
            raise ValueError("Give Positions in place of Value or Values, not with them")
        if self.touch and (self.button is not Button.LEFT or self.clicks > 1 or self.hold_ms):
            raise ValueError("A tap takes no Button, Clicks or HoldMs")
        if self.check is Check.COUNT and self.value and not (self.value.isdecimal() or "{{" in self.value):
            raise ValueError("The Value of a Count is a whole number")
        given = {
            _ELEMENT: self.has_element or self.point is not None,
            _VALUE: (self.value is not None and (may_be_empty or self.value != ""))
            or self.chooses_several
            or bool(self.positions),
            "delta": self.delta is not None,
            "size": self.size is not None,
            "fields": bool(self.fields),
            "to": self.to is not None,
        }
        needs = _CHECK_NEEDS[self.checks] if self.type is OperationType.EXPECT else self.spec.needs
        if missing := [to_pascal(name) for name in needs if not given[name]]:
            hint = (
                " (X and Y may stand in for it)" if self.spec.points and missing == ["ElementIndex"] else ""
            )
            raise ValueError(f"{self.type} needs {' and '.join(missing)}{hint}")
        return self

    def _has(self, name: str) -> bool:
        return getattr(self, name) not in (type(self).model_fields[name].default, ())

    @property
    def chooses_several(self) -> bool:
        """Whether it is a Select or an Upload that goes by Values. An empty list chooses nothing at all."""
        return "values" in self.spec.keys and self.values is not None and not (self.value or self.positions)

    @property
    def files(self) -> tuple[str, ...]:
        """The paths that this Upload gives."""
        return (self.value,) if self.value else self.values or ()

    @property
    def checks(self) -> Check:
        """What this Expect looks at."""
        return self.check or (Check.ELEMENT if self.has_element and self.value is None else Check.TEXT)

    @property
    def spec(self) -> Spec:
        return SPECS[self.type]

    @property
    def opens_url(self) -> bool:
        """Whether its Value is an address that it opens."""
        return self.spec.value == "URL" and bool(self.value)

    @property
    def holders(self) -> list["Holder"]:
        """All that names an element in it: itself, if it does, and then its parts."""
        parts = [part for _, held in self._parts() for part in held]
        return [each for each in (self, *parts) if each.element_index is not None or each.target]

    @property
    def places(self) -> list["Placed"]:
        """Where the pointer goes, in order."""
        return [self, *self.via, *filter(None, [self.to])] if self.spec.points else []

    def amended(self, changes_for: Callable[["Holder"], Mapping[str, Any] | None]) -> Self:
        """A copy in which it and each of its parts has the changes that are given for it, if any."""
        update = dict(changes_for(self) or {})
        for name, parts in self._parts():
            changed = tuple(part.model_copy(update=changes_for(part)) for part in parts)
            update[name] = changed if isinstance(getattr(self, name), tuple) else changed[0]
        return self.model_copy(update=update)

    def by_target(self) -> Self:
        """Drop each index and point that a target can stand in for, as a replay must."""

        def dropped(holder: Holder) -> dict[str, None]:
            has_offset = isinstance(holder, _Placed) and holder.offset and (holder.target or self.target)
            return dict.fromkeys(([_ELEMENT] if holder.target else []) + ([*_POINT] if has_offset else []))

        return self.amended(dropped)

    def _parts(self) -> Iterator[tuple[str, tuple[FormField | Place, ...]]]:
        """Each field whose values name elements of their own. No other code lists these."""
        yield "fields", self.fields
        yield "via", self.via
        if self.to:
            yield "to", (self.to,)

    def describe(self) -> str:
        """Return one line, such as `Fill "Email" with "ada@example.com"`."""
        if self.type is OperationType.UNREPEATABLE:
            return f"{self.type}: {shorten(self.value or '', 200)}"
        words = [self.type.value]
        if self.fields:
            words.append(", ".join(_name_place(field) for field in self.fields))
        if self.has_element or self.point:
            words.append(_name_place(self))
        if self.to:
            words += ["to", _name_place(self.to)]
        if self.spec.value == "URL":
            words += [shorten(self.value, 200)] if self.value else []
        elif self.delta:
            words.append(f"by ({self.delta[0]:g}, {self.delta[1]:g})")
        elif self.size:
            words.append(f"to {self.size[0]} by {self.size[1]}")
        elif self.positions:
            words += ["with the option at index", shorten(", ".join(map(str, self.positions)), 80)]
        elif self.chooses_several:
            words += ["with", shorten(", ".join(map(quote, self.values or ())), 80) or "nothing"]
        elif self.value is not None:
            words += (["with"] if self.has_element else []) + [quote(shorten(self.value, 80))]
        if self.type is OperationType.EXPECT and self.checks in _CHECK_WORDS:
            words.append(f"({_CHECK_WORDS[self.checks]})")
        if manner := self.manner:
            words.append(f"({', '.join(manner)})")
        return " ".join(words)

    @property
    def expects_element(self) -> bool:
        """Whether it is an Expect that an element is visible."""
        return self.type is OperationType.EXPECT and self.checks is Check.ELEMENT

    @property
    def manner(self) -> list[str]:
        """How it differs from one plain click, such as `right button` and `Shift`."""
        button = [f"{self.button} button"] if self.button is not Button.LEFT else []
        clicks = [f"{self.clicks} clicks"] if self.clicks > 1 else []
        held = [f"held {self.hold_ms} ms"] if self.hold_ms else []
        return [*(["tap"] if self.touch else []), *button, *clicks, *held, *map(str, self.modifiers)]


Placed = BrowserOperation | Place
"""What can name a point too."""
Holder = Placed | FormField
"""What can name an element, by `element_index` or `target`."""


def setting_headers(headers: Iterable[tuple[str, str]]) -> BrowserOperation:
    """Return the SetHeaders for these names and values. Of two that differ only in case, the later counts."""
    lines = {name.lower(): f"{name}: {value}" for name, value in headers}
    return BrowserOperation(type=OperationType.SET_HEADERS, value="\n".join(lines.values()) or None)


def headers_in(text: str | None) -> dict[str, str]:
    """Return the headers that a SetHeaders has in its Value."""
    pairs = (line.partition(":") for line in (text or "").splitlines() if line.strip())
    return {name.strip(): value.strip() for name, _, value in pairs}


def naming(index: int) -> dict[str, int | None]:
    """The changes after which an operation or a place names this element, and in no other way."""
    return {_ELEMENT: index} | dict.fromkeys(("target", "offset", *_POINT))


def _name_place(holder: Holder) -> str:
    words = [holder.target.describe()] if holder.target else []
    if not words and holder.element_index is not None:
        words.append(f"[{holder.element_index}]")
    if isinstance(holder, _Placed) and (point := holder.point):
        words.append(f"{'at ' if words else ''}({point[0]:.0f}, {point[1]:.0f})")
    elif isinstance(holder, _Placed) and holder.offset and words:
        words.append(f"at ({holder.offset[0]:.0f}, {holder.offset[1]:.0f}) on it")
    return " ".join(words) or "another place on it"
