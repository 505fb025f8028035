"""Model calls through httpx and httpx2, at their transports, below every client's own settings."""

from __future__ import annotations

import functools
from collections.abc import AsyncIterator, Iterator
from typing import Any

from webtools_hooks.calls import Call, may_be_model_call


def patch(httpx: Any) -> None:
    send, send_async = httpx.HTTPTransport.handle_request, httpx.AsyncHTTPTransport.handle_async_request

    class CopiedStream(httpx.SyncByteStream, httpx.AsyncByteStream):  # type: ignore[misc]
        def __init__(self, stream: Any, call: Call) -> None:
            self._stream, self._call = stream, call

        def __iter__(self) -> Iterator[bytes]:
            with self._call.reporting_failure():
                for chunk in self._stream:
                    self._call.data(chunk)
                    yield chunk
            self._call.end("done")

        async def __aiter__(self) -> AsyncIterator[bytes]:
            with self._call.reporting_failure():
                async for chunk in self._stream:
                    self._call.data(chunk)
                    yield chunk
            self._call.end("done")

        def close(self) -> None:
            self._call.end("closed")
            self._stream.close()

        async def aclose(self) -> None:
            self._call.end("closed")
            await self._stream.aclose()

    def copy(response: Any, call: Call) -> Any:
        call.head(response.status_code, response.headers.raw, "encoded")
        response.stream = CopiedStream(response.stream, call)
        return response

    def for_reply(request: Any, call: Call) -> Any:
        timeout = request.extensions.get("timeout", {})
        return httpx.Request("GET", call.reply_url, extensions={"timeout": timeout})

    @functools.wraps(send)
    def handle_request(transport: Any, request: Any) -> Any:
        if not may_be_model_call(request.method, str(request.url)):
            return send(transport, request)
        call = Call(str(request.url), request.headers.raw, request.read())
        if call.is_sent:
            with call.reporting_failure():
                response = copy(send(transport, request), call)
            if not call.reply_url:
                return response
            try:
                response.read()
            finally:
                response.close()
        return send(httpx.HTTPTransport(verify=False), for_reply(request, call))

    @functools.wraps(send_async)
    async def handle_async_request(transport: Any, request: Any) -> Any:
        if not may_be_model_call(request.method, str(request.url)):
            return await send_async(transport, request)
        call = Call(str(request.url), request.headers.raw, await request.aread())
        if call.is_sent:
            with call.reporting_failure():
                response = copy(await send_async(transport, request), call)
            if not call.reply_url:
                return response
            try:
                await response.aread()
            finally:
                await response.aclose()
        return await send_async(httpx.AsyncHTTPTransport(verify=False), for_reply(request, call))

    httpx.HTTPTransport.handle_request = handle_request
    httpx.AsyncHTTPTransport.handle_async_request = handle_async_request
