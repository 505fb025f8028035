"""Which recorded reply a request gets, and what a replay says of one that is not the recorded one."""

import base64
import json
import time
import uuid
from datetime import timedelta

import pytest
from yarl import URL

from webtools_gui.model.replay import ReplayPlan
from webtools_gui.model.run import now
from webtools_gui.model_calls.exchanges import Exchange
from webtools_gui.model_calls.matching import Fingerprinter
from webtools_gui.model_calls.recorded_run import recorded_call
from webtools_gui.model_calls.replaying import Replayer
from webtools_gui.model_calls.replies import Reply

REFUSED = 400
LAST_WEEK = now() - timedelta(days=7)


def picture(seed):
    url = "data:image/png;base64," + base64.b64encode(seed.encode() * 90).decode()
    return [{"type": "text", "text": "What is this?"}, {"type": "image_url", "image_url": {"url": url}}]


def asking(content, began=None, path="/v1/chat/completions"):
    asked = {"model": "m", "messages": [{"role": "user", "content": content}], "input": content}
    asked.pop("messages" if path.endswith("embeddings") else "input")
    return Exchange.of(URL(f"http://localhost{path}"), {}, json.dumps(asked).encode(), began)


async def replay(recorded, live, *, at_once=False, until=False, **how):
    """Return the number of the reply that each live request gets, and the warnings."""
    calls, warnings, got = [], [], []
    for number, content in enumerate(recorded):
        exchange = asking(content, began := LAST_WEEK.timestamp() + (0 if at_once else 2 * number), **how)
        exchange.end(Reply(200, body=json.dumps({"number": number}).encode()), began + 1)
        calls.append(recorded_call(1, exchange.as_call(), Fingerprinter(LAST_WEEK, LAST_WEEK)))
    replayer = Replayer(
        calls, ReplayPlan(until=9 if until else None, keep_going=True), warnings.append, print
    )
    for content in live:
        is_live = await replayer.answer(exchange := asking(content, **how)) is None
        got.append(
            "live" if is_live else json.loads(exchange.reply.body).get("number", exchange.reply.status)
        )
    return got, warnings


FLIGHTS = [f"Find flights on 2026-0{month}-01" for month in (3, 4, 5)]
TWINS = {
    "dates": FLIGHTS,
    "times": [f"Book a table at {hour}:30" for hour in (18, 19, 20)],
    "pictures": [picture(seed) for seed in "abc"],
    "words": [f"Tell me all about {animal}" for animal in ("cats", "dogs", "owls")],
    "order numbers": [f"Cancel the order 100000000{digit}" for digit in "123"],
}


@pytest.mark.parametrize("at_once", [False, True])
@pytest.mark.parametrize("kind", TWINS)
async def test_a_reply_goes_to_its_own_request_and_to_no_twin(kind, at_once):
    first, second, unrecorded = TWINS[kind]
    got, warnings = await replay([first, second], [unrecorded, second, first], at_once=at_once)
    assert (got, len(warnings)) == ([REFUSED, 1, 0], 1)


async def test_repeats_get_their_replies_in_order_and_take_no_other():
    got, _ = await replay(["Is it done?", "Is it done?", "Is it done yet?"], ["Is it done?"] * 3)
    assert got == [0, 1, REFUSED]


async def test_the_clock_ports_and_ids_are_no_difference():
    def prompt(moment, port):
        return f"Today is {moment:%Y-%m-%d}, {moment.timestamp()}. At 127.0.0.1:3{port}000, request {uuid.uuid4()}"

    assert await replay(
        [prompt(LAST_WEEK, 1), prompt(LAST_WEEK, 1)], [prompt(now(), 2), prompt(now(), 2)]
    ) == ([0, 1], [])


async def test_agents_at_once_get_their_own_replies_though_their_prompts_have_changed():
    def prompt(task, nodes):
        return f"You drive a browser.\nTask: buy {task}\nThe page has {nodes} nodes. Time: {time.time()}"

    got, warnings = await replay(
        [prompt("tea", 7), prompt("jam", 8)], [prompt("jam", 9), prompt("tea", 9)], at_once=True
    )
    assert got == [1, 0] and "differs from the recorded one" in warnings[0]


