"""Model calls through `http.client` and what stands on it: urllib, urllib3, requests and botocore."""

from __future__ import annotations

import functools
import sys
from contextvars import ContextVar
from typing import Any
from urllib.parse import urlsplit

from webtools_hooks.calls import Call, as_bytes, may_be_model_call

_POOL_OPTIONS = ("timeout", "preload_content", "decode_content", "release_conn")
_pooled: ContextVar[list[Call] | None] = ContextVar("webtools_call", default=None)
"""While urllib3 sends a request: its call, until a response has taken it."""


def patch_http_client(client: Any) -> None:
    connection_type = client.HTTPConnection
    send, get_response = connection_type.request, connection_type.getresponse

    def fetch(url: str, timeout: Any) -> Any:
        parts = urlsplit(url)
        plain = connection_type(parts.netloc, timeout=timeout)
        send(plain, "GET", parts.path)
        return get_response(plain)

    @functools.wraps(send)
    def request(
        connection: Any, method: str, url: str, body: Any = None, headers: Any = None, **options: Any
    ) -> Any:
        headers = headers or {}
        if _pooled.get() is not None or not may_be_model_call(method, url) or not (data := as_bytes(body)):
            return send(connection, method, url, body, headers, **options)
        scheme = "https" if connection.default_port == 443 else "http"
        host, port = connection._tunnel_host or connection.host, connection._tunnel_port or connection.port
        call = connection._webtools_call = Call(_absolute(scheme, host, port, url), headers.items(), data)
        with call.reporting_failure():
            return send(connection, method, url, body, headers, **options) if call.is_sent else None

    @functools.wraps(get_response)
    def getresponse(connection: Any) -> Any:
        pooled = _pooled.get()
        call = pooled.pop() if pooled else vars(connection).pop("_webtools_call", None)
        if call is None:
            return get_response(connection)
        timeout = connection.sock.gettimeout() if connection.sock else connection.timeout
        if call.is_sent:
            with call.reporting_failure():
                response = get_response(connection)
            call.head(response.status, response.getheaders(), "wire")
            response.fp = _CopiedFile(response.fp, call)
            if not call.reply_url:
                return response
            response.read()
        return fetch(call.reply_url or "", timeout)

    connection_type.request, connection_type.getresponse = request, getresponse


def patch_urllib3(pools: Any) -> None:
    send = pools.HTTPConnectionPool.urlopen

    @functools.wraps(send)
    def urlopen(
        pool: Any, method: str, url: str, body: Any = None, headers: Any = None, *rest: Any, **options: Any
    ) -> Any:
        if not may_be_model_call(method, url) or not (data := as_bytes(body)):
            return send(pool, method, url, body, headers, *rest, **options)
        if (earlier := _pooled.get()) and (error := sys.exc_info()[1]):  # urllib3 is trying again.
            earlier.pop().fail(error)
        call = Call(_absolute(pool.scheme, pool.host, pool.port, url), (headers or {}).items(), data)
        if not call.is_sent:
            parts = urlsplit(call.reply_url)
            plain = pools.HTTPConnectionPool(parts.hostname, parts.port, timeout=pool.timeout)
            kept = {name: options[name] for name in _POOL_OPTIONS if name in options}
            return send(plain, "GET", parts.path, retries=False, **kept)
        token = _pooled.set([call])
        try:
            with call.reporting_failure():
                return send(pool, method, url, body, headers, *rest, **options)
        finally:
            _pooled.reset(token)

    pools.HTTPConnectionPool.urlopen = urlopen


def _absolute(scheme: str, host: str, port: int | None, url: str) -> str:
    host = f"[{host}]" if ":" in host else host
    return url if "://" in url else f"{scheme}://{host}:{port or (443 if scheme == 'https' else 80)}{url}"


class _CopiedFile:
    """A response's socket file. urllib3 reads chunks straight from it, so this is the one place to copy."""

    def __init__(self, file: Any, call: Call) -> None:
        self._file, self._call = file, call

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._file, name)
        return functools.partial(self._read, found) if name in ("read", "read1", "readline") else found

    def _read(self, read: Any, size: int | None = -1) -> bytes:
        with self._call.reporting_failure():
            data: bytes = read(size)
        self._call.data(data)
        is_short = read.__name__ == "read" and (size is None or size < 0 or len(data) < size)
        if is_short or (size and not data):
            self._call.end("done")
        return data

    def readinto(self, buffer: Any) -> int:
        data = self._read(self._file.read, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._call.end("closed")
        self._file.close()
