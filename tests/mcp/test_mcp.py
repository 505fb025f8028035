"""`webtools mcp`, as the official client and as a bare pipe see it."""

import asyncio
import base64
import json
import re
import shlex
import signal
import subprocess
import tomllib

import psutil
import pytest
from mcp import MCPError
from mcp.types import Implementation

import webtools_gui as w
from tests.support.boards import PAD
from tests.support.outside import MCP, index_in, mcp_client, receiving, stored_runs, text_of, until
from tests.support.schema_rules import objections_to
from tests.support.scripted import statuses
from tests.support.user import HELPERS
from webtools_gui.agent.events import Status
from webtools_gui.mcp.client_configs import CLIENTS
from webtools_gui.model.text import estimate_tokens

TOOLS = (
    "navigate click fill fill_form select submit scroll_down scroll_up wait_for back snapshot hover press "
    "upload switch_tab drag type forward reload new_tab close_tab screenshot export_script "
    "check uncheck wheel key_down key_up resize"
)
FORM = """<form action=/echo><input name=text aria-label=Name><input name=gift aria-label=Gift type=checkbox>
<select name=size aria-label=Size><option>Small<option>Large</select><input aria-label=Photo type=file></form>
<a href=/echo?text=other target=_blank>Other</a><p style="height: 3000px">Tall"""


async def test_the_tools_are_few_and_cheap_and_start_nothing():
    async with mcp_client() as client:
        tools = (await client.list_tools()).tools
        listing = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])
        assert estimate_tokens(listing + client.instructions) < 2100
    assert {tool.name for tool in tools} == set(TOOLS.split())
    assert all(tool.description and "reason" in tool.input_schema["properties"] for tool in tools)
    assert [problem for tool in tools for problem in objections_to(tool.input_schema)] == []
    required = {tool.name: tool.input_schema.get("required") for tool in tools}
    assert (required["navigate"], required["fill"]) == (["url"], ["element_index", "value"])
    assert await stored_runs() == []


async def test_every_tool_works_and_the_run_is_saved(cdp_url, site, tmp_path):
    (tmp_path / "photo.txt").write_text("birch")
    fields = [{"element_index": 1, "value": "Ada"}, {"element_index": 2, "value": True}]
    tour = [
        ("navigate", {"url": site.page(FORM), "reason": "To begin"}, '[1] input[text]: "Name"'),
        ("fill", {"element_index": 1, "value": 7}, 'value="7"'),
        ("fill_form", {"fields": fields}, " checked"),
        ("select", {"element_index": 3, "value": "Large"}, 'value="Large"'),
        ("upload", {"element_index": 4, "value": "photo.txt"}, "photo.txt"),
        ("press", {"element_index": 2, "value": "Space"}, " unchecked"),
        ("check", {"element_index": 2}, " checked"),
        ("uncheck", {"element_index": 2}, " unchecked"),
        ("key_down", {"value": "Shift"}, "Tall"),
        ("key_up", {"value": "Shift"}, "Tall"),
        ("wheel", {"delta": [0, 40]}, "Tall"),
        ("resize", {"size": [1200, 800]}, "Tall"),
        ("hover", {"element_index": 5}, "Other"),
        ("scroll_down", {}, "Tall"),
        ("scroll_up", {"element_index": None, "reason": None}, "Tall"),
        ("wait_for", {"value": "form", "timeout_ms": 20_000}, "Tall"),
        ("submit", {"element_index": 1}, "text=Ada&size=Large"),
        ("back", {}, "Tall"),
        ("click", {"element_index": 5}, "Tab 2 (active)"),
        ("switch_tab", {"value": 1}, "Tab 1 (active)"),
        ("close_tab", {"value": 2}, "Tall"),
        ("new_tab", {"url": site.page(HELPERS + PAD, "/pad")}, "Tab 2 (active)"),
        ("click", {"x": 135, "y": 145, "button": "right", "modifiers": ["Shift"]}, "2 at 30,40 with Shift"),
        ("drag", {"x": 115, "y": 125, "via": [{"x": 165, "y": 255}], "to": {"x": 305, "y": 125}}, "round"),
        ("reload", {}, "Pad"),
        ("close_tab", {}, "Tall"),
        ("type", {"element_index": 1, "value": "!"}, '!"'),
        ("snapshot", {}, "Tall"),
        ("export_script", {"format": "playwright-ts"}, "selectOption"),
    ]
    async with mcp_client("--cdp-url", cdp_url, "--upload-folder", tmp_path, "--goal", "tour") as client:
        for tool, arguments, expected in tour:
            result = await client.call_tool(tool, arguments)
            assert not result.is_error and expected in text_of(result), text_of(result)
        (picture,) = (await client.call_tool("screenshot", {"reason": "To see"})).content
    assert base64.b64decode(picture.data).startswith(b"\xff\xd8") and picture.mime_type == "image/jpeg"
    ((run, steps),) = await stored_runs()
    assert (run.goal, run.stop_reason, steps[0].decision.reason) == ("tour", "stopped", "To begin")
    assert statuses(steps) == ["done"] * 28


