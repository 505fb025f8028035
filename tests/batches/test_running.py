import asyncio
import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import threading
from xml.etree import ElementTree

import psutil
import pytest

import webtools_gui as w
from tests.support.chromium import HEADLESS_SHELL
from tests.support.model_server import HANG, Failure, ModelServer, extract, stop
from tests.support.outside import stored_runs, until
from tests.support.scripted import Scripted
from webtools_gui.stores.registry import open_store

COMMAND = [sys.executable, "-m", "webtools_gui.cli"]


@contextlib.asynccontextmanager
async def started(*command, **env):
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *map(str, command), stdout=pipe, stderr=pipe, env=os.environ | env, start_new_session=True
    )
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.wait()


async def webtools(*arguments):
    async with started(*COMMAND, *arguments) as process:
        stdout, stderr = await process.communicate()
    print(stderr.decode())
    return process.returncode, stdout.decode()


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


def agent_task(site, model, **more):
    keys = {
        "name": "look",
        "url": site.page("<p>Oak"),
        "goal": "look",
        "models": ["openai:a"],
        "model_url": model.model_url,
    }
    return w.Task(**keys | more)


async def test_a_task_sets_the_answers_limit(site, model, cdp_url):
    tasks = w.Tasks(task=[agent_task(site, model, max_answer_tokens=321)], times=1)
    await w.run_batch(tasks, store="memory:", cdp_url=cdp_url)
    assert model.bodies[0]["max_completion_tokens"] == 321


async def test_the_command_its_documents_and_a_comparison(site, cdp_url, tmp_path):
    visits = iter(["<p>Open"] * 3 + ["<p>Closed &lt;script&gt;"] * 99)
    site.route("/", lambda request: (200, {"Set-Cookie": "seen=1"}, next(visits)))
    (tmp_path / "steps.json").write_text(json.dumps([{"Type": "Navigate", "Value": site.url}]))
    (tmp_path / "tasks.toml").write_text(
        'times = 4\n[[task]]\nname = "visit"\nsequence = "steps.json"\nexpect.text = "open"'
    )
    batch = ["batch", tmp_path / "tasks.toml", "--cdp-url", cdp_url, "--jobs", 2]
    status, printed = await webtools(
        *batch, "--id", "a", "--json", "--junit", tmp_path / "j.xml", "--html", tmp_path / "r.html"
    )
    (task,) = json.loads(printed)["tasks"]
    assert (status, task["runs"], task["passed"], task["interval"]) == (1, 4, 3, [0.3006, 0.9544])
    assert [(group["title"], group["count"], group["step"]) for group in task["groups"]] == [
        ('The page showed "Closed <script>"', 1, 1)
    ]
    assert not any("Cookie" in request.headers for request in site.received("/"))
    suite, html = ElementTree.parse(tmp_path / "j.xml").find("testsuite"), (tmp_path / "r.html").read_text()
    assert (suite.get("tests"), len(suite.findall("*/failure"))) == ("4", 1)
    assert "Closed &lt;script&gt;" in html and html.count("data:image/jpeg") == 2

    status, printed = await webtools(*batch, "--id", "a", "--min-pass-rate", 0.7)
    assert (status, "visit: 3 of 4 passed" in printed, len(site.received("/"))) == (0, True, 4)
    await w.run_batch(
        await w.load_tasks(tmp_path / "tasks.toml"), times=9, batch_id="b", cdp_url=cdp_url, jobs=3
    )
    _, printed = await webtools(*batch, "--id", "b")
    assert " (step 1)\n      in 9 of 9 failed runs; no run passed" in printed
    assert await webtools("compare", "a", "b") == (
        1,
        "visit: 3/4 to 0/9, worse, by more than chance (p = 0.014)\n",
    )


async def test_the_report_pictures_the_page_that_a_step_found(site, cdp_url, tmp_path):
    visits = iter(["<p>In stock", "<p>Sold out"])
    site.route("/", lambda request: (200, {}, next(visits)))
    ends = iter(["<p>Thanks", "<p>Sorry"])
    site.route("/buy", lambda request: (200, {}, next(ends)))
    steps = [{"Type": "Navigate", "Value": site.url + path} for path in ("/", "/buy")]
    (tmp_path / "steps.json").write_text(json.dumps(steps))
    (tmp_path / "tasks.toml").write_text(
        '[[task]]\nname = "buy"\nsequence = "steps.json"\nexpect.text = "Thanks"'
    )
    _, printed = await webtools(
        "batch", tmp_path / "tasks.toml", "--times", 2, "--cdp-url", cdp_url, "--html", tmp_path / "r.html"
    )
    assert re.match(r"Batch \d{8}-", printed)
    assert 'The page showed "Sold out" (step 2' in printed
    assert re.findall("<figcaption>(.*?)<", (tmp_path / "r.html").read_text()) == [
        f"A run that {end}, {moment} step 2" for moment in ("before", "after") for end in ("failed", "passed")
    ]


