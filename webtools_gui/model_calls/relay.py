"""The relay, for a program that takes no hooks: it passes model calls on to where the user says."""

import asyncio
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import aiohttp
from aiohttp import web
from yarl import URL

from webtools_gui.model.model_call import ReplyEnding
from webtools_gui.model_calls.exchanges import MAX_REQUEST_BYTES, Exchange, broken_reply
from webtools_gui.model_calls.recorder import CallRecorder, hang_up
from webtools_gui.model_calls.replies import Reply, lower_cased
from webtools_gui.model_calls.sockets import SocketCalls, replay_socket
from webtools_gui.model_calls.variables import PROVIDERS
from webtools_gui.waiting import first_of

_OF_ONE_HOP = {
    *("host", "connection", "keep-alive", "upgrade", "transfer-encoding", "content-length", "expect"),
    *("content-encoding", "accept-encoding", "proxy-authorization", "proxy-connection"),
    *("sec-websocket-key", "sec-websocket-version", "sec-websocket-extensions"),
}
_MOST_REDIRECTS = 10
_Socket = web.WebSocketResponse | aiohttp.ClientWebSocketResponse


class Relay:
    def __init__(
        self, client: aiohttp.ClientSession, upstreams: Mapping[str, str], recorder: CallRecorder
    ) -> None:
        self._client = client
        self._upstreams = upstreams
        self._recorder = recorder

    async def serve(self, request: web.Request, provider: str, path: str) -> web.StreamResponse:
        """`path` is what follows the provider's own address, with its query, as it was sent."""
        if provider not in PROVIDERS:
            raise web.HTTPNotFound
        url = URL(self._upstreams.get(provider, "http://localhost") + path, encoded=True)
        if request.headers.get("Upgrade", "").lower() == "websocket":
            if self._recorder.is_replaying:
                return await replay_socket(self._recorder, request, url.path)
            refusal = self._refusal(provider)
            return await self._pass_socket_on(request, url) if refusal is None else refusal
        try:
            body = await request.read()
        except web.HTTPRequestEntityTooLarge:
            return self._error(413, f"The relay takes requests of up to {MAX_REQUEST_BYTES // 2**20} MB.")
        headers = lower_cased(request.headers.items())
        exchange = Exchange.of(url, headers, body) if request.method == "POST" else None
        is_sent, delivery = await self._recorder.intercept(exchange) if exchange else (True, None)
        if is_sent and (refusal := self._refusal(provider)) is not None:
            if exchange:
                exchange.end(Reply(refusal.status, {"content-type": refusal.content_type}, refusal.body))  # type: ignore[arg-type]
            return refusal
        if not delivery:
            return await self._pass_on(request, url, body, exchange, streams=True)
        if is_sent:  # It goes on if the program gives up, whose retry then gets this reply.
            await asyncio.shield(self._pass_on(request, url, body, exchange, streams=False))
        return await self._recorder.deliver(request, delivery)

    def _refusal(self, provider: str) -> web.Response | None:
        if provider in self._upstreams:
            return None
        variable, usual = PROVIDERS[provider].url_variables[0], PROVIDERS[provider].usual_url
        return self._error(
            400, f"The relay sends calls only where you say. Start it with {variable}={usual}, say."
        )

    def _error(self, status: int, message: str) -> web.Response:
        self._recorder.listener.warn(message)
        return web.json_response({"error": {"message": f"WebTools: {message}"}}, status=status)

    async def _pass_on(
        self, request: web.Request, url: URL, body: bytes, exchange: Exchange | None, *, streams: bool
    ) -> web.StreamResponse:
        """Unless it `streams`, the reply goes only to `exchange`."""
        response, head, pieces = web.StreamResponse(), Reply(), list[bytes]()
        ending = broken_reply(url, ReplyEnding.ABANDONED)
        try:
            async with await self._send(request, url, body) as answer:
                head = Reply(answer.status, lower_cased(headers := end_to_end(answer.headers)))
                if streams:
                    response = web.StreamResponse(status=answer.status, reason=answer.reason, headers=headers)
                    if "Content-Encoding" not in answer.headers:
                        response.content_length = answer.content_length
                    await response.prepare(request)
                async for chunk in answer.content.iter_any():
                    pieces.append(chunk)
                    if streams:
                        await response.write(chunk)
            ending = Reply()
        except ConnectionResetError:
            pass
        except aiohttp.ClientError as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
            ending = broken_reply(url, ReplyEnding.DROPPED, cause)
        finally:
            if exchange:
                exchange.end(replace(ending, status=head.status, headers=head.headers, body=b"".join(pieces)))
        if streams and ending.ending is ReplyEnding.DROPPED:
            await hang_up(request)
        return response

    async def _send(self, request: web.Request, url: URL, body: bytes) -> aiohttp.ClientResponse:
        """Follow a redirect within the origin. The program would leave the relay, and drop its key."""
        for left in reversed(range(_MOST_REDIRECTS + 1)):
            answer = await self._client.request(
                request.method,
                url,
                headers=end_to_end(request.headers),
                data=body or None,
                allow_redirects=False,
                proxy=proxy_for(url),
            )
            if not (left and (moved := _moved_within_origin(answer))):
                break
            answer.release()
            url = moved
        return answer

    async def _pass_socket_on(self, request: web.Request, url: URL) -> web.StreamResponse:
        calls = SocketCalls(self._recorder, url, lower_cased(request.headers.items()))

        async def pump(source: _Socket, sink: _Socket) -> None:
            async for message in source:
                is_text = message.type is aiohttp.WSMsgType.TEXT
                if is_text:
                    (calls.received if source is far else calls.sent)(message.data.encode())
                if is_text or message.type is aiohttp.WSMsgType.BINARY:
                    await (sink.send_str if is_text else sink.send_bytes)(message.data)

        try:
            far = await self._client.ws_connect(
                url, headers=end_to_end(request.headers), max_msg_size=MAX_REQUEST_BYTES, proxy=proxy_for(url)
            )
        except aiohttp.ClientError as error:
            return web.Response(
                status=getattr(error, "status", 502), text=f"{url.host}: {type(error).__name__}"
            )
        async with far:
            await (near := web.WebSocketResponse(max_msg_size=MAX_REQUEST_BYTES)).prepare(request)
            try:
                with suppress(ConnectionError):
                    await first_of(pump(near, far), pump(far, near))
            finally:
                calls.close(ReplyEnding.DROPPED if far.closed else ReplyEnding.ABANDONED)
        return near


def _moved_within_origin(answer: aiohttp.ClientResponse) -> URL | None:
    """Only 307 and 308 ask for the same request again."""
    if answer.status in (307, 308):
        with suppress(KeyError, ValueError):
            moved = answer.url.join(URL(answer.headers["Location"]))
            return moved if moved.origin() == answer.url.origin() else None
    return None


def end_to_end(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return the headers that a proxy passes on."""
    return [(name, value) for name, value in headers.items() if name.lower() not in _OF_ONE_HOP]


def proxy_for(url: URL) -> str | None:
    """aiohttp's `trust_env` finds the same, but would also send the logins in netrc."""
    scheme = url.scheme.replace("ws", "http")
    is_direct = url.host in ("127.0.0.1", "localhost", "::1") or urllib.request.proxy_bypass(url.host or "")
    return None if is_direct else urllib.request.getproxies().get(scheme)
