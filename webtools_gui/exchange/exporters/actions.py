"""Each operation as the Playwright call that does what the session does."""

from collections.abc import Callable

from webtools_gui.exchange.exporters.code import Call, Expression, Member, call, helper
from webtools_gui.exchange.exporters.locators import PAGE
from webtools_gui.exchange.exporters.script import CannotExportError
from webtools_gui.model.extraction import FieldRule, Recipe
from webtools_gui.model.keys import respell_chord
from webtools_gui.model.operation import TRUE_WORDS, BrowserOperation, Button, Check, OperationType
from webtools_gui.model.snapshot import Effect
from webtools_gui.model.target import Fingerprint

_MOUSE = Member(PAGE, "mouse")
_SET_AT_ONCE = {"date", "time", "datetime-local", "month", "week", "color", "range"}
_TICKED = {"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"}

ElementCall = Callable[[Expression, Expression, Fingerprint], Call]
"""From a locator, a value and the element's fingerprint."""


def pointing(operation: BrowserOperation, element: Expression, mark: Fingerprint) -> Call:
    """A Click or a Hover on an element."""
    position: Expression | None = None
    if operation.offset and not mark.is_plain_control:
        x, y = operation.offset
        if operation.type is OperationType.CLICK and operation.target and operation.target.imported:
            return helper("click_within", element, x, y, **_click_options(operation))
        position = {"x": x, "y": y}
    if operation.type is OperationType.HOVER:
        return call(element, "hover", position=position)
    if mark.tag == "area":  # An image map's area has no box, so Playwright would wait for it to show.
        if operation.manner:
            raise CannotExportError("Playwright gives an image map's area only a plain click")
        return call(element, "dispatch_event", "click")
    return call(element, "click", **_click_options(operation), position=position)


def pointing_at(operation: BrowserOperation, x: float, y: float) -> Call:
    """A Click or a Hover at a point of which nothing else was recorded."""
    if operation.type is OperationType.HOVER:
        return call(_MOUSE, "move", x, y)
    if operation.modifiers:
        return helper("click_at", PAGE, x, y, **_click_options(operation))
    return call(_MOUSE, "click", x, y, **_click_options(operation))


def typing(text: Expression, element: Expression | None, effects: set[Effect]) -> Call:
    """Keys that open a dialog, a tab or a download need change nothing on the page."""
    unchecked = True if effects - {Effect.SENT_DATA} else None
    return helper("type_keys", PAGE, text, element=element, unchecked=unchecked)


def dragging(operation: BrowserOperation, stops: list[Expression]) -> Call:
    return helper("drag", PAGE, stops, **_click_options(operation))


def _click_options(operation: BrowserOperation) -> dict[str, Expression | None]:
    return {
        "button": None if operation.button is Button.LEFT else operation.button.value,
        "click_count": None if operation.clicks == 1 else operation.clicks,
        "modifiers": [key.value for key in operation.modifiers] or None,
    }


def filling(field: Expression, value: Expression, mark: Fingerprint) -> Call:
    if not mark.tag:
        return helper("set_field", field, value)
    if _is_ticked(mark):
        state = _as_boolean(value)
        return (
            call(field, "check" if state else "uncheck")
            if isinstance(state, bool)
            else call(field, "set_checked", state)
        )
    if mark.tag == "select" or (
        mark.role in ("combobox", "listbox") and mark.tag not in ("input", "textarea")
    ):
        return selecting(field, value, mark)
    if mark.role == "slider" and mark.tag != "input":
        return helper("slide", field, value)
    if mark.type in _SET_AT_ONCE or mark.tag not in ("input", "textarea"):
        return helper("put_text", field, value)
    return helper("type_text", field, value)


def selecting(field: Expression, value: Expression, mark: Fingerprint) -> Call:
    if not mark.tag:
        return helper("set_field", field, value)
    return helper("choose" if mark.tag == "select" else "pick", field, value)


def uploading(field: Expression, path: Expression, mark: Fingerprint) -> Call:
    return call(field, "set_input_files", path) if mark.type == "file" else helper("upload", field, path)


ON_ELEMENT: dict[OperationType, ElementCall] = {
    OperationType.FILL: filling,
    OperationType.SELECT: selecting,
    OperationType.SUBMIT: lambda element, value, mark: helper("submit", element),
    OperationType.SCROLL_DOWN: lambda element, value, mark: helper("scroll", PAGE, 1, element),
    OperationType.SCROLL_UP: lambda element, value, mark: helper("scroll", PAGE, -1, element),
    OperationType.PRESS: lambda element, key, mark: call(element, "press", _chord(key)),
    OperationType.UPLOAD: uploading,
}

ON_PAGE: dict[OperationType, Callable[[Expression], Call]] = {
    OperationType.SCROLL_DOWN: lambda value: helper("scroll", PAGE, 1),
    OperationType.SCROLL_UP: lambda value: helper("scroll", PAGE, -1),
    OperationType.BACK: lambda value: helper("go_back", PAGE),
    OperationType.FORWARD: lambda value: helper("go_forward", PAGE),
    OperationType.RELOAD: lambda value: call(PAGE, "reload"),
    OperationType.PRESS: lambda key: call(Member(PAGE, "keyboard"), "press", _chord(key)),
}


def checking(operation: BrowserOperation, element: Expression, value: Expression) -> Call:
    """An Expect that names an element. Playwright's own checks count hidden text, and mind spaces."""
    timeout = operation.timeout_ms
    if operation.checks is Check.ELEMENT:
        return call(helper("expect", element), "to_be_visible", timeout=timeout)
    name = "expect_words" if operation.checks is Check.TEXT else "expect_value"
    return helper(name, element, value, timeout=timeout)


def extraction(recipe: Recipe) -> Call:
    fields: dict[str, Expression] = {rule.name: _rule(rule) for rule in recipe.fields}
    return helper("extract", PAGE, recipe.items, fields)


def _rule(rule: FieldRule) -> Expression:
    return {key: value for key, value in rule if value and key != "name"}


def _chord(key: Expression) -> Expression:
    return respell_chord(key) if isinstance(key, str) else key


def _is_ticked(mark: Fingerprint) -> bool:
    return mark.type in _TICKED or mark.role in _TICKED


def _as_boolean(value: Expression) -> Expression:
    if isinstance(value, str) and (word := value.strip().lower()) in (*TRUE_WORDS, "false"):
        return word in TRUE_WORDS
    return helper("is_true", value)
