"""A call to Playwright's driver as an event for the assembler, whether it is live or in a trace."""

import json
import re
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from webtools_gui.capture import script_text
from webtools_gui.capture.events import Command, DialogAnswer, Input, KeyDown, KeyUp, MouseDown, MouseUp, Text
from webtools_gui.capture.script_text import unrepeatable
from webtools_gui.exchange.playwright.selectors import spell_locator, target_of
from webtools_gui.model.doings import resolve
from webtools_gui.model.emulation import Emulation
from webtools_gui.model.operation import (
    BrowserOperation,
    Button,
    Check,
    OperationType,
    Place,
    setting_headers,
)

Params = dict[str, Any]

_WITH_ELEMENT = {"check": OperationType.CHECK, "uncheck": OperationType.UNCHECK}
_BARE = {
    "goBack": OperationType.BACK,
    "goForward": OperationType.FORWARD,
    "reload": OperationType.RELOAD,
    "close": OperationType.CLOSE_TAB,
}
_CLICKS = ("click", "dblclick", "tap", "mouseClick", "touchscreenTap")
_TYPING = ("type", "keyboardType", "keyboardInsertText")
_SCRIPTS = ("evaluateExpression", "evaluateExpressionHandle", "evalOnSelector", "evalOnSelectorAll")
_UNREPEATABLE = {
    "addCookies": "It added cookies",
    "clearCookies": "It cleared cookies",
    "setStorageState": "It loaded a saved login",
    "addInitScript": "It added a script that runs in every page",
    "addScriptTag": "It added a script to the page",
    "addStyleTag": "It added a style sheet to the page",
    "setContent": "It replaced the page's content",
    "setNetworkInterceptionPatterns": "It routed requests through its own code",
    "setWebSocketInterceptionPatterns": "It routed WebSockets through its own code",
    "grantPermissions": "It granted permissions",
    "setGeolocation": "It set the geolocation",
    "setOffline": "It switched the network off or on",
    "emulateMedia": "It changed the emulated media",
    "selectText": "It selected an element's text",
    "blur": "It took the focus from an element",
    "drop": "It dropped data on an element",
    **dict.fromkeys(
        (
            "clockInstall",
            "clockFastForward",
            "clockPauseAt",
            "clockRunFor",
            "clockSetFixedTime",
            "clockSetSystemTime",
        ),
        "It set the page's clock",
    ),
}
_OTHERS = (
    "goto fill press keyboardPress keyboardDown keyboardUp hover mouseMove mouseDown mouseUp mouseWheel "
    "dragAndDrop selectOption setInputFiles dispatchEvent setViewportSize accept dismiss fetch"
)
ACTING = frozenset(
    {
        *_WITH_ELEMENT,
        *_BARE,
        *_CLICKS,
        *_TYPING,
        *_SCRIPTS,
        *_UNREPEATABLE,
        *_OTHERS.split(),
        "setExtraHTTPHeaders",
    }
)
"""The methods that may be a step. Of the others, only an assertion and a read that fails are."""

_CHECKS = {
    ("to.be.visible", False): Check.ELEMENT,
    ("to.be.hidden", True): Check.ELEMENT,
    ("to.be.visible", True): Check.HIDDEN,
    ("to.be.hidden", False): Check.HIDDEN,
    ("to.be.detached", False): Check.HIDDEN,
    ("to.have.text", False): Check.TEXT,
    ("to.have.text", True): Check.NO_TEXT,
    ("to.have.value", False): Check.VALUE,
    ("to.have.url", False): Check.URL,
    ("to.have.title", False): Check.TITLE,
    ("to.have.count", False): Check.COUNT,
}
_PATTERN_SIGNS = re.compile(r"(?<!\\)[.*+?^$|()\[\]{}]|\\\w")


