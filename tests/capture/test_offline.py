"""A page that leans on all that a site can do runs again, scripts and all, with that site gone."""

import asyncio
import json
import os
import zipfile
import zlib
from types import SimpleNamespace

import pytest
from aiohttp import web

from tests.support.programs import DEBUG, PLAYWRIGHT

SESSION, TOKEN, PASSWORD = "9f8e7d6c5b4a39281706f5e4d3c2b1a0", "tk8Zq1Lw0Xv7Pn3Rt5Yb2Md6", "hunter2-Zq"
APP = """<title>Notes</title><link rel=stylesheet href=/style.css><h1>Notes é</h1><ul></ul><iframe></iframe>
<button onclick="save()">Save</button> <a href=/elsewhere>Elsewhere</a><script>
const list = document.querySelector('ul'), item = (id, textContent) => Object.assign(document.createElement('li'), { id, textContent });
const say = (name, value) => list.append(...[...list.children, item(name, value)].sort((a, b) => a.id.localeCompare(b.id)));
const text = (url, options) => fetch(url, options).then((reply) => reply.text());
say('random', Math.random());
say('clock', Math.floor(Date.now() / 1000));
say('colour', getComputedStyle(document.querySelector('h1')).color);
say('cookies', document.cookie.replace(/csrf=\\w+/, 'csrf').split('; ').sort());
say('stored', localStorage.greeting);
text(`/note?nonce=${crypto.randomUUID()}&at=${new Date().toISOString()}`).then((note) => say('before', note));
fetch('/broken').catch(() => say('broken', 'failed'));
text('/never').then(() => say('never', 'answered'), () => say('never', 'failed'));
text('/routed').then((answer) => say('routed', answer));
new Worker('/worker.js').onmessage = ({ data }) => say('worker', data);
document.querySelector('iframe').src = location.origin.replace('127.0.0.1', 'localhost') + '/frame';
addEventListener('message', ({ data }) => say('frame', data));
navigator.serviceWorker.register('/service.js');
navigator.serviceWorker.oncontrollerchange = () => text('/served').then((answer) => say('served', answer));
new EventSource('/events').onmessage = ({ data }) => say(data, data);
const socket = new WebSocket('/socket'), id = crypto.randomUUID();
socket.onopen = () => socket.send(JSON.stringify({ id }));
socket.onmessage = ({ data }) => say('socket', JSON.parse(data).id === id);
async function save() {
  const { access_token } = JSON.parse(await text('/token'));
  const requestId = crypto.randomUUID(), headers = { Authorization: `Bearer ${access_token}` };
  const reply = JSON.parse(await text('/note', { method: 'PUT', headers, body: JSON.stringify({ requestId, note: 'new' }) }));
  say('after', `${reply.requestId === requestId} ${await text(`/note?nonce=${crypto.randomUUID()}&at=${new Date().toISOString()}`)}`);
}
</script>"""
FILES = {
    "/": "<form method=post action=/login><input name=password type=password><button>Log in</button></form>",
    "/app": APP,
    "/frame": "<script>fetch('/word').then((reply) => reply.text()).then((word) => parent.postMessage(word, '*'))</script>",
    "/word": "from the site",
    "/style.css": "h1 { color: rgb(1, 2, 3) }",
    "/worker.js": "new WebSocket('/socket'); fetch('/word').then((reply) => reply.text()).then((word) => postMessage(word))",
    "/service.js": """onactivate = (event) => event.waitUntil(clients.claim());
        onfetch = (event) => void (event.request.url.endsWith('/served') && event.respondWith(fetch('/word')));""",
    "/token": json.dumps({"access_token": TOKEN}),
}
SOURCE = """\
    import json, os
    from playwright.sync_api import sync_playwright
    url, saved = os.environ["URL"], os.environ.get("SAVED")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ["BROWSER"])
        page = browser.new_context(storage_state=saved and json.loads(saved)).new_page()
        page.route("**/routed", lambda route: route.fulfill(body="by the program"))
        page.goto(url)
        page.fill("input", os.environ["APP_PASSWORD"])
        page.click("button")
        for name in "before broken routed worker frame served first socket".split():
            page.wait_for_selector("#" + name, state="attached")
        page.click("text=Save")
        for name in ("after", "second"):
            page.wait_for_selector("#" + name)
        print(json.dumps(page.eval_on_selector_all("li", "all => Object.fromEntries(all.map(li => [li.id, li.textContent]))")))
        if "LEAVES" in os.environ:
            page.click("text=Elsewhere")
            page.wait_for_selector("#there")
"""


