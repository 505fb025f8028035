"""Reading a tab's documents, and joining a page and its frames into one."""

import asyncio
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from webtools_gui.browser.failures import DocumentGoneError
from webtools_gui.browser.observe import pdf, settling
from webtools_gui.browser.observe.isolated_world import IsolatedWorld
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.model.text import quote

MAX_FRAME_DEPTH = 8
_FRAME_SECONDS = 5
_PROBE_ROUNDS = 12  # each opens one more level of closed shadow roots
_FRAME_MARK = re.compile(r"(?<= )<iframe (\d+)>|<iframe (\d+)>")

Facts = dict[str, Any]


class Document(NamedTuple):
    """One reading of one document."""

    world: IsolatedWorld
    serial: int
    parent: "Document | None" = None
    number: int = 0
    """Which of its parent's frames holds it."""


class Handle(NamedTuple):
    """The way back from an element of a snapshot to the page."""

    document: Document
    position: int

    @property
    def reference(self) -> tuple[int, int]:
        return self.document.serial, self.position

    async def call(self, command: str, *args: Any) -> Any:
        return await self.document.world.call(command, self.reference, *args)


@dataclass
class PageReading:
    """A document with its frames' content and elements in their places."""

    page: Facts
    """What `read` in js/read.js returned."""
    documents: list[Document]
    handles: list[Handle] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    origins: dict[Document, tuple[int, int]] = field(default_factory=dict)
    """Where each document's viewport begins in the page's."""


async def read_tab(tab: LiveTab, serial: int, held_serial: int) -> PageReading:
    """Read the tab. The elements of the reading `held_serial` stay usable, in case this one is cut short."""
    while True:
        try:
            return await _read(tab, Document(await tab.main_world(), serial), held_serial, 0)
        except DocumentGoneError:
            continue


async def _read(tab: LiveTab, document: Document, held_serial: int, depth: int) -> PageReading:
    world = document.world
    page = await world.read(document.serial, held_serial)
    if page["is_pdf"]:
        text = await pdf.read_pdf(world)
        page |= {"html": text.markup, "elements": [], "frames": []}
        return PageReading(page, [document], notices=[text.notice], origins={document: (0, 0)})
    for _ in range(_PROBE_ROUNDS):
        if not page["to_probe"]:
            break
        found_root = await world.probe()
        if not found_root and all("id" in frame for frame in page["frames"]):
            break
        page = await world.read(document.serial, held_serial)
    handles = [Handle(document, position) for position in range(len(page["elements"]))]
    reading = PageReading(page, [document], handles, origins={document: (0, 0)})
    if page["frames"]:
        reads = (
            _read_frame(tab, document, *frame, held_serial, depth) for frame in enumerate(page["frames"])
        )
        _join(reading, await asyncio.gather(*reads))
    return reading


async def _read_frame(
    tab: LiveTab, parent: Document, number: int, frame: Facts, held_serial: int, depth: int
) -> PageReading | None:
    if "id" not in frame or depth >= MAX_FRAME_DEPTH:
        return None
    try:
        async with asyncio.timeout(_FRAME_SECONDS):
            for _ in range(3):  # it may be navigating
                try:
                    world = await tab.world(frame["id"])
                    if not world.has_settled:
                        deadline = asyncio.get_running_loop().time() + settling.LOAD_CAP_SECONDS
                        await settling.settle_frame(world, deadline)
                    return await _read(
                        tab, Document(world, parent.serial, parent, number), held_serial, depth + 1
                    )
                except DocumentGoneError:
                    continue
    except TimeoutError:
        pass
    return None


def _join(reading: PageReading, children: list[PageReading | None]) -> None:
    page = reading.page
    own = list(zip(page["elements"], reading.handles, strict=True))
    joined: list[tuple[Facts, Handle]] = []
    framed: list[tuple[Facts, str]] = []
    taken = 0
    for number, (frame, child) in enumerate(zip(page["frames"], children, strict=True), 1):
        name = f"frame {quote(frame['name']) if frame['name'] else number}"
        if child is None:
            reading.notices.append(f"The {name} could not be read")
            continue
        reading.documents += child.documents
        reading.notices += child.notices
        left, top, width, height = frame["box"]
        reading.origins |= {document: (x + left, y + top) for document, (x, y) in child.origins.items()}
        page["gone"] = [*page["gone"], *child.page["gone"]]
        page["cut"] |= child.page["cut"]
        page["more"] |= (
            child.page["more"] and width * height > page["viewport"][0] * page["viewport"][1] * 0.3
        )
        if frame["operable"]:
            inner = [dict(facts) for facts in child.page["elements"]]
            for facts in inner:
                _move_into(frame["box"], facts, page["forms"])
                if facts["tag"] == "body":  # a rich text field, whose label is outside its frame
                    facts["text"] = frame["label"] or facts["text"] or frame["name"]
                framed.append((facts, name))
            page["forms"] += child.page["forms"]
            joined += [*own[taken : frame["after"]], *zip(inner, child.handles, strict=True)]
            taken = frame["after"]
    joined += own[taken:]
    page["elements"], reading.handles = [facts for facts, _ in joined], [handle for _, handle in joined]
    looks = Counter(map(_appearance_of, page["elements"]))
    for facts, name in [(facts, name) for facts, name in framed if looks[_appearance_of(facts)] > 1]:
        facts["context"] = f"{facts['context']} in {name}" if "context" in facts else name

    def content_of(mark: re.Match[str]) -> str:
        child = children[int(mark[1] or mark[2])]
        markup: str = child.page["html"] if child else ""
        # Inside a cell or an item, a frame's own rows must not pass for the page's.
        return re.sub(r"\n|</?t(?:able|[rdh])>", " ", markup) if mark[1] else markup

    page["html"] = _FRAME_MARK.sub(content_of, page["html"])


def without_frames(page: Facts) -> Facts:
    """Return one document's reading as a page, for which its frames were not read."""
    return page | {"html": _FRAME_MARK.sub("", page["html"])}


def _appearance_of(facts: Facts) -> tuple[Any, ...]:
    return tuple(facts.get(key) for key in ("tag", "text", "placeholder", "href", "context"))


def _move_into(frame_box: list[int], facts: Facts, earlier_forms: int) -> None:
    left, top, frame_width, frame_height = frame_box
    x, y, width, height = facts["box"]
    facts["box"] = [x + left, y + top, width, height]
    if not (0 <= x + width / 2 <= frame_width and 0 <= y + height / 2 <= frame_height):
        facts["clipped"] = True
    if "form" in facts:
        facts["form"] += earlier_forms
    facts.pop("short_href", None)  # it was relative to the frame's address
