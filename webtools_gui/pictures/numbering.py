"""Which elements get a box on a screenshot, in what colour, and where their numbers go."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain

from webtools_gui.model.snapshot import Box, Element, Snapshot

LINK_COLOUR, FIELD_COLOUR, BUTTON_COLOUR = "#1a5fd0", "#0b7561", "#7d35c2"
_BAND = 8

Size = tuple[int, int]


def colour_of(element: Element) -> str:
    if element.is_field:
        return FIELD_COLOUR
    return LINK_COLOUR if element.href else BUTTON_COLOUR


def scaled(box: Box, scale: float) -> Box:
    left, top = round(box.x * scale), round(box.y * scale)
    right, bottom = round((box.x + box.width) * scale), round((box.y + box.height) * scale)
    return Box(left, top, max(right - left, 2), max(bottom - top, 2))


def visible_boxes(snapshot: Snapshot) -> dict[int, Box]:
    """By index, the box of each element that the screenshot shows."""
    viewport = Box(0, 0, *snapshot.viewport)
    return {
        e.index: e.box for e in snapshot.elements if e.box and not e.clipped and _overlap(e.box, viewport)
    }


class _Taken:
    """Boxes, kept by horizontal band so that a dense page is laid out quickly."""

    def __init__(self) -> None:
        self._bands: dict[int, list[Box]] = defaultdict(list)

    def add(self, box: Box) -> None:
        for band in self._around(box):
            band.append(box)

    def is_clear(self, box: Box) -> bool:
        return not any(_overlap(box, other) for band in self._around(box) for other in band)

    def _around(self, box: Box) -> Iterator[list[Box]]:
        return (self._bands[band] for band in range(box.y // _BAND, (box.y + box.height) // _BAND + 1))


def place_numbers(
    boxes: dict[int, Box],
    bounds: Box,
    size_of: Callable[[int], Size],
    may_cover: Callable[[Box], bool] = lambda _: True,
) -> dict[int, Box]:
    """A place at each box for its number: on no other number and, if it can be, on no element.

    A box with no such place is left out.
    """
    numbers, elements = _Taken(), _Taken()
    for box in boxes.values():
        elements.add(_within(box, bounds))
    places = {}
    for index, box in boxes.items():
        if free := [
            at for at in corners(box, size_of(index), bounds) if numbers.is_clear(at) and may_cover(at)
        ]:
            own = (at for at in free if box.contains(at.x + at.width / 2, at.y + at.height / 2))
            places[index] = next(chain(filter(elements.is_clear, free), own, free))
            numbers.add(places[index])
    return places


def corners(box: Box, size: Size, bounds: Box) -> Iterator[Box]:
    """The places around `box` for a tag, beginning with those that hide least of the element."""
    box, (width, height) = _within(box, bounds), size
    left, top, right, bottom = box.x, box.y, box.x + box.width, box.y + box.height
    origins = (
        (left, top - height),
        (left - width, top),
        (left, bottom),
        (right, top),
        (right - width, top - height),
        (right - width, top),
        (left, top),
        ((left + right - width) // 2, top),
    )
    places = (Box(x, y, width, height) for x, y in origins)
    return (place for place in places if _within(place, bounds) == place)


def _overlap(one: Box, other: Box) -> bool:
    return -one.width < one.x - other.x < other.width and -one.height < one.y - other.y < other.height


def _within(box: Box, bounds: Box) -> Box:
    left, top = max(box.x, bounds.x), max(box.y, bounds.y)
    right = min(box.x + box.width, bounds.x + bounds.width)
    bottom = min(box.y + box.height, bounds.y + bounds.height)
    return Box(left, top, max(right - left, 0), max(bottom - top, 0))
