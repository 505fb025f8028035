"""The window's longest stall during a run on the Python manual's index, a page of 17,000 nodes."""

import asyncio
import statistics
import time

import webtools_gui as w
from tests.support.qt_bench import drawn, in_own_process, on_qt_loop
from tests.support.scripted import Scripted
from tests.support.serving import served

MANUAL = "/usr/share/doc/python3.11/html"
ROUNDS = 3
LOCATE_TIMEOUT_MS = 300_000
THREE_FRAMES_MS = 50


async def longest_stall(context, work):
    """In ms: by the clock, and less the time in which other programs kept this one from a processor."""
    longest = [0, 0]

    async def beat():
        while True:
            began = time.perf_counter(), time.process_time()
            await asyncio.sleep(0.001)
            gap = time.perf_counter() - began[0]
            longest[:] = map(max, longest, (gap, min(gap, time.process_time() - began[1])))

    beating = asyncio.ensure_future(beat())
    context.command(work)
    while not context.tasks.idle:
        await asyncio.sleep(0.01)
    beating.cancel()
    return [1000 * gap for gap in longest]


async def measure_round(context, manual):
    """From a blank session, so that nothing converted is at hand: open the page, scroll twice and stop."""
    operations = [{"type": "Navigate", "value": f"{manual}/genindex-all.html"}, *[{"type": "ScrollDown"}] * 2]
    brain = Scripted(
        *(w.Act(operation=w.BrowserOperation(**each, timeout_ms=LOCATE_TIMEOUT_MS)) for each in operations)
    )
    await context.workbench.start_agent("Read the index", brain, url=f"{manual}/about.html")
    await drawn(context)
    stalls = await longest_stall(context, context.workbench.run())
    assert len(context.page.elements) > 10_000, [str(step.outcome) for step in await context.view.steps()]
    return (await context.view.step(1)).outcome.duration_ms, *stalls


async def measure():
    from webtools_gui.ui.window import open_window

    with served(MANUAL) as manual:
        async with open_window() as context:
            rounds = [await measure_round(context, manual) for _ in range(ROUNDS)]
            elements = len(context.page.elements)
    snapshot, by_clock, working = map(statistics.median, zip(*rounds, strict=True))
    target = max(snapshot / 10, THREE_FRAMES_MS)
    print(f"genindex-all.html, {elements:,} elements; medians of {ROUNDS} runs")
    print(f"the step that opens it and makes its snapshot  {snapshot:7.0f} ms")
    print(f"longest stall of the event loop                {by_clock:7.0f} ms (target: under {target:.0f})")
    print(f"the same, in this process's processor time     {working:7.0f} ms")


async def main():
    await in_own_process(__name__)


if __name__ == "__main__":
    on_qt_loop(measure)
