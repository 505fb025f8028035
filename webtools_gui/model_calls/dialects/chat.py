"""OpenAI's Chat Completions, which most other servers speak too."""

from collections.abc import Iterable, Iterator
from typing import Any

from webtools_gui.model.prompting.model_reply import ModelReply, ToolCall
from webtools_gui.model_calls.dialects.dialect import Dialect, Json, Tokens, id_at, tool_of

_REPEATED = ("role", "id", "type", "finish_reason")


class Chat(Dialect):
    name = "chat"
    endings = ("/chat/completions",)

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
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
        return Tokens(usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0, cached or 0)

    def join(self, events: list[Json]) -> Json:
        reply: Json = {}
        choices: list[Json] = []
        for event in events:
            reply |= {key: value for key, value in event.items() if value}
            _merge_list(choices, event.get("choices") or [])
        for choice in choices:
            choice["message"] = {"role": "assistant", "content": None} | choice.pop("delta", {})
            for call in choice["message"].get("tool_calls") or ():
                call.pop("index", None)
        return reply | {"object": "chat.completion", "choices": choices}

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

    def write_stream(self, reply: Json) -> str:
        return super().write_stream(reply) + "data: [DONE]\n\n"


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
