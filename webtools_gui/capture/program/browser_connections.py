"""The connections to a program's browsers. Each is shared by the program, its sources and our watchers."""

import asyncio
import uuid
from collections import Counter, defaultdict
from collections.abc import Awaitable
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import NamedTuple
from urllib.parse import urlencode

import aiohttp
from aiohttp import web
from yarl import URL

from webtools_gui.browser.devtools_client import Peer
from webtools_gui.browser.launch.remote import accepted_address
from webtools_gui.browser.site.answering import OfflineSite
from webtools_gui.browser.site.recording import SiteLog
from webtools_gui.capture.attribution import Caller
from webtools_gui.capture.reporting.reporter import Reporter
from webtools_gui.capture.reporting.runs import CALLER, ProgramRuns
from webtools_gui.capture.sources.devtools import DevToolsSource
from webtools_gui.capture.sources.devtools_transports import (
    MAX_MESSAGE_BYTES,
    SocketPeer,
    accept_socket,
    join,
    relay_socket,
)
from webtools_gui.capture.sources.extensions import ExtensionHost
from webtools_gui.capture.sources.page_listener import PageListener
from webtools_gui.capture.sources.sharing import SharedBrowser
from webtools_gui.link.addresses import HOST
from webtools_gui.model.errors import RunError
from webtools_gui.model_calls.recorder import CallRecorder
from webtools_gui.model_calls.relay import proxy_for
from webtools_gui.waiting import first_of

_OWN = "own"
_CANNOT_BE_OFFLINE = (
    "This program's browser is heard only in its pages, too late to keep its requests from their hosts. "
    "Connect it to `webtools debug --listen --replay RUN --offline`"
)


class _Client(NamedTuple):
    """A DevTools client. Its connections to one browser count as one context."""

    browser: str
    caller: Caller
    address: str = ""
    """That of the browser's socket, if it has one."""


