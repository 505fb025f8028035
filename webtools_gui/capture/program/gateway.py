"""The two ports at which a program reaches the taps and the relay.

Both are on loopback, and demand the token.
"""

import asyncio
import json
import secrets
from contextlib import AsyncExitStack
from typing import Self

import aiohttp
from aiohttp import web
from yarl import URL

from webtools_gui.browser.devtools_client import Peer
from webtools_gui.browser.site.answering import OfflineSite
from webtools_gui.browser.site.recording import SiteLog
from webtools_gui.capture.program.browser_connections import BrowserConnections
from webtools_gui.capture.reporting.runs import CALLER, ProgramRuns
from webtools_gui.capture.sources.devtools_transports import (
    MAX_MESSAGE_BYTES,
    PipePeer,
)
from webtools_gui.capture.sources.driver import DriverSource
from webtools_gui.capture.sources.webdriver import WebDriverSource
from webtools_gui.link.addresses import HOST, is_token
from webtools_gui.link.wire import GREETING_SECONDS, MAX_GREETING_BYTES
from webtools_gui.model_calls.exchanges import MAX_REQUEST_BYTES
from webtools_gui.model_calls.hooks import serve_hook
from webtools_gui.model_calls.recorder import CallRecorder
from webtools_gui.model_calls.relay import Relay
from webtools_gui.model_calls.replaying import Replayer
from webtools_gui.model_calls.sockets import replay_socket


class Gateway:
    """The paths over HTTP are in `_serve`, each after the token. The other port is for the hooks."""

    url: str
    hook_port: int

    def __init__(
        self,
        runs: ProgramRuns,
        upstreams: dict[str, str],
        replayer: Replayer | None,
        site: SiteLog | OfflineSite | None = None,
    ) -> None:
        self.token = secrets.token_hex(16)
        self.browser_url: str | None = None
        """The browser for a client that names none, unless `browsers` has one of its own."""
        self._site = site
        self._runs = runs
        self._upstreams = upstreams
        self.calls = CallRecorder(runs, replayer)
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
        application = web.Application(client_max_size=MAX_REQUEST_BYTES)
        application.router.add_route("*", "/{rest:.*}", self._serve)
        runner = web.AppRunner(application, handler_cancellation=True, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        self._closing.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, HOST, 0).start()
        self.url = f"http://{HOST}:{runner.addresses[0][1]}/{self.token}"
        self.browsers = BrowserConnections(self._client, self.socket_url, self._runs, self.calls, self._site)
        self._webdriver = WebDriverSource(self._client, self._runs, self.browsers.watch_at)
        if isinstance(self._site, OfflineSite):  # A page may see this address, so it has no token.
            self._site.streams_url = f"{self.url.rpartition('/')[0]}/streams"
        hooks = await asyncio.start_server(self._accept, HOST, 0, limit=MAX_MESSAGE_BYTES)
        self._closing.callback(hooks.close)
        self.hook_port = hooks.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._connections:
            task.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)
        await self.browsers.close()
        await self._closing.aclose()

    @property
    def socket_url(self) -> str:
        return self.url.replace("http", "ws", 1)

    async def _serve(self, request: web.Request) -> web.StreamResponse:
        _, token, door, rest = [*request.rel_url.raw_path.split("/", 3), "", "", ""][:4]
        if token == "streams" and isinstance(self._site, OfflineSite):
            return await self._site.serve_stream(request, door)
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
            return await self.browsers.serve_page(request, URL(request.query["to"], encoded=True), caller)
        if door == "devtools" and (url := request.query.get("to") or self.browser_url):
            return await self.browsers.serve_socket(request, url, caller)
        if door == "devtools":
            return await self.browsers.serve_seat(request)
        if door == "watch":
            name, _, viewer = rest.partition("/")
            return await self.browsers.serve_seat(request, name, viewer)
        raise web.HTTPNotFound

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
            await DriverSource(
                peer, self._runs, self.browsers.show_context, is_offline=isinstance(self._site, OfflineSite)
            ).run()
            return
        browser = self._pipe_ends.setdefault(hello["name"], asyncio.get_running_loop().create_future())
        if hello["role"] == "browser":
            browser.set_result(peer)
            await writer.wait_closed()
        else:
            caller = tuple(hello["caller"]) if hello["is_tapped"] else None
            await self.browsers.serve_pipe(hello["name"], peer, await browser, caller)
            del self._pipe_ends[hello["name"]]
