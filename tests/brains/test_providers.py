"""What real servers refuse, in the form in which they refuse it, and how a run goes on."""

import json
from dataclasses import replace

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel

import webtools_gui as w
from tests.support.asking import CLICK, HOSTED, PAGE, brain_for
from tests.support.model_server import Failure, Refusal, act, extract, stop
from tests.support.schema_rules import objections_to
from webtools_gui.brains.llm.portable_schema import portable_schema
from webtools_gui.records.schema import read_schema

pytestmark = pytest.mark.usefixtures("keys")
QWEN = "Qwen/Qwen3-8B"
CONTEXT = "This model's maximum context length is 4096 tokens"
NO_ROOM = [  # vLLM's, oldest first, then OpenRouter's and Groq's
    f"{CONTEXT}. However, you requested 5083 tokens (1083 in the messages, 4000 in the completion).",
    f"'max_tokens' or 'max_completion_tokens' is too large: 4000. {CONTEXT} and your request has 1083 input "
    "tokens (4000 > 4096 - 1083).",
    f"{CONTEXT}. However, you requested 4000 output tokens and your prompt contains at least 97 input tokens",
    "This endpoint's maximum context length is 4096 tokens. However, you requested about 5083 tokens "
    "(583 of text input, 500 of tool input, 4000 in the output).",
    "`max_tokens` must be less than or equal to `2048`",
]