def input_of(method: str, params: Params, base_url: str, **common: Any) -> Input | None:
    """Return None for a call that does nothing. `common` has the fields of `Input`."""
    selector, is_key = common["target"].selector, method in ("press", "keyboardPress")
    if (
        params.get("trial")
        or method not in ACTING
        or (method.endswith("Patterns") and not params.get("patterns"))
    ):
        return None
    if method in _TYPING or (is_key and len(params["key"]) == 1 and not params.get("delay")):
        return Text(text=params["key" if is_key else "text"], **common)
    if method in _SCRIPTS:
        effect = script_text.effect_of(script := params.get("expression", ""))
        return (
            Command(operation=script_text.as_operation(script), script=effect, **common) if effect else None
        )
    match method:
        case "keyboardDown":
            return KeyDown(key=params["key"], **common)
        case "keyboardUp":
            return KeyUp(key=params["key"], **common)
        case "mouseDown":
            return MouseDown(
                button=Button(params.get("button", "left")), clicks=params.get("clickCount", 1), **common
            )
        case "mouseUp":
            return MouseUp(**common)
        case "accept" | "dismiss":
            return DialogAnswer(accepts=method == "accept", text=params.get("promptText"), **common)
    try:
        operation = _operation_of(method, params, selector, base_url)
    except ValidationError:
        operation = unrepeatable(f"It called {method} in a way that no operation has")
    return Command(operation=operation, **common)


def check_of(method: str, params: Params, selector: str, base_url: str) -> BrowserOperation:
    """Return what stands for an assertion, or for another read of an element."""
    target = target_of(selector) if selector and selector != ":root" else None
    if method != "expect":
        return BrowserOperation(type=OperationType.EXPECT, target=target or target_of(":root"))
    kind, is_not = params.get("expression", ""), bool(params.get("isNot"))
    check, value = _CHECKS.get((kind, is_not)), _expected_text(params)
    if kind in ("to.be.checked", "to.be.unchecked"):
        is_unchecked = kind.endswith("unchecked") or '"b": false' in json.dumps(params.get("expectedValue"))
        check, value = Check.VALUE, str(is_unchecked == is_not).lower()
    elif check is Check.COUNT:
        value = str(int(params.get("expectedNumber", 0)))
    elif check is Check.URL and value and not params["expectedText"][0].get("regexSource"):
        value = resolve(base_url, value)
    elif check is Check.NO_TEXT and not params["expectedText"][0].get("matchSubstring"):
        check = None  # "Its text is not Save" holds of "Saved".
    try:
        if check:
            return BrowserOperation(
                type=OperationType.EXPECT,
                check=None if check in (Check.TEXT, Check.ELEMENT) else check,
                target=target if check.takes_element else None,
                value=_required(value) if check.takes_value else None,
            )
    except ValueError:
        pass
    assertion = f"{'not ' if is_not else ''}{kind.replace('.', ' ')}"
    return unrepeatable(f"It expected {spell_locator(selector) if target else 'the page'} {assertion}")


def emulation_of(options: Params) -> Emulation:
    """Return what the options of a new context ask for, less what is as it would be anyway."""
    names = {"isMobile": "is_mobile", "hasTouch": "has_touch", "deviceScaleFactor": "device_scale_factor"}
    names |= {
        "userAgent": "user_agent",
        "locale": "locale",
        "timezoneId": "timezone_id",
        "colorScheme": "color_scheme",
    }
    usual = {"deviceScaleFactor": 1, "locale": "en-US", "colorScheme": "light"}
    given = {
        ours: options[key]
        for key, ours in names.items()
        if options.get(key) not in (None, usual.get(key), "no-override")
    }
    try:
        return Emulation.model_validate(given)
    except ValidationError:  # The program's own call is the one to fail.
        return Emulation()


