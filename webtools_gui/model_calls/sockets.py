"""Model calls over a WebSocket. In OpenAI's Responses, each `response.create` is a call."""

import asyncio
import json
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import replace

import aiohttp
from aiohttp import web
from yarl import URL

from webtools_gui.model.model_call import ReplyEnding
from webtools_gui.model_calls.exchanges import MAX_REQUEST_BYTES, Exchange, broken_reply, parse_request
from webtools_gui.model_calls.recorder import CallRecorder
from webtools_gui.model_calls.replies import Reply

_STREAM = {"content-type": "text/event-stream"}


class SocketCalls:
    """Records the calls on a socket that the program has opened to its model."""

    def __init__(self, recorder: CallRecorder, url: URL, headers: Mapping[str, str]) -> None:
        self._recorder = recorder
        self._url = url
        self._headers = headers
        self._open: defaultdict[str, deque[tuple[Exchange, list[bytes]]]] = defaultdict(deque)
        """By `stream_id`: the calls that have not ended, each with its events."""
        if not _carries_responses(url.path):
            recorder.listener.warn(f"Model calls over the WebSocket {url.path} are not recorded.")

    def sent(self, message: bytes) -> None:
        if exchange := _exchange_of(self._url, self._headers, message):
            self._open[str(exchange.request.get("stream_id"))].append((exchange, []))
            self._recorder.record(exchange)

    def received(self, message: bytes) -> None:
        event = parse_request(message)
        if lane := self._open[str(event.get("stream_id"))]:
            exchange, events = lane[0]
            events.append(exchange.dialect.write_events([event]))
            if exchange.dialect.is_last(event) or exchange.dialect.error_in(event):
                lane.popleft()
                exchange.end(Reply(200, _STREAM, b"".join(events)))

    def close(self, ending: ReplyEnding, cause: str = "") -> None:
        for exchange, events in (call for lane in self._open.values() for call in lane):
            broken = broken_reply(self._url, ending, cause)
            exchange.end(replace(broken, status=200, headers=_STREAM, body=b"".join(events)))


async def replay_socket(recorder: CallRecorder, request: web.Request, path: str) -> web.StreamResponse:
    """Stand in for the model's socket. When a fork goes live it closes, and the next one is the model's."""
    if not _carries_responses(path):
        recorder.listener.warn(
            refusal := f"A replay has no replies for the WebSocket {path}, and refused it."
        )
        raise web.HTTPForbidden(text=f"WebTools: {refusal}")
    await (socket := web.WebSocketResponse(max_msg_size=MAX_REQUEST_BYTES)).prepare(request)
    url = URL("ws://localhost").with_path(path)
    async for message in socket:
        data = message.data.encode() if message.type is aiohttp.WSMsgType.TEXT else message.data
        if not (isinstance(data, bytes) and (exchange := _exchange_of(url, {}, data))):
            continue
        is_sent, delivery = await recorder.intercept(exchange)
        if is_sent or not delivery:
            exchange.end(broken_reply(url, ReplyEnding.DROPPED, "the recorded replies have ended"))
            await socket.close(code=aiohttp.WSCloseCode.SERVICE_RESTART, message=b"WebTools: connect again")
            break
        await asyncio.shield(delivery.released)
        reply = delivery.exchange.reply
        events = exchange.dialect.read_events(reply.body)
        lane = {key: value for key, value in exchange.request.items() if key == "stream_id"}
        for event in events if reply.is_stream else [{"type": "error", **each} for each in events]:
            await socket.send_str(json.dumps(event | lane))
        if reply.ending is ReplyEnding.DROPPED:
            await socket.close(code=aiohttp.WSCloseCode.INTERNAL_ERROR)
    return socket


def _carries_responses(path: str) -> bool:
    return path.rstrip("/").endswith("/responses")


def _exchange_of(url: URL, headers: Mapping[str, str], message: bytes) -> Exchange | None:
    exchange = Exchange.of(url, headers, message)
    return exchange if exchange and exchange.request.get("type") == "response.create" else None
