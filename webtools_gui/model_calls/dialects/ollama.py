"""Ollama's own API. Its `/v1` is Chat Completions."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from webtools_gui.brains.prices import Tokens
from webtools_gui.model.prompting.model_reply import ModelReply, ToolCall
from webtools_gui.model_calls.dialects.dialect import Dialect, Json, tool_of


class Ollama(Dialect):
    name = "ollama"
    path = "/api/chat|/api/generate"
    prompt_keys = ("messages", "prompt")
    stream_type = "application/x-ndjson"

    def recognises(self, request: Json, path: str) -> bool:
        """Many an application has an `/api/chat` of its own."""
        return "model" in request and super().recognises(request, path)

    def wants_stream(self, request: Json, path: str) -> bool:
        return bool(request.get("stream", True))

    def messages(self, request: Json) -> Iterator[tuple[str, Any]]:
        yield "system", request.get("system")
        for message in request.get("messages") or [
            request | {"role": "user", "content": request.get("prompt")}
        ]:
            pictures = {"images": message["images"]} if message.get("images") else None
            yield message["role"], [message.get("content"), message.get("tool_calls"), pictures]

    def tools(self, request: Json) -> list[Json]:
        return [tool_of(tool["function"]) for tool in request.get("tools") or ()]

    def answer_schema(self, request: Json) -> Any:
        return request["format"] if isinstance(request.get("format"), dict) else None

    def said(self, reply: Json) -> ModelReply:
        message = reply.get("message") or {"content": reply.get("response")}
        called = [call["function"] for call in message.get("tool_calls") or ()]
        calls = tuple(ToolCall(name=call["name"], arguments=call.get("arguments")) for call in called)
        return ModelReply(text=message.get("content") or "", tool_calls=calls)

    def saying(self, reply: Json, said: ModelReply) -> Json:
        if "message" not in reply:
            return reply | {"response": said.text}
        calls = [
            {"function": {"name": call.name, "arguments": call.arguments or {}}} for call in said.tool_calls
        ]
        return reply | {
            "message": {"role": "assistant", "content": said.text} | ({"tool_calls": calls} if calls else {})
        }

    def tokens(self, reply: Json) -> Tokens:
        return Tokens(reply.get("prompt_eval_count") or 0, reply.get("eval_count") or 0)

    def join(self, events: list[Json]) -> Json:
        pieces = [self.said(event) for event in events]
        calls = tuple(call for piece in pieces for call in piece.tool_calls)
        whole = {key: value for event in events for key, value in event.items()}
        return self.saying(whole, ModelReply(text="".join(piece.text for piece in pieces), tool_calls=calls))

    def split(self, reply: Json) -> Iterable[Json]:
        return [reply]

    def write_events(self, events: Iterable[Json]) -> bytes:
        return "".join(f"{json.dumps(event)}\n" for event in events).encode()

    def is_last(self, event: Json) -> bool:
        return bool(event.get("done"))

    def is_closing(self, event: Json) -> bool:
        return False
