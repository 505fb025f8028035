"""A call to Playwright's driver as one of our operations, and its error as a failure."""

import re
from pathlib import PurePath
from typing import Any

from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.redaction.source_code import without_common_passwords

Keys = dict[str, Any]
"""An operation's JSON, less the element that it names."""

_LINES_AROUND = 6
_LONGEST_LINE = 300
_LAST_WORD = re.compile(r"""[^\s"'`]+$""")
_BARE = {
    "goBack": "Back",
    "goForward": "Forward",
    "reload": "Reload",
    "hover": "Hover",
    "mouseMove": "Hover",
    "dragAndDrop": "Drag",
    "tap": "Click",
    "touchscreenTap": "Click",
}
_WITH_VALUE = {
    "goto": ("Navigate", "url"),
    "fill": ("Fill", "value"),
    "type": ("Type", "text"),
    "keyboardType": ("Type", "text"),
    "keyboardInsertText": ("Type", "text"),
    "press": ("Press", "key"),
    "keyboardPress": ("Press", "key"),
}
_OTHERS = "click dblclick mouseClick check uncheck selectOption setInputFiles mouseWheel dispatchEvent"
ACTING = frozenset({*_BARE, *_WITH_VALUE, *_OTHERS.split()})
"""The methods that may be a step. Any other only reads."""

_COLOURS = re.compile(r"\x1b\[[\d;]*m")
# Playwright tells why an element would not do only in the words of its log.
_OBSTACLE = re.compile(r"(<.*?) intercepts pointer events|element is (not \w+|outside of the viewport)")


def operation_keys(method: str, params: dict[str, Any]) -> Keys | None:
    """Return a call's operation as JSON. None for a call that only reads."""
    if params.get("trial"):
        return None
    if method in _BARE:
        return {"Type": _BARE[method]}
    if method in _WITH_VALUE:
        kind, key = _WITH_VALUE[method]
        return {"Type": kind, "Value": params.get(key, "")}
    match method:
        case "click" | "dblclick" | "mouseClick":
            clicks = 2 if method == "dblclick" else params.get("clickCount")
            how = {"Button": params.get("button"), "Clicks": clicks, "Modifiers": params.get("modifiers")}
            return {"Type": "Click", **{key: value for key, value in how.items() if value}}
        case "dispatchEvent" if params.get("type") == "click":
            return {"Type": "Click"}
        case "check" | "uncheck":
            return {"Type": "Fill", "Value": "true" if method == "check" else "false"}
        case "selectOption":
            chosen = [str(next(iter(option.values()), "")) for option in params.get("options") or ()]
            return {
                "Type": "Select",
                **({"Values": chosen} if len(chosen) > 1 else {"Value": "".join(chosen)}),
            }
        case "setInputFiles":
            names = params.get("localPaths") or [each.get("name") for each in params.get("payloads") or ()]
            return {"Type": "Upload", "Value": str(PurePath(names[0]))} if names else None
        case "mouseWheel" if params.get("deltaY"):
            return {"Type": "ScrollDown" if params["deltaY"] > 0 else "ScrollUp"}
    return None


def failed_read_keys(method: str, params: dict[str, Any]) -> Keys:
    """What stands for a read of an element, such as an assertion, that has failed."""
    expected = [each.get("string") for each in params.get("expectedText") or ()]
    if method == "expect" and expected and expected[0] and "text" in params.get("expression", ""):
        return {"Type": "Expect", "Value": expected[0]}
    return {"Type": "Expect", "Check": "Element"}


def failure_of_call(message: str, log: list[str], *, has_selector: bool) -> Failure:
    """Playwright's message, with the cause that its log gives."""
    message = plain(message).strip()
    first, story = message.partition("\n")[0], plain("\n".join([message, *log]))
    if "strict mode violation" in story:
        return Failure(first.rstrip(":"), FailureKind.AMBIGUOUS)
    if obstacles := _OBSTACLE.findall(story):
        cover, state = obstacles[-1]
        cause = f"is covered by {cover.partition(' from <')[0]}" if cover else f"is {state}"
        return Failure(f"{first} The element {cause}.", FailureKind.REFUSED)
    if "net::ERR_" in first:
        return Failure(first, FailureKind.NETWORK)
    if "has been closed" in first:
        return Failure(first, FailureKind.CLOSED)
    if has_selector and "waiting for" in story and "resolved to" not in story:
        return Failure(f"{first} No element matched.", FailureKind.NOT_FOUND)
    return Failure(first, FailureKind.TIMEOUT if "Timeout" in first else FailureKind.OTHER)


def plain(text: str) -> str:
    """Return text without a terminal's colours."""
    return _COLOURS.sub("", text)


def code_around(source: str, line: int) -> dict[str, Any]:
    """The fields of a `ProgramCall` that show a line of a source file."""
    first = max(1, line - _LINES_AROUND)
    lines = source.split("\n")[first - 1 : line + _LINES_AROUND]
    shown = without_common_passwords("\n".join(map(_shortened, lines))).split("\n")
    return {"code": tuple(shown), "first_line": first}


def _shortened(line: str) -> str:
    """A long line loses the whole word at the cut, as half a secret is not masked."""
    line = line.rstrip("\r")
    return line if len(line) <= _LONGEST_LINE else _LAST_WORD.sub("", line[:_LONGEST_LINE])
