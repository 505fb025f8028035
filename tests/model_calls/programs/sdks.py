"""Asks through every SDK, with its address given in code, and prints what each answered or raised."""

import asyncio
import http.client
import inspect
import json
import os
import sys
import urllib.request

import aiohttp
import anthropic
import boto3
import httpx
import ollama
import openai
import requests
from botocore.config import Config
from google import genai

URL, KEY = os.environ["PROVIDER"], os.environ["KEY"]
QUICK = {"api_key": KEY, "max_retries": 0}
WHOLE, STREAMED = {}, {}


def asks(kind):
    return lambda function: kind.setdefault(function.__name__, function)


def patience(text):
    return 2 if text.endswith("stall") else 60


def user(text):
    return [{"role": "user", "content": text}]


def chat(text, **more):
    return {"model": "gpt-4.1", "messages": user(text), **more}


def claude(text, **more):
    return {"model": "claude-haiku-4-5", "max_tokens": 9, "messages": user(text), **more}


def content_of(reply):
    return reply["choices"][0]["message"]["content"]


gpt = openai.OpenAI(base_url=f"{URL}/v1", **QUICK)
google = genai.Client(api_key=KEY, http_options={"base_url": URL})
bedrock = {
    seconds: boto3.client(
        "bedrock-runtime",
        "us-east-1",
        endpoint_url=URL,
        aws_access_key_id="MADEUP",
        aws_secret_access_key=KEY,
        config=Config(read_timeout=seconds, retries={"total_max_attempts": 1}),
    )
    for seconds in (2, 60)
}
ON_BEDROCK = "us.anthropic.claude-haiku-4-5-20251001-v1:0"


@asks(WHOLE)
def openai_chat(text):
    yield gpt.chat.completions.create(**chat(text)).choices[0].message.content


@asks(STREAMED)
def openai_chat_stream(text):
    pieces = gpt.chat.completions.create(**chat(text, stream=True, timeout=patience(text)))
    yield from (each.choices[0].delta.content for each in pieces)


@asks(STREAMED)
async def openai_responses_stream(text):
    async with openai.AsyncOpenAI(base_url=f"{URL}/v1", timeout=patience(text), **QUICK) as client:
        async for event in await client.responses.create(model="gpt-4.1", input=text, stream=True):
            yield "<failed>" if event.type == "response.failed" else getattr(event, "delta", "")


@asks(WHOLE)
def openai_socket(text):
    with openai.OpenAI(
        base_url=f"{URL}/v1", websocket_base_url=f"ws{URL[4:]}/v1", **QUICK
    ).responses.connect() as socket:
        socket.response.create(model="gpt-4.1", input=text)
        yield next(each for each in socket if each.type == "response.completed").response.output_text


@asks(WHOLE)
async def openai_socket_async(text):
    client = openai.AsyncOpenAI(base_url=f"{URL}/v1", websocket_base_url=f"ws{URL[4:]}/v1", **QUICK)
    async with client.responses.connect() as socket:
        await socket.response.create(model="gpt-4.1", input=text)
        while (event := await socket.recv()).type != "response.completed":
            pass
        yield event.response.output_text


@asks(WHOLE)
def openai_embeddings(text):
    yield gpt.embeddings.create(model="text-embedding-3-small", input=text).model


@asks(WHOLE)
async def azure(text):
    async with openai.AsyncAzureOpenAI(azure_endpoint=URL, api_version="2024-10-21", **QUICK) as client:
        yield (await client.chat.completions.create(**chat(text))).choices[0].message.content


@asks(WHOLE)
async def anthropic_messages(text):
    async with anthropic.AsyncAnthropic(base_url=URL, **QUICK) as client:
        yield (await client.messages.create(**claude(text))).content[0].text


@asks(STREAMED)
def anthropic_stream(text):
    with anthropic.Anthropic(base_url=URL, **QUICK).messages.stream(
        **claude(text, timeout=patience(text))
    ) as stream:
        yield from stream.text_stream


@asks(WHOLE)
def anthropic_count(text):
    yield (
        anthropic.Anthropic(base_url=URL, **QUICK).messages.count_tokens(model="m", messages=user(text)).said
    )


@asks(WHOLE)
def gemini(text):
    yield google.models.generate_content(model="gemini-2.5-flash", contents=text).text


