"""Google's Interactions."""

from collections.abc import Iterable, Iterator
from typing import Any

from webtools_gui.brains.prices import Tokens
from webtools_gui.model.prompting.model_reply import ModelReply, ToolCall
from webtools_gui.model_calls.dialects.dialect import Dialect, Json, id_at, text_of, tool_of

_ROLES = {"model_output": "assistant", "function_call": "assistant", "function_result": "tool"}


class Interactions(Dialect):
    name = "interactions"
    path = "/interactions"
    prompt_keys = ("input",)
    name_key = "event_type"

    def recognises(self, request: Json, path: str) -> bool:
        return "input" in request and ("model" in request or "agent" in request)

    def model(self, request: Json, path: str) -> str:
        return str(request.get("model") or request.get("agent"))

    def messages(self, request: Json) -> Iterator[tuple[str, Any]]:
        yield "system", request.get("system_instruction")
        for item in request["input"] if isinstance(request["input"], list) else [request["input"]]:
            step = item if isinstance(item, dict) else {}
            yield _ROLES.get(step.get("type", ""), "user"), step.get("content", item)

    def tools(self, request: Json) -> list[Json]:
        return [tool_of(tool) for tool in request.get("tools") or ()]

    def answer_schema(self, request: Json) -> Any:
        shape = request.get("response_format")
        return shape.get("schema") if isinstance(shape, dict) else None

    def said(self, reply: Json) -> ModelReply:
        calls = (
            ToolCall(name=each["name"], arguments=each["arguments"]) for each in _of(reply, "function_call")
        )
        text = text_of([step.get("content") for step in _of(reply, "model_output")])
        return ModelReply(text=text, tool_calls=tuple(calls))

    def saying(self, reply: Json, said: ModelReply) -> Json:
        steps = [step for step in reply["steps"] if step["type"] not in ("model_output", "function_call")]
        if said.text:
            steps.append({"type": "model_output", "content": [{"type": "text", "text": said.text}]})
        for at, call in enumerate(said.tool_calls):
            named = {"id": id_at(_of(reply, "function_call"), at, "id", "call"), "name": call.name}
            steps.append({"type": "function_call", **named, "arguments": call.arguments or {}})
        return reply | {"steps": steps, "status": "requires_action" if said.tool_calls else "completed"}

    def tokens(self, reply: Json) -> Tokens:
        usage = reply.get("usage") or {}
        kinds = "input", "output", "thought", "cached"
        asked, answered, thought, cached = (usage.get(f"total_{kind}_tokens") or 0 for kind in kinds)
        return Tokens(asked, answered + thought, cached)

    def join(self, events: list[Json]) -> Json:
        reply: Json = {}
        steps: dict[int, Json] = {}
        arguments: dict[int, str] = {}
        for event in events:
            reply |= event.get("interaction") or {}
            if event["event_type"] == "step.start":
                steps[event["index"]] = event["step"]
            elif event["event_type"] == "step.delta":
                at, delta = event["index"], event["delta"]
                if delta["type"] == "arguments_delta":
                    arguments[at] = arguments.get(at, "") + (delta.get("arguments") or "")
                else:
                    _add(steps[at], delta)
        for at, text in arguments.items():
            steps[at]["arguments"] = ToolCall.of("", text).arguments
        return reply | {"steps": list(steps.values())}

    def split(self, reply: Json) -> Iterable[Json]:
        head = {key: value for key, value in reply.items() if key != "steps"}
        yield {"event_type": "interaction.created", "interaction": head | {"status": "in_progress"}}
        for index, step in enumerate(reply["steps"]):
            deltas: list[Json] = []
            if step["type"] == "model_output":
                step, deltas = {"type": step["type"]}, step.get("content") or []
            elif step["type"] == "function_call":
                text = ToolCall(name="", arguments=step["arguments"]).arguments_text
                step, deltas = step | {"arguments": {}}, [{"type": "arguments_delta", "arguments": text}]
            yield {"event_type": "step.start", "index": index, "step": step}
            yield from ({"event_type": "step.delta", "index": index, "delta": delta} for delta in deltas)
            yield {"event_type": "step.stop", "index": index}
        yield {"event_type": "interaction.completed", "interaction": head}

    def is_last(self, event: Json) -> bool:
        return event.get("event_type") == "interaction.completed"


def _of(reply: Json, kind: str) -> list[Json]:
    return [step for step in reply["steps"] if step["type"] == kind]


def _add(step: Json, delta: Json) -> None:
    if step["type"] != "model_output":
        step |= {key: value for key, value in delta.items() if key != "type"}
    elif (content := step.setdefault("content", [])) and content[-1]["type"] == delta["type"] == "text":
        content[-1]["text"] += delta["text"]
    else:
        content.append(delta)
