"""A scripted model on loopback. It speaks OpenAI's two APIs, Azure's, Anthropic's and Google's."""

import json
from collections import deque
from dataclasses import dataclass, field

from tests.support.site import Site

HANG = object()
"""In a script: never answer."""


@dataclass
class Failure:
    """In a script: an HTTP error."""

    status: int
    message: str = "Scripted failure"
    headers: dict = field(default_factory=dict)
    code: str | None = None
    details: list = field(default_factory=list)


@dataclass
class Refusal:
    """In a script: an HTTP error with the very body that some server gives it."""

    status: int
    body: dict


def act(kind, index=None, value=None, reason="scripted", **more):
    operation = {"Type": kind, "ElementIndex": index, "Value": value, **more}
    return {
        "kind": "act",
        "reason": reason,
        "operation": {k: v for k, v in operation.items() if v is not None},
    }


def follow(url, reason="scripted"):
    return {"kind": "follow", "reason": reason, "url": url}


def extract(*records, reason="scripted"):
    return {"kind": "extract", "reason": reason, "records": list(records)}


def stop(reason="scripted"):
    return {"kind": "stop", "reason": reason}


class ModelServer(Site):
    """Answers each request with the next entry of `script`, and with Stop once that is used up.

    An entry is a dict (a tool call if tools were offered, else JSON text), a str (text), bytes (the whole
    body), a `Failure`, a `Refusal`, `HANG`, or a function from the prompt's text to one of those.
    """

    def __init__(self, *script, tokens=(100, 20)):
        super().__init__()
        self.script = deque(script)
        self.tokens = tokens
        self.replies = []
        self.model_url = f"{self.url}/v1"

    @property
    def bodies(self):
        return [json.loads(request.body) for request in self.requests]

    @property
    def prompts(self):
        """All the text of each request's messages."""
        return [_prompt_of(body) for body in self.bodies]

    def answer(self, request):
        self.routes[request.path] = self._answer
        return super().answer(request)

    def _answer(self, request):
        body = json.loads(request.body)
        entry = self.script.popleft() if self.script else stop("The script has ended.")
        if callable(entry):
            entry = entry(_prompt_of(body))
        status, headers = 200, {}
        if entry is HANG:
            self.closing.wait()
            entry = b""
        if isinstance(entry, Refusal):
            status, entry = entry.status, json.dumps(entry.body).encode()
        if isinstance(entry, Failure):
            status, headers = entry.status, entry.headers
            error = {"message": entry.message, "type": entry.code or "error", "code": entry.code or status}
            if request.path.endswith(":generateContent"):
                error["status"] = _GOOGLE_STATUSES.get(status, "UNKNOWN")
            entry = json.dumps({"type": "error", "error": error | {"details": entry.details}}).encode()
        if not isinstance(entry, bytes):
            if isinstance(entry, dict) and not body.get("tools"):
                entry = json.dumps(entry)
            envelope = next(wrap for end, wrap in _APIS.items() if request.path.endswith(end))
            model = body.get("model") or request.path.rpartition("/")[2].partition(":")[0]
            entry = json.dumps(envelope(entry, model, *self.tokens)).encode()
        self.replies.append(entry.decode())
        return status, {"Content-Type": "application/json", **headers}, entry


def _prompt_of(body):
    def texts(value):
        if isinstance(value, dict):
            return [
                text for key, inner in value.items() if key not in ("role", "type") for text in texts(inner)
            ]
        return [text for inner in value for text in texts(inner)] if isinstance(value, list) else [str(value)]

    keys = ("system", "instructions", "systemInstruction", "messages", "input", "contents")
    return "\n".join(texts([body[key] for key in keys if body.get(key)]))


def _chat(answer, model, asked, answered):
    message = {"role": "assistant", "content": answer}
    if isinstance(answer, dict):
        function = {"name": "decide", "arguments": json.dumps(answer)}
        message |= {
            "content": None,
            "tool_calls": [{"id": "call_1", "type": "function", "function": function}],
        }
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1_760_000_000,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": asked, "completion_tokens": answered, "total_tokens": asked + answered},
    }


def _responses(answer, model, asked, answered):
    if isinstance(answer, dict):
        item = {
            "type": "function_call",
            "call_id": "call_1",
            "name": "decide",
            "arguments": json.dumps(answer),
        }
    else:
        content = [{"type": "output_text", "text": answer, "annotations": []}]
        item = {"type": "message", "role": "assistant", "content": content}
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1_760_000_000,
        "model": model,
        "status": "completed",
        "output": [{"id": "item_1", "status": "completed", **item}],
        "usage": {"input_tokens": asked, "output_tokens": answered, "total_tokens": asked + answered},
    }


def _anthropic(answer, model, asked, answered):
    is_call = isinstance(answer, dict)
    call = {"type": "tool_use", "id": "toolu_1", "name": "decide", "input": answer}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [call if is_call else {"type": "text", "text": answer}],
        "stop_reason": "tool_use" if is_call else "end_turn",
        "usage": {"input_tokens": asked, "output_tokens": answered},
    }


def _google(answer, model, asked, answered):
    part = (
        {"functionCall": {"name": "decide", "args": answer}} if isinstance(answer, dict) else {"text": answer}
    )
    return {
        "modelVersion": model,
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": asked, "candidatesTokenCount": answered},
    }


_GOOGLE_STATUSES = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}
_APIS = {
    "/chat/completions": _chat,
    "/responses": _responses,
    "/messages": _anthropic,
    ":generateContent": _google,
}
