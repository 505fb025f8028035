"""Operations: what a caller asks the browser to do."""

from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator
from pydantic.alias_generators import to_pascal

from webtools_gui.model.base import LenientEnum, WireValue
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


_ELEMENT, _VALUE = "element_index", "value"

SPECS: dict[OperationType, Spec] = {
    OperationType.NAVIGATE: Spec("Open a URL", (_VALUE,), value="URL", leaves_page=True),
    OperationType.CLICK: Spec("Click an element", (_ELEMENT,)),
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
        "Choose an option of a list", (_ELEMENT, _VALUE), value="option's text", fits=lambda e: e.takes_option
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
    OperationType.HOVER: Spec("Move the pointer over an element", (_ELEMENT,)),
    OperationType.PRESS: Spec(
        "Press a key or a chord, such as Enter or Control+A", (_VALUE,), (_ELEMENT,), "key"
    ),
    OperationType.UPLOAD: Spec(
        "Give a file to a file field",
        (_ELEMENT, _VALUE),
        value="file's path",
        fits=lambda e: e.type == "file",
    ),
    OperationType.SWITCH_TAB: Spec(
        "Go to another tab", (_VALUE,), value="tab's number, or part of its title or URL", leaves_page=True
    ),
    OperationType.EXPECT: Spec(
        "Check text, the URL or an element", (), (_ELEMENT, _VALUE, "check"), "expected text", only_looks=True
    ),
}

_CHECK_NEEDS = {
    Check.TEXT: (_VALUE,),
    Check.URL: (_VALUE,),
    Check.ELEMENT: (_ELEMENT,),
    Check.VALUE: (_ELEMENT, _VALUE),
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


class BrowserOperation(WireValue):
    """One thing to do in the browser. It names an element by its index or, without one, by its target."""

    type: OperationType
    element_index: Number | None = None
    """The element's number in the latest snapshot."""
    value: Text | None = None
    fields: tuple[FormField, ...] = ()
    check: Check | None = None
    """For Expect. By default Text when there is a Value, else Element."""
    timeout_ms: Annotated[Number, Field(gt=0, le=86_400_000)] | None = None
    target: Target | None = None

    @model_validator(mode="after")
    def _require_fields(self) -> Self:
        may_be_empty = self.type in (OperationType.FILL, OperationType.SELECT) or self.check is Check.VALUE
        given = {
            _ELEMENT: self.has_element,
            _VALUE: self.value is not None and (may_be_empty or self.value != ""),
            "fields": bool(self.fields),
        }
        needs = _CHECK_NEEDS[self.checks] if self.type is OperationType.EXPECT else SPECS[self.type].needs
        if missing := [to_pascal(name) for name in needs if not given[name]]:
            raise ValueError(f"{self.type} needs {' and '.join(missing)}")
        return self

    @property
    def has_element(self) -> bool:
        """Whether it names an element, in either way."""
        return self.element_index is not None or self.target is not None

    @property
    def checks(self) -> Check:
        """What this Expect looks at."""
        return self.check or (Check.ELEMENT if self.has_element and self.value is None else Check.TEXT)

    @property
    def spec(self) -> Spec:
        return SPECS[self.type]

    @property
    def holders(self) -> list["Holder"]:
        """All that names an element in it: itself, if it does, and then its parts."""
        return [*[self] * self.has_element, *(part for _, parts in self._parts() for part in parts)]

    def amended(self, changes_for: Callable[["Holder"], Mapping[str, Any] | None]) -> Self:
        """A copy in which it and each of its parts has the changes that are given for it, if any."""
        update = dict(changes_for(self) or {})
        for name, parts in self._parts():
            update[name] = tuple(part.model_copy(update=changes_for(part)) for part in parts)
        return self.model_copy(update=update)

    def by_target(self) -> Self:
        """Drop each index that a target can stand in for, as a replay must."""
        return self.amended(lambda holder: {_ELEMENT: None} if holder.target else None)

    def _parts(self) -> Iterator[tuple[str, tuple[FormField, ...]]]:
        """Each field whose values name elements of their own. No other code lists these."""
        yield "fields", self.fields

    def describe(self) -> str:
        """One line, such as `Fill "Email" with "ada@example.com"`."""
        words = [self.type.value]
        if self.fields:
            words.append(", ".join(_name_element(field) for field in self.fields))
        if self.has_element:
            words.append(_name_element(self))
        if self.type is OperationType.NAVIGATE:
            words.append(shorten(self.value or "", 200))
        elif self.value is not None:
            words += ["with"] * self.has_element + [quote(shorten(self.value, 80))]
        return " ".join(words)


Holder = BrowserOperation | FormField
"""What can name an element, by `element_index` or `target`."""


def _name_element(holder: Holder) -> str:
    return holder.target.describe() if holder.target else f"[{holder.element_index}]"
