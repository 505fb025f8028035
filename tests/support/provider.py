"""A scripted provider on loopback that speaks every model API, plainly and as a stream.

A prompt holds `say:WORD`, and the answer is `re:WORD`.
A word that ends in `-error`, `-cut`, `-drop` or `-stall` makes its stream end so after one piece.
"""

import asyncio
import base64
import json
import re
import ssl

from aiohttp import web

from webtools_gui.model_calls.dialects import event_stream

USAGE = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12}


def chat(pieces, asked):
    head = {"id": "c1", "created": 1, "model": asked.get("model", "gpt-4.1")}
    choice = {"index": 0, "finish_reason": "stop"}
    message = {"role": "assistant", "content": "".join(pieces)}
    whole = head | {"object": "chat.completion", "choices": [choice | {"message": message}], "usage": USAGE}
    head["object"] = "chat.completion.chunk"
    deltas = [
        {"index": 0, "delta": {"role": "assistant", "content": each}, "finish_reason": None}
        for each in pieces
    ]
    events = [head | {"choices": [each]} for each in (*deltas, choice | {"delta": {}})]
    return whole, [*events, "[DONE]"], 1, {"error": {"message": "Overloaded", "type": "server_error"}}


def responses(pieces, asked):
    part = {"type": "output_text", "text": "".join(pieces), "annotations": []}
    item = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}
    head = {"id": "resp_1", "object": "response", "created_at": 1, "model": asked["model"], "output": []}
    whole = head | {
        "status": "completed",
        "output": [item],
        "usage": {"input_tokens": 10, "output_tokens": 2},
    }
    place = {"output_index": 0, "content_index": 0, "item_id": "msg_1"}
    events = [
        ("created", {"response": head | {"status": "in_progress"}}),
        ("output_item.added", place | {"item": item | {"content": [], "status": "in_progress"}}),
        ("content_part.added", place | {"part": part | {"text": ""}}),
        *(("output_text.delta", place | {"delta": each, "logprobs": []}) for each in pieces),
        ("output_item.done", place | {"item": item}),
        ("completed", {"response": whole}),
    ]
    failed = head | {"status": "failed", "error": {"code": "server_error", "message": "Overloaded"}}
    named = [
        {"type": f"response.{kind}", "sequence_number": at, **rest} for at, (kind, rest) in enumerate(events)
    ]
    return whole, named, 4, {"type": "response.failed", "sequence_number": 9, "response": failed}


def messages(pieces, asked):
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": asked.get("model", "claude")}
    head["usage"] = {"input_tokens": 10, "output_tokens": 2}
    whole = head | {"content": [{"type": "text", "text": "".join(pieces)}], "stop_reason": "end_turn"}
    events = [
        {"type": "message_start", "message": head | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *(
            {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": t}}
            for t in pieces
        ),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 2}},
        {"type": "message_stop"},
    ]
    return whole, events, 3, {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}


def invoke(pieces, asked):
    whole, events, first, _ = messages(pieces, asked)
    chunks = [{"chunk": {"bytes": base64.b64encode(json.dumps(each).encode()).decode()}} for each in events]
    return whole, chunks, first, {"throttlingException": {"message": "Overloaded"}}


def converse(pieces, asked):
    counts = {"usage": {"inputTokens": 10, "outputTokens": 2, "totalTokens": 12}, "metrics": {"latencyMs": 1}}
    message = {"role": "assistant", "content": [{"text": "".join(pieces)}]}
    events = [
        {"messageStart": {"role": "assistant"}},
        *({"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": each}}} for each in pieces),
        {"contentBlockStop": {"contentBlockIndex": 0}},
        {"messageStop": {"stopReason": "end_turn"}},
        {"metadata": counts},
    ]
    whole = {"output": {"message": message}, "stopReason": "end_turn", **counts}
    return whole, events, 2, {"throttlingException": {"message": "Overloaded"}}


