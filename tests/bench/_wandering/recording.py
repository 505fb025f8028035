"""Records each set once into build/wandering/runs.db, so that it can be judged again at no cost.

`python -m tests.bench._wandering.recording APP:FRAMEWORK:COUNT ...` records sets, or adds to them.
"""

import asyncio
import json
import os
import sys
from contextlib import ExitStack

import webtools_gui as w
from tests.bench._wandering import agents
from tests.bench._wandering.plans import APPS, plan_of
from tests.bench._wandering.servers import FOLDER, serving
from tests.support.chromium import HEADLESS_SHELL, running_chromium
from tests.support.model_server import ModelServer
from tests.support.programs import AGENTS, KEY
from webtools_gui.batches.attempts import OPTIONS, TaskAttempt, make_attempt
from webtools_gui.model.batch import BatchHeader, PlannedTask

STORE = f"sqlite:///{FOLDER}/runs.db"
_FAULTS = ("refused", "left out", "down", "not sent", "no button", "wrong value", "logged out", "loop")
_QUIET = dict.fromkeys(
    ("ANONYMIZED_TELEMETRY", "BROWSER_USE_CLOUD_SYNC", "BROWSER_USE_VERSION_CHECK"), "false"
)


def fault_of(run_id):
    """Every second attempt is healthy."""
    number = int(run_id.rpartition("/")[2])
    return None if number % 2 else _FAULTS[(number // 2 - 1) % len(_FAULTS)]


async def record(name):
    """Make the attempts that the set lacks, and return its report."""
    application, framework, count = name.split(":")
    app, batch_id, planned = (
        APPS[application],
        f"{application}-{framework}",
        PlannedTask(name="add", times=count),
    )
    header = BatchHeader(id=batch_id, goal=app.goal, tasks=(planned,))
    FOLDER.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        cdp_url = await asyncio.to_thread(stack.enter_context, running_chromium(HEADLESS_SHELL))
        async with w.Workbench(OPTIONS, store=STORE, cdp_url=cdp_url) as host:
            store, proxy = await host.store(), None
            await store.save_run(header)
            for number, run_id in enumerate(header.attempt_ids, 1):
                if (run := await store.load_run(run_id)) and run.verdict:
                    continue
                proxy = proxy or stack.enter_context(serving(application, app))
                proxy.begin(fault := fault_of(run_id))
                plan = [
                    each._replace(value=proxy.url + each.value) if each.kind == "open" else each
                    for each in plan_of(app, fault, run_id)
                ]
                with ModelServer() as model:
                    task = _task(app, framework, plan, proxy.url + app.home, model)
                    run = await make_attempt(TaskAttempt(run_id, task, None, number, 240, STORE), host)
                verdict = run.verdict
                print(
                    run_id, fault, verdict.judgement, f"{verdict.seconds:.0f} s", verdict.reason, flush=True
                )
            return (await w.read_batch(store, batch_id)).tasks[0]


def _task(app, framework, plan, url, model):
    if framework == "built-in":
        return w.Task(
            name="add", url=url, goal=app.goal, brain=lambda _: agents.Brain(plan), expect=app.expect
        )
    runner, file, source = agents.PROGRAMS[framework]
    (FOLDER / file).write_text(source)
    if not (FOLDER / "node_modules").exists():
        (FOLDER / "node_modules").symlink_to((AGENTS / "node_modules").resolve())
    model.script += [
        (agents.browser_use_model if framework == "browser-use" else agents.mcp_model)(plan)
    ] * 40
    os.environ.update(_QUIET, URL=url, GOAL=app.goal, PLAN=json.dumps(plan), BROWSER=HEADLESS_SHELL)
    os.environ.update(OPENAI_BASE_URL=model.model_url, OPENAI_API_KEY=KEY)
    return w.Task(name="add", command=[runner, file], folder=FOLDER, expect=app.expect)


if __name__ == "__main__":
    for each in sys.argv[1:]:
        asyncio.run(record(each))
