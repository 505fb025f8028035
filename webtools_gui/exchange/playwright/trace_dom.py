"""A trace's snapshots of a page's frames, translated into a `Dom`, such as js/dom_copy.js writes."""

import json
import re
from dataclasses import dataclass
from typing import Any

from webtools_gui.exchange.playwright.trace_events import Event, Trace
from webtools_gui.exchange.playwright.trace_files import TraceFiles
from webtools_gui.model.doings import resolve
from webtools_gui.model.errors import FileFormatError
from webtools_gui.model.snapshot import Dom

MAX_NODES = 30_000_000
"""For all the pages of a trace, and as each repeats parts of the earlier ones."""

_MOST_IN_A_PAGE = 500_000
_CHARACTERS_OF_A_NODE = 2000
"""A long text counts as several nodes."""
_LONGEST_PAGE = 64 * 2**20
_DEEPEST = 200
_MARK = re.compile(r'(?<=\],\{)"marked":true,?')
_OWN = "__playwright_"
_LEFT_OUT = {"script", "noscript", "meta", "base", "template", "object", "embed", "source", "track"}
_NAMESPACES = {"svg": "http://www.w3.org/2000/svg", "math": "http://www.w3.org/1998/Math/MathML"}


@dataclass(slots=True)
class _Node:
    name: str
    """As `nodeName` gives it: in capitals for HTML."""
    attributes: dict[str, str]
    children: list["_Node | str"]
    nodes: int
    characters: int


