"""Outside agents and windows for tests: the official MCP client, and a window with no Qt."""

import asyncio
import contextlib
import os
import re
import sys
import time

import pytest
from mcp import Client, StdioServerParameters

import webtools_gui as w
from webtools_gui.capture.recording import requests as _program_requests  # noqa: F401 (they list themselves)
from webtools_gui.link.server import LinkServer
from webtools_gui.stores.registry import default_store_url, open_store

MCP = [sys.executable, "-m", "webtools_gui.cli", "mcp"]
PLANTS = """<h1>Plants</h1><p id=said>nothing</p>
<button onclick="said.textContent = 'chose birch'; fetch('/birch')">Birch</button>
<button onclick="said.textContent = 'chose fern'; fetch('/fern')">Fern</button>
<input aria-label=Password type=password> <input aria-label=Photo type=file>"""


async def until(condition):
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline, "The awaited state never came"
        await asyncio.sleep(0.005)
    return value


def click(index):
    return w.BrowserOperation(type="Click", element_index=index)


def mcp_client(*flags, **more):
    server = StdioServerParameters(command=MCP[0], args=[*MCP[1:], *map(str, flags)], env=dict(os.environ))
    return Client(server, **more)


def text_of(result):
    return result.content[0].text


def index_in(result, *words):
    """The index of the first element in a reply whose line holds all of `words`."""
    lines = text_of(result).rpartition("\nElements:\n")[2].splitlines()
    found = [line for line in lines if all(each in line for each in words)]
    assert found, text_of(result)
    return int(re.match(r"\[(\d+)\]", found[0])[1])


@contextlib.asynccontextmanager
async def receiving(bench):
    link_server = LinkServer(bench)
    await link_server.open()
    try:
        yield link_server
    finally:
        await link_server.close()


async def stored_runs():
    """The default store's runs, each with its steps."""
    store = await open_store(default_store_url())
    try:
        return [(run, await store.load_steps(run.id)) for run in await store.list_runs()]
    finally:
        await store.close()


async def _be_a_window(cdp_url):
    async with w.Workbench(cdp_url=cdp_url) as bench, receiving(bench):
        bench.breakpoints.put(w.Breakpoint(on="action", value="Click"))
        print("listening", flush=True)
        await asyncio.Event().wait()


@contextlib.asynccontextmanager
async def python_process(*arguments):
    """A process that is killed at the end of the block. It has printed its first line."""
    process = await asyncio.create_subprocess_exec(sys.executable, *arguments, stdout=asyncio.subprocess.PIPE)
    try:
        assert await process.stdout.readline()
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.wait()


def window_process(cdp_url):
    """A window's side in a process of its own, which holds every click."""
    return python_process("-m", __name__, cdp_url)


if __name__ == "__main__":
    asyncio.run(_be_a_window(sys.argv[1]))


@pytest.fixture
async def link_server(bench):
    async with receiving(bench) as link_server:
        yield link_server


@pytest.fixture
def plants(site):
    return site.page(PLANTS)
