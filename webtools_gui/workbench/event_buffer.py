"""Keeping a window's drawing out of the time for which an agent waits."""

import asyncio

from webtools_gui.agent.events import Event, Listener, PageObserved, Status, StatusChanged, StepSaved

_LONGEST_SECONDS = 0.6
"""A slow step is shown while it runs."""
_REPLY_SECONDS = 0.02
"""For the reply to leave."""


class EventBuffer:
    """Passes events on at once, but for the routine ones of a call: the latest of those follow its reply."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._held: dict[object, Event] = {}
        self._timer: asyncio.TimerHandle | None = None

    def call_began(self) -> None:
        if self._timer is None:
            self._release_in(_LONGEST_SECONDS)

    def call_ended(self) -> None:
        self._release_in(_REPLY_SECONDS)

    def emit(self, event: Event) -> None:
        if self._timer and (topic := _topic_of(event)):
            self._held[topic] = event
        else:
            self.release()
            self._listener(event)

    def release(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer, held, self._held = None, self._held, {}
        for event in held.values():
            self._listener(event)

    def _release_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self.release)


def _topic_of(event: Event) -> object:
    """Return a routine event's topic. A later one with the same topic outdates it."""
    match event:
        case StatusChanged(Status.DECIDING | Status.EXECUTING) | PageObserved():
            return type(event)
        case StepSaved(_, step):
            return step.number
        case _:
            return None
