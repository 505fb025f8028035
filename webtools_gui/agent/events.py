"""Events report what has happened. Nothing is ever asked for through one."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from webtools_gui.model.run import Run, Step
from webtools_gui.model.snapshot import Snapshot


class Status(StrEnum):
    """Where the loop is."""

    IDLE = "idle"
    """No brain is running: none was started, or it has ended."""
    OPENING = "opening"
    """The browser is starting, or a run's page is being opened."""
    DECIDING = "deciding"
    PAUSED = "paused"
    """A decision waits at the pause point."""
    EXECUTING = "executing"
    TAKEN_OVER = "taken_over"
    """A brain waits for the person to hand back: after a take-over, or after it failed."""


@dataclass(frozen=True)
class StatusChanged:
    """The loop's status has changed. Also sent when the pending decision changes."""

    status: Status


@dataclass(frozen=True)
class PageObserved:
    """Indexes now refer to this snapshot."""

    snapshot: Snapshot


@dataclass(frozen=True)
class StepSaved:
    """Sent twice for a step: before it runs, with no outcome, and after."""

    run: Run
    step: Step
    masked: tuple[Step, ...] = ()
    """The steps that were written again, without a secret that this one made known."""


@dataclass(frozen=True)
class RunOpened:
    """Another run is now the live one, or none is."""

    run: Run | None


@dataclass(frozen=True)
class Noticed:
    """Something that the person should be told, such as that a restored page differs."""

    message: str


Event = StatusChanged | PageObserved | StepSaved | RunOpened | Noticed
Listener = Callable[[Event], None]


def notify(listener: Listener, event: Event) -> None:
    """A listener that raises is reported to the event loop's handler, and spoils no step."""
    try:
        listener(event)
    except Exception as error:
        report = {"message": f"A listener failed on {type(event).__name__}", "exception": error}
        asyncio.get_running_loop().call_exception_handler(report)
