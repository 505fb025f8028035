"""Opening a run of 2,000 steps with screenshots, and moving in it, against one of 20."""

import random
import statistics
import tempfile
import time
import tracemalloc

from tests.support.long_run import write_steps
from webtools_gui.agent.view import RunView
from webtools_gui.stores.urls import open_store

SIZES = (20, 2000)
ROUNDS = 60


async def show(view, number):
    step = await view.step(number)
    return await view.snapshot(step.before), await view.snapshot(step.after)


async def open_run(store, size):
    view = await RunView.open(store, str(size))
    await show(view, 1)
    return view


async def measure(store, size, choices):
    started = time.perf_counter()
    await open_run(store, size)
    opening = time.perf_counter() - started

    # A new view, so that the short run gains nothing from having all its steps in memory.
    view = await RunView.open(store, str(size))
    started = time.perf_counter()
    await show(view, choices.randrange(1, size))
    moving = time.perf_counter() - started

    tracemalloc.start()
    await open_run(store, size)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return opening * 1000, moving * 1000, peak / 1024


async def main():
    with tempfile.TemporaryDirectory() as folder:
        store = await open_store(f"sqlite:///{folder}/runs.db")
        for size in SIZES:
            await write_steps(store, str(size), range(1, size + 1), screenshot_bytes=50_000)
        choices = random.Random(1)
        rounds = [[await measure(store, size, choices) for size in SIZES] for _ in range(ROUNDS)]
        await store.close()
    print(f"{'median, on SQLite':<24}{'20 steps':>10}{'2,000':>10}{'ratio':>8}")
    for column, name in enumerate(("open, ms", "move to a step, ms", "peak memory, KiB")):
        short, long = (statistics.median(each[size][column] for each in rounds) for size in (0, 1))
        print(f"{name:<24}{short:>10.1f}{long:>10.1f}{long / short:>8.2f}")
