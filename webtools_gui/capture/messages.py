"""What the command tells the workbench beside a program's actions, and what it is told."""

from enum import StrEnum

from pydantic import Field

from webtools_gui.model.access import Access
from webtools_gui.model.base import Value
from webtools_gui.model.emulation import Emulation


class Backlog(Value):
    """What has happened since the last report."""

    time: float = 0
    """The time of day at which it was made."""
    ended_calls: dict[int, float] = {}  # noqa: RUF012 (pydantic copies it)
    """When each model call began whose reply has ended, by its number. Each follows once it has been read."""
    output: str = ""
    notices: tuple[str, ...] = ()
    """For the step that comes next."""
    late_notices: tuple[str, ...] = ()
    """For the step that began last."""
    viewport: tuple[int, int] | None = None
    emulation: Emulation = Emulation()
    access: Access = Access()
    """The program's own HTTP credentials, spelled out."""
    secrets: tuple[tuple[str, str], ...] = Field((), repr=False)
    """The name and value of each further secret among them, which no origin has."""


class InterceptDecision(StrEnum):
    GO = "go"
    SKIP = "skip"
    """Tell the program that it is done. The user has skipped it, or we did another thing in its place."""
    FAIL = "fail"


class InterceptResponse(Value):
    decision: InterceptDecision = InterceptDecision.GO
    url: str | None = None
    """Where the user wants a Navigate to go instead."""
    message: str = ""


class HoldState(Value):
    is_held: bool = False
    """The program waits for the user."""
    may_hold_replies: bool = False
