"""A person's stroke of the mouse, as a Drag."""

import math
from collections.abc import Iterable, Sequence

from webtools_gui.model.operation import (
    MOST_WAYPOINTS,
    BrowserOperation,
    Modifier,
    OperationType,
    Place,
    Point,
)


def drag_along(
    points: Sequence[Point], modifiers: Iterable[Modifier] = (), tolerance: float = 2
) -> BrowserOperation:
    """It keeps only the points without which its path would stray by more than `tolerance` pixels."""
    while len(kept := _corners(points, tolerance)) > MOST_WAYPOINTS:
        tolerance *= 2
    start, *via, end = (Place(x=round(x), y=round(y)) for x, y in kept)
    return BrowserOperation(
        type=OperationType.DRAG, x=start.x, y=start.y, via=tuple(via), to=end, modifiers=tuple(modifiers)
    )


def _corners(points: Sequence[Point], tolerance: float) -> list[Point]:
    """Douglas and Peucker's way: split each stretch at the point that is farthest from it."""
    kept, stretches = {0, len(points) - 1}, [(0, len(points) - 1)]
    while stretches:
        first, last = stretches.pop()
        gaps = ((_gap(points[at], points[first], points[last]), at) for at in range(first + 1, last))
        gap, at = max(gaps, default=(0, 0))
        if gap > tolerance:
            kept.add(at)
            stretches += [(first, at), (at, last)]
    return [points[at] for at in sorted(kept)]


def _gap(point: Point, start: Point, end: Point) -> float:
    across, down = end[0] - start[0], end[1] - start[1]
    along = ((point[0] - start[0]) * across + (point[1] - start[1]) * down) / (across**2 + down**2 or 1)
    along = min(max(along, 0), 1)
    return math.dist(point, (start[0] + along * across, start[1] + along * down))
