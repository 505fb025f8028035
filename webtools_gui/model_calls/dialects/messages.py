"""Anthropic's Messages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from webtools_gui.brains.prices import Tokens
from webtools_gui.model.prompting.model_reply import ModelReply, ToolCall
from webtools_gui.model_calls.dialects.dialect import Dialect, Json, id_at, text_of, tool_of

_TEXTS = ("text", "thinking", "signature")


class Messages(Dialect):
    name = "messages"
    path = "/messages|:rawPredict|:streamRawPredict"
    prompt_keys = ("messages",)
    name_key = "type"

    def recognises(self, request: Json, path: str) -> bool:
        return "messages" in request and ("model" in request or "anthropic_version" in request)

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
        content += [{"type": "text", "text": said.text}] if said.text else []
        for at, call in enumerate(said.tool_calls):
            named = {"id": id_at(_of(reply, "tool_use"), at, "id", "toolu"), "name": call.name}
            content.append({"type": "tool_use", **named, "input": call.arguments or {}})
        return reply | {"content": content, "stop_reason": "tool_use" if said.tool_calls else "end_turn"}

    def tokens(self, reply: Json) -> Tokens:
        usage = defaultdict(int, {key: value for key, value in (reply.get("usage") or {}).items() if value})
        read, written = usage["cache_read_input_tokens"], usage["cache_creation_input_tokens"]
        for_an_hour = (reply.get("usage", {}).get("cache_creation") or {}).get("ephemeral_1h_input_tokens")
        asked = usage["input_tokens"] + read + written
        return Tokens(asked, usage["output_tokens"], read, written, for_an_hour or 0)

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
                    if "citation" in delta:
                        block["citations"] = [*(block.get("citations") or ()), delta["citation"]]
                case "message_delta":
                    counted = {
                        key: value for key, value in event.get("usage", {}).items() if value is not None
                    }
                    reply |= event["delta"] | {"usage": reply.get("usage", {}) | counted}
        for index, text in inputs.items():
            blocks[index] |= {"input": ToolCall.of("", text).arguments} if text else {}
        return reply | {"content": list(blocks.values())}

    def split(self, reply: Json) -> Iterable[Json]:
        yield {"type": "message_start", "message": reply | {"content": [], "stop_reason": None}}
        for index, block in enumerate(reply["content"]):
            deltas = [{"type": f"{key}_delta", key: block[key]} for key in _TEXTS if key in block]
            empty: Json = {key: "" for key in _TEXTS if key in block}
            if "input" in block:
                arguments = ToolCall(name="", arguments=block["input"]).arguments_text
                deltas.append({"type": "input_json_delta", "partial_json": arguments})
                empty["input"] = {}
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            if reply.get("stop_reason") or index < len(reply["content"]) - 1:
                yield {"type": "content_block_stop", "index": index}
        if reply.get("stop_reason"):
            ending = {key: reply.get(key) for key in ("stop_reason", "stop_sequence")}
            yield {"type": "message_delta", "delta": ending, "usage": reply.get("usage", {})}
        yield {"type": "message_stop"}

    def is_last(self, event: Json) -> bool:
        return event.get("type") == "message_stop"


def _of(reply: Json, kind: str) -> list[Json]:
    return [block for block in reply["content"] if block["type"] == kind]
