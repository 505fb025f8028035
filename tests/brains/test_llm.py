import asyncio
import dataclasses
import json
import socket
import subprocess
import sys
from dataclasses import replace

import keyring
import pytest
from jsonschema import Draft202012Validator
from keyring.backend import KeyringBackend
from pydantic import BaseModel
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models import test as test_models
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

import webtools_gui as w
from tests.support.asking import CLICK, HOSTED, KEY, MODELS, PAGE, brain_for
from tests.support.model_server import HANG, Failure, act, extract, follow, stop
from tests.support.screens import page_with_a_red_spot, red_spot_in
from webtools_gui.brains.brain import BudgetSpentError
from webtools_gui.brains.llm import LlmBrain
from webtools_gui.brains.providers import PROVIDERS, find_key, save_key
from webtools_gui.pictures.sent import images_in

pytestmark = pytest.mark.usefixtures("keys")


@pytest.fixture
def waits(monkeypatch):
    """The back-offs that were asked for, none of which is sat out."""
    waits, sleep = [], asyncio.sleep

    async def note(seconds):
        waits.extend([seconds] if seconds > 0 else [])
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", note)
    return waits


@pytest.mark.parametrize("model", MODELS)
async def test_a_call_keeps_the_exact_bodies_and_its_cost(server, state, calls, model):
    assert await brain_for(server, act("Click", 1), model=model).decide(state) == CLICK

    [call], [request] = calls, server.requests
    assert (call.request, call.reply) == (request.body.decode(), server.replies[0])
    assert (call.model, call.error, call.usage.input_tokens, call.usage.output_tokens) == (
        model,
        None,
        100,
        20,
    )
    assert call.usage.duration_ms > 0
    assert bool(call.usage.cost) == (model in HOSTED)
    assert all(part.text in server.prompts[0] for part in call.prompt.parts)
    assert KEY in str(request.headers)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("output", ["tool", "schema", "text"])
async def test_json_among_words_is_read_however_it_was_asked_for(server, state, model, output):
    reply = f"I will buy it.\n```json\n{json.dumps(act('Click', 1))}\n```\nDone {{soon}}."
    assert await brain_for(server, reply, model=model, output=output).decide(state) == CLICK
    assert ("tools" in server.bodies[0]) == (output == "tool")


@pytest.mark.parametrize("model", HOSTED)
async def test_transient_errors_are_retried_and_each_attempt_is_a_call(server, state, calls, waits, model):
    recoveries = [Failure(429, "Slow down", {"Retry-After": "7"}), Failure(500), Failure(503), b"<html>Proxy"]
    assert await brain_for(server, *recoveries, act("Click", 1), model=model).decide(state) == CLICK

    assert [call.reply for call in calls] == server.replies
    assert len(server.requests) == 5
    assert "HTTP 429: Slow down" in calls[0].error
    assert waits[0] == 7
    assert 1 <= waits[1] < 2 <= waits[2] < 4 <= waits[3]


@pytest.mark.parametrize("model", HOSTED)
@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (Failure(401, f"Incorrect API key: {KEY}"), r"key was refused .* Check \w+_API_KEY"),
        (Failure(400, "API key not valid. Please pass a valid API key."), "key was refused"),
        (Failure(404, "No such model"), "was not found .* Check its name"),
    ],
)
async def test_a_wrong_key_or_name_fails_at_once(server, state, calls, model, failure, words):
    with pytest.raises(w.BrainError, match=words) as raised:
        await brain_for(server, failure, model=model).decide(state)
    assert len(server.requests) == len(calls) == 1
    assert KEY not in str(raised.value) + calls[0].model_dump_json()


@pytest.mark.parametrize(
    ("model", "refusal"),
    [
        ("azure:gpt-4.1", Failure(400, "The response was filtered", code="content_filter")),
        ("google:gemini-3.8-flash", b'{"candidates": [{"finishReason": "SAFETY"}]}'),
        ("google:gemini-3.8-flash", b'{"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}'),
    ],
)
async def test_a_content_filter_is_named_and_not_taken_for_a_bad_answer(server, state, model, refusal):
    with pytest.raises(w.BrainError, match="content filter"):
        await brain_for(server, refusal, model=model).decide(state)
    assert len(server.requests) == 1


async def test_an_empty_account_is_not_retried(server, state):
    with pytest.raises(w.BrainError, match="no credit"):
        await brain_for(server, Failure(429, "Quota", code="insufficient_quota")).decide(state)
    assert len(server.requests) == 1


