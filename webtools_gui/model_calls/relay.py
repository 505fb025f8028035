"""Passing a program's model calls on, as they are and as they come, and keeping each."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from typing import Protocol

import aiohttp
from aiohttp import web
from yarl import URL

from webtools_gui.capture.sources.peers import end_to_end, relay_socket
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.prompting.model_reply import ModelReply
from webtools_gui.model_calls.dialects import dialect_at
from webtools_gui.model_calls.exchanges import Exchange, UpstreamReply
from webtools_gui.model_calls.replaying import Replayer

_FILLER_SECONDS = 0.5


class CallListener(Protocol):
    """Who hears of the calls, and may hold their replies."""

    holds_replies: bool

    def call_began(self) -> None: ...

    def keep(self, call: Awaitable[ModelCall], has_ended: asyncio.Event) -> None:
        """Once its reply `has_ended`, the call has only to be read."""

    async def hold_reply(self, call: ModelCall) -> str | None:
        """What the person made of its answer, if they changed it."""


class _Awaited:
    """A reply that is fetched whole, whether or not the request that asked for it still waits."""

    def __init__(self, exchange: Exchange, work: Callable[["_Awaited"], Awaitable[None]]) -> None:
        self.exchange = exchange
        self.has_arrived = asyncio.Event()
        self.released = asyncio.ensure_future(work(self))


class Relay:
    def __init__(
        self,
        client: aiohttp.ClientSession,
        upstreams: Mapping[str, str],
        listener: CallListener,
        replayer: Replayer | None,
    ) -> None:
        self.calls = 0
        self._client = client
        self._upstreams = upstreams
        self._listener = listener
        self._replayer = replayer
        self._given_up: dict[tuple[str, bytes], _Awaited] = {}

    async def serve(self, request: web.Request, upstream: str, path: str) -> web.StreamResponse:
        """`path` is what follows the upstream's own address, with its query, as it was sent."""
        if upstream not in self._upstreams:
            raise web.HTTPNotFound
        url = URL(self._upstreams[upstream] + path, encoded=True)
        if request.headers.get("Upgrade", "").lower() == "websocket":
            return await relay_socket(self._client, request, url)
        body = await request.read()
        if request.method != "POST" or (dialect := dialect_at(url.path)) is None:
            return await self._pass_on(request, url, body, UpstreamReply())
        key = (path, body)
        if awaited := self._given_up.pop(key, None):  # A retry: the reply is bought already.
            return await self._deliver(request, key, awaited)
        self.calls += 1
        self._listener.call_began()
        exchange = Exchange(dialect, url.path, body, request.headers, url.query.get("key", ""))
        is_replayed = self._replayer is not None and self._replayer.answer(exchange)
        if is_replayed or self._listener.holds_replies:
            headers = end_to_end(request.headers)
            return await self._deliver(
                request, key, _Awaited(exchange, lambda it: self._await(it, url, headers))
            )
        has_ended = asyncio.Event()

        async def kept() -> ModelCall:
            await has_ended.wait()
            return await asyncio.to_thread(exchange.as_call)

        self._listener.keep(kept(), has_ended)
        try:
            return await self._pass_on(request, url, body, exchange.reply)
        finally:
            exchange.note_end()
            has_ended.set()

    async def _pass_on(
        self, request: web.Request, url: URL, body: bytes, reply: UpstreamReply
    ) -> web.StreamResponse:
        response = web.StreamResponse()
        reply.broke_off = "The program gave up waiting"
        try:
            async with self._send(request.method, url, end_to_end(request.headers), body) as answer:
                reply.status, reply.headers = answer.status, end_to_end(answer.headers)
                response = web.StreamResponse(
                    status=answer.status, reason=answer.reason, headers=reply.headers
                )
                if "Content-Encoding" not in answer.headers:
                    response.content_length = answer.content_length
                await response.prepare(request)
                async for chunk in answer.content.iter_any():
                    reply.body += chunk
                    reply.broke_off = None  # A client may leave as soon as it has what it needs.
                    await response.write(chunk)
            reply.broke_off = None
        except ConnectionResetError:
            pass
        except aiohttp.ClientError as error:
            reply.broke_off = _unreachable(url, error)
            _hang_up(request)
        return response

    def _send(
        self, method: str, url: URL, headers: list[tuple[str, str]], body: bytes
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        return self._client.request(method, url, headers=headers, data=body or None, allow_redirects=False)

    async def _await(self, awaited: _Awaited, url: URL, headers: list[tuple[str, str]]) -> None:
        exchange = awaited.exchange
        try:
            if not exchange.is_replayed:
                async with self._send("POST", url, headers, exchange.body) as answer:
                    exchange.reply = UpstreamReply(
                        answer.status, end_to_end(answer.headers), bytearray(await answer.read())
                    )
        except aiohttp.ClientError as error:
            exchange.reply.broke_off = _unreachable(url, error)
        exchange.note_end()
        awaited.has_arrived.set()
        if exchange.reply.status == 200 and self._listener.holds_replies:
            call = await asyncio.to_thread(exchange.as_call)
            if (answer_text := await self._listener.hold_reply(call)) is not None:
                exchange.edit(ModelReply.read(answer_text, call.answer))
        self._listener.keep(asyncio.to_thread(exchange.as_call), awaited.has_arrived)

    async def _deliver(
        self, request: web.Request, key: tuple[str, bytes], awaited: _Awaited
    ) -> web.StreamResponse:
        exchange, response = awaited.exchange, web.StreamResponse()
        try:
            await awaited.has_arrived.wait()
            if exchange.reply.broke_off:
                _hang_up(request)
            else:
                response = web.StreamResponse(status=exchange.reply.status, headers=exchange.reply.headers)
                await response.prepare(request)
                # White space that every parser passes over, so that no timeout between two reads runs out.
                is_events = response.content_type == "text/event-stream"
                while (await asyncio.wait([awaited.released], timeout=_FILLER_SECONDS))[1]:
                    await response.write(b"\n" if is_events else b" ")
                await response.write(bytes(exchange.reply.body))
        except (ConnectionResetError, asyncio.CancelledError):
            self._given_up[key] = awaited
            raise
        return response


def _unreachable(url: URL, error: aiohttp.ClientError) -> str:
    return f"The connection to {url.host} failed: {getattr(error, 'strerror', None) or type(error).__name__}"


def _hang_up(request: web.Request) -> None:
    """The program gets what it would have got without us: a broken connection."""
    if request.transport:
        request.transport.abort()
