"""A process that leases a run and saves steps, printing each number: `writer URL RUN_ID COUNT`.

It keeps the lease until its input ends.
"""

import asyncio
import sys

import webtools_gui as w
from tests.support.stored_runs import blobs_of, decided, finished
from webtools_gui.stores.registry import open_store


async def main(url, run_id, count):
    store = await open_store(url)
    async with store.lease(run_id):
        for number in range(1, int(count) + 1):
            blobs = blobs_of(b"page %d" % number * 1000)
            step = decided(number).model_copy(update={"state": next(iter(blobs))})
            await store.save_step(w.Run(id=run_id, steps=number), step, blobs)
            await store.save_step(w.Run(id=run_id, steps=number), finished(step), {})
            print(number, flush=True)
        await asyncio.to_thread(sys.stdin.read)
    await store.close()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
