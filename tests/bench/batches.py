"""A batch's throughput by its jobs, and its memory by its attempts."""

import asyncio
import gc
import tempfile
import time
from pathlib import Path

import psutil

import webtools_gui as w
from tests.support.model_server import ModelServer, act, stop
from tests.support.site import Site
from webtools_gui.batches.running import fill_batch

STEPS = 5
PAGE = "<button onclick='count.textContent++'>Add</button> Count: <b id=count>0</b>"


def slowly(prompt):
    time.sleep(1)
    return stop() if f"Count: **{STEPS - 1}**" in prompt else act("Click", 1)


async def main():
    with tempfile.TemporaryDirectory() as folder, Site() as site, ModelServer(*[slowly] * 10_000) as model:
        async with w.Workbench(store=f"sqlite:///{folder}/runs.db") as host:
            task = w.Task(
                name="add", url=site.page(PAGE), goal="add", models=["openai:a"], model_url=model.model_url
            )

            async def rate(name, tasks, jobs):
                began = time.perf_counter()
                await fill_batch(host, tasks, name, jobs=jobs)
                assert (await w.read_batch(await host.store(), name, explained=False)).meets()
                return tasks.times / (time.perf_counter() - began)

            await rate("warm", w.Tasks(task=[task], times=1), 1)
            one, eight = (
                await rate("one", w.Tasks(task=[task], times=3), 1),
                await rate("eight", w.Tasks(task=[task], times=24), 8),
            )
            print(f"eight jobs give {eight / one:.1f} times the throughput of one")
            Path(folder, "steps.json").write_text(f'[{{"Type": "Navigate", "Value": "{site.url}"}}]')
            Path(folder, "tasks.toml").write_text('[[task]]\nname = "open"\nsequence = "steps.json"')
            tasks, sizes = await w.load_tasks(Path(folder, "tasks.toml")), []
            for times in (20, 120):
                await rate("memory", tasks.model_copy(update={"times": times}), 4)
                await asyncio.to_thread(gc.collect)
                sizes.append(psutil.Process().memory_info().rss)
            print(f"memory after 120 attempts against 20: {sizes[1] / sizes[0]:.2f}")
