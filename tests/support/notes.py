"""An application that leans on all that a site can do."""

import asyncio
import json
import zipfile
import zlib
from types import SimpleNamespace

import pytest
from aiohttp import web

SESSION, TOKEN, PASSWORD = "9f8e7d6c5b4a39281706f5e4d3c2b1a0", "tk8Zq1Lw0Xv7Pn3Rt5Yb2Md6", "hunter2-Zq"
APP = """<title>Notes</title><link rel=stylesheet href=/style.css><h1>Notes é</h1><ul></ul><iframe></iframe>
<button onclick="save()">Save</button> <a href=/elsewhere>Elsewhere</a><script>
const list = document.querySelector('ul'), item = (id, textContent) => Object.assign(document.createElement('li'), { id, textContent });
const say = (name, value) => list.append(...[...list.children, item(name, value)].sort((a, b) => a.id.localeCompare(b.id)));
const text = (url, options) => fetch(url, options).then((reply) => reply.text());
for (let n = crypto.getRandomValues(new Uint8Array(1))[0]; n--; ) Math.random();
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
let isSent = false;
socket.onmessage = ({ data }) => (data === 'saved' ? say('pushed', isSent) : say('socket', JSON.parse(data).id === id));
async function save() {
  const { access_token } = JSON.parse(await text('/token'));
  isSent = true;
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
            await socket.send_str(await socket.receive_str())
            await saved.wait()
            await socket.send_str("saved")
            await socket.receive()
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


def all_bytes_of(recording):
    with zipfile.ZipFile(recording) as file:
        entries = [file.read(name) for name in file.namelist()]
    return b"".join(zlib.decompress(each) if each.startswith(b"x\x9c") else each for each in entries)
