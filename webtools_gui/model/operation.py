"""Operations: what a caller asks the browser to do."""

from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator
from pydantic.alias_generators import to_pascal

from webtools_gui.model.base import LenientEnum, WireValue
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


_ELEMENT, _VALUE = "element_index", "value"

SPECS: dict[OperationType, Spec] = {
    OperationType.NAVIGATE: Spec("Open a URL", (_VALUE,), value="URL"),
    OperationType.CLICK: Spec("Click an element", (_ELEMENT,)),
    OperationType.FILL: Spec("Replace the text of a field", (_ELEMENT, _VALUE), value="text"),
    OperationType.FILL_FORM: Spec(
        'Fill several fields, or none if one is wrong; a checkbox takes "true" or "false"', ("fields",)
    ),
    OperationType.SELECT: Spec("Choose an option of a list", (_ELEMENT, _VALUE), value="option's text"),
    OperationType.SUBMIT: Spec("Submit the form that holds an element", (_ELEMENT,)),
    OperationType.SCROLL_DOWN: Spec("Scroll down by one screen", may_take=(_ELEMENT,)),
    OperationType.SCROLL_UP: Spec("Scroll up by one screen", may_take=(_ELEMENT,)),
    OperationType.WAIT_FOR: Spec("Wait until a CSS selector is visible", (_VALUE,), value="CSS selector"),
    OperationType.BACK: Spec("Go back one page"),
    OperationType.SNAPSHOT: Spec("Read the page again"),
    OperationType.HOVER: Spec("Move the pointer over an element", (_ELEMENT,)),
    OperationType.PRESS: Spec(
        "Press a key or a chord, such as Enter or Control+A", (_VALUE,), (_ELEMENT,), "key"
    ),
    OperationType.UPLOAD: Spec("Give a file to a file field", (_ELEMENT, _VALUE), value="file's path"),
    OperationType.SWITCH_TAB: Spec(
        "Go to another tab", (_VALUE,), value="tab's number, or part of its title or URL"
    ),
    OperationType.EXPECT: Spec(
        "Check text, the URL or an element", (), (_ELEMENT, _VALUE, "check"), "expected text"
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

    def by_target(self) -> Self:
        """Drop each index that a target can stand in for, as a replay must."""
        fields = tuple(f.model_copy(update={_ELEMENT: None}) if f.target else f for f in self.fields)
        return self.model_copy(
            update={"fields": fields, _ELEMENT: None if self.target else self.element_index}
        )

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


def _name_element(holder: BrowserOperation | FormField) -> str:
    return holder.target.describe() if holder.target else f"[{holder.element_index}]"
