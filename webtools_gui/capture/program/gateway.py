"""The two ports at which a program reaches the taps and the relay.

Both are on loopback, and demand the token.
"""

import asyncio
import json
import secrets
import uuid
from contextlib import AsyncExitStack, suppress
from typing import Self

import aiohttp
from aiohttp import web
from yarl import URL

from webtools_gui.browser.launch.remote import accepted_address
from webtools_gui.capture.reporting.reporter import Reporter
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


class Gateway:
    """The paths over HTTP are in `_serve`, each after the token. The other port is for the hooks."""

    url: str
    hook_port: int

    def __init__(self, reporter: Reporter, upstreams: dict[str, str], replayer: Replayer | None) -> None:
        self.token = secrets.token_hex(16)
        self.browser_url: str | None = None
        """The browser for a client that names none, unless `share_own` has given one."""
        self._reporter = reporter
        self._upstreams = upstreams
        self.calls = CallRecorder(reporter, replayer)
        self._browsers: dict[str, SharedBrowser] = {}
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
        self._webdriver = WebDriverSource(self._client, self._reporter, self._watch_at)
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
        if door == "models":
            name = rest.partition("/")[0]
            return await self._relay.serve(request, name, request.raw_path.partition(f"/models/{name}")[2])
        if door == "replies":
            return await self.calls.serve(request, rest)
        if door == "sockets":
            return await replay_socket(self.calls, request, request.query.get("path", ""))
        if door == "webdriver":
            return await self._webdriver.serve(request, URL(request.query.get("to", "")))
        if door == "json" and rest.strip("/") == "version":
            return web.json_response({"webSocketDebuggerUrl": f"{self.socket_url}/devtools"})
        if door == "devtools" and "/devtools/page/" in request.query.get("to", ""):
            return await self._serve_page(request, URL(request.query["to"], encoded=True))
        if door == "devtools" and (url := request.query.get("to") or self.browser_url):
            name, is_tapped = request.query.get("name") or uuid.uuid4().hex, "name" not in request.query
            return await relay_socket(
                self._client,
                request,
                await self._socket_at(URL(url, encoded=True)),
                lambda a, b: self._share(name, a, b, is_tapped),
            )
        if shared := self._browsers.get({"devtools": _OWN, "watch": rest}.get(door, "")):
            with suppress(ConnectionError):
                return await self._seat(request, shared, is_watcher=door == "watch")
        raise web.HTTPNotFound

    async def _serve_page(self, request: web.Request, url: URL) -> web.StreamResponse:
        """A page's own socket cannot be shared, so its browser is watched through another."""
        watch_url = await self._watch_at(str(url.origin().with_scheme("http")))

        async def follow(program: Peer, page: Peer) -> None:
            await DevToolsSource(program, page, self._reporter, watch_url, url.name).run()
            await self._reporter.finish()

        return await relay_socket(self._client, request, url, follow)

    async def _watch_at(self, address: str) -> str:
        """Connect to a browser that the program drives in another way, and return where it is watched."""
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
        self._reporter.watch(url := f"{self.socket_url}/watch/{name}")
        return url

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
        self, request: web.Request, shared: SharedBrowser, *, is_watcher: bool
    ) -> web.StreamResponse:
        seat = await shared.another_seat(only_looks=is_watcher)
        try:
            client = SocketPeer(socket := await accept_socket(request))
            await (join(client, seat) if is_watcher else self._tap(_OWN, client, seat))
        finally:
            await seat.close()
        return socket

    async def _share(self, name: str, program: Peer, browser: Peer, is_tapped: bool) -> None:
        """A Playwright client's connection is not tapped, since its driver tells more."""
        self._browsers[name] = shared = SharedBrowser(browser)
        routing = asyncio.ensure_future(shared.run())
        try:
            if is_tapped:
                await self._tap(name, program, shared.first_seat)
            else:
                self._reporter.watch(f"{self.socket_url}/watch/{name}")
                await join(program, shared.first_seat)
            await first_of(self._reporter.finish(), asyncio.shield(routing))
        finally:
            routing.cancel()
            del self._browsers[name]
            await browser.close()

    async def _tap(self, name: str, program: Peer, browser: Peer) -> None:
        await DevToolsSource(program, browser, self._reporter, f"{self.socket_url}/watch/{name}").run()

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
            await serve_hook(self.calls, reader, writer, f"{self.url}/replies")
            return
        peer = PipePeer(reader, writer)
        if hello["role"] == "driver":
            await DriverSource(peer, self._reporter, f"{self.socket_url}/watch/").run()
            return
        browser = self._pipe_ends.setdefault(hello["name"], asyncio.get_running_loop().create_future())
        if hello["role"] == "browser":
            browser.set_result(peer)
            await writer.wait_closed()
        else:
            await self._share(hello["name"], peer, await browser, hello["is_tapped"])
            del self._pipe_ends[hello["name"]]
