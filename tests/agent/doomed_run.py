"""Drives a run, and kills its process at a named point. Arguments: site, browser, store, sink."""

import asyncio
import importlib
import os
import signal
import sys
from urllib.request import urlopen

import webtools_gui as w
from tests.support.forking import serve
from tests.support.scripted import Scripted, click, fill
from webtools_gui.agent.events import StepSaved

site_url, cdp_url, store_url, sink_path = sys.argv[1:]
point = None
PLAN = [
    w.Extract(records=[{"n": 1}, {"n": 2}]),
    w.Follow(url="/form"),
    fill("Name", "Ada"),
    click("Place order"),
    w.Extract(records=[{"n": 3}]),
    w.Stop(),
]


def reach(here):
    if here == point:
        os.kill(os.getpid(), signal.SIGKILL)


def next_of_plan(state):
    """Like a careful model: told that a step is in doubt, it asks the shop what came of it."""
    reach(f"deciding {state.step}")
    done = sum(step.outcome.ok for step in state.history)
    if any(step.outcome.status == "in_doubt" for step in state.history):
        with urlopen(f"{site_url}/orders") as orders:
            done += int(orders.read())
    return PLAN[done](state) if callable(PLAN[done]) else PLAN[done]


def listen(event):
    if isinstance(event, StepSaved):
        reach(f"{'recorded' if event.step.outcome else 'persisted'} {event.step.number}")


async def drive():
    builder = w.AgentEngineBuilder.start(site_url, "order").with_cdp_url(cdp_url).with_listener(listen)
    builder.with_brain(Scripted(*[next_of_plan] * 20, tokens=10)).with_run_store(store_url).with_run_id(
        "doomed"
    )
    builder.with_sink(sink_path).with_sink(lambda record: reach(f"sunk {record['n']}"))
    await (await builder.build()).run()


def main(last_point):
    global point
    point = last_point
    asyncio.run(drive())


# Importing a database's client takes longer than a run lives.
backend = store_url.partition(":")[0]
importlib.import_module(f"webtools_gui.stores.{backend}")
serve(main)
