# ruff: noqa: F811
import asyncio
import json
import re
import socket
import subprocess
import sys
import threading
import zipfile

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QMessageBox, QTableView

import webtools_gui as w
from tests.support import model_server as model
from tests.support.model_server import ModelServer
from tests.support.scripted import Scripted, click, fill, statuses
from tests.support.stored_runs import decided, finished
from tests.support.stores import PASSWORD, store_servers  # noqa: F401
from tests.support.window import cells, until
from webtools_gui.model.batch import BatchHeader
from webtools_gui.stores.registry import default_store_url, open_store
from webtools_gui.ui.core.actions import UserAction
from webtools_gui.ui.runs.following import StoredRunBanner
from webtools_gui.ui.runs.in_doubt import InDoubtBanner
from webtools_gui.ui.runs.panel import RunsPanel
from webtools_gui.ui.start.opening import open_path

PRICING = "find the pricing page and extract the plans"


@pytest.fixture
async def store():
    store = await open_store(default_store_url())
    yield store
    await store.close()


def listed(person):
    """The state and the goal of each row."""
    return [tuple(row[:2]) for row in cells(person.context.part(RunsPanel).table)]


async def browse(person, rows):
    person.context.actions["open.runs"].trigger()
    await until(lambda: len(listed(person)) == rows)
    return person.context.part(RunsPanel)


async def agree(person, verb):
    box = await person.dialog(QMessageBox)
    question = box.text()
    person.press(verb, within=box)
    await person.settle()
    return question


async def test_runs_are_listed_searched_opened_and_deleted(window, store):
    await store.save_run(w.Run(id="a", goal="<b>lamps</b>", source="model", model="big", error="No key"))
    chairs = w.Run(id="b", goal="count chairs", source="rules", steps=1, stop_reason="stopped")
    await store.save_step(chairs, finished(decided(1)), {})
    await store.save_run(w.Run(id="c"))
    async with window() as person:
        panel = await browse(person, 3)
        assert listed(person) == [("By hand", "c"), ("Finished", "count chairs"), ("Failed", "<b>lamps</b>")]
        person.type("Search runs", "BIG key")
        assert listed(person) == [("Failed", "<b>lamps</b>")]
        person.type("Search runs", "sofas")
        assert "No run has" in panel.content.hint

        await person.enter("Search runs", "chairs")
        await until(lambda: person.context.view and person.context.is_past)
        await person.settle()
        assert not person.context.part(StoredRunBanner).isVisible()  # It has ended, and nothing is amiss.
        assert (person.context.view.run.id, person.context.is_past, len(person.steps)) == ("b", True, 1)

        person.press("Delete", within=panel)
        assert "count chairs" in await agree(person, "Delete")
        assert {run.id for run in await store.list_runs()} == {"a", "c"}
        assert (person.context.view, person.context.part(StoredRunBanner).text) == (None, "")


async def test_a_batch_stands_above_its_attempts_and_is_deleted_with_them(window, store):
    await store.save_run(w.Run(id="other"))
    await store.save_run(BatchHeader(id="b", goal="buy", tasks=[{"name": "buy", "times": 3}]))
    for number in (1, 2):
        await store.save_run(w.Run(id=f"b/buy/{number}", verdict={"judgement": "passed"}))
    async with window() as person:
        panel = await browse(person, 4)
        assert [row[-1] for row in cells(panel.table)] == ["b", "b/buy/2", "b/buy/1", "other"]
        assert cells(panel.table)[0][:4] == ["Batch", "buy · b", "", ""]
        person.press("Delete", within=panel)
        assert 'the batch "b" and its attempts' in await agree(person, "Delete")
        assert [run.id for run in await store.list_runs()] == ["other"]


async def test_the_first_screen_lists_a_batch_by_its_id_and_without_its_attempts(window, store):
    await store.save_run(BatchHeader(id="before", goal="buy", tasks=[{"name": "buy", "times": 6}]))
    for number in range(1, 7):
        await store.save_run(w.Run(id=f"before/buy/{number}", goal="buy", verdict={"judgement": "passed"}))
    async with window() as person:
        await until(lambda: any(each.isVisible() for each in person.shell.welcome.findChildren(QTableView)))
        recent = person.find("Recent runs", QTableView)
        assert [row[:2] for row in cells(recent)] == [["Batch", "buy · before"]]


