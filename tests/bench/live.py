"""What the live picture adds to a step, and what it costs on a page that stands still or is out of sight."""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

import webtools_gui as w
from tests.support.qt_bench import drawn, in_own_process, on_qt_loop
from tests.support.scripted import Scripted
from tests.support.serving import served

ROUNDS, STEPS, WATCHED_SECONDS = 8, 10, 3
ROWS = "".join(f"<p><a href=#{n}>Plant {n}</a> and a line of words about it</p>" for n in range(60))
STILL = f"<button onclick='this.innerText = Math.random()'>Change</button>{ROWS}"
SPINNER = """<style>@keyframes turn { to { rotate: 1turn } }</style>
<div style="position: fixed; left: 50%; top: 30%; padding: 99px; background: teal;
animation: turn 2s linear infinite"></div>"""
SLOW = STILL.replace(
    "this.innerText = Math.random()", "setTimeout(() => this.innerText = Math.random(), 900)"
)
PAGES = {"still.html": STILL, "slow.html": SLOW + SPINNER, "moving.html": STILL + SPINNER}
CLICK = w.Act(operation=w.BrowserOperation(type="Click", element_index=1))


async def step_ms(context, url):
    await context.workbench.start_agent("Click", Scripted(*[CLICK] * STEPS), url=url)
    await drawn(context)
    began = time.perf_counter()
    await context.workbench.run()
    return (time.perf_counter() - began) * 1000 / STEPS


async def pictures_a_second(live):
    await asyncio.sleep(1)
    before = live.frames
    await asyncio.sleep(WATCHED_SECONDS)
    return (live.frames - before) / WATCHED_SECONDS


async def measure():
    from webtools_gui.ui.page.screenshot import ScreenshotPanel
    from webtools_gui.ui.window import open_window

    with tempfile.TemporaryDirectory() as folder, served(folder) as site:
        async with open_window() as context:
            context.shell.resize(1366, 768)
            live = context.part(ScreenshotPanel).live
            for name, page in PAGES.items():
                Path(folder, name).write_text(page)
                times, rates = {True: [], False: []}, []
                for is_live in [True, False, False, True] * (ROUNDS // 2):
                    if live.is_wanted != is_live:
                        live.toggle()
                    before = live.frames
                    times[is_live].append(ms := await step_ms(context, f"{site}/{name}"))
                    rates += [(live.frames - before) * 1000 / ms / STEPS] if is_live else []
                on, off = (statistics.median(times[each]) for each in (True, False))
                print(f"{name}: a step, {on:.0f} ms live over {off:.0f} ms: {on / off:.2f} (target 1.1)")
                print(f"  pictures a second during the run  {statistics.median(rates):5.1f}")
                print(f"  with no step under way            {await pictures_a_second(live):5.1f}")
            context.shell.dock_area.docks["Screenshot"].hide()
            print(f"  with the panel closed             {await pictures_a_second(live):5.1f}")


async def main():
    await in_own_process(__name__)


if __name__ == "__main__":
    on_qt_loop(measure)
