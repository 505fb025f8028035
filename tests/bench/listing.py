"""The first screen of runs in a store of 10,000, against one of 100. The two take turns."""

import contextlib
import statistics
import time

import webtools_gui as w
from tests.support.stores import DURABLE_KINDS, StoreServers
from webtools_gui.runs.listing import FIRST_SCREEN, list_runs
from webtools_gui.stores.registry import open_store

FEW, MANY, TURNS, TARGET = 100, 10_000, 9, 2


async def measure(servers, kind):
    async with contextlib.AsyncExitStack() as stack:
        stores = {}
        for count in (FEW, MANY):
            store = stores[count] = await open_store(servers.new_url(kind))
            stack.push_async_callback(store.close)
            for number in range(count):
                await store.save_run(w.Run(id=f"run{number}", stop_reason=w.StopReason.STOPPED))
        times = {FEW: [], MANY: []}
        for _ in range(TURNS):
            for count, store in stores.items():
                start = time.perf_counter()
                assert len(await list_runs(store, limit=FIRST_SCREEN)) == FIRST_SCREEN
                times[count].append((time.perf_counter() - start) * 1000)
    return statistics.median(times[FEW]), statistics.median(times[MANY])


async def main():
    print(f"{'store':8} {'100, ms':>10} {'10,000, ms':>12} {'ratio':>6}  (target: at most {TARGET})")
    for kind in ["memory", *DURABLE_KINDS]:
        with StoreServers() as servers:
            few, many = await measure(servers, kind)
        print(f"{kind:8} {few:10.2f} {many:12.2f} {many / few:6.2f}", flush=True)
