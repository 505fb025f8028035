"""The two ways in which DevTools messages travel: over a WebSocket, and down a pipe."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

import aiohttp
from aiohttp import web
from yarl import URL

from webtools_gui.browser.devtools_client import Peer
from webtools_gui.model_calls.relay import end_to_end, proxy_for
from webtools_gui.waiting import first_of

MAX_MESSAGE_BYTES = 2**29


class SocketPeer:
    def __init__(self, socket: web.WebSocketResponse | aiohttp.ClientWebSocketResponse) -> None:
        self._socket = socket

    async def __aiter__(self) -> AsyncIterator[str]:
        async for message in self._socket:
            if message.type is aiohttp.WSMsgType.TEXT:
                yield message.data

    async def send(self, message: str) -> None:
        with suppress(ConnectionError):
            await self._socket.send_str(message)

    async def close(self) -> None:
        await self._socket.close()


class PipePeer:
    """Each message ends with a zero byte."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def __aiter__(self) -> AsyncIterator[str]:
        with suppress(EOFError, OSError, asyncio.LimitOverrunError):
            while True:
                yield (await self._reader.readuntil(b"\0"))[:-1].decode(errors="replace")

    async def send(self, message: str) -> None:
        if not self._writer.is_closing():
            self._writer.write(message.encode(errors="replace") + b"\0")
            with suppress(ConnectionError):
                await self._writer.drain()

    async def close(self) -> None:
        self._writer.close()


async def accept_socket(request: web.Request) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(max_msg_size=MAX_MESSAGE_BYTES, compress=False)
    await socket.prepare(request)
    return socket


async def join(one: Peer, other: Peer) -> None:
    """Pass messages both ways, until either has gone."""

    async def pump(source: Peer, sink: Peer) -> None:
        async for message in source:
            await sink.send(message)

    try:
        await first_of(pump(one, other), pump(other, one))
    finally:
        await asyncio.gather(one.close(), other.close())


async def relay_socket(
    client: aiohttp.ClientSession,
    request: web.Request,
    url: URL,
    between: Callable[[Peer, Peer], Awaitable[None]] = join,
) -> web.StreamResponse:
    """Connect a WebSocket's client to `url`, or fail as that would."""
    try:
        far = await client.ws_connect(
            url, headers=end_to_end(request.headers), max_msg_size=MAX_MESSAGE_BYTES, proxy=proxy_for(url)
        )
    except aiohttp.WSServerHandshakeError as error:
        return web.Response(status=error.status, text=error.message)
    except aiohttp.ClientError as error:
        return web.Response(status=502, text=f"{url.host} could not be reached: {type(error).__name__}")
    async with far:
        near = await accept_socket(request)
        await between(SocketPeer(near), SocketPeer(far))
    return near