def test_a_closed_pipe_costs_no_report(site, cdp_url, tmp_path):
    (tmp_path / "steps.json").write_text(json.dumps([{"Type": "Navigate", "Value": site.page("Shop")}]))
    (tmp_path / "tasks.toml").write_text('times = 1\n[[task]]\nname = "visit"\nsequence = "steps.json"')
    command = [*COMMAND, "batch", "tasks.toml", "--cdp-url", cdp_url, "--junit", "j.xml"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert ElementTree.parse(tmp_path / "j.xml").find("testsuite").get("tests") == "1"


async def test_models_are_compared_and_a_providers_failure_is_counted_apart(site, model, cdp_url):
    right, wrong = (extract({"tree": name}) for name in ("Oak", "Elm"))
    model.script += [right, stop(), wrong, stop(), right, stop(), *[Failure(401)] * 3]
    task = agent_task(site, model, models=["openai:a", "openai:b"], expect={"records": [{"tree": "oak"}]})
    report = await w.run_batch(w.Tasks(task=[task], times=2), store="memory:", cdp_url=cdp_url)
    assert [(each.task.model, each.passed, each.runs, each.broken) for each in report.tasks] == [
        ("openai:a", 2, 2, 0),
        ("openai:b", 0, 1, 1),
    ]
    assert (report.tasks[0].usage.tokens, w.compare_batches(report)[0].change) == (480, "unsure")


async def test_a_cap_stops_the_batch_and_a_changed_task_is_refused(site, model, cdp_url):
    tasks = w.Tasks(task=[agent_task(site, model)], times=5, max_tokens=200)
    report = await w.run_batch(tasks, batch_id="capped", cdp_url=cdp_url)
    assert (report.tasks[0].runs, report.stopped_by) == (2, "The batch reached its cap of 200 tokens")
    with pytest.raises(w.RunError, match='The task "look" has changed'):
        await w.run_batch(w.Tasks(task=[agent_task(site, model, goal="other")]), batch_id="capped")


async def test_a_cost_cap_says_before_the_run_which_model_it_cannot_count(site, model, cdp_url):
    task, seen = agent_task(site, model, models=["openai:gpt-4.1", "openai:unpriced"]), []
    await w.run_batch(
        w.Tasks(task=[task], times=1, max_cost=1),
        cdp_url=cdp_url,
        on_progress=lambda progress: seen.append((progress.done, progress.warnings)),
    )
    assert seen[0] == (
        0,
        ("The cost cap does not count openai:unpriced, which has no known price. A cap on tokens does.",),
    )


async def test_a_batch_goes_on_to_the_number_of_attempts_that_it_began_with(site, model, cdp_url):
    tasks, same = w.Tasks(task=[agent_task(site, model)], times=1), {"batch_id": "a", "cdp_url": cdp_url}
    await w.run_batch(tasks.model_copy(update={"max_tokens": 1}), times=2, **same)
    assert (await w.run_batch(tasks, **same)).tasks[0].runs == 2


async def test_a_hung_attempt_meets_its_time_limit_and_its_processes_end(site, cdp_url, tmp_path):
    hangs = "import os, time; open('pid', 'w').write(str(os.getpid())); time.sleep(600)"
    tasks = [
        w.Task(
            name="agent",
            url=site.page("Hi"),
            goal="wait",
            brain=lambda _: Scripted(lambda state: asyncio.Future()),
        ),
        w.Task(name="program", command=[sys.executable, "-c", hangs], folder=tmp_path),
        w.Task(
            name="prints",
            command=[sys.executable, "-c", "print('All done')"],
            expect={"output": "done"},
            time_limit=60,
        ),
    ]
    report = await w.run_batch(w.Tasks(task=tasks, times=1, time_limit=3), jobs=3, cdp_url=cdp_url)
    late = "It did not end within its time limit of 3 s"
    assert [(each.runs, each.attempts[0].verdict.reason) for each in report.tasks] == [
        (1, late),
        (1, late),
        (1, ""),
    ]
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


async def test_a_browser_that_is_killed_is_no_failure_of_the_agents(site, monkeypatch):
    monkeypatch.setenv("WEBTOOLS_BROWSER", HEADLESS_SHELL or "chromium")
    others = set(psutil.Process().children(recursive=True))

    def kill(state):
        for process in set(psutil.Process().children(recursive=True)) - others:
            with contextlib.suppress(psutil.NoSuchProcess):
                if "chrom" in process.name():
                    process.kill()
        return w.Follow(url="/echo?text=Again")

    tries = iter([[kill]])
    task = w.Task(
        name="a",
        url=site.page("Hi"),
        goal="go",
        brain=lambda n: Scripted(*next(tries, [])),
        expect={"text": "Bye"},
    )
    (report,) = (await w.run_batch(w.Tasks(task=[task], times=2), store="memory:")).tasks
    assert [each.judgement for each in report.attempts] == ["failed", "failed"]
    assert report.attempts[0].verdict.reason == 'Its last page does not show "Bye"'


async def test_a_batch_that_is_killed_goes_on_and_pays_for_nothing_twice(site, model, cdp_url, tmp_path):
    model.script += [stop(), stop(), HANG]
    keys = (
        f'name = "look"\nurl = "{site.page("Hi")}"\ngoal = "look"\nmodels = "openai:a"\nmodel_url = '
        f'"{model.model_url}"'
    )
    (tmp_path / "tasks.toml").write_text(f"times = 4\n[[task]]\n{keys}")
    async with started(*COMMAND, "batch", tmp_path / "tasks.toml", "--id", "cut", "--cdp-url", cdp_url):
        await until(lambda: len(model.requests) == 3)
    report = await w.run_batch(await w.load_tasks(tmp_path / "tasks.toml"), batch_id="cut", cdp_url=cdp_url)
    assert (report.tasks[0].passed, len(model.requests), len(await stored_runs())) == (4, 5, 5)


async def test_a_cluster_loses_and_doubles_nothing_when_a_worker_is_killed(
    site, model, store_servers, tmp_path
):
    held = threading.Event()
    model.script += [lambda prompt: held.wait(120) and stop()]
    store_url, dask, file = (
        store_servers.new_url("redis"),
        [sys.executable, "-m", "dask"],
        tmp_path / "scheduler.json",
    )
    async with contextlib.AsyncExitStack() as stack:
        stack.callback(held.set)
        scheduler = [
            "scheduler",
            "--host",
            "127.0.0.1",
            "--port",
            0,
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        without_us = "import sys; sys.modules['webtools_gui'] = None; import dask.__main__ as d; d.main()"
        await stack.enter_async_context(
            started(sys.executable, "-c", without_us, *scheduler, "--scheduler-file", file)
        )
        address = json.loads(await until(lambda: file.exists() and file.read_text()))["address"]
        worker = [
            *dask,
            "worker",
            address,
            "--host",
            "127.0.0.1",
            "--nthreads",
            1,
            "--no-nanny",
            "--no-dashboard",
        ]
        env = {"OPENAI_API_KEY": "the-workers-key", "WEBTOOLS_BROWSER": HEADLESS_SHELL or "chromium"}
        first = await stack.enter_async_context(started(*worker, **env))
        tasks = w.Tasks(task=[agent_task(site, model)], times=3)
        running = asyncio.ensure_future(w.run_batch(tasks, jobs=2, store=store_url, cluster=address))
        await until(lambda: model.requests or running.done())
        await stack.enter_async_context(started(*worker, **env))
        first.kill()
        await first.wait()
        (report,) = (await running).tasks
    assert (report.passed, len(model.requests)) == (3, 4)
    assert {request.headers["authorization"] for request in model.requests} == {"Bearer the-workers-key"}
    store = await open_store(store_url)
    assert len(await store.list_runs()) == 4
    await store.close()


async def test_programs_that_crash_are_grouped_by_their_errors(tmp_path):
    source = "import os; n = len(os.listdir()); open(str(n), 'w'); {}['price'] if n % 2 else int(f'x{n}')"
    (folder := tmp_path / "empty").mkdir()
    task = w.Task(name="a", command=[sys.executable, "-c", source], folder=folder)
    (report,) = (await w.run_batch(w.Tasks(task=[task], times=3))).tasks
    assert [(group.count, group.title[:33]) for group in report.groups] == [
        (2, "It crashed with ValueError: inval"),
        (1, "It crashed with KeyError: 'price'"),
    ]
