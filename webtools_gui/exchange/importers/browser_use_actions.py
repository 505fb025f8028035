"""One action of browser-use, in its recent or its older spelling, as a decision."""

import json
import math
import re
from typing import Any
from urllib.parse import quote_plus

from pydantic import Field

from webtools_gui.exchange.importers.common import ImportedModel, UnsupportedStepError, is_internal_page
from webtools_gui.exchange.reading import check_count
from webtools_gui.model.base import fold
from webtools_gui.model.keys import respell_chord
from webtools_gui.model.operation import BrowserOperation, OperationType, Place
from webtools_gui.model.target import Fingerprint, Locator, LocatorKind, Target

_ENGINES = {
    "google": "https://www.google.com/search?q=",
    "duckduckgo": "https://duckduckgo.com/?q=",
    "bing": "https://www.bing.com/search?q=",
}
_ROLES = {"a": "link", "button": "button", "select": "combobox", "textarea": "textbox"}
_INPUT_ROLES = {"checkbox": "checkbox", "radio": "radio", "submit": "button", "search": "searchbox"}
_NAMED_KEYS = re.compile(r"[A-Za-z]+\+.+|.|F\d+|(Arrow|Page)[A-Z]\w+", re.DOTALL)
_WORD_KEYS = {"enter", "tab", "escape", "backspace", "delete", "space", "home", "end", "esc", "return"}
_UNNUMBERED = re.compile(r"(?!(html|body)$)[A-Za-z][\w:-]*")
_MOST_SCREENS = 10
_CLICKED = re.compile(r'Clicked (?:button with index \d+: (.+)|\w+ "(.+?)"(?: |$))')


class InteractedElement(ImportedModel):
    node_name: str = ""
    tag_name: str = ""
    attributes: dict[str, str | None] = Field(default_factory=dict)
    xpath: str = ""
    """Also `x_path`."""
    css_selector: str = ""
    ax_name: str = ""
    words: str = ""
    """What it says, where the file has no accessible name."""


class ListedTab(ImportedModel):
    url: str = ""
    page_id: str = ""
    target_id: str = ""
    tab_id: str = ""


class _Position(ImportedModel):
    x: float = 0
    y: float = 0


class ActionArguments(ImportedModel):
    index: int | None = None
    url: str | None = None
    text: str | None = None
    keys: str = ""
    path: str | None = None
    query: str = ""
    goal: str = ""
    engine: str = "google"
    down: bool = True
    pages: float | None = None
    num_pages: float | None = None
    page_id: str = ""
    tab_id: str = ""
    new_tab: bool = False
    clear: bool = True
    coordinate_x: float | None = None
    coordinate_y: float | None = None
    element_source: str = ""
    element_target: str = ""
    element_source_offset: _Position | None = None
    element_target_offset: _Position | None = None
    coord_source_x: float | None = None
    coord_source_y: float | None = None
    coord_target_x: float | None = None
    coord_target_y: float | None = None


def operations_of(
    name: str, given: ActionArguments, element: InteractedElement | None, tabs: list[ListedTab]
) -> list[BrowserOperation]:
    """The operations that repeat an action: none for opening a browser's own page."""
    match fold(name):
        case "navigate" | "gotourl" | "opentab":
            internal = given.url is not None and is_internal_page(given.url)
            if given.new_tab or fold(name) == "opentab":
                return [_operation(OperationType.NEW_TAB, None if internal else given.url)]
            return [] if internal else [_operation(OperationType.NAVIGATE, given.url)]
        case "search" | "searchgoogle" if given.engine.lower() in _ENGINES:
            return [
                _operation(OperationType.NAVIGATE, _ENGINES[given.engine.lower()] + quote_plus(given.query))
            ]
        case "click" if element is None and given.coordinate_x is not None:
            return [BrowserOperation(type=OperationType.CLICK, x=given.coordinate_x, y=given.coordinate_y)]
        case "dragdrop":
            return [_drag(given)]
        case "click" | "clickelement" | "clickelementbyindex":
            return [_operation(OperationType.CLICK, target=_target(element))]
        case "input" | "inputtext":
            kind = OperationType.FILL if given.clear else OperationType.TYPE
            return [_operation(kind, given.text, _target(element))]
        case "selectdropdown" | "selectdropdownoption":
            return [_operation(OperationType.SELECT, given.text, _target(element))]
        case "uploadfile":
            return [_operation(OperationType.UPLOAD, given.path, _target(element))]
        case "scroll" | "scrolldown" | "scrollup":
            down = given.down and fold(name) != "scrollup"
            kind = OperationType.SCROLL_DOWN if down else OperationType.SCROLL_UP
            screens = min(max(math.ceil(given.pages or given.num_pages or 1), 1), _MOST_SCREENS)
            return [_operation(kind, target=_target(element) if element else None)] * screens
        case "sendkeys":
            return _keys(given.keys)
        case "close" | "closetab":
            return [_operation(OperationType.CLOSE_TAB, _tab(given.tab_id or given.page_id, tabs))]
        case "goback":
            return [_operation(OperationType.BACK)]
        case "switch" | "switchtab":
            return [_operation(OperationType.SWITCH_TAB, _tab(given.tab_id or given.page_id, tabs))]
        case "wait":
            raise UnsupportedStepError("a replay waits for each element, not for a fixed time")
        case _:
            raise UnsupportedStepError("no operation does this")


