"""Any node of the live page: what it is, why it is listed or not, and what a locator matches.

The page's half is js/inspector.js and js/reasons.js. Nothing here changes the page or the latest snapshot.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Locator as PlaywrightLocator

from webtools_gui.browser.act.pointer import through_frames
from webtools_gui.browser.failures import OperationError, cause_of
from webtools_gui.browser.launch.context import OwnedContext
from webtools_gui.browser.live.locator_text import LocatorTextError, locator_from
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.hit_testing import frame_of
from webtools_gui.browser.observe.reading import Document, Handle
from webtools_gui.browser.observe.targets import frames_around, root_within, to_playwright
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.operation import Point
from webtools_gui.model.snapshot import Box
from webtools_gui.model.target import Locator, Target

MOST_MATCHES = 200
_FRAMES_SECONDS = 2
_MARK = """(nodes, most) => (
    nodes.slice(0, most).forEach((node) => node.dispatchEvent(new Event('webtools:mark0', {composed: true}))),
    nodes.length)"""


@dataclass(frozen=True)
class Node:
    """A DOM node of the live page. It is good for as long as the snapshot is the latest."""

    handle: Handle
    label: str
    """Such as `<button#buy> "Add to cart"`."""
    index: int | None
    box: Box | None
    """In the page's viewport. None if it is not drawn."""


@dataclass(frozen=True)
class Inspection:
    node: Node
    tag: str
    role: str
    name: str
    text: str
    attributes: tuple[tuple[str, str], ...]
    states: tuple[str, ...]
    standing: Literal["listed", "hidden", "covered", "merged", "plain", "late"]
    why: str
    """Why it is in the element list, or is not."""
    obstacles: tuple[str, ...]
    """What would stop a click on a listed element."""
    ancestors: tuple[Node, ...]
    """The nearest first, and on through the frames around it."""
    children: tuple[Node, ...]
    target: Target
    """Its locators, best first. Each matches it alone."""
    context: str = ""
    """What tells a listed element from its twins."""
    closed_part: str = ""
    """What hides it, such as `a closed menu`."""
    opener: str = ""
    """The label of the control that the markup ties to what hides it."""
    is_aria_hidden: bool = False


@dataclass(frozen=True)
class Matches:
    count: int
    nodes: tuple[Node, ...]
    """The first `MOST_MATCHES`."""
    in_frames: int = 0
    """If there is no match, how many it would have inside the page's frames."""
    framed: tuple[Node, ...] = ()
    """The first of those."""
    skipped: "Matches | None" = None
    """If there is none anywhere, the hidden elements that a locator by role has passed over."""


async def nodes_at(session: BrowserSession, point: Point, *, with_covered: bool = True) -> list[Node]:
    """The innermost node at a point of the viewport, and then those that lie under it."""

    async def find(context: WatchedContext) -> list[Node]:
        documents, nodes = context.observer.documents, list[Node]()
        document, spot = next(iter(documents), None), {"x": point[0], "y": point[1]}
        while document:
            found = await document.world.call("nodesAt", document.serial, spot, with_covered)
            nodes = await _nodes_of(context, document, found["nodes"]) + nodes[1:]
            document, spot = frame_of(documents, document, found["frame"]), found["inner"]
        return nodes

    return await session.ask(find) or []


async def inspect(session: BrowserSession, which: Node | int) -> Inspection | None:
    """A node, or the element with an index. None if its page has gone."""

    async def examine(context: WatchedContext) -> Inspection:
        handle = context.observer.handle(which) if isinstance(which, int) else which.handle
        document = handle.document
        facts = await handle.call("examine", isinstance(context, OwnedContext))
        [node] = await _nodes_of(context, document, [facts])
        told = session.secrets.mask_value(
            {key: facts[key] for key in ("name", "text", "attributes", "obstacles", "opener")}
        )
        why = session.secrets.mask(facts["why"]["text"])
        for position in facts["why"]["others"]:
            why = why.replace("{}", f"[{context.observer.index_of(Handle(document, position))}]", 1)
        standing = facts["why"]["kind"]
        if standing == "listed" and node.index is None:
            standing, why = "covered", "The frame that holds it is behind a dialog or an overlay."
        return Inspection(
            node,
            facts["tag"],
            facts["role"],
            told["name"],
            told["text"],
            tuple((key, value) for key, value in told["attributes"]),
            tuple(facts["states"]),
            standing,
            why,
            tuple(told["obstacles"]),
            (*await _nodes_of(context, document, facts["ancestors"]), *await _frames_of(context, document)),
            tuple(await _nodes_of(context, document, facts["children"])),
            await _target_of(context, node, facts["locators"]),
            context=(element.context or "")
            if (element := context.observer.snapshot.element(node.index))
            else "",
            closed_part=facts["closed_part"],
            opener=told["opener"],
            is_aria_hidden=facts["is_aria_hidden"],
        )

    return await session.ask(examine)


