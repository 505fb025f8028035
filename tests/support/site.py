"""A web server on loopback whose pages a test writes, and which remembers what it was sent."""

import contextlib
import mimetypes
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

from tests.support.serving import Server


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))


class Site:
    """`?delay=MS` answers late, `/hang` never answers, and `/echo?text=T` answers T."""

    def __init__(self):
        self.requests = []
        self.routes = {"/echo": lambda request: (200, {}, request.query.get("text", ""))}
        self.closing = threading.Event()
        self._arrival = threading.Condition()
        self._server = Server(_Handler)
        self._server.site = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.other_origin = f"http://localhost:{self._server.server_port}"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.stop()

    def page(self, body, path="/", *, title="Test", status=200, headers=None):
        """Serve `body` as a page, and return its URL."""
        html = f"<!doctype html><meta charset=utf-8><title>{title}</title><body>{body}"
        return self.route(path, lambda request: (status, headers or {}, html))

    def file(self, path, data):
        kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
        return self.route(path, lambda request: (200, {"Content-Type": kind}, data))

    def route(self, path, answer):
        """Answer `path` with `answer(request)`, which returns a status, headers and a body."""
        self.routes[path] = answer
        return self.url + path

    def received(self, path):
        return [request for request in self.requests if request.path == path]

    def wait_for(self, path):
        """Block until `path` is asked for. Call it through `asyncio.to_thread`."""
        with self._arrival:
            assert self._arrival.wait_for(lambda: self.received(path), 30), f"{path} was never asked for"

    def answer(self, request):
        with self._arrival:
            self.requests.append(request)
            self._arrival.notify_all()
        self.closing.wait(None if request.path == "/hang" else int(request.query.get("delay", 0)) / 1000)
        return self.routes.get(request.path, lambda request: (404, {}, "<h1>No such page</h1>"))(request)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), dict(self.headers), body)
        status, headers, answer = self.server.site.answer(request)
        data = answer.encode() if isinstance(answer, str) else answer
        usual = {"Content-Type": "text/html; charset=utf-8", "Cache-Control": "no-store"}
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            for name, value in {**usual, "Content-Length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *_):
        pass
