"""The relay between the real SDKs and a scripted server."""

import asyncio
import json
from types import SimpleNamespace

import aiohttp
import anthropic
import openai
import pytest
from aiohttp import web
from google import genai

from webtools_gui.capture.program.gateway import Gateway
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.prompting.model_reply import ReplyDecision
from webtools_gui.model_calls import variables
from webtools_gui.model_calls.dialects import dialect_of

KEY = "sk-never-to-be-written-1234"
ARGUMENTS = '{"text": "hunter2"}'
HALVES = ARGUMENTS[:13], ARGUMENTS[13:]
SAID = {"text": "I will type.", "tool_calls": [{"name": "fill", "arguments": {"text": "hunter2"}}]}
PICTURE = "iVBORw0KGgo="


def chunk(delta, ending=None, **more):
    return {
        "id": "c",
        "object": "chat.completion.chunk",
        "created": 1,
        "model": "m",
        "choices": [{"index": 0, "delta": delta, "finish_reason": ending}],
        **more,
    }


CALL = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "fill", "arguments": ARGUMENTS}
MESSAGE = {
    "type": "message",
    "id": "msg_1",
    "role": "assistant",
    "status": "completed",
    "content": [{"type": "output_text", "text": "I will type.", "annotations": []}],
}
RESPONSE = {"id": "resp_1", "object": "response", "model": "m", "output": []}
STREAMS = {
    "chat": [
        chunk({"role": "assistant", "content": "I will "}),
        chunk({"content": "type."}),
        chunk(
            {
                "tool_calls": [
                    {
                        "index": 0,
                        "id": "call_1",
                        "type": "function",
                        "function": {"name": "fill", "arguments": ""},
                    }
                ]
            }
        ),
        *(chunk({"tool_calls": [{"index": 0, "function": {"arguments": half}}]}) for half in HALVES),
        chunk({}, "tool_calls", usage={"prompt_tokens": 1000, "completion_tokens": 20, "total_tokens": 1020}),
    ],
    "responses": [
        {"type": "response.created", "response": RESPONSE},
        {
            "type": "response.completed",
            "response": RESPONSE
            | {"output": [MESSAGE, CALL], "usage": {"input_tokens": 1000, "output_tokens": 20}},
        },
    ],
    "messages": [
        {
            "type": "message_start",
            "message": {
                "id": "m",
                "type": "message",
                "role": "assistant",
                "content": [],
                "usage": {"input_tokens": 1000, "output_tokens": 1},
            },
        },
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "I will type."}},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "content_block_start",
            "index": 1,
            "content_block": {"type": "tool_use", "id": "toolu_1", "name": "fill", "input": {}},
        },
        *(
            {
                "type": "content_block_delta",
                "index": 1,
                "delta": {"type": "input_json_delta", "partial_json": half},
            }
            for half in HALVES
        ),
        {"type": "content_block_stop", "index": 1},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 20}},
        {"type": "message_stop"},
    ],
    "gemini": [
        {"candidates": [{"content": {"role": "model", "parts": [{"text": "I will "}]}}]},
        {
            "candidates": [
                {
                    "content": {
                        "role": "model",
                        "parts": [
                            {"text": "type."},
                            {"functionCall": {"name": "fill", "args": {"text": "hunter2"}}},
                        ],
                    },
                    "finishReason": "STOP",
                }
            ],
            "usageMetadata": {"promptTokenCount": 1000, "candidatesTokenCount": 20},
        },
    ],
    "ollama": [
        {"message": {"role": "assistant", "content": "I will "}, "done": False},
        {
            "message": {
                "role": "assistant",
                "content": "type.",
                "tool_calls": [{"function": {"name": "fill", "arguments": {"text": "hunter2"}}}],
            },
            "done": False,
        },
        {
            "message": {"role": "assistant", "content": ""},
            "done": True,
            "prompt_eval_count": 1000,
            "eval_count": 20,
        },
    ],
}