async def try_locator(session: BrowserSession, text: str) -> Matches | None:
    """Return what a typed locator matches.

    Raises `LocatorTextError` for text that is no locator. None if the page cannot answer.
    """

    async def match(context: WatchedContext, *, with_hidden: bool = False) -> Matches:
        page = context.tabs.require_active().page
        try:
            found = await _matches_of(context, locator_from(text, page, with_hidden=with_hidden))
        except PlaywrightError as error:
            raise LocatorTextError(cause_of(error).split("\n")[0].removeprefix("SyntaxError: ")) from None
        if found.count:
            return found
        in_frames, framed = 0, list[Node]()
        with suppress(PlaywrightError, TimeoutError):  # A frame may go, or never load.
            async with asyncio.timeout(_FRAMES_SECONDS):
                for frame in page.frames[1:]:
                    if await (inner := locator_from(text, frame, with_hidden=with_hidden)).count():
                        found = await _matches_of(context, inner)
                        in_frames, framed = in_frames + found.count, [*framed, *found.nodes]
        if in_frames or with_hidden:
            return Matches(0, (), in_frames, tuple(framed))
        hidden = await match(context, with_hidden=True)
        return Matches(0, (), skipped=hidden if hidden.count or hidden.in_frames else None)

    return await session.ask(match)


async def _matches_of(context: WatchedContext, locator: PlaywrightLocator) -> Matches:
    documents = context.observer.documents
    await asyncio.gather(*(each.world.call("expectMarks", 1) for each in documents))
    count, nodes = await locator.evaluate_all(_MARK, MOST_MATCHES), []
    for each in documents:
        nodes += await _nodes_of(context, each, await each.world.call("markedNodes", each.serial))
    return Matches(count, tuple(nodes))


async def _target_of(context: WatchedContext, node: Node, proposed: list[dict[str, Any]]) -> Target:
    if node.index:
        with suppress(OperationError):  # It has changed since the page was read.
            return await context.targets().target_of(node.handle)
    frames, kept = await frames_around(node.handle.document), []
    root = root_within(context.tabs.require_active().page, frames)
    for locator in map(Locator.model_validate, proposed):
        with suppress(PlaywrightError):
            found = await _matches_of(context, to_playwright(locator, root))
            is_it = [each.handle for each in found.nodes] == [node.handle]
            kept += [locator] if is_it and context.secrets.mask_value(locator) == locator else []
    return Target(locators=tuple(kept), frames=frames)


async def _frames_of(context: WatchedContext, document: Document) -> list[Node]:
    if (parent := document.parent) is None:
        return []
    briefs = await parent.world.call("frameAndAncestors", parent.serial, document.number)
    return [*await _nodes_of(context, parent, briefs), *await _frames_of(context, parent)]


async def _nodes_of(context: WatchedContext, document: Document, briefs: list[dict[str, Any]]) -> list[Node]:
    origin = await through_frames(document, {"x": 0, "y": 0}, checked=False)
    indexes = {handle: index for index, handle in enumerate(context.observer.handles, 1)}
    return [
        Node(
            handle := Handle(document, each["position"]),
            context.secrets.mask(each["label"]),
            indexes.get(handle),
            (box := each["box"]) and Box(round(box[0] + origin["x"]), round(box[1] + origin["y"]), *box[2:]),
        )
        for each in briefs
    ]
