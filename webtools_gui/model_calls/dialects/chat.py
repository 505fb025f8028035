"""OpenAI's Chat Completions, which most other servers speak too."""

from collections.abc import Iterable, Iterator
from typing import Any

from webtools_gui.brains.prices import Tokens
from webtools_gui.model.prompting.model_reply import ModelReply, ToolCall
from webtools_gui.model_calls.dialects.dialect import DONE, Dialect, Json, id_at, tool_of

_REPEATED = ("role", "id", "type", "finish_reason")


class Chat(Dialect):
    name = "chat"
    path = "/chat/completions"
    prompt_keys: tuple[str, ...] = ("messages",)

    def messages(self, request: Json) -> Iterator[tuple[str, Any]]:
        for message in request["messages"]:
            yield message["role"], [message.get("content"), message.get("tool_calls")]

    def tools(self, request: Json) -> list[Json]:
        return [tool_of(tool.get("function", tool)) for tool in request.get("tools") or ()]

    def answer_schema(self, request: Json) -> Any:
        return (request.get("response_format") or {}).get("json_schema", {}).get("schema")

    def said(self, reply: Json) -> ModelReply:
        message = reply["choices"][0]["message"]
        functions = [call["function"] for call in message.get("tool_calls") or ()]
        calls = tuple(ToolCall.of(each["name"], each.get("arguments") or "{}") for each in functions)
        return ModelReply(text=message.get("content") or message.get("refusal") or "", tool_calls=calls)

    def saying(self, reply: Json, said: ModelReply) -> Json:
        choice = reply["choices"][0]
        calls = [
            {
                "id": id_at(choice["message"].get("tool_calls") or [], at, "id", "call"),
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments_text},
            }
            for at, call in enumerate(said.tool_calls)
        ]
        message: Json = {"role": "assistant", "content": said.text or (None if calls else "")}
        ending = "tool_calls" if calls else "stop"
        message |= {"tool_calls": calls} if calls else {}
        return reply | {"choices": [choice | {"message": message, "finish_reason": ending}]}

    def tokens(self, reply: Json) -> Tokens:
        usage = reply.get("usage") or {}
        details = usage.get("prompt_tokens_details") or {}
        written = details.get("cache_write_tokens") or usage.get("cache_creation_input_tokens")
        counts = usage.get("prompt_tokens"), usage.get("completion_tokens"), details.get("cached_tokens")
        return Tokens(*(count or 0 for count in (*counts, written)))

    def join(self, events: list[Json]) -> Json:
        reply = _merged(events)
        for choice in reply["choices"]:
            choice["message"] = {"role": "assistant", "content": None} | choice.pop("delta", {})
            for call in choice["message"].get("tool_calls") or ():
                call.pop("index", None)
        return reply | {"object": "chat.completion"}

    def split(self, reply: Json) -> Iterable[Json]:
        head = {key: value for key, value in reply.items() if key != "usage"}
        head["object"] = "chat.completion.chunk"
        for choice in reply["choices"]:
            delta, place = dict(choice["message"]), {"index": choice.get("index", 0)}
            if calls := delta.get("tool_calls"):
                delta["tool_calls"] = [call | {"index": at} for at, call in enumerate(calls)]
            yield head | {"choices": [place | {"delta": delta, "finish_reason": None}]}
            ending: Json = place | {"delta": {}, "finish_reason": choice.get("finish_reason")}
            yield head | {"choices": [ending], "usage": reply.get("usage")}
        yield DONE

    def is_last(self, event: Json) -> bool:
        return event is DONE or any(choice.get("finish_reason") for choice in event.get("choices") or ())

    def is_closing(self, event: Json) -> bool:
        return event is DONE


class Completions(Chat):
    """The older API, which continues a text."""

    name = "completions"
    path = "/completions"
    prompt_keys = ("prompt",)

    def messages(self, request: Json) -> Iterator[tuple[str, Any]]:
        yield "user", request["prompt"]

    def said(self, reply: Json) -> ModelReply:
        return ModelReply(text=reply["choices"][0]["text"])

    def saying(self, reply: Json, said: ModelReply) -> Json:
        return reply | {"choices": [reply["choices"][0] | {"text": said.text}]}

    def join(self, events: list[Json]) -> Json:
        return _merged(events)

    def split(self, reply: Json) -> Iterable[Json]:
        return [reply, DONE]


def _merged(events: list[Json]) -> Json:
    reply: Json = {}
    choices: list[Json] = []
    for event in events:
        reply |= {key: value for key, value in event.items() if value}
        _merge_list(choices, event.get("choices") or [])
    return reply | {"choices": choices}


def _merge_list(whole: list[Json], pieces: list[Json]) -> None:
    """A piece continues the item with its `index`."""
    for piece in pieces:
        item = next(
            (each for each in whole if "index" in piece and each.get("index") == piece["index"]), None
        )
        if item is None:
            whole.append(item := {})
        _merge(item, piece)


def _merge(whole: Json, piece: Json) -> None:
    for key, value in piece.items():
        if isinstance(value, dict):
            _merge(whole.setdefault(key, {}), value)
        elif isinstance(value, list) and all(isinstance(each, dict) for each in value):
            _merge_list(whole.setdefault(key, []), value)
        elif isinstance(value, str) and key not in _REPEATED:
            whole[key] = whole.get(key, "") + value
        elif value not in (None, ""):
            whole[key] = value