class BrowserConnections:
    def __init__(
        self,
        client: aiohttp.ClientSession,
        url: str,
        runs: ProgramRuns,
        calls: CallRecorder,
        site: SiteLog | OfflineSite | None,
    ) -> None:
        """`url` is the gateway's, for WebSockets. `site` records each browser's responses, or gives them."""
        self._client = client
        self._url = url
        self._runs = runs
        self._calls = calls
        self._site = site
        self._browsers: dict[str, SharedBrowser] = {}
        self._clients: Counter[str] = Counter()
        self._watched: dict[str, str] = {}
        self._tapped: defaultdict[int | None, asyncio.Event] = defaultdict(asyncio.Event)
        """By a browser's port: whether we hear its client."""
        self._followed: dict[object, tuple[SharedBrowser, asyncio.Event]] = {}
        self._tasks: set[asyncio.Future[None]] = set()
        self._closing = AsyncExitStack()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._closing.aclose()

    async def share_own(self, browser: Peer) -> None:
        """Give every client a seat in a browser of ours, until that has gone."""
        self._browsers[_OWN] = shared = SharedBrowser(browser)
        await asyncio.gather(shared.run(), self._follow_site(shared, _OWN))

    async def serve_socket(self, request: web.Request, url: str, caller: Caller) -> web.StreamResponse:
        """Connect a client to the browser at `url`. Playwright's connection has a name."""
        name, is_tapped = request.query.get("name") or uuid.uuid4().hex, "name" not in request.query
        client = _Client(URL(url).authority, caller, url) if is_tapped else None
        socket = await self._socket_at(URL(url, encoded=True))
        self._tapped[socket.port].set()
        return await relay_socket(
            self._client, request, socket, lambda a, b: self._share(name, a, b, client, socket.port)
        )

    async def serve_pipe(self, name: str, program: Peer, browser: Peer, caller: Caller | None) -> None:
        """Playwright's connection has no `caller`."""
        await self._share(name, program, browser, None if caller is None else _Client(name, caller), name)

    async def serve_seat(
        self, request: web.Request, name: str = _OWN, viewer: str | None = None
    ) -> web.StreamResponse:
        if shared := self._browsers.get(name):
            with suppress(ConnectionError):
                return await self._seat(request, shared, viewer)
        raise web.HTTPNotFound

    async def serve_page(self, request: web.Request, url: URL, caller: Caller) -> web.StreamResponse:
        """A page's own socket cannot be shared, so its browser is watched through another."""
        watch_url = await self.watch_at(str(url.origin().with_scheme("http")))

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
            seat = await (shared := self._browsers[watch_url.rpartition("/")[2]]).another_seat(
                only_looks=False
            )

            def find_reporter(*, acts: bool = True) -> Reporter:
                if acts and isinstance(self._site, OfflineSite):
                    self._runs.stop(RunError(_CANNOT_BE_OFFLINE))
                return self._runs.reporter_for(address, caller, acts=acts)

            self._spawn(self._follow_site(shared, port))
            listener = PageListener(seat, find_reporter, watch_url)
            await first_of(listener.run(), is_tapped.wait())
            await seat.close()
            if not is_tapped.is_set():
                self._runs.context_closed(address)

    async def watch_at(self, address: str) -> str:
        """Connect to a browser whose client is tapped in another way, and return where it is watched."""
        self._tapped[URL(address).port].set()
        url = await self._connect(address)
        await self._follow_site(self._browsers[url.rpartition("/")[2]], URL(address).port)
        return url

    async def _connect(self, address: str) -> str:
        if (name := self._watched.get(address)) and not self._browsers[name].has_ended:
            return f"{self._url}/watch/{name}"
        socket = await self._client.ws_connect(
            await self._socket_at(URL(address)), max_msg_size=MAX_MESSAGE_BYTES
        )
        self._closing.push_async_callback(socket.close)
        self._browsers[name := uuid.uuid4().hex] = shared = SharedBrowser(SocketPeer(socket))
        self._watched[address] = name
        self._spawn(shared.run())
        return f"{self._url}/watch/{name}"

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

    def show_context(self, name: str, viewer: str, context: str) -> str:
        """Return the address at which one run watches a browser that others may use too."""
        if context and (shared := self._browsers.get(name)):
            shared.show(viewer, context)
        return f"{self._url}/watch/{name}/{viewer}"

    async def _share(
        self, name: str, program: Peer, browser: Peer, client: _Client | None, key: object
    ) -> None:
        """A Playwright client is not given, and its connection is not tapped, since its driver tells more."""
        self._browsers[name] = shared = SharedBrowser(browser)
        routing, watch_url = asyncio.ensure_future(shared.run()), f"{self._url}/watch/{name}"
        try:
            await self._follow_site(shared, key)
            if client and client.address:
                query = urlencode({"to": client.address, "caller": client.caller}, doseq=True)
                host = ExtensionHost(shared, client.address, f"{self._url}/devtools?{query}", self._calls)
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
            await DevToolsSource(program, browser, find_reporter, f"{self._url}/watch/{name}").run()
        finally:
            self._clients[client.browser] -= 1
            if not self._clients[client.browser]:
                self._runs.context_closed(client.browser)

    async def _follow_site(self, shared: SharedBrowser, browser: object) -> None:
        """Once for each browser, however many connections it has. Return when no request can pass unseen."""
        if self._site is None:
            return
        if (known := self._followed.get(browser)) and not known[0].has_ended:
            await known[1].wait()
            return
        self._followed[browser] = shared, (is_ready := asyncio.Event())
        try:
            with suppress(ConnectionError):
                follower = self._site.follow(await shared.another_seat(only_looks=False))
                self._spawn(follower.client.run())
                await follower.start()
        finally:
            is_ready.set()

    def _spawn(self, work: Awaitable[None]) -> None:
        self._tasks.add(task := asyncio.ensure_future(work))
        task.add_done_callback(self._tasks.discard)
