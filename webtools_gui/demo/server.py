"""The demo shop's web server, on a thread and on loopback only."""

import contextlib
import socket
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from webtools_gui.demo.pages import Order, Pages, ShopRequest
from webtools_gui.model.errors import WebToolsError

USUAL_PORT = 8642
_MAX_BODY = 1_000_000


class DemoShop:
    """Serves while it is entered.

    Port 0 is any free port. `None` is the usual one if that is free, so that saved sequences find it again.
    """

    def __init__(self, port: int | None = 0) -> None:
        self._pages = Pages()
        try:
            self._server = _Server(USUAL_PORT if port is None else port, self._pages)
        except OSError as error:
            if port is not None:
                raise WebToolsError(f"The demo shop cannot use port {port}: {error.strerror}") from error
            self._server = _Server(0, self._pages)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._pages.may_confirm.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def orders(self) -> list[Order]:
        """The orders received, oldest first."""
        return list(self._pages.orders)

    def shuffle(self, seed: int | None = 1) -> None:
        """Serve other markup for the same pages from now on, or with `None` the original."""
        self._pages.seed = seed

    @contextlib.contextmanager
    def holding_orders(self) -> Iterator[threading.Event]:
        """Take orders but hold back the replies. The event is set when an order has come in."""
        self._pages.ordered.clear()
        self._pages.may_confirm.clear()
        try:
            yield self._pages.ordered
        finally:
            self._pages.may_confirm.set()


class _Server(ThreadingHTTPServer):
    request_queue_size = socket.SOMAXCONN  # A batch's browsers all connect at once.

    def __init__(self, port: int, pages: Pages) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.pages = pages


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > _MAX_BODY:
            self.send_error(413)
            return
        url = urlsplit(self.path)
        body = self.rfile.read(int(length)).decode(errors="replace")
        values = dict(parse_qsl(url.query) + parse_qsl(body, keep_blank_values=True))
        # SimpleCookie gives up at the first odd cookie, and other servers on this host leave theirs.
        pairs = (pair.strip().partition("=") for pair in self.headers.get("Cookie", "").split(";"))
        cookies = {name: value for name, _, value in pairs}
        reply = self.server.pages.answer(ShopRequest(self.command, url.path, values, cookies))
        data = reply.body.encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Cache-Control", "no-store")
        if reply.location:
            self.send_header("Location", reply.location)
        for name, value in reply.cookies.items():
            age = 30 * 86_400 if value else 0
            self.send_header("Set-Cookie", f"{name}={value}; Path=/; Max-Age={age}; HttpOnly; SameSite=Lax")
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        pass
