"""Opening a stored page in a browser, to inspect it."""

import re
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from webtools_gui.browser.dom.rebuilding import rebuilt
from webtools_gui.browser.launch.factory import Browser
from webtools_gui.browser.live.inspector import Inspection, Node, inspect
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.errors import RunError
from webtools_gui.model.run import PageRef
from webtools_gui.model.snapshot import Box, Element, Snapshot
from webtools_gui.runs.view import RunView
from webtools_gui.stores.blobs import load_dom
from webtools_gui.stores.sites import PageFiles

NOT_KEPT = "This page's DOM was not kept. It is kept with each screenshot, unless the page is very large."
_SLACK_PIXELS = 3
_NUMBER = re.compile(r"\[(\d+)\]")


@asynccontextmanager
async def past_page(browser: Browser, view: RunView, page: PageRef) -> AsyncIterator[BrowserSession]:
    if (dom := await load_dom(view.reader, view.run.id, page)) is None:
        raise RunError(NOT_KEPT)
    files = await PageFiles.of(view.reader, view.run)
    async with rebuilt(browser, await view.snapshot(page), dom, files.file_at) as session:
        yield session


async def inspect_past(session: BrowserSession, recorded: Snapshot, which: Node | int) -> Inspection | None:
    """Inspect a node of the rebuilt page, or the element that had an index. All numbers are those of then.

    None if the page lacks that element, or does not answer.
    """
    indexes = recorded_indexes(recorded, session.snapshot)
    if isinstance(which, int) and not (
        which := next((new for new, old in indexes.items() if old == which), 0)
    ):
        return None
    if (found := await inspect(session, which)) is None:
        return None
    node = as_recorded(found.node, indexes)
    why = _NUMBER.sub(lambda it: f"[{old}]" if (old := indexes.get(int(it[1]))) else "a control", found.why)
    if not node.index and (listed := _listed_at(recorded, found.tag, node.box)) and found.standing == "plain":
        node = replace(node, index=listed)  # A script's listener made it a control.
    if node.index:
        why = "It was listed then."
    elif found.standing == "listed":
        why = "The rebuilt page lists it, but no recorded element is like it."
    elif found.standing == "plain":
        why = "It was not listed then: nothing in its markup or its style says that it can be operated."
    return replace(
        found,
        node=node,
        why=found.why if found.standing == "hidden" else why,
        ancestors=tuple(as_recorded(each, indexes) for each in found.ancestors),
        children=tuple(as_recorded(each, indexes) for each in found.children),
    )


def as_recorded(node: Node, indexes: dict[int, int]) -> Node:
    return replace(node, index=indexes.get(node.index or 0))


def recorded_indexes(recorded: Snapshot, again: Snapshot) -> dict[int, int]:
    """For each element of the rebuilt page, the number that it had when it was recorded.

    They go by their looks and their order, since another machine's fonts move every box.
    """
    looks: defaultdict[object, tuple[list[Element], list[Element]]] = defaultdict(lambda: ([], []))
    for side, page in enumerate((again, recorded)):
        for each in page.elements:
            looks[each.tag, each.type, each.text][side].append(each)
    indexes: dict[int, int] = {}
    for new, old in looks.values():
        if len(new) == len(old):
            indexes |= {one.index: other.index for one, other in zip(new, old, strict=True)}
        else:
            places = ((each.index, _listed_at(recorded, each.tag, each.box)) for each in new)
            indexes |= {index: place for index, place in places if place}
    return indexes


def _listed_at(page: Snapshot, tag: str, box: Box | None) -> int | None:
    alike = [
        each.index
        for each in page.elements
        if box and each.box and each.tag == tag
        if all(abs(one - other) <= _SLACK_PIXELS for one, other in zip(box, each.box, strict=True))
    ]
    return alike[0] if len(alike) == 1 else None
