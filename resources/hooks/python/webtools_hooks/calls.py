"""Copies a model call to `webtools debug`: see model_calls/hooks.py there for the frames."""

from __future__ import annotations

import contextlib
import json
import re
import time
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

from webtools_hooks.callers import caller
from webtools_hooks.gateway import SETTINGS, connect, is_intercepting

_MODEL_PATH = re.compile(SETTINGS["model_path"])


def may_be_model_call(method: str, url: str) -> bool:
    """Goes by the path. The debugger looks at the body."""
    if method.upper() != "POST":
        return False
    parts = urlsplit(url)
    return bool(_MODEL_PATH.search(parts.path)) and SETTINGS["token"] not in parts.path


class Call:
    """One request, or one WebSocket. If the debugger has gone, its methods do nothing."""

    def __init__(
        self, url: str, headers: Iterable[tuple[Any, Any]], body: bytes = b"", *, is_socket: bool = False
    ) -> None:
        self.is_sent = True
        """Whether the program's client is to send it."""
        self.reply_url: str | None = None
        """Where the program gets its reply instead: a recorded one, or its own after a hold."""
        self._connection = None
        with contextlib.suppress(OSError):
            self._connection = connect("model", caller=caller())
        asks = is_intercepting() and not is_socket
        self.send(b"Q", _json(url=url, headers=_texts(headers), asks=asks, is_socket=is_socket))
        self.send(b"B", body)
        if asks and self._connection:
            with contextlib.suppress(OSError, ValueError), self._connection.makefile("rb") as file:
                answer = json.loads(file.readline())
                self.is_sent, self.reply_url = answer["is_sent"], answer["reply_url"]
        if not self.is_sent:
            self._close()

    def send(self, kind: bytes, data: bytes) -> None:
        if connection := self._connection:
            try:
                connection.sendall(kind + len(data).to_bytes(4, "big") + data)
            except OSError:
                self._close()

    def head(self, status: int, headers: Iterable[tuple[Any, Any]], form: str) -> None:
        """`form` is how the data comes: `decoded`, `encoded` by Content-Encoding, or as on the `wire`."""
        self.send(b"H", _json(status=status, headers=_texts(headers), form=form))

    def data(self, data: bytes) -> None:
        if data:
            self.send(b"D", data)

    def end(self, how: str, error: str = "") -> None:
        self.send(b"E", _json(how=how, error=error))
        self._close()

    def fail(self, error: BaseException) -> None:
        if isinstance(error, TimeoutError) or "timeout" in type(error).__name__.lower():
            self.end("timeout")
        else:  # What is no `Exception` is the program's own doing: a cancellation, or Ctrl+C.
            self.end("error" if isinstance(error, Exception) else "closed", type(error).__name__)

    @contextlib.contextmanager
    def reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.fail(error)
            raise

    def _close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    __del__ = _close


def as_bytes(body: Any) -> bytes | None:
    """Return None for a file or an iterator, which cannot be read without taking it from the program."""
    if isinstance(body, str):
        return body.encode(errors="replace")
    return bytes(body) if isinstance(body, (bytes, bytearray, memoryview)) else None


def _texts(headers: Iterable[tuple[Any, Any]]) -> list[list[str]]:
    return [
        [each.decode("latin-1") if isinstance(each, bytes) else str(each) for each in pair]
        for pair in headers
    ]


def _json(**fields: Any) -> bytes:
    return json.dumps(fields | {"time": time.time()}).encode()