@asks(STREAMED)
async def gemini_stream(text):
    pieces = await google.aio.models.generate_content_stream(model="gemini-2.5-flash", contents=text)
    yield (await anext(pieces)).text
    while piece := await asyncio.wait_for(anext(pieces, None), patience(text)):
        yield piece.text


@asks(WHOLE)
def gemini_interaction(text):
    yield google.interactions.create(model="gemini-2.5-flash", input=text).steps[0].content[0].text


@asks(WHOLE)
def gemini_interaction_stream(text):
    events = google.interactions.create(model="gemini-2.5-flash", input=text, stream=True)
    yield from (each.delta.text for each in events if each.event_type == "step.delta")


@asks(WHOLE)
def bedrock_converse(text):
    reply = bedrock[60].converse(modelId=ON_BEDROCK, messages=user([{"text": text}]))
    yield reply["output"]["message"]["content"][0]["text"]


@asks(STREAMED)
def bedrock_stream(text):
    events = bedrock[patience(text)].converse_stream(modelId=ON_BEDROCK, messages=user([{"text": text}]))[
        "stream"
    ]
    yield from (each["contentBlockDelta"]["delta"]["text"] for each in events if "contentBlockDelta" in each)


@asks(WHOLE)
def bedrock_invoke_stream(text):
    body = json.dumps({"anthropic_version": "bedrock-2023-05-31", "messages": user(text)})
    for event in bedrock[60].invoke_model_with_response_stream(modelId=ON_BEDROCK, body=body)["body"]:
        yield json.loads(event["chunk"]["bytes"]).get("delta", {}).get("text")


@asks(STREAMED)
def ollama_stream(text):
    pieces = ollama.Client(URL, timeout=patience(text)).chat("qwen3", user(text), stream=True)
    yield from (each.message.content for each in pieces)


@asks(WHOLE)
async def litellm_stream(text):
    import litellm

    asked = claude(text, stream=True, api_base=URL, api_key=KEY) | {"model": "anthropic/claude-haiku-4-5"}
    async for piece in await litellm.acompletion(**asked):
        yield piece.choices[0].delta.content


@asks(WHOLE)
def langchain(text):
    from langchain_openai import ChatOpenAI

    yield from (
        each.text for each in ChatOpenAI(model="gpt-4.1", base_url=f"{URL}/v1", api_key=KEY).stream(text)
    )


@asks(WHOLE)
def post_httpx(text):
    yield content_of(httpx.post(f"{URL}/gateway/chat/completions", json=chat(text)).json())


@asks(WHOLE)
def post_requests(text):
    yield content_of(requests.post(f"{URL}/v1/chat/completions", json=chat(text)).json())


@asks(WHOLE)
def post_urllib(text):
    with urllib.request.urlopen(f"{URL}/v1/chat/completions", json.dumps(chat(text)).encode()) as reply:
        yield content_of(json.load(reply))


@asks(WHOLE)
def post_http_client(text):
    connection = http.client.HTTPConnection(URL[7:])
    connection.request("POST", "/v1/chat/completions", json.dumps(chat(text)))
    yield content_of(json.load(connection.getresponse()))


@asks(STREAMED)
async def post_aiohttp(text):
    async with (
        aiohttp.ClientSession(URL, timeout=aiohttp.ClientTimeout(sock_read=patience(text))) as session,
        session.post("/api/chat", json=chat(text, stream=True)) as reply,
    ):
        async for line in reply.content:
            event = json.loads(line)
            yield event.get("error") or event["message"]["content"]


async def ask(function, word):
    pieces = []
    try:
        if inspect.isasyncgenfunction(function):
            async for piece in function(f"say:{word}"):
                pieces.append(piece)
        else:
            await asyncio.to_thread(pieces.extend, function(f"say:{word}"))
    except Exception as error:
        pieces.append(f"<{type(error).__name__}>")
        print(word, repr(error), file=sys.stderr)
    return word, "".join(filter(None, pieces))


async def main(endings):
    if endings:
        answers = {}
        for ending in endings:
            answers.update(
                await asyncio.gather(*(ask(way, f"{name}-{ending}") for name, way in STREAMED.items()))
            )
        print(json.dumps(answers))
    else:
        print(json.dumps(dict([await ask(function, name) for name, function in (WHOLE | STREAMED).items()])))


asyncio.run(main(sys.argv[1:]))