async def test_a_prompt_over_the_accounts_rate_is_shortened_and_not_waited_out(server, state, waits):
    brain = brain_for(server, Failure(429, "Request too large for m on tokens per min"), act("Click", 1))
    assert await brain.decide(state) == CLICK
    assert (waits, brain.max_prompt_tokens) == ([], 1500)


async def test_payment_required_is_an_empty_account(server, state):
    with pytest.raises(w.BrainError, match="no credit"):
        await brain_for(server, Failure(402)).decide(state)


async def test_anthropics_empty_account_is_named(server, state):
    failure = Failure(400, "Your credit balance is too low", code="invalid_request_error")
    with pytest.raises(w.BrainError, match="no credit"):
        await brain_for(server, failure, model="anthropic:claude-sonnet-5-5").decide(state)


async def test_googles_quota_for_the_day_is_not_waited_out(server, state, waits):
    def spent(period):
        violations = [{"quotaId": f"GenerateContentInputTokensPerModelPer{period}-FreeTier"}]
        details = [{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": violations}]
        return Failure(429, "You exceeded your current quota", details=details)

    with pytest.raises(w.BrainError, match="quota left"):
        await brain_for(server, spent("Minute"), spent("Day"), model="google:gemini-3.8-flash").decide(state)
    assert (len(server.requests), len(waits)) == (2, 1)


async def test_a_prompt_too_long_for_google_is_shortened(server, state):
    failure = Failure(400, "The input token count (9000) exceeds the maximum number of tokens allowed")
    brain = brain_for(server, failure, act("Click", 1), model="google:gemini-3.8-flash")
    assert (await brain.decide(state), brain.max_prompt_tokens) == (CLICK, 1500)


async def test_googles_wait_is_read_from_the_body(server, state, waits):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "45.5s"}]
    failure = Failure(429, details=details)
    await brain_for(server, failure, act("Click", 1), model="google:gemini-3.8-flash").decide(state)
    assert waits == [45.5]


async def test_an_answer_that_was_cut_off_is_told_so(server, state):
    message = {"role": "assistant", "content": '{"kind": "extract", "records": [{"a'}
    choice = {"index": 0, "finish_reason": "length", "message": message}
    body = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
    await brain_for(server, json.dumps(body).encode(), act("Click", 1)).decide(state)
    assert "fewer records" in server.prompts[1]


async def test_retries_are_bounded(server, state, waits):
    with pytest.raises(w.BrainError, match=r"HTTP 502.*after 6 attempts"):
        await brain_for(server, *[Failure(502)] * 9).decide(state)
    assert len(server.requests) == 6


async def test_a_very_long_retry_after_is_not_sat_out(server, state):
    with pytest.raises(w.BrainError, match="wait 3600 s"):
        await brain_for(server, Failure(429, headers={"Retry-After": "3600"})).decide(state)


async def test_a_timeout_is_retried(server, state, calls):
    with pytest.raises(w.BrainError, match=r"Timeout.*after 2 attempts"):
        await brain_for(server, HANG, HANG, timeout=0.3, max_retries=1, backoff=0).decide(state)
    assert len(calls) == 2


async def test_a_server_that_is_down_is_named(state):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(w.BrainError, match=f"Cannot reach {url}"):
            await LlmBrain("small", model_url=url).check_connection()


async def test_cancelling_is_not_an_error(server, state):
    task = asyncio.create_task(brain_for(server, HANG).decide(state))
    await asyncio.to_thread(server.wait_for, "/v1/chat/completions")
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("I would click Buy.", "no JSON object"),
        ('{"kind": "act", "operation": {"Type": "Click", "ElementIndex": 1}', "not valid JSON"),
        ({"kind": "dance"}, 'Unknown kind "dance"'),
        (act("Teleport"), 'Unknown operation "Teleport"'),
        (act("Fill", 1), "Fill needs Value"),
        (act("Click", 9), "Element index 9 not found"),
        (act("FillForm", Fields=[{"ElementIndex": 0, "Value": "x"}]), "Element index 0 not found"),
        (act("Upload", 1, "notes/diary.txt"), "only a file that the goal names"),
        (extract(), "extract needs records"),
        (extract("Birch"), "records.1"),
        (stop() | {"records": [{"name": "Birch"}]}, "stop takes no records"),
    ],
)
async def test_a_bad_answer_goes_back_with_its_cause(server, state, calls, reply, cause):
    assert await brain_for(server, reply, act("Click", 1)).decide(state) == CLICK
    assert cause in calls[0].error
    assert cause in server.prompts[1]
    assert cause not in server.prompts[0]


