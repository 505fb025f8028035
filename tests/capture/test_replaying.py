import json

import webtools_gui as w
from tests.support.model_server import Failure
from tests.support.programs import PLAYWRIGHT
from tests.support.site import Site
from webtools_gui.agent.asking import ask_aside

AGENT = """\
    import json, time, uuid
    from openai import OpenAI
    for turn in range(2):
        prompt = f"{os.environ.get('GOAL', 'Order')} at {page.url}\\nNow: {time.time()}, id {uuid.uuid4()}, turn {turn}"
        tool = {"type": "function", "function": {"name": "decide", "parameters": {"type": "object"}}}
        reply = OpenAI().chat.completions.create(model="gpt-4.1", messages=[{"role": "user", "content": prompt}], tools=[tool])
        page.goto(json.loads(reply.choices[0].message.tool_calls[0].function.arguments)["url"])
"""


async def test_a_run_is_had_again_and_goes_live_where_asked(programs, model, site):
    command, file = programs.python(PLAYWRIGHT, AGENT), str(programs.folder / "first.webtools")
    model.script += [
        Failure(429, headers={"retry-after-ms": "1"}),
        *({"url": f"{site.url}/echo?text={n}"} for n in "ab"),
    ]
    first = await programs.run(command, "--record", file)
    assert [len(step.calls) for step in await first.view.steps()] == [0, 2, 1]

    with Site() as other:
        programs.env.pop("OPENAI_API_KEY")
        again = await programs.run(command, "--replay", file, URL=other.page("Elsewhere"))
        assert (again.status, len(model.requests), "differs" in again.stderr) == (0, 3, False)
        assert [request.query["text"] for request in other.received("/echo")] == ["a", "b"]

    model.script.append({"url": f"{site.url}/echo?text=live"})
    forked = await programs.run(command, "--replay", "run1", "--until", "3", GOAL="Return")
    assert (len(model.requests), (await forked.steps())[-1].endswith("=live")) == (4, True)
    told = 'The prompt for step 2 differs from the recorded one, in line 1 of its user part: "Order at '
    assert told in forked.stderr and told in (await forked.view.step(2)).outcome.notices[0]
    difference = await w.diff_runs(first.view, forked.view)
    assert (difference.first_difference, difference.cause, forked.view.run.parent_id) == (2, "prompt", "run1")

    model.script.append({"url": "elsewhere"})
    call = (await first.view.calls(await first.view.step(3)))[0]
    brain = w.LlmBrain("openai:gpt-4.1", model_url=model.model_url)
    answer = await ask_aside(brain, await first.view.state_at(3), call.prompt, original=call)
    assert json.loads(answer.call.answer) == {
        "tool_calls": [{"name": "decide", "arguments": {"url": "elsewhere"}}]
    }
    assert model.bodies[-1]["tools"][0]["function"]["name"] == "decide"

    unasked = await programs.run([], "--replay", file)
    assert (unasked.status, unasked.view, "agent.py" in unasked.stderr) == (2, None, True)