@pytest.fixture
async def notes():
    state, saved = SimpleNamespace(note="old", requests=[]), asyncio.Event()

    async def serve(request):
        state.requests.append(path := request.path)
        if path in FILES:
            kind = {"css": "text/css", "js": "text/javascript"}.get(path.rpartition(".")[2], "text/html")
            return web.Response(text=FILES[path], content_type=kind, charset="latin-1")
        if path == "/login":
            (response := web.Response(status=303, headers={"Location": "/app"})).set_cookie(
                "session", SESSION, httponly=True
            )
            response.set_cookie("csrf", SESSION[::-1])
            return response
        if path == "/note" and request.method == "PUT":
            state.note = (sent := await request.json())["note"]
            saved.set()
            return web.json_response({"requestId": sent["requestId"]})
        if path == "/socket":
            await (socket := web.WebSocketResponse()).prepare(request)
            async for message in socket:
                await socket.send_str(message.data)
            return socket
        if path == "/events":
            await (response := web.StreamResponse(headers={"Content-Type": "text/event-stream"})).prepare(
                request
            )
            await response.write(b"data: first\n\n")
            await saved.wait()
            await response.write(b"data: second\n\n")
        if path == "/broken":
            request.transport.abort()
        if path in ("/events", "/never"):
            await asyncio.Event().wait()
        return web.Response(text=state.note)

    await (
        runner := web.ServerRunner(web.Server(serve, handler_cancellation=True), shutdown_timeout=0.1)
    ).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    state.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    yield state
    await runner.cleanup()


async def test_a_page_ends_as_it_did_with_no_site_and_no_login(programs, notes):
    saved = {
        "cookies": [{"name": "theme", "value": "dark", "url": notes.url}],
        "origins": [{"origin": notes.url, "localStorage": [{"name": "greeting", "value": "hello"}]}],
    }
    command, env = programs.python(SOURCE), {"URL": notes.url, "APP_PASSWORD": PASSWORD}
    ended = await programs.run(
        command, "--record", "run.webtools", "--with-site", SAVED=json.dumps(saved), **env
    )
    seen = json.loads(ended.stdout)
    assert (seen["before"], seen["after"], seen["cookies"], seen["stored"]) == (
        "old",
        "true new",
        "csrf,theme=dark",
        "hello",
    )
    assert notes.url.removeprefix("http://") in ended.stderr and "never" not in seen

    with zipfile.ZipFile(programs.folder / "run.webtools") as file:
        entries = [file.read(name) for name in file.namelist()]
    held = b"".join(zlib.decompress(each) if each.startswith(b"x\x9c") else each for each in entries)
    assert b"from the site" in held
    assert not [each for each in (SESSION, SESSION[::-1], TOKEN, PASSWORD) if each.encode() in held]

    notes.requests.clear()
    env["APP_PASSWORD"] = "not-the-Real-1"
    again = await programs.run(command, "--replay", "run.webtools", "--offline", **env)
    seen_again = json.loads(again.stdout)
    assert abs(int(seen_again.pop("clock")) - int(seen.pop("clock"))) <= 1
    assert (seen_again, notes.requests, again.status) == (seen, [], 0)
    assert "the same as recorded" in again.stderr
    notices = [each for step in await again.view.steps() for each in step.outcome.notices]
    assert any("PUT" in each and "other ids or times" in each for each in notices)
    assert not [each for each in notices if "no answer" in each or "lacks" in each]

    left = await programs.run(command, "--replay", "run1", "--offline", "--live-model", LEAVES="1", **env)
    assert left.status and "left the recorded pages" in left.stderr and "/elsewhere" in left.stderr
    assert notes.requests == []


async def test_a_batch_runs_on_a_recorded_site(programs, site):
    command = programs.python(PLAYWRIGHT, "page.click('#send'); print(page.title()); browser.close()")
    await programs.run(command, "--record", "run.webtools", "--with-site")
    site.requests.clear()
    task = f'name = "order"\ncommand = {json.dumps(command)}\noffline = "run.webtools"'
    tasks = programs.write("tasks.toml", f'[[task]]\n{task}\nexpect = {{ output = "Thanks" }}')
    process = await asyncio.create_subprocess_exec(
        *DEBUG[:-1], "batch", tasks, "--times", "1", cwd=programs.folder, env=os.environ | programs.env
    )
    assert (await process.wait(), site.requests) == (0, [])


async def test_a_recording_has_no_site_unless_it_is_asked_for(programs):
    command = programs.python(PLAYWRIGHT, "browser.close()")
    await programs.run(command, "--record", "run.webtools")
    refused = await programs.run(command, "--replay", "run.webtools", "--offline")
    assert refused.status and "--with-site" in refused.stderr