def reply(finish_reason="stop", **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", **message}}
    usage = {"prompt_tokens": 900, "completion_tokens": 4000, "total_tokens": 4900}
    body = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
    return json.dumps(body | {"usage": usage}).encode()


def calling(*answers):
    functions = [{"name": "decide", "arguments": json.dumps(each)} for each in answers]
    made = [{"id": f"c{at}", "type": "function", "function": each} for at, each in enumerate(functions)]
    return reply("tool_calls", content=None, tool_calls=made)


def limits_in(server):
    return [body.get("max_tokens") or body.get("max_completion_tokens") for body in server.bodies]


def schemas_in(value):
    """Wherever an API keeps them."""
    keys = (
        "parameters",
        "input_schema",
        "parameters_json_schema",
        "parametersJsonSchema",
        "schema",
        "responseJsonSchema",
    )
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if key in keys:
            yield inner
        elif isinstance(inner, dict | list):
            yield from schemas_in(inner)


class Branch(BaseModel):
    place: tuple[int, str]
    notes: dict
    tags: list | None
    twigs: list["Branch"]


TWIG = {"place": [1, "a"], "notes": {"a": 1}, "tags": None, "twigs": []}
RECORDS = [
    (None, {"name": "Birch"}),
    (read_schema("unit price: number, größe, tags: array"), {"unit price": 2, "größe": None, "tags": [1]}),
    (Branch.model_json_schema(), TWIG | {"twigs": [TWIG]}),
    (
        {
            "type": "object",
            "definitions": {"a/b": {"type": "array"}},
            "properties": {
                "rows": {"type": "array", "items": {"$ref": "#/definitions/a~1b"}},
                "next": {"oneOf": [{"$ref": "#"}, {"const": "end"}]},
                "any": True,
            },
            "required": ["unlisted"],
        },
        {"rows": [[1]], "next": {"unlisted": 1, "next": "end"}, "unlisted": 0},
    ),
]


@pytest.mark.parametrize("model", HOSTED)
async def test_every_schema_keeps_the_providers_rules_and_allows_what_the_users_does(server, state, model):
    is_anthropic = model.startswith("anthropic")
    for output in ("tool", "schema")[: 2 - is_anthropic]:
        for schema, record in RECORDS:
            Draft202012Validator(schema or {}).validate(record)
            await brain_for(server, model=model, output=output).decide(replace(state, schema=schema))
            (sent,) = schemas_in(server.bodies[-1])
            Draft202012Validator(sent).validate(extract(record))
            # With an address, `openai:` is one's own server, which is sent a union until it refuses that.
            is_union = model.startswith("openai") and output == "schema"
            assert objections_to(sent, anthropic=is_anthropic) == (
                ["anyOf at the top level"] if is_union else []
            )


def test_definitions_that_multiply_are_cut_short():
    twice = {str(n): {"properties": {key: {"$ref": f"#/$defs/{n + 1}"} for key in "ab"}} for n in range(60)}
    assert len(json.dumps(portable_schema({"$defs": twice, "$ref": "#/$defs/0"}))) < 50_000


async def test_openai_behind_a_gateway_gets_a_schema_with_no_union(server, state):
    refusal = Failure(
        400,
        "Invalid schema for response_format 'decision': schema must have type 'object' and not have "
        "'oneOf'/'anyOf'/'allOf'/'enum'/'not' at the top level.",
    )
    assert await brain_for(server, refusal, act("Click", 1), output="schema").decide(state) == CLICK
    assert objections_to(*schemas_in(server.bodies[1])) == []


@pytest.mark.parametrize(
    "model", [QWEN, "meta-llama/Llama-3.3-70B", "deepseek/deepseek-r1", "google/gemma-3"]
)
async def test_ones_own_server_is_sent_a_schema_whatever_its_model_is_called(server, state, model):
    for output in ("auto", "schema"):
        await brain_for(server, model=model, output=output).decide(state)
    assert [body["response_format"]["type"] for body in server.bodies] == ["json_schema"] * 2


async def test_an_output_that_the_model_lacks_is_not_replaced_in_silence(server, state, caplog):
    await brain_for(server, model="anthropic:claude-sonnet-5-5", output="schema").decide(state)
    assert 'does not offer output="schema"' in caplog.text


@pytest.mark.parametrize("message", NO_ROOM)
async def test_a_limit_that_does_not_fit_is_left_to_the_server(server, state, calls, message):
    refusal = Refusal(400, {"object": "error", "message": message, "type": "BadRequestError", "code": 400})
    brain = brain_for(server, refusal, act("Click", 1), model=QWEN)
    assert await brain.decide(state) == CLICK
    await brain.decide(state)
    assert (limits_in(server), brain.max_prompt_tokens) == ([4000, None, None], 4000)
    assert "no room for an answer of 4,000 tokens" in calls[0].error


async def test_a_prompt_that_leaves_no_room_for_the_answer_is_halved(server, state):
    state = replace(state, snapshot=PAGE.model_copy(update={"content": "A long line.\n" * 9_000}))
    script = Failure(400, NO_ROOM[1]), reply("length", content='{"reason": "It'), act("Click", 1)
    assert await brain_for(server, *script, model=QWEN).decide(state) == CLICK
    assert len(server.prompts[2]) < 0.6 * len(server.prompts[1]) and limits_in(server) == [4000, None, None]


@pytest.mark.parametrize("model", [*HOSTED, QWEN])
async def test_the_limit_that_was_set_is_sent(server, state, model):
    await brain_for(server, model=model, max_answer_tokens=12_345).decide(state)
    assert "12345" in server.requests[0].body.decode()


THINKING = [
    reply("length", content=None, reasoning_content="Let me see"),
    reply("length", content=f"<think>I could answer {json.dumps(stop())}, but"),
]


@pytest.mark.parametrize("thinking", THINKING, ids=["apart", "in the text"])
async def test_a_model_that_is_cut_off_while_it_thinks_is_given_room(server, state, thinking):
    assert await brain_for(server, thinking, thinking, act("Click", 1), model=QWEN).decide(state) == CLICK
    assert limits_in(server) == [4000, 16_000, 32_000] and "fewer records" not in server.prompts[2]

    with pytest.raises(w.BrainError, match=r"4,000 tokens, while it was still thinking.*--max-answer-tokens"):
        await brain_for(server, thinking, model=QWEN, max_answer_tokens=4000).decide(state)
    assert len(server.requests) == 4


async def test_mistral_is_sent_the_limit_under_the_key_that_it_knows(server, state):
    detail = {
        "type": "extra_forbidden",
        "loc": ["body", "max_completion_tokens"],
        "msg": "Extra inputs are not permitted",
    }
    refusal = Refusal(
        422, {"object": "error", "message": {"detail": [detail]}, "type": "invalid_request_error"}
    )
    assert (
        await brain_for(server, refusal, act("Click", 1), model="openai:mistral-small").decide(state) == CLICK
    )
    assert "answered" in await brain_for(server, refusal, model="openai:mistral-small").check_connection()
    await brain_for(server, model="mistral-small").decide(state)
    keys = [[key for key in body if key.startswith("max_")] for body in server.bodies]
    assert keys == [["max_completion_tokens"], ["max_tokens"]] * 2 + [["max_tokens"]]


async def test_openai_behind_a_gateway_is_sent_the_newer_key(server, state):
    words = (
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'"
    )
    await brain_for(server, Failure(400, words), model="reasoner").decide(state)
    assert ("max_tokens" in server.bodies[1], server.bodies[1]["max_completion_tokens"]) == (False, 4000)


async def test_openrouter_with_no_endpoint_for_a_schema_or_tools_is_asked_for_text(server, state):
    script = [
        Failure(404, "No endpoints found that can handle the requested parameters."),
        Failure(404, "No endpoints found that support tool use."),
    ]
    assert await brain_for(server, *script, act("Click", 1), model=QWEN).decide(state) == CLICK
    assert not {"tools", "response_format"} & set(server.bodies[2])


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (Failure(404, 'model "llama3-groq-tool-use" not found, try pulling it first'), "was not found"),
        (Failure(404, "No endpoints found matching your data policy"), "has no provider of"),
        (Failure(501, "This server does not do that"), "refused the request"),
    ],
)
async def test_a_refusal_that_nothing_fixes_fails_at_once(server, state, failure, words):
    with pytest.raises(w.BrainError, match=words):
        await brain_for(server, failure, model="openai-compatible:llama3-groq-tool-use").decide(state)
    assert len(server.requests) == 1


