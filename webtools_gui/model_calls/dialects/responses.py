"""OpenAI's Responses."""

from collections.abc import Iterable, Iterator
from typing import Any

from webtools_gui.brains.prices import Tokens
from webtools_gui.model.prompting.model_reply import ModelReply, ToolCall
from webtools_gui.model_calls.dialects.dialect import Dialect, Json, id_at, text_of, tool_of

_UNSUCCESSFUL = ("failed", "incomplete")


class Responses(Dialect):
    name = "responses"
    path = "/responses"
    prompt_keys = ("input", "prompt", "previous_response_id", "conversation")
    name_key = "type"

    def recognises(self, request: Json, path: str) -> bool:
        names_model = "model" in request or isinstance(request.get("prompt"), dict) or "/openai/" in path
        return names_model and super().recognises(request, path)

    def wants_stream(self, request: Json, path: str) -> bool:
        return bool(request.get("stream")) or request.get("type") == "response.create"

    def messages(self, request: Json) -> Iterator[tuple[str, Any]]:
        yield "system", request.get("instructions")
        given = request.get("input") or []
        for item in [{"role": "user", "content": given}] if isinstance(given, str) else given:
            if "role" in item:
                yield item["role"], item.get("content")
            elif "output" in item:
                yield "tool", item["output"]
            else:
                yield "assistant", {key: value for key, value in item.items() if key != "encrypted_content"}

    def tools(self, request: Json) -> list[Json]:
        return [tool_of(tool) for tool in request.get("tools") or ()]

    def answer_schema(self, request: Json) -> Any:
        return (request.get("text") or {}).get("format", {}).get("schema")

    def said(self, reply: Json) -> ModelReply:
        texts = [item["content"] for item in reply["output"] if item["type"] == "message"]
        return ModelReply(text=text_of(texts), tool_calls=tuple(map(_call_of, _calls_in(reply))))

    def saying(self, reply: Json, said: ModelReply) -> Json:
        earlier = _calls_in(reply)
        output = [item for item in reply["output"] if item["type"] != "message" and item not in earlier]
        if said.text or not said.tool_calls:
            content = [{"type": "output_text", "text": said.text, "annotations": []}]
            message = next(
                (item for item in reply["output"] if item["type"] == "message"), {"id": "msg_webtools"}
            )
            output.append(
                message | {"type": "message", "role": "assistant", "status": "completed", "content": content}
            )
        for at, call in enumerate(said.tool_calls):
            ids = {"id": id_at(earlier, at, "id", "fc"), "call_id": id_at(earlier, at, "call_id", "call")}
            if call.name == "computer_call" and isinstance(call.arguments, dict):
                output.append(
                    ids
                    | {"type": call.name, "status": "completed", "pending_safety_checks": []}
                    | call.arguments
                )
            else:
                output.append(
                    ids | {"type": "function_call", "name": call.name, "arguments": call.arguments_text}
                )
        return reply | {"output": output}

    def tokens(self, reply: Json) -> Tokens:
        usage = reply.get("usage") or {}
        details = usage.get("input_tokens_details") or {}
        counts = usage.get("input_tokens"), usage.get("output_tokens"), details.get("cached_tokens")
        return Tokens(*(count or 0 for count in (*counts, details.get("cache_write_tokens"))))

    def join(self, events: list[Json]) -> Json:
        reply: Json = next((event["response"] for event in reversed(events) if "response" in event), {})
        return reply | {"output": reply.get("output") or _items_so_far(events)}

    def split(self, reply: Json) -> Iterable[Json]:
        events: list[tuple[str, Json]] = [
            ("created", {"response": reply | {"output": [], "status": "in_progress"}})
        ]
        for index, item in enumerate(reply["output"]):
            place: Json = {"output_index": index, "item_id": item.get("id")}
            first = len(events)
            empty = {"message": {"content": []}, "function_call": {"arguments": ""}}.get(item["type"], {})
            events.append(("output_item.added", place | {"item": item | empty}))
            for at, part in enumerate(item["content"] if item["type"] == "message" else ()):
                inner, text = place | {"content_index": at, "logprobs": []}, part.get("text", "")
                events.append(("content_part.added", inner | {"part": part | {"text": ""}}))
                events.append(("output_text.delta", inner | {"delta": text}))
                events.append(("output_text.done", inner | {"text": text}))
                events.append(("content_part.done", inner | {"part": part}))
            if item["type"] == "function_call":
                events.append(("function_call_arguments.delta", place | {"delta": item["arguments"]}))
                events.append(("function_call_arguments.done", place | {"arguments": item["arguments"]}))
            events.append(("output_item.done", place | {"item": item}))
            if item.get("status") == "in_progress":
                events[first:] = [each for each in events[first:] if not each[0].endswith(".done")]
        status = reply.get("status")
        events.append((status if status in _UNSUCCESSFUL else "completed", {"response": reply}))
        return [
            {"type": f"response.{kind}", "sequence_number": at, **rest}
            for at, (kind, rest) in enumerate(events)
        ]

    def is_last(self, event: Json) -> bool:
        return event.get("type") in [f"response.{status}" for status in ("completed", *_UNSUCCESSFUL)]

    def error_in(self, body: Json) -> str | None:
        if body.get("status") == "incomplete":
            return f"The reply is incomplete: {(body.get('incomplete_details') or {}).get('reason')}"
        return super().error_in(body)


def _items_so_far(events: list[Json]) -> list[Json]:
    """Return the output of a stream whose last event does not repeat it."""
    items: dict[int, Json] = {}
    for event in events:
        at = event.get("output_index", len(items))
        match event.get("type"):
            case "response.output_item.added":
                items[at] = event["item"] | {"status": "in_progress"}
            case "response.output_item.done":
                items[at] = event["item"]
            case "response.output_text.delta":
                item = items.setdefault(at, {"type": "message", "role": "assistant", "status": "in_progress"})
                text = text_of(item.get("content")) + event["delta"]
                item["content"] = [{"type": "output_text", "text": text, "annotations": []}]
            case "response.function_call_arguments.delta":
                items[at]["arguments"] = items[at].get("arguments", "") + event["delta"]
    return list(items.values())


def _calls_in(reply: Json) -> list[Json]:
    return [item for item in reply["output"] if item["type"] in ("function_call", "computer_call")]


def _call_of(item: Json) -> ToolCall:
    if item["type"] == "function_call":
        return ToolCall.of(item["name"], item["arguments"])
    return ToolCall(
        name=item["type"], arguments={key: item[key] for key in ("action", "actions") if key in item}
    )
