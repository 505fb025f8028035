"""The servers behind the stores, and fixtures that give each test an empty store.

To use one, import it into a conftest.py together with `store_servers`.
"""

import contextlib
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest

from tests.support.cosmos import CosmosStandIn

DURABLE_KINDS = ["file", "sqlite", "redis", "mongodb", "cosmos"]
PASSWORD = "hunter2-of-the-store"
TOOLS = Path(__file__).parents[2] / ".tools"


class ServerProcess:
    """A real server on loopback. It keeps its port and its data when it is killed and started again."""

    def __init__(self, folder):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def start(self):
        program = shutil.which(self.program) or shutil.which(self.program, path=TOOLS / self.program / "bin")
        assert program, f"{self.program} is missing: ./dev test installs it"
        command = [program, "--port", str(self.port), *self.arguments()]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True)
        log = ""
        while self.ready not in (line := self.process.stdout.readline()):
            assert line, f"{self.program} did not start:\n{log[-3000:]}"
            log += line
        threading.Thread(target=self.process.stdout.read, daemon=True).start()

    def stop(self):
        self.process.kill()
        self.process.wait()


class RedisServer(ServerProcess):
    program = "redis-server"
    ready = "Ready to accept connections"

    def arguments(self):
        # By default Redis holds writes back while a busy disk syncs, and a kill would then lose them.
        durable = "--appendonly yes --appendfsync no"
        return f"--bind 127.0.0.1 {durable} --databases 1000 --requirepass {PASSWORD}".split()

    def url(self, number):
        return f"redis://:{PASSWORD}@127.0.0.1:{self.port}/{number}"


class MongoServer(ServerProcess):
    program = "mongod"
    ready = "Waiting for connections"

    def arguments(self):
        return [
            "--bind_ip",
            "127.0.0.1",
            "--dbpath",
            ".",
            "--nounixsocket",
            "--wiredTigerCacheSizeGB",
            "0.25",
        ]

    def url(self, number):
        return f"mongodb://127.0.0.1:{self.port}/test{number}"


class StoreServers(contextlib.ExitStack):
    """Starts each server when it is first needed."""

    def __init__(self):
        super().__init__()
        self._servers = {}
        self._numbers = itertools.count(1)

    def server(self, kind):
        """The server, with `start()` and `stop()`. A test that stops it starts it again."""
        if kind not in self._servers:
            programs = {"redis": RedisServer, "mongodb": MongoServer}
            server = programs[kind](self._folder()) if kind in programs else CosmosStandIn()
            server.start()
            self.callback(server.stop)
            self._servers[kind] = server
        return self._servers[kind]

    def new_url(self, kind):
        """The URL of an empty store."""
        match kind:
            case "memory":
                return "memory:"
            case "file":
                return (self._folder() / "runs").as_uri()
            case "sqlite":
                return f"sqlite:///{self._folder() / 'runs.db'}"
            case "cosmos-account":
                return os.environ["WEBTOOLS_TEST_COSMOS"]
        return self.server(kind).url(next(self._numbers))

    def _folder(self):
        return Path(self.enter_context(tempfile.TemporaryDirectory()))


@pytest.fixture(scope="session")
def store_servers():
    with StoreServers() as servers:
        yield servers


@pytest.fixture(params=DURABLE_KINDS)
def durable_store_url(request, store_servers):
    return store_servers.new_url(request.param)