async def test_one_attempt_of_a_batch_is_not_deleted(window, store):
    await store.save_run(BatchHeader(id="b", goal="buy", tasks=[{"name": "buy", "times": 1}]))
    await store.save_run(w.Run(id="b/buy/1", verdict={"judgement": "failed"}))
    async with window() as person:
        panel = await browse(person, 2)
        panel.table.selectRow(1)
        person.press("Delete", within=panel)
        await until(lambda: "Delete the whole batch instead" in person.context.shell.banner.text)
        assert len(await store.list_runs()) == 2


async def test_a_store_that_cannot_be_opened_says_why_in_place(window):
    async with window() as person:
        panel = await browse(person, 0)
        await person.enter("Store's URL", "postgres://me:hunter2@host")
        assert "is not a store's URL" in panel.content.hint
        assert "hunter2" not in panel.content.hint
        assert panel.stores.count() == 1


async def test_a_run_that_another_driver_holds_is_followed_and_left_alone(window, store):
    run = w.Run(id="theirs", goal="count", source="rules")

    async def write(step):
        await store.save_step(run.model_copy(update={"steps": step.number}), step, {})

    async with window() as person, store.lease(run.id):
        context = person.context
        await store.save_run(run)
        panel = await browse(person, 1)
        assert not person.find("Resume", QAbstractButton, panel).isEnabled()
        await person.click("Open", within=panel)
        await write(finished(decided(1)))
        await write(decided(2))
        await until(lambda: context.step and context.step.number == 2)
        await write(finished(decided(2)))
        await until(lambda: context.step.outcome)
        assert "Following" in context.part(StoredRunBanner).text

        context.show_step(1)
        await write(finished(decided(3)))
        await until(lambda: len(person.steps) == 3)
        await person.settle()
        assert context.step.number == 1

        person.press("Delete", within=panel)
        await agree(person, "Delete")
        assert "in use" in context.shell.banner.text


