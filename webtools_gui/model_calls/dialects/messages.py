"""Anthropic's Messages."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from webtools_gui.model.prompting.model_reply import ModelReply, ToolCall
from webtools_gui.model_calls.dialects.dialect import Dialect, Json, Tokens, id_at, text_of, tool_of

_TEXTS = ("text", "thinking", "signature")


class Messages(Dialect):
    name = "messages"
    endings = ("/v1/messages",)
    names_events = True

    def messages(self, request: Json) -> Iterator[tuple[str, Any]]:
        yield "system", request.get("system")
        yield from ((message["role"], message["content"]) for message in request["messages"])

    def tools(self, request: Json) -> list[Json]:
        return [tool_of(tool, "input_schema") for tool in request.get("tools") or ()]

    def answer_schema(self, request: Json) -> Any:
        return ((request.get("output_config") or {}).get("format") or request.get("output_format") or {}).get(
            "schema"
        )

    def said(self, reply: Json) -> ModelReply:
        calls = tuple(
            ToolCall(name=block["name"], arguments=block["input"]) for block in _of(reply, "tool_use")
        )
        return ModelReply(text=text_of(_of(reply, "text")), tool_calls=calls)

    def saying(self, reply: Json, said: ModelReply) -> Json:
        content = [block for block in reply["content"] if block["type"] not in ("text", "tool_use")]
        content += [{"type": "text", "text": said.text}] * bool(said.text)
        for at, call in enumerate(said.tool_calls):
            named = {"id": id_at(_of(reply, "tool_use"), at, "id", "toolu"), "name": call.name}
            content.append({"type": "tool_use", **named, "input": call.arguments or {}})
        return reply | {"content": content, "stop_reason": "tool_use" if said.tool_calls else "end_turn"}

    def tokens(self, reply: Json) -> Tokens:
        usage = defaultdict(int, {key: value for key, value in (reply.get("usage") or {}).items() if value})
        cached = usage["cache_read_input_tokens"]
        asked = usage["input_tokens"] + usage["cache_creation_input_tokens"] + cached
        return Tokens(asked, usage["output_tokens"], cached)

    def join(self, events: list[Json]) -> Json:
        reply: Json = {}
        blocks: dict[int, Json] = {}
        inputs: defaultdict[int, str] = defaultdict(str)
        for event in events:
            match event["type"]:
                case "message_start":
                    reply = event["message"]
                case "content_block_start":
                    blocks[event["index"]] = event["content_block"]
                case "content_block_delta":
                    block, delta = blocks[event["index"]], event["delta"]
                    block |= {key: block.get(key, "") + delta[key] for key in _TEXTS if key in delta}
                    inputs[event["index"]] += delta.get("partial_json", "")
                case "content_block_stop" if inputs[event["index"]]:
                    blocks[event["index"]]["input"] = ToolCall.of("", inputs[event["index"]]).arguments
                case "message_delta":
                    counted = {
                        key: value for key, value in event.get("usage", {}).items() if value is not None
                    }
                    reply |= event["delta"] | {"usage": reply.get("usage", {}) | counted}
                case "error":
                    reply["error"] = event["error"]
        return reply | {"content": list(blocks.values())}

    def split(self, reply: Json) -> Iterable[Json]:
        yield {"type": "message_start", "message": reply | {"content": [], "stop_reason": None}}
        for index, block in enumerate(reply["content"]):
            deltas = [{"type": f"{key}_delta", key: block[key]} for key in _TEXTS if key in block]
            empty: Json = {key: "" for key in _TEXTS if key in block}
            if "input" in block:
                deltas.append({"type": "input_json_delta", "partial_json": json.dumps(block["input"])})
                empty["input"] = {}
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        ending = {key: reply.get(key) for key in ("stop_reason", "stop_sequence")}
        yield {"type": "message_delta", "delta": ending, "usage": reply.get("usage", {})}
        yield {"type": "message_stop"}


def _of(reply: Json, kind: str) -> list[Json]:
    return [block for block in reply["content"] if block["type"] == kind]
