"""The cost of saving a run's 5,000th step, against its 50th.

A step is saved twice, as the engine saves it, with 20 kB that are new and 60 kB that recur.
Steps 26 to 75 in one store take turns with steps 4,976 to 5,025 in another, so both meet the same load.
"""

import contextlib
import statistics
import time

import webtools_gui as w
from tests.support.stored_runs import blobs_of, decided, finished
from tests.support.stores import DURABLE_KINDS, StoreServers
from webtools_gui.stores.registry import open_store

RUN = w.Run(id="bench")
EARLY, LATE, AROUND, TARGET = 50, 5000, 25, 1.5
SCREENSHOT = bytes(60_000)


async def save(store, number):
    step, blobs = decided(number), blobs_of(b"%020d" % number * 1000, SCREENSHOT)
    start = time.perf_counter()
    await store.save_step(RUN, step, blobs)
    await store.save_step(RUN, finished(step), blobs)
    return (time.perf_counter() - start) * 1000


async def measure(servers, kind):
    async with contextlib.AsyncExitStack() as stack:
        stores = {}
        for middle in (LATE, EARLY):
            store = stores[middle] = await open_store(servers.new_url(kind))
            stack.push_async_callback(store.close)
            await stack.enter_async_context(store.lease(RUN.id))
            for number in range(1, middle - AROUND + 1):
                await save(store, number)
        times = {EARLY: [], LATE: []}
        for offset in range(1 - AROUND, AROUND + 1):
            for middle, store in stores.items():
                times[middle].append(await save(store, middle + offset))
    return statistics.median(times[EARLY]), statistics.median(times[LATE])


async def main():
    print(f"{'store':8} {'50th, ms':>10} {'5,000th, ms':>12} {'ratio':>6}  (target: at most {TARGET})")
    for kind in ["memory", *DURABLE_KINDS]:
        with StoreServers() as servers:
            early, late = await measure(servers, kind)
        verdict = "" if late / early <= TARGET else "  MISSED"
        print(f"{kind:8} {early:10.2f} {late:12.2f} {late / early:6.2f}{verdict}", flush=True)