async def test_a_tool_call_that_groq_cannot_read_is_corrected_and_then_asked_for_otherwise(server, state):
    error = {
        "message": "Failed to call a function. Please adjust your prompt.",
        "type": "invalid_request_error",
        "code": "tool_use_failed",
        "failed_generation": "<function=decide>{kind: act",
    }
    failed = Refusal(400, {"error": error})
    brain = brain_for(server, Failure(400, "no json_schema"), failed, failed, act("Click", 1), model=QWEN)
    assert await brain.decide(state) == CLICK
    assert ["tools" in body for body in server.bodies] == [False, True, True, False]
    assert "{kind: act" in server.prompts[2]


@pytest.mark.parametrize(
    "failure",
    [
        Failure(
            500,
            "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj",
        ),
        Failure(404, "No endpoints found that support image input"),
    ],
    ids=["llama.cpp", "OpenRouter"],
)
async def test_a_model_that_takes_no_images_goes_on_without(server, state, calls, failure):
    brain = brain_for(server, failure, act("Click", 1), model=QWEN, include_screenshot=True)
    assert await brain.decide(state) == CLICK
    await brain.decide(state)
    assert ["image/jpeg" in call.request for call in calls] == [True, False, False]
    assert "does not take images" in calls[0].error and "goes on without screenshots" in calls[0].error


async def test_no_tool_call_of_a_reply_is_dropped_in_silence(server, state, calls):
    birch, fern = extract({"name": "Birch"}), extract({"name": "Fern"})
    script = calling(birch, fern), calling(act("Click", 1), fern), calling(act("Click", 1), act("Click", 1))
    brain = brain_for(server, *script, output="tool")
    assert (await brain.decide(state)).records == ({"name": "Birch"}, {"name": "Fern"})
    assert await brain.decide(state) == CLICK
    assert "2 tool calls, and none of them was carried out" in server.prompts[2] and "Fern" in calls[1].answer
