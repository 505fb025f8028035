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
_KEYBOARD = Member(PAGE, "keyboard")
_SET_AT_ONCE = {"date", "time", "datetime-local", "month", "week", "color", "range"}
_TICKED = {"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"}

ElementCall = Callable[[Expression, Expression, Fingerprint], Call]
"""From a locator, a value and the element's fingerprint."""


def pointing(operation: BrowserOperation, element: Expression, mark: Fingerprint) -> Call:
    """A Click on an element, or the move of the pointer to it."""
    position: Expression | None = None
    # An offset with no point was asked for. One that came with a point is only where the click fell.
    if operation.offset and not (mark.is_plain_control and operation.point):
        x, y = operation.offset
        is_imported = operation.target and operation.target.imported
        if operation.type is OperationType.CLICK and is_imported and not operation.touch:
            return helper("click_within", element, x, y, **_click_options(operation))
        position = {"x": x, "y": y}
    if operation.type is not OperationType.CLICK:
        return call(element, "hover", position=position)
    if mark.tag == "area":  # An image map's area has no box, so Playwright would wait for it to show.
        if operation.manner:
            raise CannotExportError("Playwright gives an image map's area only a plain click")
        return call(element, "dispatch_event", "click")
    return call(
        element, "tap" if operation.touch else "click", **_click_options(operation), position=position
    )


def pointing_at(operation: BrowserOperation, x: float, y: float) -> Call:
    """The same at a point of which nothing else was recorded."""
    if operation.type is not OperationType.CLICK:
        return call(_MOUSE, "move", x, y)
    if operation.touch:
        if operation.modifiers:
            raise CannotExportError("Playwright taps a bare point with no Modifiers: hold them with KeyDown")
        return call(Member(PAGE, "touchscreen"), "tap", x, y)
    if operation.modifiers:
        return helper("click_at", PAGE, x, y, **_click_options(operation))
    return call(_MOUSE, "click", x, y, **_click_options(operation))


def typing(text: Expression, element: Expression | None, effects: set[Effect]) -> Call:
    """Keys that open a dialog, a tab or a download need change nothing on the page, nor need a Tab."""
    has_no_letters = isinstance(text, str) and not text.strip("\r\n\t")
    unchecked = True if effects - {Effect.SENT_DATA} or has_no_letters else None
    return helper("type_keys", PAGE, text, element=element, unchecked=unchecked)


def pressing(operation: BrowserOperation, key: Expression, element: Expression | None = None) -> Call:
    return call(element or _KEYBOARD, "press", _chord(key), delay=operation.hold_ms or None)


def dragging(operation: BrowserOperation, stops: list[Expression]) -> Call:
    return helper("drag", PAGE, stops, **_click_options(operation))


def _click_options(operation: BrowserOperation) -> dict[str, Expression | None]:
    return {
        "button": None if operation.button is Button.LEFT else operation.button.value,
        "click_count": None if operation.clicks == 1 else operation.clicks,
        "delay": operation.hold_ms or None,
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
    OperationType.CHECK: lambda element, value, mark: call(element, "check"),
    OperationType.UNCHECK: lambda element, value, mark: call(element, "uncheck"),
    OperationType.UPLOAD: uploading,
}

ON_PAGE: dict[OperationType, Callable[[Expression], Call]] = {
    OperationType.SCROLL_DOWN: lambda value: helper("scroll", PAGE, 1),
    OperationType.SCROLL_UP: lambda value: helper("scroll", PAGE, -1),
    OperationType.BACK: lambda value: helper("go_back", PAGE),
    OperationType.FORWARD: lambda value: helper("go_forward", PAGE),
    OperationType.RELOAD: lambda value: call(PAGE, "reload"),
    OperationType.SET_HEADERS: lambda lines: helper("set_headers", PAGE, lines or ""),
    OperationType.KEY_DOWN: lambda key: call(_KEYBOARD, "down", _chord(key)),
    OperationType.KEY_UP: lambda key: call(_KEYBOARD, "up", _chord(key)),
}


def checking(operation: BrowserOperation, element: Expression, value: Expression) -> Call:
    """An Expect that names an element. Playwright's own checks count hidden text, and mind spaces."""
    timeout = operation.timeout_ms
    if operation.checks is Check.ELEMENT:
        return call(helper("expect", element), "to_be_visible", timeout=timeout)
    if operation.checks is Check.HIDDEN:
        return helper("expect_hidden", element, timeout=timeout)
    if operation.checks is Check.COUNT:
        count = int(value) if isinstance(value, str) and value.isdecimal() else helper("as_count", value)
        return call(helper("expect", element), "to_have_count", count, timeout=timeout)
    if operation.checks is Check.VALUE:
        return helper("expect_value", element, value, timeout=timeout)
    return helper(
        "expect_words", element, value, absent=operation.checks is Check.NO_TEXT or None, timeout=timeout
    )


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