async def test_corrections_are_bounded(server, state, calls):
    with pytest.raises(w.BrainError, match=r"no usable decision in 4 answers.*index 9 not found"):
        await brain_for(server, *[act("Click", 9)] * 9).decide(state)
    assert sum(call.usage.tokens for call in calls) == 4 * 120


@pytest.mark.parametrize(
    ("reply", "decision"),
    [
        (follow("/plans"), w.Follow(url="/plans", reason="scripted")),
        (extract({"type": "stop"}), w.Extract(records=[{"type": "stop"}], reason="scripted")),
        ({"decision": {"Kind": "Stop"}, "reason": "done"}, w.Stop(reason="done")),
        ({"type": "click", "element_index": 1, "reason": "scripted"}, CLICK),
        (act("Click", 1) | {"url": None, "records": []}, CLICK),
        (act("Click") | {"operation": '{"Type": "Click", "ElementIndex": 1}'}, CLICK),
        ("null", w.Stop()),
    ],
)
async def test_answers_as_models_write_them(server, state, reply, decision):
    assert await brain_for(server, reply, output="tool").decide(state) == decision


@pytest.mark.parametrize(("tokens_left", "requests"), [(0, 0), (120, 1), (121, 2)])
async def test_no_call_is_made_once_the_budget_is_spent(server, state, tokens_left, requests):
    with pytest.raises(BudgetSpentError):
        await brain_for(server, *["no"] * 9).decide(replace(state, tokens_left=tokens_left))
    assert len(server.requests) == requests


async def test_tokens_are_estimated_when_the_server_counts_none(server, state, calls):
    server.tokens = (0, 0)
    await brain_for(server).decide(state)
    assert calls[0].usage.input_tokens > 300


async def test_a_server_that_refuses_a_schema_and_tools_is_asked_for_text(server, state):
    brain = brain_for(server, Failure(400, "response_format is unknown"), Failure(500, "tools need --jinja"))
    await brain.decide(state)
    await brain.decide(state)
    asked = [("response_format" in body, "tools" in body) for body in server.bodies]
    assert asked == [(True, False), (False, True), (False, False), (False, False)]


async def test_a_prompt_that_overflows_the_context_is_halved(server, state, calls):
    state = replace(state, snapshot=PAGE.model_copy(update={"content": "A long line.\n" * 9_000}))
    await brain_for(server, Failure(400, "the request exceeds the available context size")).decide(state)
    assert len(server.prompts[1]) < 0.55 * len(server.prompts[0])


@pytest.mark.parametrize("model", HOSTED)
@pytest.mark.parametrize("wanted", [True, False])
async def test_the_screenshot_is_sent_only_if_asked_for(server, state, calls, model, wanted):
    await brain_for(server, model=model, include_screenshot=wanted, system_prompt="Be brief.").decide(state)
    assert ("image/jpeg" in calls[0].request) == calls[0].prompt.with_screenshot == wanted
    assert server.prompts[0].startswith("Be brief.\nGoal: buy a lamp")


@pytest.mark.parametrize("model", MODELS)
async def test_a_point_in_the_picture_that_was_sent_is_that_point_of_the_page(server, state, calls, model):
    state = dataclasses.replace(state, snapshot=page_with_a_red_spot(ratio=2))
    answer = {"kind": "act", "operation": {"Type": "Click", "X": 300, "Y": 100}}
    brain = brain_for(server, answer, model=model, include_screenshot=True, max_picture_pixels=400 * 300)
    decision = await brain.decide(state)
    (sent,) = images_in(calls[0].request)
    assert (red_spot_in(sent), decision.operation.point) == ((300, 100), (600, 200))
    assert "400 by 300 pixels" in server.prompts[0]


async def test_asking_again_sends_the_edited_prompt_and_reports_nothing(server, state, calls):
    brain = brain_for(server, stop(), act("Click", 1), "no idea")
    await brain.decide(state)
    prompt = calls.pop().prompt
    parts = [p.model_copy(update={"text": "Goal: sell it"}) if p.name == "goal" else p for p in prompt.parts]
    edited = prompt.model_copy(update={"parts": tuple(parts)})

    assert (await brain.ask(edited, state))[0] == CLICK
    decision, call = await brain.ask(edited, state)
    assert (decision, call.answer, call.error) == (None, "no idea", "The reply holds no JSON object")
    assert server.prompts[1] == server.prompts[0].replace("buy a lamp", "sell it")
    assert not calls