class TraceDoms:
    def __init__(self, trace: Trace, files: TraceFiles) -> None:
        """Raises `FileFormatError` for pages that are damaged or too large, before any is translated."""
        self._files = files
        self._roots = {frame: _roots_of(history) for frame, history in trace.frames.items()}
        roots = [root for each in self._roots.values() for root in each]
        if sum(root.nodes + root.characters // _CHARACTERS_OF_A_NODE for root in roots) > MAX_NODES:
            raise FileFormatError(f"It is too large: the limit is {MAX_NODES:,} nodes in all its pages")

    def dom_of(self, main: Event, frames: dict[str, Event]) -> Dom | None:
        """Return None for a page that is too large."""
        roots = {key: self._roots[key][each["number"]] for key, each in frames.items()}
        nodes, characters = (
            sum(getattr(each, size) for each in roots.values()) for size in ("nodes", "characters")
        )
        if nodes > _MOST_IN_A_PAGE or characters > _LONGEST_PAGE:
            return None
        places, shown, copies, styles = {main["frameId"]: 0}, [main], [], []
        for snapshot in shown:
            document = _Document(snapshot, self._files.changed_sheets(snapshot))
            copy = document.copy(roots[snapshot["frameId"]])
            inner = {}
            # Playwright names a new frame only in a later snapshot, but an only one is known without that.
            others = [key for key in frames if key not in places]
            is_only = document.frames == [""] and len(frames) == 2
            for number, key in enumerate(others if is_only else document.frames):
                if key in frames and key not in places:
                    inner[number] = places[key] = len(shown)
                    shown.append(frames[key])
            copies.append({"copy": copy, "frames": inner})
            styles.append(document.sheets)
        return Dom(tree=json.dumps(copies, separators=(",", ":")), styles=json.dumps(styles))


def without_marks(dom: Dom) -> Dom:
    """Return it with no node marked as one that a call found."""
    return dom.model_copy(update={"tree": _MARK.sub("", dom.tree)})


def _roots_of(history: list[Event]) -> list[_Node]:
    """A snapshot may name a node of an earlier one, by how far back that is and the node's place in it."""
    owned: list[list[_Node | str]] = []

    def build(given: Any) -> _Node | str:
        if isinstance(given, list) and isinstance(given[0], list):
            back, place = given[0]
            if not 0 <= back < len(owned):  # It is 0 for a style sheet that several roots adopt.
                raise FileFormatError("It is damaged: a page refers to one that is not before it")
            return owned[-1 - back][place]  # type: ignore[no-any-return]
        node = (
            _node_of(given[0], given[1] if given[1:] else {}, [*map(build, given[2:])])
            if isinstance(given, list)
            else str(given)
        )
        owned[-1].append(node)  # Each comes after its children.
        return node

    roots = []
    for snapshot in history:
        owned.append([])
        root = build(snapshot["html"])
        roots.append(root if isinstance(root, _Node) else _node_of("HTML", {}, []))
    return roots


def _node_of(name: str, given: dict[str, Any], children: list[_Node | str]) -> _Node:
    attributes = {key: str(value) for key, value in given.items()}
    nodes, characters = 1, len(name) + sum(map(len, attributes)) + sum(map(len, attributes.values()))
    for child in children:
        nodes += 1 if isinstance(child, str) else child.nodes
        characters += len(child) if isinstance(child, str) else child.characters
    return _Node(name, attributes, children, nodes, characters)


class _Document:
    def __init__(self, snapshot: Event, changed_sheets: dict[str, str]) -> None:
        self.sheets: list[str] = []
        self.frames: list[str] = []
        """The ids of those in it."""
        self._snapshot = snapshot
        self._changed_sheets = changed_sheets
        self._base = str(snapshot["frameUrl"])
        self._defined: set[str] = set()
        self._scroll = [0.0, 0.0]

    def copy(self, root: _Node) -> dict[str, Any]:
        tree = self._element(root, None, 0) or ["html", [], {}]
        is_quirks = not self._snapshot.get("doctype") and self._snapshot["frameUrl"] != "about:srcdoc"
        facts = {"base": self._base, "quirks": is_quirks, "scroll": self._scroll}
        return facts | {"adopted": self._adopted_by(root), "root": tree}

    def _element(self, node: _Node, namespace: str | None, depth: int) -> list[Any] | None:
        given = node.attributes
        namespace = None if node.name.isupper() else _NAMESPACES.get(node.name, namespace)
        tag = node.name if namespace else node.name.lower()
        if tag == "base" and depth == 2 and self._base == self._snapshot["frameUrl"]:
            self._base = given.get("href", self._base)
        if tag in _LEFT_OUT or (tag == "link" and given.get("rel", "").lower().split() != ["stylesheet"]):
            return None
        if tag == "style":
            return [
                tag,
                [],
                {"sheet": self._sheet("".join(each for each in node.children if isinstance(each, str)))},
            ]
        self._defined.update(given[key].split(",") if (key := f"{_OWN}custom_elements__") in given else ())
        attributes = {name: value for name, value in given.items() if not name.startswith(_OWN)}
        state = _state_of(given, self._snapshot["callId"]) if len(attributes) < len(given) else {}
        state |= {"namespace": namespace} if namespace else {}
        if tag == "img":
            attributes.pop("srcset", None)
            attributes |= {"src": shown} if (shown := given.get(f"{_OWN}current_src__")) else {}
        elif tag == "link":
            href = attributes.get("href", "")
            attributes["href"] = self._changed_sheets.get(resolve(self._base, href), href)
        elif tag in ("iframe", "frame"):
            state["frame"] = len(self.frames)
            self.frames.append(attributes.pop("src", "").removeprefix("/snapshot/"))
        elif f"{_OWN}dialog_open_" in given:
            attributes["open"] = ""
        elif (
            tag in ("html", "body")
            and "scroll" in state
            and (tag == "html" or not self._snapshot.get("doctype"))
        ):
            self._scroll = state["scroll"]
        inside = None if tag == "foreignObject" else namespace
        for root in (each for each in node.children[:1] if isinstance(each, _Node)):
            if f"{_OWN}shadow_root_" in root.attributes:
                state |= {"shadow": self._children(root, None, depth), "adopted": self._adopted_by(root)}
        if "-" in tag and (tag in self._defined or "shadow" in state):
            state["defined"] = True
        return [tag, [*attributes.items()], state, *self._children(node, inside, depth)]

    def _children(self, node: _Node, namespace: str | None, depth: int) -> list[Any]:
        children = node.children if depth < _DEEPEST else []
        made = (
            each if isinstance(each, str) else self._element(each, namespace, depth + 1) for each in children
        )
        return [each for each in made if each]

    def _adopted_by(self, root: _Node) -> list[int]:
        texts = (
            each.attributes.get(f"{_OWN}style_sheet_") for each in root.children if isinstance(each, _Node)
        )
        return [self._sheet(text) for text in texts if text]

    def _sheet(self, text: str) -> int:
        self.sheets.append(text)
        return len(self.sheets) - 1


def _state_of(given: dict[str, str], call_id: str) -> dict[str, Any]:
    own = {
        name.removeprefix(_OWN).strip("_"): value for name, value in given.items() if name.startswith(_OWN)
    }
    # Earlier versions leave the marks of earlier calls, each with its id.
    state: dict[str, Any] = {"marked": True} if own.get("target") in ("", call_id) else {}
    state |= {"value": own["value"]} if "value" in own else {}
    state |= {name: own[name] == "true" for name in ("checked", "selected") if name in own}
    state |= {"modal": True} if own.get("dialog_open") == "modal" else {}
    state |= {"popover": True} if "popover_open" in own else {}
    if own.keys() & {"scroll_left", "scroll_top"}:
        state["scroll"] = [round(float(own.get(side, 0))) for side in ("scroll_left", "scroll_top")]
    return state
