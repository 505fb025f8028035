"""Opening a run of 2,000 steps with screenshots in the window, and moving in it, against one of 20."""

import random
import statistics
import time
import tracemalloc

from tests.support.long_run import write_steps
from tests.support.qt_bench import drawn, in_own_process, on_qt_loop
from webtools_gui.runs.view import RunView

SIZES = (20, 2000)
ROUNDS = 15


def screenshots():
    """A JPEG for each page. Bytes after its end make it a blob of its own."""
    from PySide6.QtCore import QBuffer
    from PySide6.QtGui import QImage

    noise, buffer = random.Random(1).randbytes(160 * 100), QBuffer()
    QImage(noise, 160, 100, QImage.Format.Format_Grayscale8).scaled(1280, 800).save(buffer, "JPEG", 60)
    jpeg = bytes(buffer.data().data())
    return lambda number: jpeg + str(number).encode()


async def open_run(context, size):
    context.show_run(await RunView.open(await context.workbench.store(), str(size)))
    await drawn(context)
    assert context.step.number == size and context.page.screenshot


async def timed(work):
    started = time.perf_counter()
    await work
    return 1000 * (time.perf_counter() - started)


async def measure_size(context, size, choices):
    context.show_live()
    await drawn(context)
    opening = await timed(open_run(context, size))
    context.show_step(choices.randrange(1, size))
    moving = await timed(drawn(context))

    context.show_live()
    await drawn(context)
    tracemalloc.start()
    await open_run(context, size)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return opening, moving, peak / 1024


async def measure():
    from webtools_gui.ui.window import open_window

    async with open_window() as context:
        context.shell.resize(1280, 720)
        store, screenshot, choices = await context.workbench.store(), screenshots(), random.Random(1)
        for size in SIZES:
            await write_steps(store, str(size), range(1, size + 1), screenshot)
        rounds = [[await measure_size(context, size, choices) for size in SIZES] for _ in range(ROUNDS)]
    print(f"{'median, in the window, on SQLite':<36}{'20 steps':>10}{'2,000':>10}{'ratio':>8}")
    for column, name in enumerate(("open, ms", "move to a step, ms", "peak of Python's memory, KiB")):
        short, long = (statistics.median(each[size][column] for each in rounds) for size in (0, 1))
        print(f"{name:<36}{short:>10.1f}{long:>10.1f}{long / short:>8.2f}")


async def main():
    await in_own_process(__name__)


if __name__ == "__main__":
    on_qt_loop(measure)
