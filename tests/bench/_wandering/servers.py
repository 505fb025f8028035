"""The real applications, behind a proxy that plants the site's faults."""

import http.client
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from tests.support.site import Site

FOLDER = Path(__file__).parents[3] / "build" / "wandering"
_BIN = FOLDER / "python" / "bin"
_DJANGO = [_BIN / "python", Path(__file__).with_name("django_site.py")]
_ENV = os.environ | {"DATABASE": str(FOLDER / "django.db")}
ROUNDUP = """import socketserver, sys, wsgiref.simple_server as wsgi, wsgiref.util
from roundup.cgi.wsgi_handler import RequestDispatcher
class Server(socketserver.ThreadingMixIn, wsgi.WSGIServer): pass
tracker = RequestDispatcher("tracker")
def application(request, respond):
    wsgiref.util.shift_path_info(request)
    return tracker(request, respond)
wsgi.make_server("127.0.0.1", int(sys.argv[1]), application, Server).serve_forever()
"""
_DOWN = "<title>503</title><h1>Service Unavailable</h1><p>No server is available to handle this request."


def install():
    if (FOLDER / "clean.db").exists():
        return
    uv, tracker = Path(sys.executable).with_name("uv"), FOLDER / "tracker"
    shutil.rmtree(tracker, ignore_errors=True)
    admin, web = [_BIN / "roundup-admin", "-i", tracker], "tracker_web=http://127.0.0.1/tracker/"
    for command in (
        [uv, "venv", "-q", "--clear", "--python", sys.executable, FOLDER / "python"],
        [uv, "pip", "install", "-q", "--python", _BIN / "python", "wagtail~=8.1", "roundup~=2.5"],
        [
            *admin,
            "install",
            "classic",
            "sqlite",
            f"{web},mail_domain=example.com,mail_host=127.0.0.1,mail_debug=mail.log",
        ],
        [*admin, "initialise", "admin"],
        [*_DJANGO, "migrate", "-v0", "--skip-checks"],
    ):
        subprocess.run(command, env=_ENV, check=True, stdout=subprocess.DEVNULL)
    shutil.copy(FOLDER / "django.db", FOLDER / "clean.db")


class Proxy(Site):
    def __init__(self, app):
        super().__init__()
        self.app, self.fault, self._is_out = app, None, False
        self.port = free_port()

    def begin(self, fault):
        self.fault, self._is_out = fault, False
        shutil.copy(FOLDER / "clean.db", FOLDER / "django.db")

    def answer(self, request):
        if request.path == "/favicon.ico":
            return 404, {}, ""
        body, is_post = request.body, request.method == "POST"
        if is_post and self.fault == "down":
            return 503, {}, _DOWN
        if is_post and self.fault == "refused":
            body = re.sub(*self.app.spoil, body)
        self._is_out |= is_post and self.fault == "logged out"
        headers = request.headers | {"Content-Length": str(len(body)), "Accept-Encoding": "identity"}
        headers |= {} if self._is_out else {"Authorization": "Basic YWRtaW46YWRtaW4="}
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        query = f"?{urlencode(request.query, safe='@/')}" if request.query else ""
        connection.request(request.method, request.path + query, body, headers)
        reply = connection.getresponse()
        data = reply.read()
        connection.close()
        kept = {name: reply.getheader(name) for name in ("Location", "Content-Type") if reply.getheader(name)}
        if cookies := reply.headers.get_all("Set-Cookie"):
            kept["Set-Cookie"] = "\r\nSet-Cookie: ".join(cookies)
        if "html" not in kept.get("Content-Type", "html"):
            kept["Cache-Control"] = "max-age=600"
        elif self.fault == "no button":
            data = re.sub(self.app.button, "", data.decode())
        return reply.status, kept, data


@contextmanager
def serving(name, app):
    install()
    with Proxy(app) as proxy:
        command = [*_DJANGO, "runserver", f"127.0.0.1:{proxy.port}", "--noreload", "--skip-checks"]
        if name == "roundup":
            config = FOLDER / "tracker" / "config.ini"
            config.write_text(re.sub(r"(?m)^web = .*", f"web = {proxy.url}/tracker/", config.read_text()))
            command = [_BIN / "python", "-c", ROUNDUP, str(proxy.port)]
        with running(command, proxy.port, _ENV, FOLDER):
            yield proxy


@contextmanager
def running(command, port, env, folder):
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env=env, cwd=folder, stdout=quiet, stderr=quiet) as server:
        try:
            while not _listens(port):
                assert server.poll() is None, f"It did not start: {command}"
                time.sleep(0.2)
            yield
        finally:
            server.kill()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