async def test_a_failure_names_its_cause_and_the_elements(cdp_url, plants, site, tmp_path):
    (private := tmp_path / "private.html").write_text("Private")
    failures = [
        ("click", {"element_index": 9}, "Element index 9 not found"),
        ("click", {"element_index": True}, "element_index: must be a number"),
        ("click", {"index": 1}, "index: Extra inputs"),
        ("click", {}, "Click needs element_index"),
        ("select", {"element_index": 1}, "Select needs value"),
        ("navigate", {"url": private.as_uri()}, "Only http and https"),
        ("navigate", {"url": site.other_origin}, "localhost is not one of the allowed hosts"),
        ("upload", {"element_index": 4, "value": str(private)}, "--upload-folder"),
    ]
    async with mcp_client("--cdp-url", cdp_url, "--allowed-hosts", "127.0.0.1, shop.test") as client:
        for tool, words in (("export_script", "no steps yet"), ("jump", 'There is no tool "jump"')):
            result = await client.call_tool(tool)
            assert result.is_error and words in text_of(result)
        await client.call_tool("navigate", {"url": plants})
        for tool, arguments, cause in failures:
            result = await client.call_tool(tool, arguments)
            assert result.is_error and cause in text_of(result) and index_in(result, "Fern") == 2


async def test_a_long_page_comes_in_bounded_pages_and_can_be_searched(cdp_url, site):
    rows = "".join(
        f"<p>Plant number {n} grows well. <a href=/echo?text={n}>Buy p{n}x</a>" for n in range(1500)
    )
    async with mcp_client("--cdp-url", cdp_url) as client:
        replies = [await client.call_tool("navigate", {"url": site.page(rows)})]
        pages = int(re.search(r"Left out: .* page 1 of (\d+)\. Call snapshot", text_of(replies[0]))[1])
        replies += [await client.call_tool("snapshot", {"page": page}) for page in range(2, pages + 1)]
        found = await client.call_tool("snapshot", {"search": "p1400x"})
        failed = await client.call_tool("click", {"element_index": 9999})
        bought = await client.call_tool("click", {"element_index": index_in(found, "p1400x")})
    assert all(len(text_of(reply)) <= 40_000 for reply in replies) and len(text_of(found)) < 1000
    assert len(text_of(failed)) < 10_000 and "9999 not found" in text_of(failed) and index_in(failed, "p1x")
    everything = "".join(map(text_of, replies))
    assert all(f"number {n} grows" in everything and f'"Buy p{n}x"' in everything for n in range(1500))
    assert "text=1400" in text_of(bought)


async def test_vs_code_gets_replies_that_it_does_not_move_to_a_file(cdp_url, site):
    url = site.page("<meta charset=utf-8>" + "<p>白樺は北の森に育つ <a href=/echo>買う</a>" * 600)
    editor = Implementation(name="Visual Studio Code", version="1")
    async with mcp_client("--cdp-url", cdp_url, client_info=editor) as client:
        replies = [await client.call_tool("navigate", {"url": url}), await client.call_tool("click")]
    assert all(4000 < len(text_of(reply).encode()) <= 8000 for reply in replies)


async def test_a_pause_outlasts_a_clients_time_limit_and_the_step_runs_once(link_server, bench, plants, site):
    async def finished(tool, arguments):
        result = await client.call_tool(tool, arguments)
        while "has not finished yet" in text_of(result):
            result = await client.call_tool("snapshot", {"reason": "To wait"})
        return result

    bench.breakpoints.put(w.Breakpoint(on="element", value="Birch"))
    async with mcp_client("--answer-within", 0.4) as client:
        await finished("navigate", {"url": plants})
        outside = link_server.connections[0].bench
        while "Paused" not in text_of(held := await client.call_tool("click", {"element_index": 1})):
            pass  # The same call again waits for the first.
        assert not held.is_error and "click has not finished yet" in text_of(held)
        other = await client.call_tool("click", {"element_index": 2})
        assert other.is_error and "This click did not run" in text_of(other)
        running = asyncio.ensure_future(outside.run())
        result = await finished("snapshot", {})
        assert not result.is_error and "Your earlier click has ended" in text_of(result)
        assert "chose birch" in text_of(result)
        assert "chose fern" in text_of(await finished("click", {"element_index": 2}))
    await running
    assert (len(site.received("/birch")), len(site.received("/fern"))) == (1, 1)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_held_call_reports_progress_and_never_runs_once_cancelled(
    link_server, bench, plants, site, mode
):
    heard = []

    async def hear(progress, total, message):
        heard.append((progress, message))

    bench.breakpoints.put(w.Breakpoint(on="element", value="Birch"))
    async with mcp_client(mode=mode) as client:
        await client.call_tool("navigate", {"url": plants})
        outside = link_server.connections[0].bench
        calls = [asyncio.ensure_future(client.call_tool("click", {"element_index": 1}, None, hear))]
        await until(lambda: [m for _, m in heard].count("Paused in the WebTools window before step 2") > 1)
        assert [progress for progress, _ in heard] == list(range(1, len(heard) + 1))
        with pytest.raises(MCPError):  # It waits behind the held one, and the client gives up.
            await client.call_tool("click", {"element_index": 1}, 0.2)
        calls[0].cancel()
        await until(lambda: outside.status is Status.DECIDING)
        running = asyncio.ensure_future(outside.run())
        assert "chose fern" in text_of(await client.call_tool("click", {"element_index": 2}))
    await running
    assert not site.received("/birch") and link_server.connections[0].name == "mcp"