async def test_a_turn_is_known_by_its_history_though_its_page_is_now_like_a_later_one():
    def turn(history, edits):
        page = "".join(f"[{at}]<a />\n\t{words}\n" for at, words in enumerate(["Pages", *edits], 1))
        return f"Rename the page\n{history}\n<browser_state>\n{page}</browser_state>"

    edits = ["Your most recent edits", "Home was saved as a draft"]
    recorded = [turn("Logged in", []), turn("Logged in\nSaved", edits)]
    assert (await replay(recorded, [turn("Logged in", edits), recorded[1]]))[0] == [0, 1]


async def test_a_date_that_is_not_todays_is_a_difference():
    got, warnings = await replay(FLIGHTS[:1], FLIGHTS[1:2])
    assert got == [0] and '"Find flights on 2026-03-01" is now "Find flights on 2026-04-01"' in warnings[0]


async def test_another_question_is_refused_unless_the_run_is_a_fork():
    asked = ["What is the capital of France?"], ["Tell me a joke"]
    assert ((await replay(*asked))[0], (await replay(*asked, until=True))[0]) == ([REFUSED], ["live"])
    assert (await replay(["a red oak"], ["a red elm"], path="/v1/embeddings"))[0] == [REFUSED]


@pytest.mark.parametrize(
    ("today", "how"),
    [
        ("Ada has hunter2.\nGo with hunter2", '"Go" is now "Go with {{secret:PASSWORD}}"'),
        ("Bob has hunter2.\nGo", '"Ada has {{secret:PASSWORD}}." has changed'),
    ],
)
async def test_a_difference_never_shows_a_password(today, how):
    _, warnings = await replay(["Ada has {{secret:PASSWORD}}.\nGo"], [today])
    assert how in warnings[0] and "hunter2" not in warnings[0]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/surveys/3/responses", {"input": "Good", "stars": 4}),
        ("/v1/messages", {"to": "+4412345", "text": "Hello"}),
        ("/api/chat", {"messages": [{"role": "user", "content": "Hello"}]}),
        ("/todos/completions", {"id": 7}),
    ],
)
def test_an_applications_own_request_at_a_models_path_is_no_model_call(path, body):
    assert Exchange.of(URL(f"http://localhost{path}"), {}, json.dumps(body).encode()) is None


@pytest.mark.parametrize(
    ("listed", "key", "earlier", "current"),
    [
        ("[{}]<a />", "index", (0, 1), (1, 2)),
        ("link [ref={}]", "ref", ("e1", "e2"), ("e2", "e7")),
        ("uid={} link", "from_uid", ("1_1", "1_2"), ("2_2", "2_1")),
        ("[{}] link", "elementId", ("0-1", "0-2"), ("0-2", "0-3")),
    ],
)
async def test_a_reply_names_its_elements_by_their_current_numbers(listed, key, earlier, current):
    def page(numbers):
        return asking("\n".join(listed.format(each) for each in numbers))

    def reply(numbers):
        actions = {"action": [{key: each, "text": str(earlier[0])} for each in numbers]}
        return {"choices": [{"index": 0, "message": {"content": json.dumps(actions)}}], "input": actions}

    (recorded := page(earlier)).end(Reply(200, body=json.dumps(reply(earlier)).encode()))
    calls, warnings = [recorded_call(1, recorded.as_call(), Fingerprinter(now(), now()))], []
    await Replayer(calls, ReplayPlan(), warnings.append, warnings.append).answer(live := page(current))
    assert (json.loads(live.reply.body), warnings) == (reply(current), [])


@pytest.mark.parametrize("count", ["7", 7.5, -7, "many", [7]])
def test_a_call_is_kept_whatever_its_server_counts(count):
    usage = {"prompt_tokens": count, "completion_tokens": 1}
    reply = {"model": "gpt-4.1", "choices": [{"message": {"content": "hi"}}], "usage": usage}
    (exchange := asking("hello")).end(Reply(200, body=json.dumps(reply).encode()))
    assert "hi" in exchange.as_call().reply
