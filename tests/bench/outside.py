"""A click through `attach` and through MCP, against a direct one with the same recording."""

import asyncio
import contextlib
import os
import random
import statistics
import sys
import tempfile
import time
from unittest import mock

import webtools_gui as w
from tests.support.chromium import running_chromium
from tests.support.outside import click, mcp_client, python_process, until
from tests.support.site import Site

ROUNDS = 30
THINKING_SECONDS = 0.3  # for the last click's picture and outcome to be stored
PAGE = "<button onclick='count.textContent++'>Add</button> <b id=count>0</b>" + "".join(
    f"<p>Plant {number} likes shade. <a href=/{number}>Read more</a>" for number in range(50)
)
OPTIONS = w.BrowserSessionOptions(max_operations=None, max_duration=None, viewport=(1280, 800))


async def clickers(stack, url, cdp_url):
    """Each records to one SQLite file, with a screenshot at each step, in one browser."""
    enter = stack.enter_async_context
    bench = await enter(w.Workbench(OPTIONS.model_copy(update={"include_screenshot": True}), cdp_url=cdp_url))
    await bench.perform(w.BrowserOperation(type="Navigate", value=url))

    async def direct():
        assert (await bench.perform(click(1))).outcome.ok

    browser = await enter(w.BrowserSessionFactory(OPTIONS, cdp_url=cdp_url).create())
    plain = await enter(w.BrowserSession(browser))
    await plain.start(url)

    async def unrecorded():
        assert not (await plain.execute(click(1))).error

    async def attached(in_window):
        session = await enter(w.attach(options=OPTIONS, window=in_window, cdp_url=cdp_url, answer_early=True))
        assert not (await session.start(url)).error and session.in_window == in_window

        async def once():
            assert not (await session.execute(click(1))).error

        return once

    async def served(*flags):
        client = await enter(mcp_client("--cdp-url", cdp_url, *flags))
        await client.call_tool("navigate", {"url": url})

        async def once():
            assert not (await client.call_tool("click", {"element_index": 1})).is_error

        return once

    await enter(python_process("-m", __name__, cdp_url))
    return {
        "direct": direct,
        "not recorded": unrecorded,
        "attach": await attached(False),
        "MCP": await served("--no-window"),
        "attach, shown in a window": await attached(True),
        "MCP, listed in a window": await served(),
    }


async def main():
    with tempfile.TemporaryDirectory() as home, Site() as site:
        folders = {
            "XDG_DATA_HOME": home,
            "XDG_CONFIG_HOME": home,
            "WEBTOOLS_STORE": f"sqlite:///{home}/runs.db",
        }
        with mock.patch.dict(os.environ, folders, QT_QPA_PLATFORM="offscreen", QT_API="pyside6"):
            async with contextlib.AsyncExitStack() as stack:
                cdp_url = await asyncio.to_thread(stack.enter_context, running_chromium())
                ways = await clickers(stack, site.page(PAGE), cdp_url)
                times, order = {name: [] for name in ways}, random.Random(1)
                for _ in range(ROUNDS):
                    for name in order.sample(list(ways), len(ways)):
                        await asyncio.sleep(THINKING_SECONDS)
                        started = time.perf_counter()
                        await ways[name]()
                        times[name].append((time.perf_counter() - started) * 1000)
                report(times)


def report(times):
    print(f"{f'median of {ROUNDS} clicks':<28}{'ms':>8}{'ratio':>8}")
    for name, each in times.items():
        median = statistics.median(each)
        print(f"{name:<28}{median:>8.1f}{median / statistics.median(times['direct']):>8.2f}")


def _be_the_window(cdp_url):
    import qasync
    from PySide6.QtWidgets import QApplication

    from webtools_gui.ui.window import open_window

    async def stay_open():
        async with open_window(cdp_url=cdp_url) as context:
            await until(lambda: context.tasks.idle)
            print("open", flush=True)
            await asyncio.Event().wait()

    qasync.QEventLoop(QApplication([])).run_until_complete(stay_open())


if __name__ == "__main__":
    _be_the_window(sys.argv[1])
