"""A trace's copy of a document as content and elements. No browser runs it, so style sheets hide nothing."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from webtools_gui.exchange.playwright.trace_events import Event, Trace
from webtools_gui.model.doings import resolve
from webtools_gui.model.errors import FileFormatError
from webtools_gui.model.snapshot import Element
from webtools_gui.model.target import Fingerprint
from webtools_gui.model.text import shorten
from webtools_gui.redaction.fields import kind_of_markup

MAX_NODES = 30_000_000
"""For all the pages of a trace, and as each repeats parts of the earlier ones."""

_UNSEEN = {"head", "script", "style", "template", "noscript", "svg", "option", "textarea"}
_HIDING = re.compile(r"display:\s*none|visibility:\s*hidden")
_LEAVES = {"h1", "h2", "h3", "h4", "h5", "h6", "li"}
_INLINE = {
    "a",
    "b",
    "i",
    "em",
    "strong",
    "span",
    "code",
    "small",
    "label",
    "sub",
    "sup",
    "u",
    "s",
    "td",
    "th",
    "img",
    "input",
}
_CONTROLS = {"button", "select", "textarea", "input", "summary"}
_ROLES = {
    "button",
    "link",
    "checkbox",
    "radio",
    "switch",
    "tab",
    "menuitem",
    "option",
    "textbox",
    "searchbox",
    "combobox",
    "slider",
}


@dataclass
class _Node:
    tag: str
    attributes: dict[str, str]
    children: list["_Node | str"]
    size: int = 1

    @property
    def is_hidden(self) -> bool:
        given = self.attributes
        return (
            "hidden" in given or given.get("type") == "hidden" or bool(_HIDING.search(given.get("style", "")))
        )

    def nodes(self) -> Iterator["_Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += [child for child in reversed(node.children) if isinstance(child, _Node)]

    def words(self) -> str:
        def parts(node: _Node | str) -> Iterator[str]:
            if isinstance(node, str):
                yield node
            elif node is self or not (node.is_hidden or node.tag in _UNSEEN or node.tag == "select"):
                yield node.attributes.get("alt", "")
                yield from (part for child in node.children for part in parts(child))

        return shorten("".join(parts(self)), 200)


@dataclass
class TracedPage:
    url: str
    call_id: str = ""
    title: str = ""
    lines: list[str] = field(default_factory=lambda: [""])
    elements: list[Element] = field(default_factory=list)
    marks: list[Fingerprint] = field(default_factory=list)
    targets: list[int] = field(default_factory=list)
    """The elements that Playwright has marked as the call's."""