@pytest.mark.timeout(600)
async def test_the_first_screen_offers_the_run_that_a_closed_window_cut_off(window, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        monkeypatch.setattr("webtools_gui.demo.server.USUAL_PORT", free.getsockname()[1])
    async with window() as person:
        await person.click("Try the demo shop")
        await person.open_tab("Agent")
        await person.enter("Goal", PRICING)
        await person.click("Step")
        run_id = person.context.view.run.id

    async with window() as person:
        await until(lambda: any(table.isVisible() for table in person.shell.findChildren(QTableView)))
        assert cells(person.find("Recent runs", QTableView))[0][:2] == ["Unfinished", PRICING]
        person.find_label("was cut off after 2 steps")
        await person.click("Resume")
        assert person.context.page.url.endswith("/pricing")
        await person.click("Run")
        run = person.context.view.run
        assert (run.id, run.stop_reason, run.records) == (run_id, "stopped", 4)

    async with window() as person:
        await until(lambda: any(table.isVisible() for table in person.shell.findChildren(QTableView)))
        with pytest.raises(AssertionError):
            person.find_label("was cut off")
        await person.click_row(person.find("Recent runs", QTableView), 0)
        assert person.context.view.run.id == run_id


async def test_the_first_screen_has_a_button_for_each_demo(window):
    async with window() as person:
        shown = []
        person.context.actions.add(UserAction("demo.extra", "One More", lambda: shown.append(1)))
        await asyncio.sleep(0)
        await until(lambda: any(b.isVisible() for b in buttons_named(person, "One More")))
        await person.click("One More")
        assert shown == [1]


def buttons_named(person, text):
    return [button for button in person.shell.findChildren(QAbstractButton) if button.text() == text]


async def test_a_run_at_its_limit_goes_on_only_if_the_person_raises_it(window, shop, store):
    run = w.Run(
        id="r", goal=PRICING, source="rules", start_url=shop.url, max_steps=3, stop_reason="max_steps"
    )
    await store.save_run(run)
    async with window() as person:
        panel = await browse(person, 1)
        person.press("Resume", within=panel)
        await agree(person, "Cancel")
        assert person.context.workbench.view is None
        person.press("Resume", within=panel)
        assert "Allow 3 more?" in await agree(person, "Raise the limit")
        assert (person.context.view.run.max_steps, person.context.workbench.brain.source) == (6, "rules")


@pytest.mark.parametrize(("answer", "orders"), [("It took effect", 1), ("Do it again", 2)])
async def test_a_step_in_doubt_is_put_to_the_person(window, site, answer, orders):
    url = site.page(
        "<form method=post action=/order><input aria-label=Name name=n><button>Buy</button></form>"
    )
    site.route("/order", lambda request: (site.closing.wait(), (200, {}, ""))[1])
    brain = Scripted(fill("Name", "Ada"), click("Buy"))
    async with window(url) as person:
        workbench = person.context.workbench
        await workbench.start_agent("buy", brain)
        person.press("Run")
        await asyncio.to_thread(site.wait_for, "/order")
        person.qtbot.keyClick(person.shell, Qt.Key.Key_Escape)
        await person.settle()
        await workbench.new_run()
        site.page("<h1>Thanks</h1>", "/order")

        panel = await browse(person, 1)
        await until(lambda: listed(person) == [("Unfinished", "buy")])
        await person.click("Resume", within=panel)
        assert 'Step 3, Click "Buy", is in doubt' in person.context.part(InDoubtBanner).text
        assert len(site.received("/order")) == 1
        await person.click(answer)

        assert [request.form for request in site.received("/order")] == [{"n": "Ada"}] * orders
        assert statuses(await workbench.view.steps())[2:] == ["in_doubt", "done"][:orders]
        assert ("took effect" in "".join(brain.states[-1].hints)) == (orders == 1)
        assert not person.context.part(InDoubtBanner).isVisible()


@pytest.mark.timeout(1200)
async def test_four_workers_on_a_remote_browser_and_one_redis_are_watched(
    window, site, cdp_url, store_servers
):
    store_url, go_on = store_servers.new_url("redis"), threading.Event()

    def work(prompt):
        if "Steps so far" not in prompt:
            return model.follow("/second")
        go_on.wait(400)
        return (
            model.stop()
            if "Records so far" in prompt
            else model.extract({"by": re.findall(r"job \d", prompt)[0]})
        )

    url = site.page("<p>First")
    site.page("<p>Second", "/second")
    with ModelServer(*[work] * 12) as server:
        command = [
            sys.executable,
            "-m",
            "webtools_gui.cli",
            "agent",
            "--store",
            store_url,
            "--cdp-url",
            cdp_url,
        ]
        command += ["--model", "small", "--model-url", server.model_url, url]
        quiet = {"stdout": subprocess.DEVNULL}
        workers = [subprocess.Popen([*command, f"job {number}"], **quiet) for number in range(4)]
        try:
            async with window() as person:
                context, panel = person.context, await browse(person, 0)
                await person.enter("Store's URL", store_url)
                running = [("Running", f"job {number}") for number in range(4)]
                await until(lambda: sorted(listed(person)) == running, 400)
                await person.click("Open", within=panel)
                await until(lambda: len(server.requests) >= 8, 400)
                await until(lambda: context.page.url.endswith("/second"))

                go_on.set()
                await until(lambda: [state for state, _ in listed(person)] == ["Finished"] * 4, 200)
                await until(lambda: context.step.number == 3 and context.step.outcome)
                assert await context.view.records() == [{"by": context.view.run.goal}]
                assert PASSWORD not in panel.stores.currentText() + context.settings.text("stores")
            assert [worker.wait() for worker in workers] == [0] * 4
        finally:
            go_on.set()
            for worker in workers:
                worker.kill()


async def test_a_trace_with_no_action_shows_its_error_and_is_not_called_healthy(window, tmp_path):
    events = [
        {"type": "context-options", "version": 5, "title": "pays"},
        {"type": "before", "callId": "hook@1", "class": "Test", "startTime": 1},
        {"type": "after", "callId": "hook@1", "error": {"message": "No key"}},
    ]
    with zipfile.ZipFile(path := tmp_path / "trace.zip", "w") as file:
        file.writestr("test.trace", "\n".join(map(json.dumps, events)))
    async with window() as person:
        await open_path(person.context, path)
        await person.open_tab("Diagnosis")
        person.find_label("The trace holds no action on a page. No key")
        person.find_label("It did not finish: No key")
