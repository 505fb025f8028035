"""Amazon Bedrock: Converse, and Anthropic's Messages through InvokeModel."""

import base64
import json
from collections.abc import Iterable, Iterator
from typing import Any

from webtools_gui.brains.prices import Tokens
from webtools_gui.model.prompting.model_reply import ModelReply, ToolCall
from webtools_gui.model_calls.dialects import event_stream
from webtools_gui.model_calls.dialects.dialect import Dialect, Json, id_at, text_of, tool_of
from webtools_gui.model_calls.dialects.messages import Messages


class _Bedrock(Dialect):
    """An event is a dict with one key, its type, as Amazon's SDKs give it."""

    stream_type = "application/vnd.amazon.eventstream"

    def wants_stream(self, request: Json, path: str) -> bool:
        return path.endswith("-stream")

    def read_events(self, body: bytes) -> list[Json]:
        return [{kind: json.loads(payload)} for kind, payload in event_stream.read(body)]

    def write_events(self, events: Iterable[Json]) -> bytes:
        pairs = (pair for event in events for pair in event.items())
        return b"".join(event_stream.write(kind, json.dumps(body).encode()) for kind, body in pairs)

    def error_in(self, body: Json) -> str | None:
        errors = (f"{kind}: {body[kind].get('message')}" for kind in body if kind.endswith("Exception"))
        message = body.get("message")
        return next(errors, message if isinstance(message, str) else None) or super().error_in(body)


class Invoke(_Bedrock, Messages):
    name = "bedrock-messages"
    path = "/model/[^/]+/invoke(?:-with-response-stream)?"

    def read_events(self, body: bytes) -> list[Json]:
        events = super().read_events(body)
        return [json.loads(base64.b64decode(e["chunk"]["bytes"])) if "chunk" in e else e for e in events]

    def write_events(self, events: Iterable[Json]) -> bytes:
        def wrapped(event: Json) -> Json:
            return {"chunk": {"bytes": base64.b64encode(json.dumps(event).encode()).decode()}}

        return super().write_events(wrapped(event) if "type" in event else event for event in events)


class Converse(_Bedrock):
    name = "converse"
    path = "/model/[^/]+/converse(?:-stream)?"
    prompt_keys = ("messages", "promptVariables")

    def messages(self, request: Json) -> Iterator[tuple[str, Any]]:
        yield "system", request.get("system")
        yield from ((message["role"], message["content"]) for message in request.get("messages") or ())

    def tools(self, request: Json) -> list[Json]:
        tools = (request.get("toolConfig") or {}).get("tools") or ()
        specs = [tool["toolSpec"] for tool in tools if "toolSpec" in tool]
        return [tool_of(spec | spec["inputSchema"], "json") for spec in specs]

    def answer_schema(self, request: Json) -> Any:
        return None

    def said(self, reply: Json) -> ModelReply:
        calls = (ToolCall(name=use["name"], arguments=use.get("input")) for use in _of(reply, "toolUse"))
        return ModelReply(text=text_of(_of(reply, "text")), tool_calls=tuple(calls))

    def saying(self, reply: Json, said: ModelReply) -> Json:
        content = [block for block in _blocks(reply) if not {"text", "toolUse"} & block.keys()]
        content += [{"text": said.text}] if said.text else []
        for at, call in enumerate(said.tool_calls):
            named = {"toolUseId": id_at(_of(reply, "toolUse"), at, "toolUseId", "tooluse"), "name": call.name}
            content.append({"toolUse": named | {"input": call.arguments or {}}})
        return _with_blocks(reply, content) | {"stopReason": "tool_use" if said.tool_calls else "end_turn"}

    def tokens(self, reply: Json) -> Tokens:
        usage = reply.get("usage") or {}
        kinds = "input", "output", "cacheReadInput", "cacheWriteInput"
        asked, answered, read, written = (usage.get(f"{kind}Tokens") or 0 for kind in kinds)
        return Tokens(asked + read + written, answered, read, written)

    def join(self, events: list[Json]) -> Json:
        reply: Json = {}
        blocks: dict[int, Json] = {}
        for kind, body in (pair for event in events for pair in event.items()):
            if kind in ("contentBlockStart", "contentBlockDelta"):
                _append(blocks.setdefault(body["contentBlockIndex"], {}), body.get("start") or body["delta"])
            elif kind in ("messageStop", "metadata"):
                reply |= {key: value for key, value in body.items() if key != "p"}  # That is padding.
        for block in blocks.values():
            if use := block.get("toolUse"):
                use["input"] = ToolCall.of("", use.get("input") or "{}").arguments
            if "text" in block.get("reasoningContent", ()):
                block["reasoningContent"] = {"reasoningText": block["reasoningContent"]}
        return _with_blocks(reply, list(blocks.values()))

    def split(self, reply: Json) -> Iterable[Json]:
        yield {"messageStart": {"role": "assistant"}}
        for index, block in enumerate(_blocks(reply)):
            place, deltas = {"contentBlockIndex": index}, [block]
            if use := block.get("toolUse"):
                start = {key: value for key, value in use.items() if key != "input"}
                yield {"contentBlockStart": place | {"start": {"toolUse": start}}}
                deltas = [{"toolUse": {"input": ToolCall(name="", arguments=use["input"]).arguments_text}}]
            elif thought := block.get("reasoningContent", {}).get("reasoningText"):
                deltas = [{"reasoningContent": {key: value}} for key, value in thought.items()]
            yield from ({"contentBlockDelta": place | {"delta": delta}} for delta in deltas)
            if "stopReason" in reply or index < len(_blocks(reply)) - 1:
                yield {"contentBlockStop": place}
        if "stopReason" in reply:
            yield {"messageStop": {"stopReason": reply["stopReason"]}}
        if "usage" in reply:
            yield {"metadata": {key: reply[key] for key in ("usage", "metrics") if key in reply}}

    def is_last(self, event: Json) -> bool:
        return "messageStop" in event

    def is_closing(self, event: Json) -> bool:
        return False


def _blocks(reply: Json) -> list[Json]:
    return list(reply["output"]["message"]["content"])


def _of(reply: Json, kind: str) -> list[Any]:
    return [block[kind] for block in _blocks(reply) if kind in block]


def _with_blocks(reply: Json, blocks: list[Json]) -> Json:
    return reply | {"output": {"message": {"role": "assistant", "content": blocks}}}


def _append(whole: Json, piece: Json) -> None:
    for key, value in piece.items():
        if isinstance(value, dict):
            _append(whole.setdefault(key, {}), value)
        else:
            whole[key] = whole.get(key, "") + value if isinstance(value, str) else value
