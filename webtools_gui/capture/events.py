"""What a source says of a program's input, and what the assembler makes of it."""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import StrEnum

from webtools_gui.model.base import Value
from webtools_gui.model.errors import Failure
from webtools_gui.model.operation import BrowserOperation, Button, Modifier, Place, Point
from webtools_gui.model.program import ActionTarget, ProgramCall


class ScriptEffect(StrEnum):
    """What a script's text says of it."""

    CHANGES = "changes"
    """It changes the page or sends data, in a way that no operation does."""
    UNKNOWN = "unknown"
    """It is a step only if it turns out to have done something."""


@dataclass(frozen=True, kw_only=True)
class Input:
    """One call of the program's. A `Returned` with the same id follows it."""

    id: Hashable
    time: float = 0
    """In seconds, on any clock."""
    tab: str = ""
    """Any name that is the same for all of a tab's input."""
    target: ActionTarget = ActionTarget()  # noqa: RUF009 (it is frozen)
    call: ProgramCall = ProgramCall()  # noqa: RUF009


@dataclass(frozen=True, kw_only=True)
class Command(Input):
    """A whole action, such as Playwright's `click`."""

    operation: BrowserOperation
    has_happened: bool = False
    script: ScriptEffect | None = None


@dataclass(frozen=True, kw_only=True)
class Text(Input):
    """Letters that are typed or inserted."""

    text: str
    replaces: bool = False
    """A script sets the field's value, which only the page can tell."""


@dataclass(frozen=True, kw_only=True)
class FieldValue(Input):
    """All that a field holds after it was edited."""

    field: Place
    value: str
    is_secret: bool


@dataclass(frozen=True, kw_only=True)
class KeyDown(Input):
    key: str
    modifiers: tuple[Modifier, ...] = ()


@dataclass(frozen=True, kw_only=True)
class KeyUp(Input):
    key: str


@dataclass(frozen=True, kw_only=True)
class MouseMove(Input):
    """A move that is a Hover only if no press follows it there."""

    place: Place


@dataclass(frozen=True, kw_only=True)
class MouseDown(Input):
    point: Point | None = None
    """By default where the pointer is."""
    button: Button = Button.LEFT
    clicks: int = 1
    modifiers: tuple[Modifier, ...] = ()
    touch: bool = False


@dataclass(frozen=True, kw_only=True)
class MouseUp(Input):
    point: Point | None = None


@dataclass(frozen=True, kw_only=True)
class DialogAnswer(Input):
    accepts: bool
    text: str | None = None


@dataclass(frozen=True)
class Returned:
    id: Hashable
    time: float = 0
    failure: Failure | None = None
    error: str = ""
    """The client's whole message."""


@dataclass(frozen=True)
class PageUsed:
    """The program has looked at a tab or run a script in it, which may have moved the focus."""

    tab: str


@dataclass(frozen=True)
class Idle:
    """The program has turned to something else, such as its model, so no word or click goes on."""


Event = Input | Returned | PageUsed | Idle


class ActionBegan(Value):
    """The operation is as far as it is known: a word has its first key, and a drag is still a click."""

    number: int
    operation: BrowserOperation
    target: ActionTarget
    call: ProgramCall = ProgramCall()
    has_happened: bool = False
    """It cannot be held."""
    script: ScriptEffect | None = None


class ActionEnded(Value):
    """Steps are in the order in which their actions ended."""

    number: int
    operation: BrowserOperation | None
    """None for typing that has turned out to hold no text."""
    failure: Failure | None = None
    error: str = ""
    seconds: float = 0
    """From its first call until its last had returned."""
    is_secret: bool = False
    """The page has said that its field is."""
    replaces_text: bool = False
    """The field was edited, so what it holds now is more than what was typed."""


Update = ActionBegan | ActionEnded
