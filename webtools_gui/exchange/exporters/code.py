"""A script before it has a language. Names are in snake case, and each language spells them its own way."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Name:
    id: str


@dataclass(frozen=True)
class Interpolated:
    """Literal text with variables in it."""

    parts: tuple[str | Name, ...]


@dataclass(frozen=True)
class Member:
    """Such as `page.keyboard`."""

    on: "Expression"
    name: str


@dataclass(frozen=True)
class Call:
    """A method or, with nothing to be called `on`, a function."""

    on: "Expression | None"
    name: str
    args: tuple["Expression", ...] = ()
    options: dict[str, "Expression"] = field(default_factory=dict)


Expression = str | float | Name | Interpolated | Member | Call | list["Expression"] | dict[str, "Expression"]


def call(on: Expression | None, name: str, /, *args: Expression, **options: Expression | None) -> Call:
    return Call(on, name, args, {key: value for key, value in options.items() if value is not None})


def helper(name: str, /, *args: Expression, **options: Expression | None) -> Call:
    """A call of a function that the script itself defines."""
    return call(None, name, *args, **options)


@dataclass(frozen=True)
class Comment:
    text: str


@dataclass(frozen=True)
class Let:
    name: Name
    value: Expression


@dataclass(frozen=True)
class Do:
    """An action, and what must be listened for from before it starts."""

    action: Call
    waits: tuple[Call, ...] = ()
    opens_tab: bool = False
    """The first wait returns the new page."""
    finishing: Call | None = None
    """The helper that lets the action's requests finish."""


@dataclass(frozen=True)
class Assign:
    """Go on with another page."""

    name: Name
    value: Call


@dataclass(frozen=True)
class Collect:
    """Add to the script's records."""

    records: Call


@dataclass(frozen=True)
class Refuse:
    """Stop the script where a step could not be written."""

    message: str


Statement = Comment | Let | Do | Assign | Collect | Refuse
