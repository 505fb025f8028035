"""What one request to a model asks for, and what comes of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Any

from webtools_gui.model.model_call import ModelCall, Prompt


class OutputMode(StrEnum):
    """How the answer's shape is asked for. An answer in any shape is read."""

    SCHEMA = "schema"
    TOOL = "tool"
    TEXT = "text"


class Fault(Enum):
    """What can be done about a request that failed."""

    PASSING = auto()
    """Wait and send it again."""
    TOO_LONG = auto()
    """Send a shorter prompt."""
    OUTPUT_REFUSED = auto()
    """Ask for the answer in another way."""
    BAD_ANSWER = auto()
    """Tell the model."""
    FATAL = auto()


@dataclass(frozen=True)
class Question:
    prompt: Prompt
    output: OutputMode = OutputMode.TEXT
    schema: dict[str, Any] | None = None
    screenshot: bytes | None = None
    max_tokens: int | None = None
    is_foreign: bool = False
    """The prompt is another program's: its parts are messages, with its own tools and format."""
    images: Sequence[bytes] = ()
    """Those that such a prompt's marks stand for."""


@dataclass(frozen=True)
class Attempt:
    call: ModelCall
    fault: Fault | None = None
    retry_after: float | None = None
    """The seconds that the server asked us to wait."""
    is_cut_off: bool = False
    """The answer reached the limit of its length."""