def _operation_of(method: str, params: Params, selector: str, base_url: str) -> BrowserOperation:
    element = {"target": target_of(selector)} if selector else {}
    place = _place(element, params.get("position") or params.get("sourcePosition"))
    place |= {"x": params["x"], "y": params["y"]} if "x" in params else {}

    def operation(kind: OperationType, **fields: Any) -> BrowserOperation:
        return BrowserOperation(
            type=kind, **{name: value for name, value in fields.items() if value is not None}
        )

    if method in _BARE or method in _WITH_ELEMENT:
        return operation(_BARE.get(method) or _WITH_ELEMENT[method], **element)
    if method in _CLICKS or (method == "dispatchEvent" and params.get("type") == "click"):
        return operation(
            OperationType.CLICK,
            button=params.get("button"),
            clicks=2 if method == "dblclick" else params.get("clickCount"),
            modifiers=params.get("modifiers"),
            hold_ms=round(params.get("delay", 0)) or None,
            touch=method in ("tap", "touchscreenTap"),
            **place,
        )
    match method:
        case "goto":
            return operation(OperationType.NAVIGATE, value=resolve(base_url, params["url"]))
        case "fill":
            return operation(OperationType.FILL, value=params["value"], **element)
        case "press" | "keyboardPress":
            hold_ms = round(params.get("delay", 0)) or None
            return operation(OperationType.PRESS, value=params["key"], hold_ms=hold_ms, **element)
        case "hover" | "mouseMove":
            return operation(OperationType.HOVER, **place)
        case "mouseWheel":
            return operation(OperationType.WHEEL, delta=(params.get("deltaX", 0), params.get("deltaY", 0)))
        case "dragAndDrop":
            end = Place(**_place({"target": target_of(params["target"])}, params.get("targetPosition")))
            return operation(OperationType.DRAG, to=end, **place)
        case "selectOption":
            return operation(OperationType.SELECT, **_choice(params), **element)
        case "setInputFiles":
            return _upload(params, element)
        case "setViewportSize":
            size = params["viewportSize"]
            return operation(OperationType.RESIZE, size=(size["width"], size["height"]))
        case "setExtraHTTPHeaders":
            return setting_headers((each["name"], each["value"]) for each in params["headers"])
        case "dispatchEvent":
            return unrepeatable(f"It dispatched the event {params.get('type')} to {spell_locator(selector)}")
        case "fetch":
            path = urlsplit(params.get("url", "")).path
            return unrepeatable(f"It sent {params.get('method') or 'GET'} {path} through page.request")
    return unrepeatable(_UNREPEATABLE[method])


def _place(element: Params, position: Params | None) -> Params:
    return element | ({"offset": (position["x"], position["y"])} if position and element else {})


def _choice(params: Params) -> Params:
    options = params.get("options") or ()
    if options and all(option.keys() == {"index"} for option in options):
        return {"positions": [option["index"] for option in options]}
    chosen = [str(next(iter(option.values()), "")) for option in options]
    # An option that is given as an element is known only by what the list then holds.
    return {"value": "".join(chosen)} if len(chosen) == 1 or params.get("elements") else {"values": chosen}


def _upload(params: Params, element: Params) -> BrowserOperation:
    paths = params.get("localPaths") or []
    if not paths and any(
        params.get(key) for key in ("payloads", "streams", "localDirectory", "directoryStream")
    ):
        names = ", ".join(each.get("name", "") for each in params.get("payloads") or ())
        return unrepeatable(f"It uploaded what is no file on this computer{f': {names}' if names else ''}")
    files = {"value": paths[0]} if len(paths) == 1 else {"values": paths}
    return BrowserOperation(type=OperationType.UPLOAD, **files, **element)


def _expected_text(params: Params) -> str | None:
    """A pattern counts if it is only words, with anything before and after them."""
    expected: list[Params] = params.get("expectedText") or []
    if len(expected) != 1 or "regexSource" not in expected[0]:
        return expected[0].get("string") if len(expected) == 1 else None
    words = re.sub(r"^(?:\^|\.\*)+|(?:(?<!\\)\$|(?<!\\)\.\*)+$", "", expected[0]["regexSource"])
    return None if _PATTERN_SIGNS.search(words) else re.sub(r"\\(.)", r"\1", words)


def _required(value: str | None) -> str:
    if value is None:
        raise ValueError("It has no plain text")
    return value
