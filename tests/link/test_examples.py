"""Each example, run as its docstring says."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

from tests.support.model_server import ModelServer

EXAMPLES = Path(__file__).parents[2] / "examples"


async def run_example(name, *arguments, **variables):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command, environment = (
        [sys.executable, EXAMPLES / name, *arguments],
        os.environ | variables | {"PATH": path},
    )
    result = await asyncio.to_thread(subprocess.run, command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


class Operating(ModelServer):
    """Calls the example's tool."""

    def answer(self, request):
        status, headers, body = super().answer(request)
        return status, headers, body.replace(b'"decide"', b'"operate"')


def key_for(model):
    return {"OPENAI_BASE_URL": model.model_url, "OPENAI_API_KEY": "scripted"}


async def test_the_model_loop_recovers_from_a_bad_reply_and_a_failed_operation(link_server, plants, site):
    assert len((EXAMPLES / "own_loop.py").read_text().splitlines()) < 40
    fenced = 'This one:\n```json\n{"Type": "Click", "ElementIndex": 2}\n```'
    with ModelServer("Let me think", '{"Type": "Click", "ElementIndex": 9}', fenced, "null") as model:
        printed = await run_example("own_loop.py", plants, "choose the fern", "gpt-5", **key_for(model))
    assert printed == f"Done at {plants}\n" and site.received("/fern")
    assert "holds no JSON" in model.prompts[1] and "Element index 9 not found" in model.prompts[2]
    view = link_server.connections[0].view
    assert ([len(step.calls) for step in await view.steps()], view.run.usage.tokens) == ([0, 2, 1], 480)


async def test_the_pydantic_ai_agent(link_server, plants, site):
    wrong, right = ({"reason": "It is green", "type": "Click", "element_index": n} for n in (None, 2))
    with Operating(wrong, right, "I chose the fern") as model:
        arguments = (plants, "choose the fern", "openai:gpt-5")
        assert await run_example("pydantic_agent.py", *arguments, **key_for(model)) == "I chose the fern\n"
    step = await link_server.connections[0].view.step(2)
    assert (step.decision.reason, step.usage.tokens) == ("It is green", 240) and site.received("/fern")


async def test_the_mcp_client(link_server, site):
    script = await run_example("mcp_client.py", site.page("<a href=/echo?text=Hi>Prices</a>"), "Prices")
    assert 'name="Prices"' in script and site.received("/echo")
    compile(script, "script", "exec")
