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


class Recovery(Enum):
    """What can be done about a request that failed."""

    PASSING = auto()
    """Wait and send it again."""
    TOO_LONG = auto()
    """Send a shorter prompt."""
    OUTPUT_REFUSED = auto()
    """Ask for the answer in another way."""
    UNION_REFUSED = auto()
    """Send a schema that is one object, and not a choice of several."""
    IMAGE_REFUSED = auto()
    """Leave the screenshot out."""
    LIMIT_REFUSED = auto()
    """Send no limit for the answer, as the server has less room than that."""
    LIMIT_MISNAMED = auto()
    """Send the answer's limit under its other key."""
    ONLY_THOUGHTS = auto()
    """The model was cut off before it began to answer. Give it more room."""
    BAD_ANSWER = auto()
    """Tell the model."""
    BAD_SHAPE = auto()
    """The server could not read the model's tool call or JSON. Tell the model, then ask in another way."""
    FATAL = auto()


@dataclass(frozen=True)
class ModelQuery:
    prompt: Prompt
    output: OutputMode = OutputMode.TEXT
    schema: dict[str, Any] | None = None
    screenshot: bytes | None = None
    max_tokens: int | None = None
    max_tokens_key: str | None = None
    """The key under which `max_tokens` is sent, in place of the usual one."""
    is_foreign: bool = False
    """The prompt is another program's: its parts are messages, with its own tools and format."""
    images: Sequence[bytes] = ()
    """Those that such a prompt's marks stand for."""


@dataclass(frozen=True)
class Attempt:
    call: ModelCall
    recovery: Recovery | None = None
    retry_after: float | None = None
    """The seconds that the server asked us to wait."""
    is_cut_off: bool = False
    """The answer reached the limit of its length."""
    tool_calls: tuple[str, ...] = ()
    """The arguments of each. The call's `answer` has them all, one to a line."""
