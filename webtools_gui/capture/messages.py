"""What a tap says of an action, and what it is told."""

from enum import StrEnum
from typing import Any

from pydantic import Field

from webtools_gui.model.access import Access
from webtools_gui.model.base import Value
from webtools_gui.model.errors import Failure
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.program import ActionTarget, ProgramCall


class PendingAction(Value):
    """An action that a program is about to take."""

    keys: dict[str, Any]
    """Its operation's JSON, less the elements. A Type that goes into a field becomes a Fill."""
    aim: ActionTarget
    to: ActionTarget | None = None
    """Where a Drag ends."""
    call: ProgramCall = ProgramCall()
    is_strict: bool = False
    """The call fails if its selector matches several elements."""
    patience: float = 0
    """For how many seconds the call would wait for its element."""
    has_happened: bool = False
    failure: Failure | None = None
    """Set for a read, which is a step only because it has failed."""


class Backlog(Value):
    """What has happened since the last action."""

    calls: tuple[ModelCall, ...] = ()
    output: str = ""
    notices: tuple[str, ...] = ()
    access: Access = Access()
    """The program's own HTTP credentials and headers, spelled out."""
    secrets: tuple[tuple[str, str], ...] = Field((), repr=False)
    """The name and value of each further secret among them, which no origin has."""


class InterceptDecision(StrEnum):
    GO = "go"
    SKIP = "skip"
    """Tell the program that it is done. The person has skipped it, or we did another thing in its place."""
    FAIL = "fail"


class InterceptResponse(Value):
    ruling: InterceptDecision = InterceptDecision.GO
    step: int = 0
    """By which to report the result. 0 if the action is no step."""
    waited: float = 0
    """The seconds of its patience that have gone."""
    url: str | None = None
    """Where the person wants a Navigate to go instead."""
    message: str = ""


class ActionResult(Value):
    """It may be reported again while the gesture goes on."""

    failure: Failure | None = None
    changes: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies it)
    """Keys of the operation that are known only now: a press was a Drag, say."""


class HoldState(Value):
    is_held: bool = False
    """The program waits for the person."""
    may_hold_replies: bool = False
