"""The real SDKs, in Python and Node, under `webtools debug`."""

import asyncio
import json
import os
import re
import shutil
from pathlib import Path

import pytest

import webtools_gui as w
from tests.support.outside import until
from tests.support.programs import KEY, SDKS, SDKS_PYTHON

SOURCES = Path(__file__).with_name("programs")
CHANGING = ("x-amz-date", "amz-sdk-invocation-id", "sec-websocket-key")


@pytest.fixture(params=["python", "node"])
async def command(request, programs, provider):
    programs.env = {
        "PROVIDER": provider.url,
        "KEY": KEY,
    }
    programs.env |= dict.fromkeys(
        ["LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"], "True"
    )
    if request.param == "python":
        yield [SDKS_PYTHON, str(SOURCES / "sdks.py")]
        return
    (programs.folder / "node_modules").unlink()
    (programs.folder / "node_modules").symlink_to(SDKS / "node_modules")
    front = await asyncio.create_subprocess_exec(
        "node", SOURCES / "http2_front.cjs", provider.url, stdout=asyncio.subprocess.PIPE
    )
    programs.env["HTTP2_PROVIDER"] = f"http://127.0.0.1:{int(await front.stdout.readline())}"
    yield ["node", str(shutil.copy(SOURCES / "sdks.mjs", programs.folder))]
    front.kill()
    await front.wait()


async def alone(programs, command):
    process = await asyncio.create_subprocess_exec(
        *command, env=os.environ | programs.env, stdout=asyncio.subprocess.PIPE
    )
    return json.loads((await process.communicate())[0])


def take_requests(provider):
    """What was sent, by its word, less what changes with every request."""

    def steady(headers):
        return {
            k: re.sub(r"Signature=.*| m/\S+", "", v) for k, v in headers.items() if k.lower() not in CHANGING
        }

    requests, provider.requests = provider.requests, []
    return {word: (path, steady(headers), body) for word, path, headers, body in requests}


async def calls_of(ended):
    calls = [call for step in await ended.view.steps() for call in await ended.view.calls(step)]
    return {call.request.partition("say:")[2].partition('"')[0]: call for call in calls}


@pytest.mark.timeout(600)  # It starts every SDK three times.
async def test_every_call_is_sent_as_it_is_without_us_and_recorded_and_replayed(programs, provider, command):
    answers, sent = await alone(programs, command), take_requests(provider)
    assert answers == {word: f"re:{word}" for word in answers}

    recorded = await programs.run(command)
    assert json.loads(recorded.stdout) == answers
    for word, request in take_requests(provider).items():
        assert request == sent.pop(word)
    assert not sent
    calls = await calls_of(recorded)
    assert {word: call.error for word, call in calls.items()} == dict.fromkeys(answers)
    assert all(f"re:{word}" in (call.answer or call.reply) for word, call in calls.items())
    assert all(f"say:{word}" in call.prompt.parts[0].text for word, call in calls.items())
    assert KEY not in await recorded.stored_text()

    replayed = await programs.run(command, "--replay", "run1")
    assert (json.loads(replayed.stdout), provider.requests) == (answers, [])
    assert "differs" not in replayed.stderr


async def test_a_stream_that_breaks_is_stored_and_replayed_as_it_broke(programs, provider, command):
    command = [*command, "error", "cut", "drop", "stall"]
    recorded = await programs.run(command)
    answers, calls = json.loads(recorded.stdout), await calls_of(recorded)
    endings = {"error": ["failed", "whole"], "cut": ["incomplete"], "drop": ["dropped"]}
    for word, call in calls.items():
        assert call.ending in endings.get(word.rpartition("-")[2], ["stalled", "abandoned"]), word
        assert call.error and call.answer == "re:" and answers[word].startswith("re:"), word
        assert ("Overloaded" in call.error) == word.endswith("error"), word
    assert calls.keys() == answers.keys()

    provider.requests.clear()
    assert (json.loads((await programs.run(command, "--replay", "run1")).stdout), provider.requests) == (
        answers,
        [],
    )


async def test_a_held_reply_is_bought_once_and_can_be_edited(programs, provider, command, link_server, bench):
    bench.breakpoints.put(w.Breakpoint(on="reply", value="re:"))
    ending = asyncio.ensure_future(programs.ended(await programs.start(command), await bench.store()))
    own = await until(lambda: link_server.connections and link_server.connections[-1].bench)
    while await until(lambda: ending.done() or (own.held_reply and not own.busy)) and not ending.done():
        await own.edit_reply(own.held_reply.answer.replace("re:", "edited:"))
        await own.run()
    answers = json.loads(ending.result().stdout)
    unheld = {word for word in answers if any(kind in word for kind in ("socket", "embeddings", "count"))}
    assert answers == {word: f"{'re' if word in unheld else 'edited'}:{word}" for word in answers}
    assert sorted(each[0] for each in provider.requests) == sorted(answers)
