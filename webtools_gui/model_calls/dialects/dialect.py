"""What WebTools must know of a model API."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any
from urllib.parse import unquote

from webtools_gui.brains.prices import Tokens
from webtools_gui.model.prompting.model_reply import ModelReply
from webtools_gui.pictures.sent import encoded_images

Json = dict[str, Any]

DONE: Json = {"end": "[DONE]"}
"""Stands for the line with which some streams end."""

_PICTURES = {"image_url", "image", "images", "input_image", "inlineData", "inline_data"}


class Dialect(ABC):
    """A reply is always handled whole: a stream's events are joined into it, and made from it."""

    name: str
    path: str
    """A pattern for the end of its paths."""
    prompt_keys: tuple[str, ...]
    """A request has one of these."""
    stream_type = "text/event-stream"
    is_editable = True
    name_key = ""
    """The key by which a stream names each event, if it does."""

    def recognises(self, request: Json, path: str) -> bool:
        return any(key in request for key in self.prompt_keys)

    @abstractmethod
    def messages(self, request: Json) -> Iterator[tuple[str, Any]]:
        """Each one's role and content."""

    @abstractmethod
    def tools(self, request: Json) -> list[Json]:
        """Each with its `name`, `description` and `parameters`."""

    @abstractmethod
    def answer_schema(self, request: Json) -> Any: ...

    @abstractmethod
    def said(self, reply: Json) -> ModelReply: ...

    @abstractmethod
    def saying(self, reply: Json, said: ModelReply) -> Json:
        """The reply, with this in place of what the model said."""

    @abstractmethod
    def tokens(self, reply: Json) -> Tokens: ...

    @abstractmethod
    def join(self, events: list[Json]) -> Json: ...

    @abstractmethod
    def split(self, reply: Json) -> Iterable[Json]: ...

    def model(self, request: Json, path: str) -> str:
        return str(request.get("model") or model_in(path))

    def wants_stream(self, request: Json, path: str) -> bool:
        return bool(request.get("stream"))

    def read_events(self, body: bytes) -> list[Json]:
        """Return a stream's events, without a last one that was cut off."""
        events = []
        for line in body.decode(errors="replace").split("\n"):
            if (data := line.removeprefix("data:").strip()) == "[DONE]":
                events.append(DONE)
            elif data.startswith("{"):
                try:
                    events.append(json.loads(data))
                except ValueError:
                    break
        return events

    def write_events(self, events: Iterable[Json]) -> bytes:
        def framed(event: Json) -> str:
            name = f"event: {event.get(self.name_key, 'error')}\n" if self.name_key else ""
            return "data: [DONE]\n\n" if event is DONE else f"{name}data: {json.dumps(event)}\n\n"

        return "".join(map(framed, events)).encode()

    @abstractmethod
    def is_last(self, event: Json) -> bool:
        """Whether the model has finished with this event."""

    def is_closing(self, event: Json) -> bool:
        """Whether `split` adds this event only to say that the stream is whole."""
        return self.is_last(event)

    def error_in(self, body: Json) -> str | None:
        """Return the message of an error in a reply or an event."""
        error = body.get("error") or (body if body.get("type") == "error" else None)
        return str(error.get("message", error) if isinstance(error, dict) else error) if error else None


def text_of(content: Any, numbers: Iterator[int] | None = None) -> str:
    """A message's content as it is read. What is no text stands as JSON, and an image as its `IMAGE_MARK`.

    `numbers` counts the images through all of a request's messages.
    """
    numbers = numbers or count(1)
    if isinstance(content, list):
        return "\n".join(filter(None, (text_of(each, numbers) for each in content)))
    if not isinstance(content, dict):
        return "" if content is None else str(content)
    if isinstance(content.get("text"), str):
        return str(content["text"])
    if content.get("type") == "tool_result":
        return text_of(content.get("content"), numbers)
    if "toolResult" in content:
        return text_of(content["toolResult"].get("content"), numbers)
    marks = [f"[image {next(numbers)}]" for _ in encoded_images(content)]
    if content.get("type") in _PICTURES or _PICTURES & content.keys():
        return "\n".join(marks) or "[attachment]"
    return "\n".join([json.dumps(content, ensure_ascii=False), *marks])


def model_in(path: str) -> str:
    """Return the model that a path names, as Google's, Azure's and Bedrock's do."""
    named = re.search(r"/(?:models?|deployments)/([^/]+?)(?::[A-Za-z]+$|/|$)", path)
    return unquote(named[1]) if named else ""


def tool_of(given: Json, schema_key: str = "parameters") -> Json:
    name = given.get("name") or given.get("type")
    return {"name": name, "description": given.get("description") or "", "parameters": given.get(schema_key)}


def id_at(calls: list[Json], position: int, key: str, prefix: str) -> str:
    """A tool call that the person has edited keeps its id, and one that they added gets one."""
    return str(calls[position].get(key)) if position < len(calls) else f"{prefix}_webtools{position}"
