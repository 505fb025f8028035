"""A drag, as pages that follow the pointer and pages that use HTML's drag and drop both need it."""

import math
from collections.abc import Sequence
from contextlib import suppress

from webtools_gui.browser.act import pointer
from webtools_gui.browser.act.finding import Finder, LiveTarget
from webtools_gui.browser.failures import DocumentGoneError, RefusalError
from webtools_gui.browser.observe.reading import Handle
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.model.operation import BrowserOperation, Placed, Point

_STEP_PIXELS = 12
_MOST_STEPS = 10


class Drag:
    """A drag under way.

    It goes through Playwright's mouse, which carries an HTML drag's data from move to move.
    """

    def __init__(self, tab: LiveTab, finder: Finder, operation: BrowserOperation) -> None:
        self._tab = tab
        self._mouse = tab.page.mouse
        self._finder = finder
        self._operation = operation
        self._at: Point = (0, 0)

    async def run(self, start: LiveTarget, stops: Sequence[tuple[Placed, LiveTarget | None]]) -> None:
        """A stop with no spot is a bare point, or an offset on the element that is dragged."""
        for place, spot in stops:  # All that can be refused is refused before the button goes down.
            if spot and not place.point and spot.handle != start.handle:
                with self._finder.naming(place):
                    await pointer.aim(*spot)
        aimed = await pointer.aim(*start, will_press=True)
        self._at = aimed["x"], aimed["y"]
        # Things make way for what is dragged, so places are taken as they lie now.
        points = [await self._point_of(place, spot, start) for place, spot in stops]
        await self._mouse.move(*self._at)
        async with pointer.holding(self._tab, self._operation.modifiers):
            try:
                await self._mouse.down()
                await self._check_press(start.handle)
                await self._follow(stops, points)
            finally:
                await pointer.release_safely(self._tab, self._mouse.up())

    async def _check_press(self, handle: Handle) -> None:
        with suppress(DocumentGoneError):
            if missed := (await handle.document.world.call("pressResult"))["missed"]:
                raise RefusalError(f"is covered by {missed}")

    async def _follow(
        self, stops: Sequence[tuple[Placed, LiveTarget | None]], points: list[Point | None]
    ) -> None:
        has_scrolled = False
        for (place, spot), planned in zip(stops, points, strict=True):
            point = planned
            if spot and (point is None or has_scrolled):
                await self._move_to((self._at[0] + _STEP_PIXELS, self._at[1] + _STEP_PIXELS))  # to lift it
                with self._finder.naming(place):
                    if (point := await _in_page(spot, may_scroll=True)) is None:
                        raise RefusalError("cannot be brought into view")
                has_scrolled = True
            assert point is not None
            await self._move_to(point)
        await self._mouse.move(*self._at)  # A drop is taken only where a `dragover` came before it.

    async def _move_to(self, point: Point) -> None:
        steps = min(_MOST_STEPS, math.ceil(math.dist(self._at, point) / _STEP_PIXELS))
        await self._mouse.move(*point, steps=max(steps, 1 if self._operation.via else 2))
        self._at = point
        self._tab.pointer = {"x": point[0], "y": point[1]}

    async def _point_of(self, place: Placed, spot: LiveTarget | None, start: LiveTarget) -> Point | None:
        if spot:
            return await _in_page(spot, may_scroll=False)
        if place.offset and start.offset:
            return (
                self._at[0] + place.offset[0] - start.offset[0],
                self._at[1] + place.offset[1] - start.offset[1],
            )
        if place.point:
            return place.point
        return await _in_top_frame(start.handle, await start.handle.call("spotOfOffset", place.offset))


async def _in_page(spot: LiveTarget, *, may_scroll: bool) -> Point | None:
    found = await spot.handle.call("dropSpot", spot.offset, may_scroll)
    try:
        return await _in_top_frame(spot.handle, found, checked=not may_scroll) if found else None
    except RefusalError as refusal:
        if not refusal.may_pass:
            raise
        return None


async def _in_top_frame(handle: Handle, point: dict[str, float], *, checked: bool = False) -> Point:
    point = await pointer.through_frames(handle.document, point, checked=checked)
    return point["x"], point["y"]
