"""The person's mouse and keys on the live picture: each reaches the page in its turn, and is recorded."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from webtools_gui.browser.live.input import (
    LEAST_DRAG_PIXELS,
    InputEvent,
    KeyPress,
    MouseClick,
    MouseDrag,
    MouseMove,
    MouseRelease,
    MouseWheel,
    TextInput,
    send_input,
)
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.operation import BrowserOperation, OperationType, Place, Point
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.strokes import drag_along
from webtools_gui.sequencer.recording import LiveRecording


class LiveInput:
    """The recorder makes the steps, as it does of a visible browser. Only a drag is made here.

    The recorder holds a drag back until it ends, but a slider or a puzzle must move under the pointer.
    """

    def __init__(
        self, session: BrowserSession, recording: LiveRecording, tell: Callable[[str], None]
    ) -> None:
        self.session = session
        self._recording = recording
        self._tell = tell
        self._waiting: deque[InputEvent] = deque()
        self._arrived = asyncio.Event()
        self._idle = asyncio.Event()
        self._idle.set()
        self._last: InputEvent | None = None
        self._held: MouseRelease | None = None
        """How the button that is down would be let go now."""
        self._worker = asyncio.create_task(self._work())

    @property
    def is_idle(self) -> bool:
        return self._idle.is_set()

    def give(self, input_event: InputEvent) -> None:
        """Queue an input event. Those that a slow page has not yet taken are joined where nothing is lost."""
        last = self._waiting[-1] if self._waiting else None
        if isinstance(input_event, MouseDrag):
            self._held = MouseRelease(input_event.point, input_event.modifiers)
        elif isinstance(input_event, MouseRelease):
            self._held = None
        elif isinstance(input_event, MouseMove) and self._held:
            self._held = replace(self._held, point=input_event.point)
        elif isinstance(input_event, MouseMove) and isinstance(last, MouseMove):
            self._waiting.pop()
        elif isinstance(input_event, MouseWheel) and isinstance(last, MouseWheel):
            self._waiting.pop()
            input_event = replace(
                input_event, across=input_event.across + last.across, down=input_event.down + last.down
            )
        self._waiting.append(input_event)
        self._idle.clear()
        self._arrived.set()

    async def finish(self) -> None:
        """Let go of the button, and wait until the page has had every event."""
        if self._held:
            self.give(self._held)
        await self._idle.wait()

    def close(self) -> None:
        self._worker.cancel()
        self._idle.set()

    async def _next(self) -> InputEvent:
        while not self._waiting:
            self._arrived.clear()
            await self._arrived.wait()
        return self._waiting.popleft()

    async def _work(self) -> None:
        while True:
            input_event = await self._next()
            try:
                await self._take(input_event)
            except (WebToolsError, ValueError) as error:
                self._tell(f"That was not recorded: {error}")
            finally:
                if not self._waiting:
                    self._idle.set()

    async def _take(self, input_event: InputEvent) -> None:
        if isinstance(input_event, MouseDrag):
            await self._drag(input_event)
            return
        if isinstance(self._last, MouseClick | KeyPress) and not _continues(self._last, input_event):
            # The recorder may be holding that click or key back, and even a move could close its menu.
            await self._recording.catch_up()
            self._last = None
        if not isinstance(input_event, MouseMove):
            self._last = input_event
        async with self._recording.between_steps():
            await send_input(self.session, input_event)

    async def _drag(self, grab: MouseDrag) -> None:
        self._last = None
        if await self._recording.is_text_at(grab.point):  # It selects the text of a field, which is no step.
            await self._follow(grab)
            return
        x, y = grab.point
        beginning = BrowserOperation(
            type=OperationType.DRAG, x=x, y=y, to=Place(x=x, y=y), modifiers=grab.modifiers
        )

        async def finish(prepared: BrowserOperation) -> BrowserOperation:
            before = self.session.snapshot
            drag = drag_along(await self._follow(grab), grab.modifiers)
            return await self._placed(drag, prepared, before)

        await self._recording.record_manual_step(beginning, finish)

    async def _follow(self, grab: MouseDrag) -> list[Point]:
        """Pass the stroke on as it is made, and return its points."""
        points = [grab.point]
        await send_input(self.session, grab)
        pressed_at = time.monotonic()
        while True:
            input_event = await self._next()
            if (
                isinstance(input_event, MouseRelease)
                and math.dist(input_event.point, grab.point) < LEAST_DRAG_PIXELS
            ):
                # The press reached the page late, and a button that is held must get all of its time.
                await asyncio.sleep(pressed_at + input_event.seconds - time.monotonic())
            await send_input(self.session, input_event)
            if not isinstance(input_event, TextInput | KeyPress):
                points.append(input_event.point)
            if isinstance(input_event, MouseRelease):
                return points

    async def _placed(
        self, drag: BrowserOperation, start: BrowserOperation, before: Snapshot
    ) -> BrowserOperation:
        """Return a drag with its places.

        Its points move with the element that was grabbed, but its end with what it was dropped on.
        """
        if not (start.offset and start.point and drag.to and drag.to.point):
            return drag
        shift = [at - of for at, of in zip(start.offset, start.point, strict=True)]

        def along(place: Place) -> Place:
            offset = tuple(round(at + by, 2) for at, by in zip(place.point or (), shift, strict=True))
            return place.model_copy(update={"offset": offset})

        end = await self._drop_place(drag.to, start.element_index, before) or along(drag.to)
        return start.model_copy(update={"via": tuple(map(along, drag.via)), "to": end})

    async def _drop_place(self, end: Place, grabbed: int | None, before: Snapshot) -> Place | None:
        """Return where a drag ends.

        By the boxes from before the drag, since what was dragged now lies under the pointer.
        """
        x, y = end.point or (0, 0)
        under = [
            (box.width * box.height, each.index, (x - box.x, y - box.y))
            for each in before.elements
            if (box := each.box) and box.contains(x, y) and not each.clipped
            if each.index != grabbed and (each.droppable or each.draggable)
        ]
        if not under:
            return None
        _, index, offset = min(under)
        named = await self.session.prepare(BrowserOperation(type=OperationType.HOVER, element_index=index))
        changes = {"element_index": index, "offset": offset, "target": named.target}
        return end.model_copy(update=changes) if named.target else None


def _continues(last: MouseClick | KeyPress, input_event: InputEvent) -> bool:
    """Return whether the event may be part of a double click."""
    if isinstance(input_event, MouseMove) and isinstance(last, MouseClick):
        return all(abs(a - b) < LEAST_DRAG_PIXELS for a, b in zip(input_event.point, last.point, strict=True))
    return isinstance(input_event, MouseClick) and input_event.count > 1
