"""A press of a mouse button, which turns out to be a click or a drag only when it ends."""

import math
from typing import Any

from webtools_gui.capture.messages import InterceptResponse

_LEAST_DRAG = 5
_MOST_POINTS = 50


class Stroke:
    def __init__(self, clearance: InterceptResponse, start: tuple[float, float] | None) -> None:
        self.clearance = clearance
        self.start = start
        self.is_down = True
        self.clicks = 0
        self.path: list[dict[str, Any]] = []
        """Each place as the keys that name it."""

    def changes(self) -> dict[str, Any]:
        points = [(each["X"], each["Y"]) for each in self.path if "X" in each]
        stayed = (
            self.start
            and len(points) == len(self.path)
            and all(math.dist(self.start, p) < _LEAST_DRAG for p in points)
        )
        if stayed or not self.path:
            return {"Clicks": self.clicks} if self.clicks > 1 else {}
        via = [each for each in self.path[:-1] if "X" in each]
        via = via[:: len(via) // _MOST_POINTS + 1]
        return {"Type": "Drag", "Clicks": None, "Button": None, "Via": via, "To": self.path[-1]}
