"""Node's `fetch` and undici give a program what they give it without us."""

import asyncio
import os

from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.support.programs import SDKS, SDKS_PYTHON

PROGRAM = """\
    import { Pool } from 'undici';
    const [site, path] = [process.env.SITE, '/v1/chat/completions'];
    const ask = (content) => ({ method: 'POST', body: JSON.stringify({ model: 'm', messages: [{ role: 'user', content }] }) });
    const show = async (reply) => console.log(reply.status, reply.ok, reply.url, reply.type, await reply.text());
    await show((await fetch(`${site}/200${path}`, ask('clone'))).clone());
    await show(await fetch(`${site}/204${path}`, ask('empty')));
    await show(await fetch(`${site}/999/messages`, { method: 'POST', body: '{}' }));
    await fetch(path, ask('relative')).catch((error) => console.log(error.message));
    const reader = (await fetch(`${site}/200${path}`, ask('bytes'))).body.getReader({ mode: 'byob' });
    let size = 0;
    for (let read; !(read = await reader.read(new Uint8Array(4))).done; ) size += read.value.length;
    console.log(size, await (await new Pool(site).request({ path: `/200${path}`, ...ask('pool') })).body.text());
"""
REDIRECTED = """\
    import os, requests
    asked = {"model": "m", "messages": [{"role": "user", "content": "moved"}]}
    print(requests.post(os.environ["SITE"] + "/307/chat/completions", json=asked).json())
"""


async def answer(request):
    status = int(request.match_info["status"])
    headers = {"Location": "/200/chat/completions"} if status == 307 else {}
    return web.json_response({"choices": []}, status=status, headers=headers)


def server():
    app = web.Application()
    app.router.add_post("/{status}/{rest:.*}", answer)
    return TestServer(app)


async def test_a_response_is_as_it_is_without_us_when_recorded_and_replayed(programs):
    (programs.folder / "node_modules").unlink()
    (programs.folder / "node_modules").symlink_to(SDKS / "node_modules")
    command = programs.node(PROGRAM)
    async with server() as running:
        site = f"http://127.0.0.1:{running.port}"
        plain = await asyncio.create_subprocess_exec(
            *command, cwd=programs.folder, env=os.environ | {"SITE": site}, stdout=asyncio.subprocess.PIPE
        )
        expected = (await plain.communicate())[0].decode()
        recorded = await programs.run(command, SITE=site)
        replayed = await programs.run(command, "--replay", "run1", SITE=site)
    assert (recorded.status, recorded.stdout, replayed.stdout) == (0, expected, expected)
    calls = await recorded.view.calls(await recorded.view.step(1))
    assert [call.url.startswith(site) for call in calls] == [True] * 4


async def test_a_redirected_call_is_replayed(programs):
    command = [SDKS_PYTHON, programs.write("agent.py", REDIRECTED)]
    async with server() as running:
        site = f"http://127.0.0.1:{running.port}"
        await programs.run(command, SITE=site)
    replayed = await programs.run(command, "--replay", "run1", SITE=site)
    assert (replayed.stdout, "diverged" in replayed.stderr) == ("{'choices': []}\n", False)
