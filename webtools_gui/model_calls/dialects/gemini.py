"""Google's generateContent."""

from collections.abc import Iterable, Iterator
from typing import Any

from webtools_gui.brains.prices import Tokens
from webtools_gui.model.prompting.model_reply import ModelReply, ToolCall
from webtools_gui.model_calls.dialects.dialect import Dialect, Json, tool_of


class Gemini(Dialect):
    name = "gemini"
    path = ":generateContent|:streamGenerateContent"
    prompt_keys = ("contents",)

    def wants_stream(self, request: Json, path: str) -> bool:
        return path.endswith(":streamGenerateContent")

    def messages(self, request: Json) -> Iterator[tuple[str, Any]]:
        yield "system", (request.get("systemInstruction") or {}).get("parts")
        for content in request["contents"]:
            yield "assistant" if content.get("role") == "model" else "user", content.get("parts")

    def tools(self, request: Json) -> list[Json]:
        declared = [
            each for tool in request.get("tools") or () for each in tool.get("functionDeclarations", ())
        ]
        return [
            tool_of(each, next((key for key in each if key.startswith("parameters")), ""))
            for each in declared
        ]

    def answer_schema(self, request: Json) -> Any:
        settings = request.get("generationConfig") or {}
        return settings.get("responseJsonSchema") or settings.get("responseSchema")

    def said(self, reply: Json) -> ModelReply:
        called = [part["functionCall"] for part in _parts(reply) if "functionCall" in part]
        return ModelReply(
            text="".join(part.get("text", "") for part in _parts(reply) if not part.get("thought")),
            tool_calls=tuple(ToolCall(name=call["name"], arguments=call.get("args")) for call in called),
        )

    def saying(self, reply: Json, said: ModelReply) -> Json:
        parts: list[Json] = [{"text": said.text}] if said.text or not said.tool_calls else []
        # An earlier call's other keys stay: Google refuses one that comes back without its signature.
        earlier = (part for part in _parts(reply) if "functionCall" in part)
        for call in said.tool_calls:
            parts.append(
                next(earlier, {}) | {"functionCall": {"name": call.name, "args": call.arguments or {}}}
            )
        return _with_parts(reply, parts)

    def tokens(self, reply: Json) -> Tokens:
        usage = reply.get("usageMetadata") or {}
        answered = usage.get("candidatesTokenCount", 0) + usage.get("thoughtsTokenCount", 0)
        return Tokens(usage.get("promptTokenCount", 0), answered, usage.get("cachedContentTokenCount", 0))

    def join(self, events: list[Json]) -> Json:
        parts: list[Json] = []
        for part in (part for event in events for part in _parts(event)):
            if (
                parts
                and "text" in part
                and "text" in parts[-1]
                and part.get("thought") == parts[-1].get("thought")
            ):
                part = parts[-1] | part | {"text": parts.pop()["text"] + part["text"]}
            parts.append(part)
        return _with_parts({key: value for event in events for key, value in event.items()}, parts)

    def split(self, reply: Json) -> Iterable[Json]:
        return [reply]

    def is_last(self, event: Json) -> bool:
        is_blocked = "blockReason" in (event.get("promptFeedback") or {})
        return is_blocked or any(each.get("finishReason") for each in event.get("candidates") or ())

    def is_closing(self, event: Json) -> bool:
        return False


def _parts(reply: Json) -> list[Json]:
    return list((reply.get("candidates") or [{}])[0].get("content", {}).get("parts", ()))


def _with_parts(reply: Json, parts: list[Json]) -> Json:
    candidate = (reply.get("candidates") or [{}])[0]
    return reply | {"candidates": [candidate | {"content": {"role": "model", "parts": parts}}]}
