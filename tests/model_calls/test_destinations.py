"""A program's environment, addresses, proxies and certificates are what they are without us."""

import asyncio
import json
import os
import sys
from unittest.mock import AsyncMock

import pytest

from tests.support.programs import KEY, PLAYWRIGHT, SDKS, SDKS_PYTHON
from tests.support.provider import Provider
from webtools_gui.capture.program.environment import with_dotenv
from webtools_gui.cli.common import opened_run
from webtools_gui.model.replay import ReplayPlan
from webtools_gui.model_calls.recorded_run import load_calls

PYTHON = """\
    import json, os, sys, httpx, openai
    ask = dict(model="gpt-4.1", messages=[{"role": "user", "content": "say:hi " + "x" * int(os.environ.get("PAD", 0))}])
    proxied = {"http_client": openai.DefaultHttpxClient(proxy=os.environ["VIA"])} if "VIA" in os.environ else {}
    print(openai.OpenAI(base_url=os.environ["PROVIDER"], **proxied).chat.completions.create(**ask).choices[0].message.content)
"""
NODE = """\
    import OpenAI from 'openai';
    import { ProxyAgent, fetch } from 'undici';
    const proxied = process.env.VIA ? { fetch, fetchOptions: { dispatcher: new ProxyAgent(process.env.VIA) } } : {};
    const messages = [{ role: 'user', content: 'say:hi' }];
    const reply = await new OpenAI({ baseURL: process.env.PROVIDER, ...proxied }).chat.completions.create({ model: 'gpt-4.1', messages });
    console.log(reply.choices[0].message.content);
"""


async def test_only_the_variables_that_load_the_hooks_are_added(programs):
    programs.env |= {"HTTPS_PROXY": "http://127.0.0.1:9", "GEMINI_API_KEY": "made-up-key"}
    command = programs.python("import json, os; print(json.dumps(dict(os.environ)))")
    await programs.run(command)
    for flags in ([], ["--replay", "run1"], ["--replay", "run1", "--until", "1"]):
        seen = json.loads((await programs.run(command, *flags)).stdout)
        changed = {name for name, _ in seen.items() ^ (os.environ | programs.env).items()}
        assert changed <= {"PYTHONPATH", "NODE_OPTIONS", "WEBTOOLS_TAP", "LC_CTYPE", "COLUMNS", "LINES"}


@pytest.mark.parametrize("language", ["python", "node"])
async def test_a_proxy_gets_a_tunnel_and_the_programs_own_certificate_holds(programs, language, certificate):
    (certificate, key), seen = certificate, bytearray()

    async def copy(reader, writer):
        while data := await reader.read(65536):
            seen.extend(data)
            writer.write(data)
        writer.close()

    async def tunnel(reader, writer):
        seen.extend(await reader.readuntil(b"\r\n\r\n"))
        far = await asyncio.open_connection("127.0.0.1", provider.url.rpartition(":")[2])
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(copy(reader, far[1]), copy(far[0], writer), return_exceptions=True)

    (programs.folder / "node_modules").unlink()
    (programs.folder / "node_modules").symlink_to(SDKS / "node_modules")
    (programs.folder / ".netrc").write_text("default login nobody password nothing\n")
    command = programs.node(NODE) if language == "node" else [SDKS_PYTHON, programs.write("agent.py", PYTHON)]
    async with (
        Provider(tls=(certificate, key)) as provider,
        await asyncio.start_server(tunnel, "127.0.0.1") as proxy,
    ):
        ended = await programs.run(
            command,
            PROVIDER=provider.url,
            VIA=f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}",
            NETRC=str(programs.folder / ".netrc"),
            **{"NODE_EXTRA_CA_CERTS" if language == "node" else "SSL_CERT_FILE": str(certificate)},
        )
    (call,) = await ended.view.calls(await ended.view.step(1))
    assert (ended.stdout, call.answer, provider.requests[0][2].get("Authorization", f"Bearer {KEY}")) == (
        "re:hi\n",
        "re:hi",
        f"Bearer {KEY}",
    )
    assert seen.startswith(b"CONNECT 127.0.0.1:") and KEY.encode() not in seen


async def test_a_large_request_is_recorded_and_a_replay_buys_nothing(programs, provider):
    command = [SDKS_PYTHON, programs.write("agent.py", PYTHON)]
    ended = await programs.run(command, PROVIDER=provider.url, PAD=str(26 * 2**20))
    (call,) = await ended.view.calls(await ended.view.step(1))
    assert (ended.stdout, call.request.encode()) == ("re:hi\n", provider.requests[0][3])

    await programs.run([sys.executable, "-c", "print('no call')"])
    refused = await programs.run(command, "--replay", "run2", PROVIDER=provider.url)
    assert (refused.status, len(provider.requests)) == (1, 1)
    assert "diverged at step 1: the recorded run has no reply to this call" in refused.stderr


