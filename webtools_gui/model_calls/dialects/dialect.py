"""What the relay must know of a model API."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

from webtools_gui.model.prompting.model_reply import ModelReply
from webtools_gui.pictures.sent import encoded_images

Json = dict[str, Any]

_PICTURES = {"image_url", "image", "images", "input_image", "inlineData", "inline_data"}


class Tokens(NamedTuple):
    asked: int
    """Those read from a cache among them."""
    answered: int
    cached: int = 0


class Dialect(ABC):
    """A reply is always handled whole: a stream's events are joined into it, and made from it."""

    name: str
    endings: tuple[str, ...]
    """Of the paths at which it is asked."""
    stream_type = "text/event-stream"
    names_events = False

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
        return str(request.get("model", ""))

    def wants_stream(self, request: Json, path: str) -> bool:
        return bool(request.get("stream"))

    def read_stream(self, body: str) -> Json:
        """A last event that was cut off is left out."""
        events = []
        for line in body.split("\n"):
            if (data := line.removeprefix("data:").strip()).startswith("{"):
                try:
                    events.append(json.loads(data))
                except ValueError:
                    break
        return self.join(events)

    def write_stream(self, reply: Json) -> str:
        def frame(event: Json) -> str:
            return f"event: {event['type']}\n" if self.names_events else ""

        return "".join(f"{frame(event)}data: {json.dumps(event)}\n\n" for event in self.split(reply))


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
    marks = [f"[image {next(numbers)}]" for _ in encoded_images(content)]
    if content.get("type") in _PICTURES or _PICTURES & content.keys():
        return "\n".join(marks) or "[attachment]"
    return "\n".join([json.dumps(content, ensure_ascii=False), *marks])


def tool_of(given: Json, schema_key: str = "parameters") -> Json:
    name = given.get("name") or given.get("type")
    return {"name": name, "description": given.get("description") or "", "parameters": given.get(schema_key)}


def id_at(calls: list[Json], position: int, key: str, prefix: str) -> str:
    """A tool call that the person has edited keeps its id, and one that they added gets one."""
    return str(calls[position].get(key)) if position < len(calls) else f"{prefix}_webtools{position}"
