"""Turning what an agent says of its model call into what a step keeps."""

from collections.abc import Mapping

from pydantic_core import to_json

from webtools_gui.model.model_call import ModelCall, Prompt, PromptPart, Usage
from webtools_gui.model.text import estimate_tokens


def model_call_of(prompt: object, reply: object, model: str, usage: Usage) -> ModelCall:
    """A list of messages becomes one part for each, named by its role."""
    messages = prompt if isinstance(prompt, list | tuple) else [] if prompt is None else [prompt]
    parts = tuple(map(_part_of, messages))
    said = as_text(reply)
    return ModelCall(
        model=model, prompt=Prompt(parts=parts), request=as_text(prompt), reply=said, answer=said, usage=usage
    )


def as_text(value: object) -> str:
    """Text as it is, and anything else as JSON. A note must never be what breaks a run."""
    if value is None or isinstance(value, str):
        return (value or "").encode(errors="replace").decode()
    try:
        return to_json(value, indent=2, serialize_unknown=True, bytes_mode="base64").decode()
    except ValueError:
        return ascii(value)


def _part_of(message: object) -> PromptPart:
    name, text = "prompt", as_text(message)
    if isinstance(message, Mapping) and message.keys() == {"role", "content"}:
        name, text = as_text(message["role"]), as_text(message["content"])
    return PromptPart(name=name, text=text, tokens=estimate_tokens(text))