@pytest.mark.parametrize(
    "model",
    [
        FunctionModel(
            lambda _, info: ModelResponse([ToolCallPart(info.output_tools[0].name, act("Click", 1))])
        ),
        FunctionModel(lambda _, info: ModelResponse([TextPart(json.dumps(act("Click", 1)))])),
        test_models.TestModel(custom_output_args=act("Click", 1)),
        test_models.TestModel(custom_output_text=json.dumps(act("Click", 1))),
    ],
)
async def test_a_pydantic_ai_model(state, calls, model):
    assert await LlmBrain(model).decide(state) == CLICK
    assert "buy a lamp" in calls[0].request
    assert "ElementIndex" in calls[0].reply
    assert calls[0].usage.tokens > 0


async def test_an_unscripted_test_model_stops(state):
    assert isinstance(await LlmBrain(test_models.TestModel()).decide(state), w.Stop)


async def test_a_callers_own_client_is_recorded_and_does_not_retry_by_itself(server, state, calls):
    server.script.append(Failure(500))
    model = OpenAIChatModel("gpt-4.1", provider=OpenAIProvider(base_url=server.model_url, api_key=KEY))
    await LlmBrain(model, backoff=0).decide(state)
    assert [call.request for call in calls] == [request.body.decode() for request in server.requests]
    await model.client.close()


@pytest.mark.parametrize(
    ("model", "url", "words"),
    [
        ("nonsense", None, "Unknown model.*openai:NAME"),
        ("openai:", None, "name is missing"),
        ("azure:gpt-4.1", None, "needs the server's URL"),
        ("small", "localhost:8080", "must be like"),
        ("small", "http://ada:hunter2@localhost/v1", "cannot hold a password"),
    ],
)
async def test_a_model_that_cannot_be_reached_as_named(model, url, words):
    with pytest.raises(w.BrainError, match=words):
        await LlmBrain(model, model_url=url).check_connection()


class MemoryKeyring(KeyringBackend):
    priority = -1

    def __init__(self):
        self.passwords = {}

    def get_password(self, service, username):
        return self.passwords.get((service, username))

    def set_password(self, service, username, password):
        self.passwords[service, username] = password


async def test_a_key_comes_from_the_environment_then_the_keyring(server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    brain = brain_for(server, model="anthropic:claude-sonnet-5-5")
    with pytest.raises(w.BrainError, match=r"no key for Anthropic\. Set ANTHROPIC_API_KEY"):
        await brain.check_connection()
    with pytest.raises(w.BrainError, match="keyring is missing"):
        save_key("anthropic", "saved")

    monkeypatch.setattr(keyring.core, "_keyring_backend", MemoryKeyring())
    save_key("anthropic", " saved\n")
    assert find_key(PROVIDERS["anthropic"]) == "saved"
    assert "answered in" in await brain.check_connection()
    monkeypatch.setenv("ANTHROPIC_API_KEY", "exported")
    await brain.check_connection()
    assert "saved" in str(server.requests[0].headers)
    assert "exported" in str(server.requests[1].headers)


async def test_openais_key_does_not_go_to_another_server(server, monkeypatch):
    monkeypatch.delenv("OPENAI_COMPATIBLE_API_KEY")
    await brain_for(server, model="small").check_connection()
    assert KEY not in str(server.requests[0].headers)


def test_making_the_brain_loads_no_model_sdk():
    code = (
        "import sys, webtools_gui as w; w.LlmBrain('openai:gpt-6.1-sol'); print('pydantic_ai' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


async def test_a_model_that_has_no_tools_on_this_api_is_asked_for_a_schema(server, state):
    model = OpenAIChatModel("gpt-6.1-sol", provider=OpenAIProvider(base_url=server.model_url, api_key=KEY))
    assert isinstance(await LlmBrain(model).decide(state), w.Stop)
    assert "response_format" in server.bodies[0]
    await model.client.close()


class Price(BaseModel):
    amount: float


class Plan(BaseModel):
    price: Price


async def test_the_schema_that_a_server_enforces_allows_only_valid_answers(server, state):
    await brain_for(server).decide(replace(state, schema=Plan.model_json_schema()))
    schema = Draft202012Validator(server.bodies[0]["response_format"]["json_schema"]["schema"])
    good = [act("Click", 1), act("Snapshot", value="page 2"), extract({"price": {"amount": 9}}), stop()]
    bad = [act("Click"), act("Click", 2), extract({"price": 9}), extract(), follow(None)]
    assert [schema.is_valid(answer) for answer in good + bad] == [True] * len(good) + [False] * len(bad)


@pytest.mark.parametrize("model", HOSTED)
async def test_a_records_schema_reaches_every_provider(server, state, model):
    await brain_for(server, model=model, output="tool").decide(
        replace(state, schema=Plan.model_json_schema())
    )
    assert "amount" in json.dumps(server.bodies[0]["tools"])
