"""How code is laid out. A subclass for each language adds its literals and statements."""

import re
import textwrap
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from webtools_gui.exchange.exporters.code import (
    Call,
    Comment,
    Expression,
    Interpolated,
    Member,
    Name,
    Statement,
)

_DIRECTIVE = re.compile(
    r"(^|#) *(?=noqa|(fmt|yapf|ruff|flake8|isort|type|ty|pylint|pyright|mypy) *:|[!@/<#]|$)", re.IGNORECASE
)


@dataclass(frozen=True)
class Brackets:
    """Brackets around items, which get a line each when they do not fit on one."""

    opening: str
    items: list["Layout"]
    closing: str
    padding: str = ""


Layout = str | Brackets


def flat(layout: Layout) -> str:
    if isinstance(layout, str):
        return layout
    inside = ", ".join(flat(item) for item in layout.items)
    return f"{layout.opening}{layout.padding}{inside}{layout.padding}{layout.closing}"


def around(before: str, layout: Layout, after: str = "") -> Layout:
    if isinstance(layout, str):
        return before + layout + after
    return Brackets(before + layout.opening, layout.items, layout.closing + after, layout.padding)


def camel_case(name: str) -> str:
    return re.sub(r"_([a-z0-9])", lambda found: found[1].upper(), name)


class Language(ABC):
    """Lays out a script in one language.

    It writes statements for a body that is one level deep, and notes which functions they call.
    """

    width: ClassVar[int]
    indent: ClassVar[str]
    comment_mark: ClassVar[str]
    true_and_false: ClassVar[tuple[str, str]] = ("true", "false")
    last_comma: ClassVar[str] = ","
    wrapper_width: ClassVar[int] = 4
    """The columns that an action loses to the waits around it."""

    def __init__(self) -> None:
        self.called: set[str] = set()

    @abstractmethod
    def spell(self, name: str) -> str: ...

    @abstractmethod
    def text(self, parts: tuple[str | Name, ...]) -> str:
        """A string literal."""

    @abstractmethod
    def options(self, options: dict[str, Expression]) -> list[Layout]:
        """The arguments that stand for a call's options."""

    @abstractmethod
    def lines_of(self, statement: Statement) -> list[str]: ...

    def as_statement(self, action: Call) -> Layout:
        return self.layout(action)

    def body(self, paragraphs: list[list[Statement]]) -> str:
        blocks = (
            "\n".join(self.indent + line for statement in paragraph for line in self.lines_of(statement))
            for paragraph in paragraphs
        )
        return "\n\n".join(filter(None, blocks))

    def comment(self, comment: Comment) -> list[str]:
        """Words that can neither end the comment nor pass for an instruction to a tool."""
        words = "".join(char if char.isprintable() else " " for char in comment.text).split()
        lines = textwrap.wrap(" ".join(words), 76, break_long_words=False, break_on_hyphens=False)
        defused = (_DIRECTIVE.sub(lambda found: found[0] + "…", line) for line in lines)
        return [f"{self.comment_mark} {line}" for line in defused]

    def layout(self, expression: Expression) -> Layout:
        match expression:
            case bool():
                return self.true_and_false[not expression]
            case int() | float():
                return str(expression).removesuffix(".0")
            case str():
                return self.text((expression,))
            case Interpolated(parts):
                return self.text(parts)
            case Name(name):
                return self.spell(name)
            case Member(on, name):
                return f"{flat(self.layout(on))}.{self.member(name)}"
            case Call(on, name, args, options):
                if on is None:
                    self.called.add(self.spell(name))
                receiver = "" if on is None else flat(self.layout(on)) + "."
                arguments = [self.layout(argument) for argument in args] + self.options(options)
                return Brackets(f"{receiver}{self.spell(name)}(", arguments, ")")
            case list():
                return Brackets("[", [self.layout(item) for item in expression], "]")
            case dict():
                return self.mapping(expression)

    def member(self, name: str) -> str:
        return self.spell(name)

    def mapping(self, items: dict[str, Expression]) -> Layout:
        pairs = [around(f"{self.text((key,))}: ", self.layout(value)) for key, value in items.items()]
        return Brackets("{", pairs, "}")

    def fits(self, layout: Layout, depth: int = 0) -> bool:
        # Some characters are twice as wide. Guessing high is harmless, as a formatter keeps a split list.
        columns = sum(1 if ord(char) < 0x1100 else 2 for char in flat(layout))
        return len(self.indent) * (depth + 1) + columns <= self.width

    def wrap(self, layout: Layout, depth: int = 0) -> list[str]:
        """Return one line if it fits, else a line for each item."""
        if isinstance(layout, str) or not layout.items or self.fits(layout, depth):
            return [self.indent * depth + flat(layout)]
        commas = [","] * (len(layout.items) - 1) + [self.last_comma]
        items = [around("", item, comma) for item, comma in zip(layout.items, commas, strict=True)]
        inside = [line for item in items for line in self.wrap(item, depth + 1)]
        return [self.indent * depth + layout.opening, *inside, self.indent * depth + layout.closing]


def quote_for(text: str) -> str:
    """The quote that takes the fewest escapes."""
    return "'" if text.count('"') > text.count("'") else '"'


def escaped(text: str, quote: str) -> str:
    """The inside of a string literal, for JavaScript and C#, which count in UTF-16."""
    short = {"\\": "\\\\", quote: "\\" + quote, "\n": "\\n", "\r": "\\r", "\t": "\\t"}

    def units(char: str) -> str:
        digits = char.encode("utf-16-be", "surrogatepass").hex()
        return "".join(f"\\u{digits[start : start + 4]}" for start in range(0, len(digits), 4))

    return "".join(short.get(char) or (char if char.isprintable() else units(char)) for char in text)
