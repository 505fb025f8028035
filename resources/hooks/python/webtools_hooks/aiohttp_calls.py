"""Model calls through aiohttp."""

from __future__ import annotations

import functools
from contextvars import ContextVar
from typing import Any

from webtools_hooks.calls import Call, as_bytes, may_be_model_call
from webtools_hooks.sockets import refuse_in_replay

_REDIRECTS = (301, 302, 303, 307, 308)
_under_way: ContextVar[tuple[Call, str] | None] = ContextVar("webtools_call", default=None)


def patch(client: Any) -> None:
    send, start = client.ClientSession._request, client.ClientResponse.start

    @functools.wraps(send)
    async def request(session: Any, method: str, str_or_url: Any, **options: Any) -> Any:
        if "Upgrade" in (options.get("headers") or ()):
            refuse_in_replay(str(str_or_url))
        is_candidate = may_be_model_call(method, str(str_or_url))
        if not is_candidate or (body := await _body_of(session, options)) is None:
            return await send(session, method, str_or_url, **options)
        headers = [*session.headers.items(), *dict(options.get("headers") or {}).items()]
        call = Call(str(session._build_url(str_or_url)), headers, body)
        if call.is_sent:
            decodes = options.get("auto_decompress")
            form = "decoded" if (session.auto_decompress if decodes is None else decodes) else "encoded"
            token = _under_way.set((call, form))
            try:
                response = await send(session, method, str_or_url, **options)
            except BaseException as error:
                if not isinstance(error, client.ClientResponseError):  # That is a reply, and was copied.
                    call.fail(error)
                raise
            finally:
                _under_way.reset(token)
            if not call.reply_url:
                return response
            await response.read()
        plain = client.ClientSession(
            connector=client.TCPConnector(force_close=True),
            timeout=session.timeout,
            raise_for_status=session.raise_for_status,
            response_class=session._response_class,
        )
        kept = {name: options[name] for name in ("timeout", "raise_for_status") if name in options}
        try:
            return await send(plain, "GET", call.reply_url, **kept)
        finally:
            plain.detach()  # Its one connection closes with the response.

    @functools.wraps(start)
    async def start_and_copy(response: Any, *arguments: Any, **options: Any) -> Any:
        result = await start(response, *arguments, **options)
        if (
            (under_way := _under_way.get())
            and response.method == "POST"
            and response.status not in _REDIRECTS
        ):
            call, form = under_way
            call.head(response.status, response.raw_headers, form)
            _copy(response.content, call)
        return result

    client.ClientSession._request = request
    client.ClientResponse.start = start_and_copy


async def _body_of(session: Any, options: dict[str, Any]) -> bytes | None:
    if options.get("json") is not None:
        return as_bytes(session.json_serialize(options["json"]))
    data = options.get("data")
    return as_bytes(getattr(data, "_value", data))


def _copy(content: Any, call: Call) -> None:
    """Copy what has arrived, and the rest as it arrives."""
    call.data(b"".join(getattr(content, "_buffer", ())))
    if error := content.exception():
        call.fail(error)
    elif content.is_eof():
        call.end("done")
    else:
        _calls[id(content)] = call
        content.__class__ = _copying(content.__class__)


_calls: dict[int, Call] = {}
"""By the id of the stream, which has slots and so cannot hold its call."""


@functools.cache
def _copying(reader: type[Any]) -> type[Any]:
    class CopyingReader(reader):  # type: ignore[misc]
        __slots__ = ()

        def feed_data(self, data: bytes, *rest: Any) -> Any:
            _calls[id(self)].data(data)
            return super().feed_data(data, *rest)

        def feed_eof(self) -> None:
            _calls[id(self)].end("done")
            super().feed_eof()

        def set_exception(self, error: BaseException, *rest: Any) -> None:
            if str(error) == "Connection closed":  # The program has released the response.
                _calls[id(self)].end("closed")
            _calls[id(self)].fail(error)
            super().set_exception(error, *rest)

        def __del__(self) -> None:
            _calls.pop(id(self), None)

    return CopyingReader
