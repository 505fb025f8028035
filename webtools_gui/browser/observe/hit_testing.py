"""What lies under a point, and what has the focus, through frames. The page is left as it is."""

from typing import NamedTuple

from webtools_gui.browser.observe.reading import Document, Handle
from webtools_gui.model.operation import Point


class HitResult(NamedTuple):
    handle: Handle
    """The listed element that a click would reach or, if there is none, the innermost node."""
    offset: Point


class Focus(NamedTuple):
    handle: Handle
    is_password: bool


async def hit_at(documents: list[Document], point: Point) -> HitResult | None:
    """Return what is under a point, or None outside the viewport."""
    document, spot, hit = next(iter(documents), None), {"x": point[0], "y": point[1]}, None
    while document and (found := await document.world.call("hitAt", document.serial, spot)):
        hit = HitResult(Handle(document, found["position"]), tuple(found["offset"]))
        document, spot = frame_of(documents, document, found["frame"]), found["inner"]
    return hit


async def focus_in(documents: list[Document]) -> Focus | None:
    document, focus = next(iter(documents), None), None
    while document:
        found = await document.world.call("focused", document.serial)
        if found.get("position") is not None:
            focus = Focus(Handle(document, found["position"]), found["secret"])
        document = frame_of(documents, document, found["frame"])
    return focus


def frame_of(documents: list[Document], parent: Document, number: int) -> Document | None:
    return next((each for each in documents if each.parent == parent and each.number == number), None)