async def chat(url):
    content = [
        {"type": "text", "text": "Go"},
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PICTURE}"}},
    ]
    async with (
        openai.AsyncOpenAI(base_url=f"{url}/openai", api_key=KEY, max_retries=0) as client,
        client.chat.completions.stream(
            model="gpt-4.1", messages=[{"role": "user", "content": content}]
        ) as stream,
    ):
        message = (await stream.get_final_completion()).choices[0].message
    return message.content, json.loads(message.tool_calls[0].function.arguments)


async def responses(url):
    content = [
        {"type": "input_text", "text": "Go"},
        {"type": "input_image", "image_url": f"data:image/png;base64,{PICTURE}"},
    ]
    async with (
        openai.AsyncOpenAI(base_url=f"{url}/openai", api_key=KEY) as client,
        client.responses.stream(model="gpt-4.1", input=[{"role": "user", "content": content}]) as stream,
    ):
        response = await stream.get_final_response()
    return response.output_text, json.loads(response.output[1].arguments)


async def messages(url):
    content = [
        {"type": "text", "text": "Go"},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PICTURE}},
    ]
    asked = {
        "model": "claude-haiku-4-5",
        "max_tokens": 99,
        "messages": [{"role": "user", "content": content}],
    }
    async with (
        anthropic.AsyncAnthropic(base_url=f"{url}/anthropic", api_key=KEY) as client,
        client.messages.stream(**asked) as stream,
    ):
        text, call = (await stream.get_final_message()).content
    return text.text, call.input


async def gemini(url):
    async with genai.Client(api_key=KEY, http_options={"base_url": f"{url}/google"}).aio as client:
        contents = ["Go", genai.types.Part.from_bytes(data=b"png", mime_type="image/png")]
        stream = await client.models.generate_content_stream(model="gemini-2.5-flash", contents=contents)
        parts = [part async for piece in stream for part in piece.candidates[0].content.parts]
    return "".join(part.text or "" for part in parts), parts[-1].function_call.args


async def ollama(url):
    asked = {"model": "qwen3", "messages": [{"role": "user", "content": "Go", "images": [PICTURE]}]}
    async with aiohttp.ClientSession() as client, client.post(f"{url}/ollama/api/chat", json=asked) as reply:
        said = [json.loads(line)["message"] async for line in reply.content]
    return "".join(each["content"] for each in said), next(
        each["tool_calls"][0]["function"]["arguments"] for each in said if "tool_calls" in each
    )


class Listener:
    holds_replies = False

    def __init__(self):
        self.calls = []

    def call_began(self):
        pass

    def keep(self, call, began, has_ended):
        self.calls.append(asyncio.ensure_future(call))

    async def hold_reply(self, call, *, pauses):
        return ReplyDecision(answer=call.answer.replace("hunter2", "other").replace("I will", "I shall"))


@pytest.fixture
async def relay():
    state = SimpleNamespace(listener=Listener(), requests=[], answer=None)

    async def serve(request):
        state.requests.append((request.path_qs, dict(request.headers), await request.read()))
        if state.answer:
            return await state.answer(request)
        dialect = dialect_of(request.path, json.loads(state.requests[-1][2]))
        frame = "{}\n" if dialect.name == "ollama" else "data: {}\n\n"
        events = STREAMS[dialect.name]
        names = [f"event: {each['type']}\n" if "type" in each else "" for each in events]
        text = "".join(
            name + frame.format(json.dumps(each)) for name, each in zip(names, events, strict=True)
        )
        return web.Response(text=text, content_type=dialect.stream_type)

    await (runner := web.ServerRunner(web.Server(serve))).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    urls = dict.fromkeys(variables.PROVIDERS, f"http://127.0.0.1:{runner.addresses[0][1]}")
    async with Gateway(state.listener, urls, None) as state.gateway, aiohttp.ClientSession() as state.client:
        state.url, state.runner = f"{state.gateway.url}/models", runner
        yield state
    await runner.cleanup()


