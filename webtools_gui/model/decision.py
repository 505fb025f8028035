"""Decisions: the closed set of things that a brain can choose."""

from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from webtools_gui.model.base import Value
from webtools_gui.model.extraction import Recipe
from webtools_gui.model.operation import BrowserOperation
from webtools_gui.model.text import counted, shorten

Record = dict[str, Any]


class Extract(Value):
    """Keep records that were read from the current page."""

    kind: Literal["extract"] = "extract"
    reason: str = ""
    records: tuple[Record, ...] = ()
    recipe: Recipe | None = None
    """With a recipe and no records, the records are read from the page."""

    def describe(self) -> str:
        count = len(self.records)
        return f"Extract {counted(count, 'record')}" if count or not self.recipe else "Extract"


class Follow(Value):
    """Open a URL, which may be relative to the current page."""

    kind: Literal["follow"] = "follow"
    reason: str = ""
    url: str = Field(min_length=1)

    def describe(self) -> str:
        return f"Follow {shorten(self.url, 200)}"


class Act(Value):
    """Run one operation."""

    kind: Literal["act"] = "act"
    reason: str = ""
    operation: BrowserOperation
    stands_for: SkipJsonSchema[str] = Field("", exclude_if=lambda name: not name)
    """The name of another tool's action that no operation repeats, and whose place this one holds."""

    def describe(self) -> str:
        return self.stands_for or self.operation.describe()


class Stop(Value):
    """End the run."""

    kind: Literal["stop"] = "stop"
    reason: str = ""

    def describe(self) -> str:
        return "Stop"


Decision = Annotated[Extract | Follow | Act | Stop, Field(discriminator="kind")]


def describe_with_values(decision: Decision) -> str:
    """Describe a decision with what it extracts.

    Such as `Extract 1 record (Estate, $78)`: an Extract's first record tells it from another.
    """
    records = decision.records[:1] if isinstance(decision, Extract) else ()
    values = ", ".join(str(value) for record in records for value in record.values())
    return decision.describe() + (f" ({shorten(values, 80)})" if values else "")