async def test_the_relay_serves_another_language_at_an_address_that_was_named(programs, provider):
    asked = json.dumps({"model": "m", "messages": [{"role": "user", "content": "say:hi"}]})
    script = (
        f"""curl -s --data '{asked}' "$OPENAI_BASE_URL/chat/completions"; echo "<$ANTHROPIC_BASE_URL>" """
    )
    unnamed = await programs.run(["sh", "-c", script], "--relay", OPENAI_BASE_URL="", ANTHROPIC_BASE_URL="")
    assert (unnamed.status, "--relay has no address" in unnamed.stderr) == (1, True)

    ended = await programs.run(
        ["sh", "-c", script], "--relay", OPENAI_BASE_URL=provider.url, ANTHROPIC_BASE_URL=""
    )
    (call,) = await ended.view.calls(await ended.view.step(1))
    assert (call.answer, "re:hi" in ended.stdout, ended.stdout.endswith("<>\n")) == ("re:hi", True, True)
    again = await programs.run(["sh", "-c", script], "--relay", "--replay", "run2")
    assert ("re:hi" in again.stdout, len(provider.requests)) == (True, 1)


async def test_a_child_with_an_environment_of_its_own_is_recorded(programs, provider):
    programs.write("child.py", PYTHON)
    own = {"PROVIDER": provider.url, "OPENAI_API_KEY": KEY}
    ended = await programs.run(
        programs.python(f"import subprocess; subprocess.run([{SDKS_PYTHON!r}, 'child.py'], env={own})")
    )
    assert [call.answer for call in await ended.view.calls(await ended.view.step(1))] == ["re:hi"]


async def test_a_secret_that_is_learnt_late_leaves_the_shared_pieces_of_earlier_calls(programs, model):
    source = """\
        from openai import OpenAI
        messages = []
        for turn in range(3):
            messages.append({"role": "user", "content": "zebra" + "77 opens it\\n" + f"line {turn}\\n" * 900})
            OpenAI().chat.completions.create(model="gpt-4.1", messages=messages)
            page.fill("#password" if turn == 2 else "#name", "zebra" + "77" if turn == 2 else "Ada")
    """
    flags = "--store", f"file://{programs.folder}/runs", "--record", "out.webtools"
    assert (await programs.run(programs.python(PLAYWRIGHT, source), *flags)).status == 0
    assert not [path for path in (programs.folder / "runs").rglob("*.*") if b"zebra77" in path.read_bytes()]
    async with opened_run(str(programs.folder / "out.webtools"), None) as view:
        calls = [call for step in await view.steps() for call in await view.calls(step)]
    assert [call.request.count("{{secret:PASSWORD}} opens it") for call in calls] == [1, 2, 3]


def test_a_key_beside_the_script_is_known_so_that_no_stand_in_outranks_it(tmp_path, monkeypatch):
    (tmp_path / "agents").mkdir()
    (tmp_path / "agents" / "agent.py").touch()
    (tmp_path / "agents" / ".env").write_text('\ufeffexport OPENAI_API_KEY="own"\r\nOTHER=ignored\r\n')
    monkeypatch.chdir(tmp_path)
    known = with_dotenv({"OTHER": "set"}, ["python", "agents/agent.py", "a goal " * 900])
    assert known == {"OPENAI_API_KEY": "own", "OTHER": "set"}


@pytest.mark.parametrize(("encoding", "key"), [("cp1252", "own"), ("utf-16", None)])
def test_a_dotenv_in_another_encoding_is_read_as_node_reads_it(tmp_path, monkeypatch, encoding, key):
    (tmp_path / ".env").write_text("# Clé\nOPENAI_API_KEY=own\n", encoding)
    monkeypatch.chdir(tmp_path)
    assert with_dotenv({}, ["node", "agent.js"]).get("OPENAI_API_KEY") == key


async def test_a_replay_loads_each_piece_of_a_history_once(programs, provider, monkeypatch):
    source = """\
        import json, os, urllib.request
        messages = []
        for turn in range(3):
            messages.append({"role": "user", "content": "say:hi\\n" + f"line {turn}\\n" * 900})
            asked = json.dumps({"model": "m", "messages": messages}).encode()
            urllib.request.urlopen(os.environ["PROVIDER"] + "/chat/completions", asked).read()
    """
    view = (await programs.run(programs.python(source), PROVIDER=provider.url)).view
    monkeypatch.setattr(view.reader, "load_blob", load := AsyncMock(wraps=view.reader.load_blob))
    assert len(await load_calls(view, ReplayPlan())) == 3
    assert len({each.args for each in load.call_args_list}) == load.call_count > 3
