"""The two ports at which a program reaches the taps and the relay.

Both are on loopback, and demand the token.
"""

import asyncio
import json
import secrets
import uuid
from collections import Counter, defaultdict
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import NamedTuple, Self
from urllib.parse import urlencode

import aiohttp
from aiohttp import web
from yarl import URL

from webtools_gui.browser.launch.remote import accepted_address
from webtools_gui.capture.attribution import Caller
from webtools_gui.capture.reporting.runs import CALLER, ProgramRuns
from webtools_gui.capture.sources.devtools import DevToolsSource
from webtools_gui.capture.sources.devtools_transports import (
    MAX_MESSAGE_BYTES,
    Peer,
    PipePeer,
    SocketPeer,
    accept_socket,
    join,
    relay_socket,
)
from webtools_gui.capture.sources.driver import DriverSource
from webtools_gui.capture.sources.extensions import ExtensionHost
from webtools_gui.capture.sources.page_listener import PageListener
from webtools_gui.capture.sources.sharing import SharedBrowser
from webtools_gui.capture.sources.webdriver import WebDriverSource
from webtools_gui.link.addresses import HOST, is_token
from webtools_gui.link.wire import GREETING_SECONDS, MAX_GREETING_BYTES
from webtools_gui.model_calls.exchanges import MAX_REQUEST_BYTES
from webtools_gui.model_calls.hooks import serve_hook
from webtools_gui.model_calls.recorder import CallRecorder
from webtools_gui.model_calls.relay import Relay, proxy_for
from webtools_gui.model_calls.replaying import Replayer
from webtools_gui.model_calls.sockets import replay_socket
from webtools_gui.waiting import first_of

_OWN = "own"


class _Client(NamedTuple):
    """A DevTools client. Its connections to one browser count as one context."""

    browser: str
    caller: Caller
    address: str = ""
    """That of the browser's socket, if it has one."""


