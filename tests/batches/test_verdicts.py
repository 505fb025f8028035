"""Each verdict that is easy to get wrong."""

import asyncio
import io
import json
import sys
import textwrap
from datetime import timedelta

import pytest

import webtools_gui as w
from tests.capture.test_clients import BROWSER_USE, QUIET, says
from tests.support.chromium import HEADLESS_SHELL
from tests.support.model_server import HANG, Failure, ModelServer, stop
from tests.support.programs import KEY, OTHER_PYTHON, PLAYWRIGHT
from tests.support.scripted import Scripted, click
from webtools_gui.batches.printed import was_printed
from webtools_gui.batches.tasks import Expectation
from webtools_gui.batches.verdicts import judge
from webtools_gui.exchange.importers.common import ImportedRun
from webtools_gui.model.model_call import ModelCall, Usage
from webtools_gui.model.program import ProgramCall, bounded_output

ASKING = """<p id=out><script>const ask = () => fetch('/bank').then((r) => r.text()).then((said) => said
  ? fetch('/shown', { body: out.textContent = said, method: 'POST' })
  : setTimeout(ask, 200)); ask()</script>"""
ENDINGS = [("Wait", "Thank you", "passed"), ("Thank you", "Payment declined", "failed")]


@pytest.mark.parametrize(("first", "last", "judgement"), ENDINGS)
async def test_our_agent_is_judged_on_the_page_as_it_left_it(site, cdp_url, first, last, judgement):
    site.route("/bank", lambda request: (200, {}, ""))
    html = f"""<button onclick="out.textContent = '{first}'">Pay</button>{ASKING}"""

    async def think_while_the_bank_answers(state):
        site.route("/bank", lambda request: (200, {}, last))
        await asyncio.to_thread(site.wait_for, "/shown")
        return w.Stop()

    brain = Scripted(click("Pay"), think_while_the_bank_answers)
    task = w.Task(
        name="a", url=site.page(html), goal="pay", brain=lambda _: brain, expect={"text": "Thank you"}
    )
    report = await w.run_batch(w.Tasks(task=[task], times=1), store="memory:", cdp_url=cdp_url)
    assert report.tasks[0].attempts[0].judgement == judgement


@pytest.mark.parametrize("closing", ["browser.close()", "page.close()", "playwright.stop()", ""])
async def test_a_program_is_judged_on_the_page_as_it_left_it(site, tmp_path, monkeypatch, closing):
    late = "setTimeout(() => out.textContent = 'Payment declined', 2500)"
    url = site.page(f"""<button onclick="out.textContent = 'Thank you'; {late}">Pay</button><p id=out>""")
    source = f"{PLAYWRIGHT}page.click('button')\npage.wait_for_selector('text=declined')\n{closing}"
    monkeypatch.setenv("URL", url)
    monkeypatch.setenv("BROWSER", HEADLESS_SHELL or "chromium")
    task = w.Task(name="a", command=[sys.executable, "-c", source], expect={"text": "declined"})
    report = await w.run_batch(w.Tasks(task=[task], times=1))
    assert report.tasks[0].attempts[0].verdict.reason == ""


async def test_browser_use_is_judged_on_the_page_that_it_kills(site, tmp_path, monkeypatch):
    site.route("/bank", lambda request: (200, {}, ""))
    url = site.page(f"<button id=send onclick=\"out.textContent = 'Thank you'\">Pay</button>{ASKING}")

    def done_once_the_bank_has_declined(prompt):
        site.route("/bank", lambda request: (200, {}, "Payment declined"))
        site.wait_for("/shown")
        return says(("done", {"text": "Paid", "success": True}))(prompt)

    with ModelServer(says(("click", {"index": "send"})), done_once_the_bank_has_declined) as model:
        given = {"URL": url, "BROWSER": HEADLESS_SHELL or "chromium", "OPENAI_BASE_URL": model.model_url}
        for name, value in (QUIET | given | {"OPENAI_API_KEY": KEY}).items():
            monkeypatch.setenv(name, value)
        command = [OTHER_PYTHON, "-c", textwrap.dedent(BROWSER_USE)]
        task = w.Task(name="a", command=command, folder=tmp_path, expect={"text": "declined"})
        report = await w.run_batch(w.Tasks(task=[task], times=1))
    assert report.tasks[0].attempts[0].verdict.reason == ""


