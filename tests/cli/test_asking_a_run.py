"""A stored run is questioned from a terminal, from a coding assistant and in its report."""

import json

import pytest
from typer.testing import CliRunner

from tests.support.agent_runs import agent_run
from tests.support.outside import mcp_client, text_of
from webtools_gui.cli import app
from webtools_gui.exchange.exporters import export_report
from webtools_gui.exchange.recording_file import save_recording
from webtools_gui.stores.blobs import load_page

REFUSAL = "Email <b>already</b> exists"


@pytest.fixture
async def files(tmp_path):
    """A real agent's run, and the same with a line on its pages that no prompt has."""
    view = agent_run("playwright-mcp")
    await save_recording(run := view.reader, view.run.id, good := tmp_path / "good.webtools")
    for at, step in enumerate(run.steps):
        pages = {side: await load_page(run, "", getattr(step, side)) for side in ("before", "after")}
        refused = {
            side: page.model_copy(update={"content": f"{page.content}\n\n{REFUSAL}"})
            for side, page in pages.items()
        }
        run.steps[at] = step.model_copy(
            update={side: run.blobs.add_page(page) for side, page in refused.items()}
        )
    await save_recording(run, view.run.id, bad := tmp_path / "bad.webtools")
    asked = next(step.number for step in reversed(run.steps) if step.calls and step.before.title)
    return str(good), str(bad), str(asked), view


def says(*words, status=0):
    result = CliRunner().invoke(app, words)
    assert result.exit_code == status, result.output
    return result.output


def test_the_commands_show_what_the_page_had_and_the_prompt_lacked(files):
    good, bad, step, _ = files
    hits = json.loads(says("search", bad, "ALREADY</b> exists", "--json"))
    assert {each["place"] for each in hits} == {"content"}
    assert says("search", good, REFUSAL, status=1) == "It is nowhere in the run.\n"
    assert REFUSAL in says("show", bad, "--step", step).partition("What its prompt lacked")[2]
    sent, _, lacking = says("show", bad, "--step", step, "--part", "prompt").partition("[WebTools: ")
    assert "[ref=e" in sent and REFUSAL not in sent and REFUSAL in lacking
    assert REFUSAL in json.loads(says("show", bad, "--step", step, "--before", "--json"))["page"]
    assert json.loads(says("show", bad, "--json"))["steps"][0]["step"] == 1
    assert f"\n+{REFUSAL}" in says("diff", good, bad, status=1)
    assert "There is no step 99" in says("show", bad, "--step", "99", status=2)
    assert "go with --step" in says("show", bad, "--before", status=2)


async def test_the_report_has_pages_prompts_and_replies_as_text(files):
    *_, view = files
    report = await export_report(view.reader, view.run.id)
    assert "Email &lt;b&gt;already" in report and "[ref=e" in report
    assert all(f"<summary>{title}" in report for title in ("Page text", "Prompt", "Reply"))


async def test_an_assistant_gets_the_same_in_pages(files):
    _, bad, step, _ = files
    async with mcp_client("--runs", "--max-chars", 2000) as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert names == ["list_runs", "show_run", "show_step", "search_run", "diff_runs", "replay_offline"]
        asked = {"run": bad, "step": int(step), "part": "prompt"}
        first, second = [
            text_of(await client.call_tool("show_step", asked | {"page": page})) for page in (1, 2)
        ]
        assert len(first) < 2100 and "Call again with page=2" in first and "[Page 2 of" in second
        refused = await client.call_tool("show_run", {"run": "--help"})
        assert refused.is_error and "Usage" not in text_of(refused)