def with_words(
    element: InteractedElement, result: str, state_message: str, index: int | None
) -> InteractedElement:
    """Give an element the words that its action's result, its line in the prompt or its attributes have."""
    given = element.attributes
    clicked = _CLICKED.search(result)
    listed = re.search(
        rf"\[{index}\]<(?:a|button)\b[^\n>]*(?:/>\n\t+|>)([^\n<\[*|]+?) *(?:/>|<|$)", state_message, re.M
    )
    found = (
        clicked and (clicked[1] or clicked[2]),
        listed and listed[1],
        given.get("type") in ("submit", "button", "reset") and given.get("value"),
        given.get("title"),
        given.get("alt"),
    )
    return element.model_copy(update={"words": next((each.strip() for each in found if each), "")})


def respell_secrets(text: str) -> str:
    """Write `<secret>name</secret>` our way."""
    return re.sub(
        r"<secret>([^<>]+)</secret>",
        lambda found: "{{secret:" + re.sub(r"\W", "_", found[1], flags=re.ASCII).upper() + "}}",
        text,
    )


def _operation(
    kind: OperationType, value: str | None = None, target: Target | None = None
) -> BrowserOperation:
    return BrowserOperation(type=kind, value=value and respell_secrets(value), target=target)


def _keys(keys: str) -> list[BrowserOperation]:
    """Return the operations of a `send_keys`.

    `send_keys` takes a key, a chord, keys with spaces between them, or text to type.
    """
    chords = keys.split() or [keys]
    check_count(chords)
    if not all(chord.lower() in _WORD_KEYS or _NAMED_KEYS.fullmatch(chord) for chord in chords):
        return [_operation(OperationType.TYPE, keys)]
    return [_operation(OperationType.PRESS, respell_chord(chord)) for chord in chords]


def _drag(given: ActionArguments) -> BrowserOperation:
    if given.element_source and given.element_target:
        start = _on(given.element_source, given.element_source_offset)
        end = _on(given.element_target, given.element_target_offset)
    else:
        start = Place(x=given.coord_source_x, y=given.coord_source_y)
        end = Place(x=given.coord_target_x, y=given.coord_target_y)
    return BrowserOperation(type=OperationType.DRAG, **dict(start), to=end)


def _on(selector: str, offset: _Position | None) -> Place:
    path = selector.removeprefix("xpath=")
    is_path = path != selector or path.startswith(("/", "("))
    locator = Locator(kind=LocatorKind.XPATH if is_path else LocatorKind.CSS, value=path)
    return Place(target=Target(locators=(locator,), imported=True), offset=offset and (offset.x, offset.y))


def _tab(wanted: str, tabs: list[ListedTab]) -> str:
    """Name a tab. By its URL, since browser-use may have had tabs open that a replay has not."""
    for tab in tabs:
        if wanted and (wanted == tab.page_id or (tab.target_id or tab.tab_id).endswith(wanted)):
            return tab.url
    raise UnsupportedStepError("the file does not list that tab")


def _target(element: InteractedElement | None) -> Target:
    if element is None:
        raise UnsupportedStepError("the file does not say which element it used")
    given = {name.lower(): value or "" for name, value in element.attributes.items()}
    tag, kind = (element.node_name or element.tag_name).strip().lower(), given.get("type", "")
    mark = Fingerprint(
        tag=tag,
        type=kind or ("text" if tag == "input" else ""),
        role=given.get("role")
        or (_INPUT_ROLES.get(kind, "textbox") if tag == "input" else _ROLES.get(tag, "")),
        text=" ".join((element.ax_name or given.get("aria-label", "") or element.words).split()),
        name=given.get("name", ""),
        id=given.get("id", ""),
        test_id=given.get("data-testid", ""),
        placeholder=given.get("placeholder", ""),
        href=given.get("href", ""),
    )
    by_id = (
        f"#{mark.id}"
        if re.fullmatch(r"[A-Za-z][\w-]*", mark.id)
        else f"[id={json.dumps(mark.id, ensure_ascii=False)}]"
    )
    ways = [
        Locator(kind=LocatorKind.TEST_ID, value=mark.test_id),
        Locator(
            kind=LocatorKind.ROLE,
            value=mark.role if element.ax_name or given.get("aria-label") else "",
            name=mark.text,
        ),
        Locator(kind=LocatorKind.PLACEHOLDER, value=mark.placeholder),
        Locator(kind=LocatorKind.CSS, value=by_id if mark.id else ""),
        Locator(kind=LocatorKind.XPATH, value=_rooted(element.xpath)),
        Locator(kind=LocatorKind.CSS, value=element.css_selector),
    ]
    return Target(locators=tuple(way for way in ways if way.value), fingerprint=mark, imported=True)


def _rooted(xpath: str) -> str:
    if not xpath or xpath.startswith(("//", "(")):
        return xpath
    # A step with no position means the first of its name, where to XPath it means them all.
    xpath = "/".join(f"{step}[1]" if _UNNUMBERED.fullmatch(step) else step for step in xpath.split("/"))
    xpath = xpath.removeprefix("/")
    return f"/{xpath}" if xpath.startswith("html") else f"//{xpath}"


def split_action(action: dict[str, Any]) -> tuple[str, Any]:
    """Return an action's name and arguments.

    An action is an object with one key. Some versions add the other actions' keys, as nulls.
    """
    return next(((name, given) for name, given in action.items() if given is not None), ("action", {}))