async def test_output_is_judged_whole_and_without_our_own_lines():
    source = "print('noise\\n' * 30_000, 'Order 7   placed', 'noise\\n' * 90_000)"
    tasks = [
        w.Task(name=name, command=[sys.executable, "-c", source], expect={"output": name})
        for name in ("order 7 placed", "No browser")
    ]
    report = await w.run_batch(w.Tasks(task=tasks, times=1))
    assert [each.attempts[0].judgement for each in report.tasks] == ["passed", "failed"]


def test_output_is_found_across_the_pieces_in_which_it_is_read():
    for length in (2**20 - 3, 2**21 - 3):
        assert was_printed("größe zwei", io.BytesIO(), io.BytesIO(b"x" * length + "Größe\n zwei".encode()))


async def verdict_of(*calls, status=1, output=""):
    run = w.Run(id="r", steps=1, exit_status=status, error="It failed")
    stored = ImportedRun(run.model_copy(update={"updated_at": run.created_at + timedelta(seconds=10)}))
    digests = [stored.blobs.add_value(ModelCall(api="chat", **call)) for call in calls]
    program = stored.blobs.add_value(ProgramCall(output=output))
    stored.steps.append(w.Step(number=1, source="outside", decision=w.Stop(), calls=digests, program=program))
    return (await judge(w.RunView(stored, stored.run), Expectation()))[0]


@pytest.mark.parametrize(
    ("status", "error", "judgement"),
    [
        (400, "API key not valid. Please pass a valid API key.", "broken"),
        (400, "Your credit balance is too low to access the Anthropic API.", "broken"),
        (400, "User location is not supported for the API use.", "broken"),
        (400, "This organization has been disabled.", "broken"),
        (400, "You have reached your specified API usage limits.", "broken"),
        (200, "Overloaded", "broken"),
        (200, "The stream ended before the model had finished", "broken"),
        (200, "Your input exceeds the context window of this model", "failed"),
        (400, "prompt is too long: 210000 tokens > 200000 maximum", "failed"),
        (400, "messages.1: tool_use ids were found without tool_result blocks", "failed"),
    ],
)
async def test_a_refusal_is_the_providers_unless_the_request_was_wrong(status, error, judgement):
    assert await verdict_of({"status": status, "error": error}) == judgement


async def test_a_call_that_was_given_up_is_the_providers_only_if_it_was_slow():
    left = {"ending": "abandoned", "error": "The program gave up waiting", "usage": Usage(duration_ms=8000)}
    answered, busy = {"status": 200, "answer": "Click"}, {"status": 429, "error": "Busy"}
    assert await verdict_of(answered, left, status=-15) == "failed"
    assert await verdict_of(busy, left, status=-15) == "broken"
    assert await verdict_of(left, status=-15) == "broken"
    assert await verdict_of(answered, left, output="KeyError: 'price'") == "failed"
    assert await verdict_of(answered, left, output="TimeoutError") == "broken"


async def test_a_shortened_copy_cannot_fail_an_attempt():
    stored = ImportedRun(w.Run(id="r", steps=1, exit_status=0))
    program = stored.blobs.add_value(ProgramCall(output=bounded_output("noise\n" * 30_000)))
    stored.steps.append(w.Step(number=1, source="outside", decision=w.Stop(), program=program))
    assert (await judge(w.RunView(stored, stored.run), Expectation(output="placed")))[0] == "broken"


async def test_a_looping_program_whose_time_ends_in_a_model_call_has_failed():
    with ModelServer("Again", "Again", HANG) as model:
        body = json.dumps({"model": "a", "messages": [{"role": "user", "content": "Next?"}]})
        url = f"{model.model_url}/chat/completions"
        source = f"import urllib3\nwhile True: urllib3.request('POST', {url!r}, body={body!r}, timeout=99)"
        task = w.Task(name="a", command=[sys.executable, "-c", source], time_limit=5)
        (report,) = (await w.run_batch(w.Tasks(task=[task], times=1))).tasks
    assert (report.runs, report.broken, len(model.requests)) == (1, 0, 3)


async def test_a_broken_attempt_is_tried_again_and_one_that_stays_broken_fails_the_gate(site, cdp_url):
    with ModelServer(Failure(401), stop(), *[Failure(401)] * 3) as model:
        task = w.Task(
            name="a", url=site.page("Hi"), goal="look", models=["openai:a"], model_url=model.model_url
        )
        report = await w.run_batch(w.Tasks(task=[task], times=2), store="memory:", cdp_url=cdp_url)
    assert [each.judgement for each in report.tasks[0].attempts] == ["passed", "broken"]
    assert (len(model.requests), report.meets(), report.meets(0.5)) == (5, False, True)
