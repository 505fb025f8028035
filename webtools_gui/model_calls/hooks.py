"""Model calls as the hooks inside a program report them, one to a connection.

A frame is a letter, a length in four bytes, and that much data:

| Letter | Data |
|---|---|
| Q, B | the request as JSON, and its body. If it `asks`, it gets one line of JSON back |
| H, D, E | the reply's head as JSON, a piece of its body, and how it ended as JSON |
| S, R | a message that a WebSocket sent or received. In lower case, a fragment of one |
"""

import asyncio
import http.client
import io
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import httpx2
from yarl import URL

from webtools_gui.model.model_call import ReplyEnding
from webtools_gui.model_calls.exchanges import MAX_REQUEST_BYTES, Exchange, broken_reply
from webtools_gui.model_calls.recorder import CallRecorder
from webtools_gui.model_calls.replies import Reply, lower_cased
from webtools_gui.model_calls.sockets import SocketCalls

_ENDINGS = {
    "done": ReplyEnding.WHOLE,
    "closed": ReplyEnding.ABANDONED,
    "timeout": ReplyEnding.STALLED,
    "error": ReplyEnding.DROPPED,
}
_Frames = AsyncIterator[tuple[bytes, bytes]]


async def serve_hook(
    recorder: CallRecorder, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, replies_url: str
) -> None:
    frames = _frames(reader)
    try:
        asked, body = json.loads((await anext(frames))[1]), (await anext(frames))[1]
    except StopAsyncIteration:
        return
    url, headers = URL(asked["url"]), lower_cased(asked["headers"])
    if asked["is_socket"]:
        await _copy_socket(SocketCalls(recorder, url, headers), frames)
        return
    exchange = Exchange.of(url, headers, _decoded(body, headers), asked["time"])
    is_sent, delivery = True, None
    if exchange and asked["asks"]:
        is_sent, delivery = await recorder.intercept(exchange)
    elif exchange:
        recorder.record(exchange)
    name = recorder.offer(delivery) if delivery else ""
    if asked["asks"]:
        answer = {"is_sent": is_sent, "reply_url": f"{replies_url}/{name}" if name else None}
        writer.write(f"{json.dumps(answer)}\n".encode())
    if exchange and is_sent:
        await _copy_reply(exchange, frames)
        if exchange.reply.ending in (ReplyEnding.STALLED, ReplyEnding.DROPPED):
            recorder.withdraw(name)  # The program has had the error itself.
    async for _ in frames:  # Closing now would break the hook's next write.
        pass


async def _frames(reader: asyncio.StreamReader) -> _Frames:
    with suppress(EOFError, OSError):
        while (size := int.from_bytes((head := await reader.readexactly(5))[1:])) <= 2 * MAX_REQUEST_BYTES:
            yield head[:1], await reader.readexactly(size)


async def _copy_reply(exchange: Exchange, frames: _Frames) -> None:
    head: dict[str, Any] = {"status": None, "headers": [], "form": "decoded"}
    end: dict[str, Any] = {"how": "closed", "error": ""}
    pieces: list[bytes] = []
    try:
        async for kind, data in frames:
            if kind == b"H":
                head = json.loads(data)
            elif kind == b"D":
                pieces.append(data)
            else:
                end = json.loads(data)
                break
    finally:
        headers = lower_cased(each for each in head["headers"] if not each[0].startswith(":"))  # HTTP/2's
        body, ending = b"".join(pieces), _ENDINGS[end["how"]]
        if head["form"] == "wire":
            body, is_whole = _unframed(body, headers)
            if is_whole is not None and ending in (ReplyEnding.WHOLE, ReplyEnding.ABANDONED):
                cut = ReplyEnding.DROPPED if ending is ReplyEnding.WHOLE else ending
                ending = ReplyEnding.WHOLE if is_whole else cut
        reply = broken_reply(exchange.url, ending, end["error"]) if ending.is_broken else Reply()
        body = body if head["form"] == "decoded" else _decoded(body, headers)
        exchange.end(replace(reply, status=head["status"], headers=headers, body=body), end.get("time"))


async def _copy_socket(calls: SocketCalls, frames: _Frames) -> None:
    fragments: dict[bytes, bytes] = {}
    ending, cause = ReplyEnding.ABANDONED, ""
    try:
        async for kind, data in frames:
            data = fragments.pop(kind.lower(), b"") + data
            if kind == b"S":
                calls.sent(data)
            elif kind == b"R":
                calls.received(data)
            elif kind == b"E":
                ending, cause = _ENDINGS[json.loads(data)["how"]], json.loads(data)["error"]
                break
            else:
                fragments[kind] = data
    finally:
        calls.close(ending, cause)


def _unframed(wire: bytes, headers: dict[str, str]) -> tuple[bytes, bool | None]:
    """Return a body without its chunks' sizes, and whether it is whole, if its framing tells."""
    framing = [
        f"{name}: {headers[name]}\r\n" for name in ("transfer-encoding", "content-length") if name in headers
    ]
    file = io.BytesIO(f"HTTP/1.1 200 OK\r\n{''.join(framing)}\r\n".encode("latin-1") + wire)
    response, pieces = http.client.HTTPResponse(SimpleNamespace(makefile=lambda _: file)), []  # type: ignore[arg-type]
    try:
        response.begin()
        while piece := response.read1():
            pieces.append(piece)
    except http.client.HTTPException:
        return b"".join(pieces), False
    return b"".join(pieces), not response.length if framing else None


def _decoded(body: bytes, headers: dict[str, str]) -> bytes:
    """Undo Content-Encoding, as far as a body that was cut short allows."""
    if not (encoding := headers.get("content-encoding")):
        return body
    pieces: list[bytes] = []
    response = httpx2.Response(200, headers={"content-encoding": encoding}, stream=httpx2.ByteStream(body))
    with suppress(httpx2.DecodingError):
        pieces.extend(response.iter_bytes())
    return b"".join(pieces)
