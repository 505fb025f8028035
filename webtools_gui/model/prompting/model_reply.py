"""What a model said to another program, whatever its API."""

import json
import re
from typing import Any, Self

from pydantic import ConfigDict, ValidationError

from webtools_gui.model.base import Value
from webtools_gui.model.errors import RunError
from webtools_gui.model.text import explain

TOOLS, FORMAT = "tools", "format"
"""The parts of such a prompt that are no messages: its tools, and the schema of the answer."""
IMAGE_MARK = re.compile(r"\[image ([1-9]\d{0,5})\]")
"""What stands in a message's text for an image of the request. They are numbered from 1."""


class ReplyDecision(Value):
    """What the user has made of a held reply."""

    answer: str | None = None
    """Set if they have changed it."""
    asks_again: bool = False


class ToolCall(Value):
    name: str
    arguments: Any = None

    @classmethod
    def of(cls, name: str, arguments: str) -> Self:
        """Arguments that are no JSON stay text, since the program gets them as they are."""
        try:
            return cls(name=name, arguments=json.loads(arguments))
        except ValueError:
            return cls(name=name, arguments=arguments)

    @property
    def arguments_text(self) -> str:
        given = self.arguments
        return given if isinstance(given, str) else json.dumps(given or {}, ensure_ascii=False)


class ModelReply(Value):
    model_config = ConfigDict(extra="forbid")

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()

    def write(self) -> str:
        """Return as the person reads and edits it: the bare text or, with tool calls, JSON."""
        return self.model_dump_json(indent=2, exclude_defaults=True) if self.tool_calls else self.text

    @classmethod
    def read(cls, text: str, earlier: str) -> Self:
        """What the person made of `earlier`. Raises `RunError` if they have broken its tool calls."""
        try:
            return said if (said := cls.model_validate_json(text)).tool_calls else cls(text=text)
        except ValidationError as error:
            if text.lstrip().startswith("{") and text != earlier and cls.read(earlier, earlier).tool_calls:
                raise RunError(f"The reply is not valid: {explain(error)}") from None
            return cls(text=text)