def gemini(pieces, asked):
    def saying(text, **more):
        return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, **more}]}

    counts = {"usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 2}}
    events = [saying(pieces[0]), saying(pieces[1], finishReason="STOP") | counts]
    failure = {"error": {"code": 503, "message": "Overloaded", "status": "UNAVAILABLE"}}
    return saying("".join(pieces), finishReason="STOP") | counts, events, 1, failure


def interactions(pieces, asked):
    head = {"id": "i1", "status": "completed", "usage": {"total_input_tokens": 10, "total_output_tokens": 2}}
    events = [
        {"event_type": "interaction.created", "interaction": {"id": "i1", "status": "in_progress"}},
        {"event_type": "step.start", "index": 0, "step": {"type": "model_output"}},
        *(
            {"event_type": "step.delta", "index": 0, "delta": {"type": "text", "text": each}}
            for each in pieces
        ),
        {"event_type": "step.stop", "index": 0},
        {"event_type": "interaction.completed", "interaction": head},
    ]
    whole = head | {
        "steps": [{"type": "model_output", "content": [{"type": "text", "text": "".join(pieces)}]}]
    }
    return whole, events, 3, {"event_type": "error", "error": {"message": "Overloaded"}}


def ollama(pieces, asked):
    def saying(text, done):
        return {"model": asked["model"], "message": {"role": "assistant", "content": text}, "done": done}

    events = [saying(pieces[0], False), saying(pieces[1], True)]
    return saying("".join(pieces), True), events, 1, {"error": "Overloaded"}


def plain(shape):
    return lambda pieces, asked: (shape("".join(pieces)), None, 0, None)


APIS = {
    "/browser-use/v1/chat/completions": plain(lambda text: {"completion": text, "usage": None}),
    "/chat/completions": chat,
    "/responses": responses,
    "/v1/messages": messages,
    "/invoke": invoke,
    "/invoke-with-response-stream": invoke,
    "/converse": converse,
    "/converse-stream": converse,
    "enerateContent": gemini,
    "/interactions": interactions,
    "/api/chat": ollama,
    "/embeddings": plain(
        lambda text: {"model": text, "data": [{"index": 0, "embedding": [0.5]}], "usage": USAGE}
    ),
    "/count_tokens": plain(lambda text: {"input_tokens": 10, "said": text}),
}


class Provider:
    def __init__(self, tls=None):
        """`tls` is a certificate's file and its key's."""
        self._tls = tls and ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if tls:
            self._tls.load_cert_chain(*tls)
        self.requests = []
        """Each as its word, path, headers and body."""

    async def __aenter__(self):
        application = web.Application(client_max_size=2**30)
        application.router.add_route("*", "/{rest:.*}", self._serve)
        self._runner = web.AppRunner(application, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self._tls).start()
        self.url = f"{'https' if self._tls else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def _answer(self, request, body):
        word = re.search(rb"say:([\w-]+)", body)[1].decode()
        self.requests.append((word, request.path_qs, dict(request.headers), body))
        api = next(api for ending, api in APIS.items() if request.path.endswith(ending))
        return word, *api(["re:", word], json.loads(body))

    async def _serve(self, request):
        if request.headers.get("Upgrade", "").lower() == "websocket":
            await (socket := web.WebSocketResponse()).prepare(request)
            async for message in socket:
                for event in self._answer(request, message.data.encode())[2]:
                    await socket.send_json(event)
            return socket
        word, whole, events, first, failure = self._answer(request, body := await request.read())
        if not (json.loads(body).get("stream") or "stream" in request.path):
            (response := web.json_response(whole)).enable_compression()
            return response
        kind, ending = "text/event-stream", word.rpartition("-")[2]
        if "/model/" in request.path or "/api/" in request.path:
            kind = "application/x-ndjson" if "/api/" in request.path else "application/vnd.amazon.eventstream"
        if ending in ("error", "cut", "drop", "stall"):
            events = [*events[:first], *([failure] if ending == "error" else [])]
        await (response := web.StreamResponse(headers={"Content-Type": kind})).prepare(request)
        for event in events:
            await response.write(_framed(event, kind))
        if ending in ("drop", "stall"):  # A client that sees the break at once drops what came before it.
            await asyncio.wait([asyncio.Future()], timeout=0.1 if ending == "drop" else None)
            request.transport.close()
        return response


def _framed(event, kind):
    if "amazon" in kind:
        return b"".join(event_stream.write(name, json.dumps(body).encode()) for name, body in event.items())
    if "ndjson" in kind or isinstance(event, str):
        return (f"data: {event}\n\n" if isinstance(event, str) else f"{json.dumps(event)}\n").encode()
    name = event.get("type") or event.get("event_type")
    return (f"event: {name}\n" if name else "").encode() + f"data: {json.dumps(event)}\n\n".encode()