class Gateway:
    """The paths over HTTP are in `_serve`, each after the token. The other port is for the hooks."""

    url: str
    hook_port: int

    def __init__(self, runs: ProgramRuns, upstreams: dict[str, str], replayer: Replayer | None) -> None:
        self.token = secrets.token_hex(16)
        self.browser_url: str | None = None
        """The browser for a client that names none, unless `share_own` has given one."""
        self._tapped: defaultdict[int | None, asyncio.Event] = defaultdict(asyncio.Event)
        """By a browser's port: whether we hear its client."""
        self._runs = runs
        self._upstreams = upstreams
        self.calls = CallRecorder(runs, replayer)
        self._browsers: dict[str, SharedBrowser] = {}
        self._clients: Counter[str] = Counter()
        self._watched: dict[str, str] = {}
        self._pipe_ends: dict[str, asyncio.Future[Peer]] = {}
        self._connections: set[asyncio.Task[None]] = set()
        self._closing = AsyncExitStack()

    async def __aenter__(self) -> Self:
        self._client = await self._closing.enter_async_context(
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0),
                timeout=aiohttp.ClientTimeout(),
                cookie_jar=aiohttp.DummyCookieJar(),
                skip_auto_headers=("User-Agent", "Accept", "Accept-Encoding", "Content-Type"),
            )
        )
        self._relay = Relay(self._client, self._upstreams, self.calls)
        self._webdriver = WebDriverSource(self._client, self._runs, self._watch_at)
        application = web.Application(client_max_size=MAX_REQUEST_BYTES)
        application.router.add_route("*", "/{rest:.*}", self._serve)
        runner = web.AppRunner(application, handler_cancellation=True, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        self._closing.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, HOST, 0).start()
        self.url = f"http://{HOST}:{runner.addresses[0][1]}/{self.token}"
        hooks = await asyncio.start_server(self._accept, HOST, 0, limit=MAX_MESSAGE_BYTES)
        self._closing.callback(hooks.close)
        self.hook_port = hooks.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._connections:
            task.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)
        await self._closing.aclose()

    @property
    def socket_url(self) -> str:
        return self.url.replace("http", "ws", 1)

    async def share_own(self, browser: Peer) -> None:
        """Give every client a seat in a browser of ours, until that has gone."""
        self._browsers[_OWN] = shared = SharedBrowser(browser)
        await shared.run()

    async def _serve(self, request: web.Request) -> web.StreamResponse:
        _, token, door, rest = [*request.rel_url.raw_path.split("/", 3), "", "", ""][:4]
        # No program of ours is a web page, and every page names its origin.
        if not is_token(token, self.token) or (door != "devtools" and "Origin" in request.headers):
            raise web.HTTPForbidden(text="This port belongs to `webtools debug`, and needs its token")
        caller = tuple(request.query.getall("caller", ()))
        if door == "models":
            name = rest.partition("/")[0]
            return await self._relay.serve(request, name, request.raw_path.partition(f"/models/{name}")[2])
        if door == "replies":
            return await self.calls.serve(request, rest)
        if door == "sockets":
            return await replay_socket(self.calls, request, request.query.get("path", ""))
        if door == "webdriver":
            return await self._webdriver.serve(request, URL(request.query.get("to", "")), caller)
        if door == "json" and rest.strip("/") == "version":
            return web.json_response({"webSocketDebuggerUrl": f"{self.socket_url}/devtools"})
        if door == "devtools" and "/devtools/page/" in request.query.get("to", ""):
            return await self._serve_page(request, URL(request.query["to"], encoded=True), caller)
        if door == "devtools" and (url := request.query.get("to") or self.browser_url):
            name, is_tapped = request.query.get("name") or uuid.uuid4().hex, "name" not in request.query
            client = _Client(URL(url).authority, caller, url) if is_tapped else None
            socket = await self._socket_at(URL(url, encoded=True))
            self._tapped[socket.port].set()
            return await relay_socket(
                self._client, request, socket, lambda a, b: self._share(name, a, b, client)
            )
        watched, _, viewer = rest.partition("/")
        if shared := self._browsers.get({"devtools": _OWN, "watch": watched}.get(door, "")):
            with suppress(ConnectionError):
                return await self._seat(request, shared, viewer if door == "watch" else None)
        raise web.HTTPNotFound

    async def _serve_page(self, request: web.Request, url: URL, caller: Caller) -> web.StreamResponse:
        """A page's own socket cannot be shared, so its browser is watched through another."""
        watch_url = await self._watch_at(str(url.origin().with_scheme("http")))

        async def follow(program: Peer, page: Peer) -> None:
            find_reporter = partial(self._runs.reporter_for, url.authority, caller)
            await DevToolsSource(program, page, find_reporter, watch_url, url.name).run()
            await self._runs.finish(watch_url)

        return await relay_socket(self._client, request, url, follow)

    async def listen_to_pages(self, port: int, caller: Caller) -> None:
        """Hear a browser's input in its pages, until it closes or its client turns out to be tapped."""
        address = f"{HOST}:{port}"
        if (is_tapped := self._tapped[port]).is_set():
            return
        with suppress(web.HTTPException, aiohttp.ClientError, OSError):
            watch_url = await self._connect(f"http://{address}")
            seat = await self._browsers[watch_url.rpartition("/")[2]].another_seat(only_looks=False)
            listener = PageListener(seat, partial(self._runs.reporter_for, address, caller), watch_url)
            await first_of(listener.run(), is_tapped.wait())
            await seat.close()
            if not is_tapped.is_set():
                self._runs.context_closed(address)

    async def _watch_at(self, address: str) -> str:
        """Connect to a browser whose client is tapped in another way, and return where it is watched."""
        self._tapped[URL(address).port].set()
        return await self._connect(address)

    async def _connect(self, address: str) -> str:
        if (name := self._watched.get(address)) and not self._browsers[name].has_ended:
            return f"{self.socket_url}/watch/{name}"
        socket = await self._client.ws_connect(
            await self._socket_at(URL(address)), max_msg_size=MAX_MESSAGE_BYTES
        )
        self._closing.push_async_callback(socket.close)
        self._browsers[name := uuid.uuid4().hex] = shared = SharedBrowser(SocketPeer(socket))
        self._watched[address] = name
        self._connections.add(task := asyncio.ensure_future(shared.run()))
        task.add_done_callback(self._connections.discard)
        return f"{self.socket_url}/watch/{name}"

    async def _socket_at(self, url: URL) -> URL:
        url = URL(await accepted_address(str(url)), encoded=True)
        if url.scheme.startswith("ws"):
            return url
        try:
            async with self._client.get(url / "json/version", proxy=proxy_for(url)) as reply:
                return URL((await reply.json())["webSocketDebuggerUrl"])
        except (aiohttp.ClientError, KeyError) as error:
            raise web.HTTPBadGateway(text=f"No browser answers at {url}: {error}") from None

    async def _seat(
        self, request: web.Request, shared: SharedBrowser, viewer: str | None
    ) -> web.StreamResponse:
        """Serve our watcher or, with no `viewer`, a program."""
        seat = await shared.another_seat(only_looks=viewer is not None, viewer=viewer or "")
        try:
            client = SocketPeer(socket := await accept_socket(request))
            await (self._tap(_OWN, client, seat, _Client(_OWN, ())) if viewer is None else join(client, seat))
        finally:
            await seat.close()
        return socket

    def _show_context(self, name: str, viewer: str, context: str) -> str:
        """Return the address at which one run watches a browser that others may use too."""
        if context and (shared := self._browsers.get(name)):
            shared.show(viewer, context)
        return f"{self.socket_url}/watch/{name}/{viewer}"

    async def _share(self, name: str, program: Peer, browser: Peer, client: _Client | None) -> None:
        """A Playwright client is not given, and its connection is not tapped, since its driver tells more."""
        self._browsers[name] = shared = SharedBrowser(browser)
        routing, watch_url = asyncio.ensure_future(shared.run()), f"{self.socket_url}/watch/{name}"
        try:
            if client and client.address:
                query = urlencode({"to": client.address, "caller": client.caller}, doseq=True)
                host = ExtensionHost(
                    shared, client.address, f"{self.socket_url}/devtools?{query}", self.calls
                )
                CALLER.set(client.caller)
                try:
                    await self._tap(name, program, host, client)
                finally:
                    await host.close()
            elif client:
                await self._tap(name, program, shared.first_seat, client)
            else:
                self._runs.watch(watch_url)
                await join(program, shared.first_seat)
            await first_of(self._runs.finish(watch_url), asyncio.shield(routing))
        finally:
            routing.cancel()
            del self._browsers[name]
            await browser.close()

    async def _tap(self, name: str, program: Peer, browser: Peer, client: _Client) -> None:
        find_reporter = partial(self._runs.reporter_for, client.browser, client.caller)
        self._clients[client.browser] += 1
        try:
            await DevToolsSource(program, browser, find_reporter, f"{self.socket_url}/watch/{name}").run()
        finally:
            self._clients[client.browser] -= 1
            if not self._clients[client.browser]:
                self._runs.context_closed(client.browser)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.ensure_future(self._serve_hook(reader, writer))
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _serve_hook(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """A model call, a driver's calls, or one end of the pipe to a browser that was launched."""
        try:
            hello = json.loads(
                await asyncio.wait_for(reader.readexactly(MAX_GREETING_BYTES), GREETING_SECONDS)
            )
            if not is_token(hello["token"], self.token):
                return
        except (OSError, EOFError, ValueError, LookupError, TypeError):
            return
        if hello["role"] == "model":
            CALLER.set(tuple(hello["caller"]))
            await serve_hook(self.calls, reader, writer, f"{self.url}/replies")
            return
        peer = PipePeer(reader, writer)
        if hello["role"] == "driver":
            await DriverSource(peer, self._runs, self._show_context).run()
            return
        browser = self._pipe_ends.setdefault(hello["name"], asyncio.get_running_loop().create_future())
        if hello["role"] == "browser":
            browser.set_result(peer)
            await writer.wait_closed()
        else:
            client = _Client(hello["name"], tuple(hello["caller"])) if hello["is_tapped"] else None
            await self._share(hello["name"], peer, await browser, client)
            del self._pipe_ends[hello["name"]]
