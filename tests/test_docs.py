"""The README and the manual: their examples run, their commands parse and their links resolve."""

import ast
import csv
import inspect
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

import webtools_gui as w
from tests.support import model_server
from tests.support.scripted import Scripted, click, fill
from tests.support.scripts import run_script, succeeded
from webtools_gui.cli import app
from webtools_gui.demo import PASSWORD, DemoShop
from webtools_gui.exchange.exporters import export_sequence
from webtools_gui.exchange.sequences import parse_sequence

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def examples(page, language="python"):
    return [code for kind, code in FENCE.findall(text_of(page)) if kind == language]


async def run(code, names):
    """Run an example as `python -m asyncio` would, and return its names."""
    result = eval(compile(code, "<example>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
    if inspect.isawaitable(result):
        await result
    return names


def sequence_in(page, shop):
    (text,) = examples(page, "json")
    return parse_sequence(text.replace("localhost:8642", shop.url.removeprefix("http://")))


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with DemoShop() as shop:
        yield shop


@pytest.fixture
def model(monkeypatch):
    with model_server.ModelServer() as server:
        for provider, url in (("OPENAI", server.model_url), ("ANTHROPIC", server.url)):
            monkeypatch.setenv(f"{provider}_BASE_URL", url)
            monkeypatch.setenv(f"{provider}_API_KEY", "scripted")
        yield server


def test_no_example_is_left_out():
    """A new example needs a test. A few are run by tests/test_guides.py and tests/ui/test_manual.py."""
    counts = {page: (len(examples(page)), len(examples(page, "json"))) for page in PAGES}
    assert {page: count for page, count in counts.items() if any(count)} == {
        "agents.md": (3, 0),
        "architecture.md": (1, 0),
        "batches.md": (1, 0),
        "browser.md": (1, 1),
        "debugger-api.md": (3, 0),
        "export.md": (1, 1),
        "file-formats.md": (0, 1),
        "guide-flaky.md": (1, 0),
        "guide-mcp.md": (0, 1),
        "outside-agents.md": (1, 0),
        "stores.md": (1, 0),
        "window.md": (0, 1),
    }


@pytest.mark.parametrize("page", ["browser.md", "outside-agents.md"])
async def test_a_session_example_clicks_through_to_the_products(page, shop):
    reply = '{"Type": "Click", "ElementIndex": 2}'
    names = {"webtools_gui": w, "url": shop.url, "prompt": "Choose.", "reply": reply}
    names["operation"] = w.parse_operation(reply)
    await run(examples(page)[0], names)
    assert (names["snapshot"].url, names["snapshot"].error) == (f"{shop.url}/products", None)


async def test_the_agent_examples(shop, model):
    with_a_model, own_brain, builder = examples("agents.md")
    names = {"url": shop.url, "goal": "extract the plants"}

    model.script.extend([model_server.extract({"name": "Birch"}), model_server.stop()])
    assert (await run(with_a_model, names))["result"].records == [{"name": "Birch"}]

    assert (await run(own_brain, names))["result"].records == [{"title": "Home · Potting Shed"}]

    model.script.append(model_server.extract({"name": "Maple"}))
    assert (await run(builder, names))["result"].run_id == "plans"
    assert "Maple" in Path("plans.csv").read_text(encoding="utf-8")


async def test_the_sink_example_drops_a_record_with_no_price(shop):
    names = await run(examples("stores.md")[0].replace("https://shop.example", shop.url), {})
    brain = Scripted(w.Extract(records=[{"name": "Birch", "price": "$48.00"}, {"name": "Fern"}]))
    await (await names["builder"].with_brain(brain).build()).run()
    with Path("plans.csv").open(encoding="utf-8-sig") as file:
        assert [row["name"] for row in csv.DictReader(file)] == ["Birch"]


async def test_the_debugger_examples(shop, capsys):
    breaking, looking, forking = examples("debugger-api.md")
    brain = Scripted(fill("Search plants", "birch"), click('button: "Search"'))
    names = await run(breaking, {"url": shop.url, "brain": brain})
    assert "Click" in capsys.readouterr().out
    assert "Choose gift wrapping first" in brain.states[-1].hints

    brain = Scripted(click("Products"), click("Delivery"), click("Pricing"), tokens=10)
    builder = w.AgentEngineBuilder.start(shop.url, "read the plans").with_brain(brain)
    await (await builder.with_run_store("sqlite:///agent.db").with_run_id("plans").build()).run()
    async with w.Workbench(store="sqlite:///agent.db") as names["bench"]:
        await run(looking, names)
        assert names["page"].url == f"{shop.url}/delivery"
        assert len(names["calls"]) == 1
        await run(forking.replace("hint=", "brain=brain, hint=", 1), names | {"brain": brain})
        assert "Accept the cookies" in brain.states[-1].hints


def test_the_export_example_is_what_the_exporter_writes_and_signs_in(shop, tmp_path):
    sequence = sequence_in("export.md", shop)
    shown = examples("export.md")[0].replace("http://localhost:8642", shop.url)
    assert shown in export_sequence(sequence, "playwright-python")
    result = run_script(sequence, "playwright-python", tmp_path, {"WEBTOOLS_SECRET_PASSWORD": PASSWORD})
    assert f"{shop.url}/account" in succeeded(result)


def test_the_sequence_example_removes_the_birch(shop, tmp_path):
    output = succeeded(run_script(sequence_in("file-formats.md", shop), "playwright-python", tmp_path))
    assert "plant" in output
    assert "Birch" not in output


def test_the_mcp_example_names_a_command():
    (server,) = json.loads(examples("guide-mcp.md", "json")[0])["mcpServers"].values()
    assert server["command"] == "webtools"
    parse(server["args"])


def test_the_operations_on_points_are_valid():
    steps = parse_sequence(examples("browser.md", "json")[0]).steps
    assert [len(step.operation.places) for step in steps] == [1, 2, 3]


def parse(arguments):
    group = typer.main.get_command(app)
    command = group.commands[arguments[0]]
    if arguments[1:]:  # A command may be named without its arguments.
        command.make_parser(typer.Context(command)).parse_args(arguments[1:])


def command_lines(page):
    """The arguments of each `webtools ...` that starts a line or a span of code, less the brackets."""
    text = text_of(page).replace("\\\n", " ")
    lines = re.findall(r"^(?:\$ | *)webtools ([a-z].*?)&?$", text, re.MULTILINE)
    spans = re.findall(r"`webtools ([a-z][^`]*)`", text)
    return [shlex.split(re.sub(r"[][]", "", line), comments=True) for line in lines + spans]


@pytest.mark.parametrize("page", [page for page in PAGES if command_lines(page)])
def test_each_command_line_parses(page):
    for arguments in command_lines(page):
        parse(arguments)


def test_a_wrong_command_line_would_be_noticed():
    with pytest.raises(Exception, match="No such option"):
        parse(["snapshot", "URL", "--formats", "Html"])


def test_each_flag_of_the_window_exists():
    usage = subprocess.check_output([sys.executable, "-m", "webtools_gui.ui.app", "--help"], text=True)
    lines = [
        line
        for page in PAGES
        for line in re.findall(r"(?:^ +|`)webtools-gui ([^`\n]*)", text_of(page), re.MULTILINE)
    ]
    flags = set(re.findall(r"--[\w-]+", " ".join(lines)))
    assert {"--demo"} <= flags <= set(re.findall(r"--[\w-]+", usage))


def anchors(path):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", path.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_each_link_and_picture_resolves(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCE.sub("", text_of(page))):
        name, _, anchor = link.partition("#")
        path = PAGES[page].parent / name if name else PAGES[page]
        assert path.exists(), link
        assert not anchor or anchor in anchors(path), link


async def test_the_tasks_file_is_read_and_the_library_runs_a_batch(shop):
    Path("checkout.json").write_text(json.dumps([{"Type": "Navigate", "Value": shop.url}]))
    Path("tasks.toml").write_text(examples("batches.md", "toml")[0].replace('"python"', '"env"'))
    assert [task.name for task in (await w.load_tasks("tasks.toml")).task] == [
        "pricing",
        "checkout",
        "my agent",
    ]
    Path("tasks.toml").write_text('times = 2\n[[task]]\nname = "checkout"\nsequence = "checkout.json"')
    names = await run(examples("batches.md")[0], {"webtools_gui": w})
    assert names["report"].tasks[0].passed == 2