@pytest.mark.parametrize("ask", [chat, responses, messages, gemini, ollama])
async def test_a_stream_passes_is_kept_whole_and_can_be_edited(relay, ask):
    assert await ask(relay.url) == ("I will type.", {"text": "hunter2"})
    call: ModelCall = await relay.listener.calls[0]
    assert (json.loads(call.answer), call.usage.tokens, call.api, call.status) == (
        SAID,
        1020,
        ask.__name__,
        200,
    )
    assert [(part.name, part.text) for part in call.prompt.parts] == [("user", "Go\n[image 1]")]
    assert call.request.encode() == relay.requests[0][2] and "hunter2" in call.reply
    assert (call.usage.cost is None) == (ask is ollama) and KEY not in call.model_dump_json()

    relay.listener.holds_replies = True
    assert await ask(relay.url) == ("I shall type.", {"text": "other"})


async def test_each_piece_is_passed_on_before_the_next_is_sent(relay):
    got_first = asyncio.Event()

    async def answer(request):
        await (response := web.StreamResponse(headers={"X-Request-Id": "7"})).prepare(request)
        await response.write(b"first")
        await got_first.wait()
        await response.write(b"last")
        return response

    relay.answer = answer
    async with relay.client.post(
        f"{relay.url}/openai/chat/completions?a=%2F", data=b"{ }", headers={"X-Own": "1"}
    ) as reply:
        assert await reply.content.readexactly(5) == b"first"
        got_first.set()
        assert (await reply.read(), reply.headers["X-Request-Id"]) == (b"last", "7")
    path, headers, body = relay.requests[0]
    assert (path.partition("?")[0], headers["X-Own"], body) == ("/chat/completions", "1", b"{ }")


async def test_errors_pass_as_they_are_and_no_key_is_kept(relay):
    async def refuse(request):
        return web.json_response({"error": {"message": f"Incorrect API key provided: {KEY}"}}, status=401)

    relay.answer = refuse
    with pytest.raises(openai.AuthenticationError, match=KEY):
        await chat(relay.url)
    await relay.runner.cleanup()
    with pytest.raises(openai.APIConnectionError):
        await chat(relay.url)
    refused, unreached = await asyncio.gather(*relay.listener.calls)
    assert (
        refused.error == "HTTP 401: Incorrect API key provided: ***" and KEY not in refused.model_dump_json()
    )
    assert (unreached.status, unreached.error.startswith("The connection to 127.0.0.1 failed")) == (
        None,
        True,
    )


async def test_a_redirect_is_followed_only_within_the_providers_origin(relay):
    async def redirect(request):
        elsewhere = request.url.with_host("localhost").with_query(None)
        return web.Response(status=307, headers={"Location": str(elsewhere) if request.query else "?moved=1"})

    relay.answer = redirect
    async with (
        aiohttp.ClientSession() as client,
        client.post(
            f"{relay.url}/openai/chat/completions", json={"messages": []}, allow_redirects=False
        ) as reply,
    ):
        assert (reply.status, reply.headers["Location"].startswith("http://localhost:")) == (307, True)


async def test_only_the_token_opens_a_port(relay):
    gateway = relay.gateway
    for url, headers in (
        (relay.url.replace(gateway.token, "guess"), {}),
        (relay.url, {"Origin": "http://localhost"}),
    ):
        async with relay.client.post(f"{url}/openai/chat/completions", headers=headers) as reply:
            assert reply.status == 403
    reader, writer = await asyncio.open_connection("127.0.0.1", gateway.hook_port)
    writer.write(json.dumps({"token": "guess", "role": "driver"}).ljust(1024).encode())
    assert (await reader.read(), relay.requests) == (b"", [])
    writer.close()


def test_the_relay_knows_only_the_addresses_that_were_named():
    named = {
        "OPENAI_API_BASE": "http://localhost:8000/v1/",
        "OLLAMA_HOST": "127.0.0.1",
        "ANTHROPIC_BASE_URL": "",
    }
    assert variables.named_upstreams(named) == {
        "openai": "http://localhost:8000/v1",
        "ollama": "http://127.0.0.1:11434",
    }


def test_a_replay_gets_a_stand_in_only_for_a_key_that_it_lacks():
    own = {"GEMINI_API_KEY": "own", "ANTHROPIC_AUTH_TOKEN": "own"}
    assert variables.stand_in_keys(["chat", "gemini", "messages"], own) == {"OPENAI_API_KEY": "replayed"}
