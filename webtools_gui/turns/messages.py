"""The messages of a program's prompt."""

import json
from collections.abc import Iterator
from typing import Any

from webtools_gui.model.model_call import Prompt, PromptPart
from webtools_gui.model.prompting.model_reply import FORMAT, TOOLS

_NOT_SENT_IN_A_TURN = ("system", "developer", "assistant", TOOLS, FORMAT)
_DEEPEST = 12


def incoming(prompt: Prompt) -> list[PromptPart]:
    """Return what the user and the tools told the model."""
    return [part for part in prompt.parts if part.name not in _NOT_SENT_IN_A_TURN]


def since_last_reply(prompt: Prompt) -> list[PromptPart]:
    """Return the messages that follow the model's last own. An API that keeps the history sends no more."""
    own = [at for at, part in enumerate(prompt.parts) if part.name == "assistant"]
    return incoming(Prompt(parts=prompt.parts[own[-1] + 1 :])) if own else incoming(prompt)


def as_json(text: str) -> Any:
    """Return the object or list that `text` is, also in a Markdown fence, or None."""
    text = text.strip().removeprefix("```json").strip("`\n ")
    try:
        return json.loads(text) if text.startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def unwrapped(text: str, depth: int = 0) -> str:
    """Return a message with the texts in its JSON spelled out, as many clients wrap a tool's result."""
    if depth > _DEEPEST or not text.lstrip().startswith(("{", "[")):
        return text
    if (whole := as_json(text)) is not None:
        return "\n".join(_texts_in(whole, depth + 1))
    return "\n".join(unwrapped(line, depth + 1) for line in text.split("\n")) if "\n" in text else text


def _texts_in(value: Any, depth: int, key: str = "") -> Iterator[str]:
    if isinstance(value, str):
        if key == "error":
            yield value if value.startswith("Error") else f"Error: {value}"
        elif key not in ("type", "id", "role", "name"):
            yield unwrapped(value, depth)
    elif isinstance(value, dict | list) and depth <= _DEEPEST:
        for name, each in value.items() if isinstance(value, dict) else (("", each) for each in value):
            yield from _texts_in(each, depth + 1, name)