async def test_the_server_outlives_a_stop_and_a_window(bench, cdp_url, plants):
    async with mcp_client("--cdp-url", cdp_url) as client:
        async with receiving(bench) as link_server:
            await client.call_tool("navigate", {"url": plants})
            await link_server.connections[0].bench.stop()
            stopped = await client.call_tool("click", {"element_index": 1})
            assert stopped.is_error and "The person stopped this run" in text_of(stopped)
            await client.call_tool("navigate", {"url": plants})
            assert len(link_server.connections) == 2
        lost = await client.call_tool("click", {"element_index": 1})
        assert lost.is_error and "The WebTools window was closed" in text_of(lost)
        assert not (await client.call_tool("navigate", {"url": plants})).is_error


@pytest.mark.parametrize("ending", ["input closes", "input closes in an operation", "SIGTERM"])
async def test_it_writes_only_protocol_and_ends_cleanly(site, tmp_path, ending):
    url, state = site.page("Hello", headers={"Set-Cookie": "who=ada"}), tmp_path / "state.json"
    pipe = subprocess.PIPE
    server = await asyncio.create_subprocess_exec(
        *MCP, "--storage-state", state, stdin=pipe, stdout=pipe, stderr=pipe
    )

    def send(method, number=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params} | ({"id": number} if number else {})
        server.stdin.write(json.dumps(message).encode() + b"\n")

    client = {"name": "pipe", "version": "1"}
    send("initialize", 1, protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
    assert json.loads(await server.stdout.readline())["result"]["serverInfo"]["name"] == "webtools"
    send("notifications/initialized")
    send("tools/call", 2, name="navigate", arguments={"url": url})
    assert "Hello" in json.loads(await server.stdout.readline())["result"]["content"][0]["text"]
    children = psutil.Process(server.pid).children(recursive=True)
    if "operation" in ending:
        send("tools/call", 3, name="navigate", arguments={"url": f"{site.url}/hang"})
        await asyncio.to_thread(site.wait_for, "/hang")
    server.send_signal(signal.SIGTERM) if ending == "SIGTERM" else server.stdin.close()
    rest, complaints = await server.stdout.read(), await server.stderr.read()
    assert (await server.wait(), complaints) == (0, b"")
    assert all(json.loads(line)["jsonrpc"] == "2.0" for line in rest.splitlines())
    await until(lambda: children and not any(map(_is_alive, children)))
    ((run, steps),) = await stored_runs()
    assert run.stop_reason == "stopped" and all(step.outcome for step in steps)
    assert json.loads(state.read_text())["cookies"][0]["name"] == "who"


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    "flags", [["--upload-folder", "nowhere"], ["--max-chars", "5"], ["--allowed-hosts", ","]]
)
def test_a_wrong_flag_is_a_wrong_call(flags):
    result = subprocess.run([*MCP, *flags], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "") and flags[0] in result.stderr


def test_the_configurations_name_a_command_that_serves(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WEBTOOLS_STORE", "sqlite:///runs.db")
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", "browsers")
    monkeypatch.setenv("WEBTOOLS_BROWSER", browser := 'C:\\My "Browsers" 🌲\\chrome')
    servers = [
        json.loads(CLIENTS["cursor"].write())["mcpServers"]["webtools"],
        json.loads(CLIENTS["vscode"].write())["servers"]["webtools"],
        tomllib.loads(CLIENTS["codex"].write())["mcp_servers"]["webtools"],
    ]
    command = shlex.split(CLIENTS["claude_code"].write())
    assert f"WEBTOOLS_BROWSER={browser}" in command and command[2:6] == ["add", "--scope", "user", "webtools"]
    for server in servers:
        assert [server["command"], *server["args"]] == command[-2:]
        assert server["env"]["WEBTOOLS_BROWSER"] == browser
        assert server["env"]["WEBTOOLS_STORE"] == f"sqlite:///{tmp_path}/runs.db"
        assert server["env"]["PLAYWRIGHT_BROWSERS_PATH"] == str(tmp_path / "browsers")
    assert subprocess.run(command[-2:], stdin=subprocess.DEVNULL).returncode == 0