class PageReader:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._built: dict[tuple[str, int], tuple[_Node | str, list[_Node | str]]] = {}
        self._nodes_left = MAX_NODES

    def read(self, frames: dict[str, Event]) -> TracedPage | None:
        main = next((each for each in frames.values() if each.get("isMainFrame")), None)
        if main is None:
            return None
        page = TracedPage(main["frameUrl"], main["callId"])
        self._add_document(page, main, frames)
        return page

    def _tree(self, frame: str, number: int) -> tuple[_Node | str, list[_Node | str]]:
        """A snapshot's root, and its own nodes as later ones count them: each after its children."""

        def build(given: Any) -> _Node | str:
            if isinstance(given, list) and isinstance(given[0], list):
                back, place = given[0]
                if not 0 < back <= number:
                    raise FileFormatError("It is damaged: a page refers to one that is not before it")
                return self._tree(frame, number - back)[1][place]
            node: _Node | str = str(given)
            if isinstance(given, list):
                children = [build(child) for child in given[2:]]
                size = 1 + sum(child.size if isinstance(child, _Node) else 1 for child in children)
                node = _Node(
                    given[0].lower(),
                    {k: str(v) for k, v in (given[1] if given[1:] else {}).items()},
                    children,
                    size,
                )
            own.append(node)
            return node

        if (frame, number) not in self._built:
            own: list[_Node | str] = []
            self._built[frame, number] = build(self._trace.frames[frame][number]["html"]), own
        return self._built[frame, number]

    def _add_document(self, page: TracedPage, snapshot: Event, frames: dict[str, Event]) -> None:
        root = self._tree(snapshot["frameId"], snapshot["number"])[0]
        if isinstance(root, str):
            return
        self._nodes_left -= root.size
        if self._nodes_left < 0:
            raise FileFormatError(f"It is too large: the limit is {MAX_NODES:,} nodes in all its pages")
        nodes, others = (
            list(root.nodes()),
            {key: each for key, each in frames.items() if each is not snapshot},
        )
        page.title = page.title or next((node.words() for node in nodes if node.tag == "title"), "")
        labels = {
            node.attributes["for"]: node for node in nodes if node.tag == "label" and "for" in node.attributes
        }
        base = snapshot["frameUrl"] if snapshot["frameUrl"].startswith("http") else page.url

        def end_line(tag: str = "p") -> None:
            if text := " ".join(page.lines[-1].split()):
                page.lines[-1:] = [f"<{tag}>{text}</{tag}>", ""]

        def add(node: _Node | str, label: _Node | None, leaf: str) -> None:
            if isinstance(node, str):
                page.lines[-1] += html.escape(node, quote=False)
                return
            if node.is_hidden:
                return
            if _is_control(node):
                _add_element(page, node, labels.get(node.attributes.get("id", ""), label), base)
            if inner := others.get(node.attributes.get("src", "").removeprefix("/snapshot/")):
                end_line(leaf)
                self._add_document(page, inner, others)
            elif node.tag not in _UNSEEN and node.tag != "select":
                is_block, own_leaf = (
                    node.tag not in _INLINE and node.tag != "button",
                    node.tag if node.tag in _LEAVES else leaf,
                )
                if is_block:
                    end_line(leaf)
                for child in node.children:
                    add(child, node if node.tag == "label" else label, own_leaf)
                if is_block:
                    end_line(own_leaf)
                page.lines[-1] += " " if node.tag in ("td", "th", "button") else ""

        add(root, None, "p")


def _is_control(node: _Node) -> bool:
    given = node.attributes
    is_link = node.tag == "a" and "href" in given
    return (
        is_link
        or node.tag in _CONTROLS
        or given.get("role") in _ROLES
        or "onclick" in given
        or "contenteditable" in given
    )


def _add_element(page: TracedPage, node: _Node, label: _Node | None, base: str) -> None:
    given = node.attributes
    kind = given.get("type", "text").lower() if node.tag == "input" else None
    is_field = node.tag in ("select", "textarea") or kind not in (None, "button", "submit", "reset")
    own_words = (label.words() if label else "") if is_field else node.words() or given.get("value", "")
    options = [each for each in node.nodes() if each.tag == "option"]
    chosen = ", ".join(
        each.words() for each in options if each.attributes.get("__playwright_selected_") == "true"
    )
    is_ticked = kind in ("checkbox", "radio")
    value = chosen or (given.get("__playwright_value_") if is_field and not is_ticked else None)
    is_secret = node.tag == "input" and kind_of_markup(given, own_words) is not None
    element = Element(
        index=len(page.elements) + 1,
        tag=node.tag,
        type=kind,
        role=given.get("role"),
        text=given.get("aria-label") or own_words or given.get("title", ""),
        href=resolve(base, given["href"]) if node.tag == "a" and "href" in given else None,
        name=given.get("name"),
        placeholder=given.get("placeholder"),
        value="••••••••" if value and is_secret else value or None,
        options=tuple(each.words() for each in options),
        checked=given.get("__playwright_checked_") == "true" if is_ticked else None,
        disabled="disabled" in given,
        secret=is_secret,
    )
    page.elements.append(element)
    named = {
        key: getattr(element, key) or "" for key in ("tag", "type", "role", "text", "name", "placeholder")
    }
    page.marks.append(Fingerprint(id=given.get("id", ""), test_id=given.get("data-testid", ""), **named))
    # Earlier versions leave the marks of earlier calls, each with its id.
    marks = {each.attributes.get("__playwright_target__") for each in node.nodes()}
    page.targets += [element.index] if marks & {"", page.call_id} else []
