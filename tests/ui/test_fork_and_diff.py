import asyncio

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from tests.support import model_server as model
from tests.support.model_server import ModelServer
from tests.support.scripted import Scripted, click, fill
from tests.support.stall import open_stall
from tests.support.window import cells, until
from webtools_gui.brains.llm import LlmBrain
from webtools_gui.exchange.recording_file import save_recording
from webtools_gui.ui.agent.panel import AgentPanel
from webtools_gui.ui.diff.screen import DiffScreen
from webtools_gui.ui.fork.dialog import ForkDialog
from webtools_gui.ui.runs.commands import resume_run
from webtools_gui.ui.runs.panel import RunsPanel
from webtools_gui.ui.sequence.shrinking import ShrinkDialog
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.messages import Banner

SENDS = """<button onclick="fetch('/pay', {method: 'POST'}).then(() => this.after('Paid'))">Pay</button>"""


async def test_a_fork_asks_before_it_sends_again_and_says_that_the_page_differs(window, site):
    site.route("/pay", lambda request: (200, {}, "ok"))
    async with window(site.page(SENDS)) as person:
        await person.context.workbench.start_agent("pay", Scripted(click("Pay")))
        await person.click("Run")
        person.press("Fork")
        dialog = await person.dialog(ForkDialog)
        person.type("Goal of the fork", "pay twice", dialog)
        person.press("Fork and run", dialog)
        question = await person.dialog(QMessageBox)
        assert 'Click "Pay"' in question.text()
        await person.click("Cancel", question)

        assert len(site.received("/pay")) == 1
        assert "restored page differs" in person.shell.banner.text
        assert (person.context.view.run.goal, person.context.pending.number) == ("pay twice", 3)


async def test_a_fork_goes_on_with_another_model_and_the_runs_system_prompt(window, site):
    with ModelServer(model.act("Snapshot")) as first, ModelServer(model.act("ScrollDown")) as second:
        async with window(open_stall(site)) as person:
            bench = person.context.workbench
            await bench.start_agent(
                "look", LlmBrain("a", model_url=first.model_url, system_prompt="Be brief.")
            )
            await bench.run()
            person.press("Fork")
            dialog = await person.dialog(ForkDialog)
            dialog.other_brain.click()
            await person.choose("Brain", "compatible", dialog)
            person.type("Model", "b", dialog)
            person.type("Model address", second.model_url, dialog)
            person.press("Fork and run", dialog)
            await until(lambda: bench.view and bench.view.run.parent_id and bench.view.run.stop_reason)

            assert (len(first.requests), [body["model"] for body in second.bodies]) == (2, ["b", "b"])
            assert second.bodies[0]["messages"][0]["content"] == "Be brief."
            await person.open_tab("Runs")
            runs = person.context.part(RunsPanel).table
            await until(lambda: ["look · fork at step 3", "b"] in [row[1:4:2] for row in cells(runs)])


async def test_a_recording_is_compared_with_a_stored_run_and_an_extra_step_is_one_row(window, site, tmp_path):
    stall = open_stall(site)
    async with window(stall) as person:
        bench, script = person.context.workbench, (click("Buy"), fill("Name", "Ada"))
        for extra in ([], [click("Idle")]):
            await bench.start_agent("order", Scripted(*extra, *script), url=stall)
            await bench.run()
            if not extra:
                await save_recording(bench.view.reader, bench.view.run.id, tmp_path / "first.webtools")
        person.pick("Debug", "Compare Runs")
        await person.settle()
        screen = person.context.part(DiffScreen)
        person.press("Open a recording as A")
        await person.name_file(tmp_path / "first.webtools")

        assert [row[0] for row in cells(screen.table)] == ["only B", "same", "same", "same"]
        assert screen.lines.toPlainText().splitlines() == ['-Click "Buy"', '+Click "Idle"']
        assert not screen.after.isChecked()

        await person.choose("Run A", bench.view.run.id)
        await person.settle()
        assert screen.verdict.text.startswith("No difference")


async def test_a_run_is_compared_with_the_latest_one_that_had_its_goal(window, site):
    stall, ids = open_stall(site), []
    async with window(stall) as person:
        bench = person.context.workbench
        for goal in ("order", "order", "look around", "order"):
            await bench.start_agent(goal, Scripted(), url=stall)
            await bench.run()
            ids.append(bench.view.run.id)
        person.pick("Debug", "Compare Runs")
        await person.settle()
        assert [chooser.view.run.id for chooser in person.context.part(DiffScreen).choosers] == ids[1::2]


async def test_a_diff_follows_a_run_that_goes_on_and_marks_a_skipped_step(window, site):
    async with window(url := site.page("<button>Go</button>")) as person:
        bench = person.context.workbench
        await bench.start_agent("go", Scripted(click("Go")), url=url)
        await bench.run()
        await bench.start_agent("go", Scripted(click("Go")), url=url)
        await bench.step()
        person.pick("Debug", "Compare Runs")
        await person.settle()
        await bench.skip()
        table = person.context.part(DiffScreen).table
        await until(lambda: any('(skipped) Click "Go"' in row[2] for row in cells(table)))


async def test_runs_that_part_after_a_step_open_on_the_pages_after_it(window, site):
    async with window(site.page("Open")) as person:
        await person.context.workbench.new_run()
        await person.go(site.page("Closed"))
        person.pick("Debug", "Compare Runs")
        await person.settle()
        screen = person.context.part(DiffScreen)
        assert screen.verdict.text.startswith('What matters, at step 1 of B: The page showed "Closed"')
        assert screen.verdict.text.endswith("First difference at step 1: the page differed.")
        assert screen.after.isChecked() and all(side.canvas.has_picture for side in screen.sides)


async def test_a_resumed_page_that_differs_is_said_once(window, site):
    async with window(site.page("Before")) as person:
        context = person.context
        view = context.view
        await context.workbench.new_run()
        site.page("After")
        await resume_run(context, view.reader, view.run.id)
        await person.settle()
        banners = [each for each in person.shell.findChildren(Banner) if each.isVisible()]
        assert sum("restored page differs" in each.text for each in banners) == 1


async def test_enter_does_not_agree_to_run_a_command(window):
    async with window() as person:
        asking = asyncio.ensure_future(dialogs.confirm(person.shell, "Run this command again?", "Run it"))
        box = await person.dialog(QMessageBox)
        person.qtbot.keyClick(box.focusWidget() or box, Qt.Key.Key_Return)
        assert await asking is False


async def test_replay_and_fork_are_offline_and_send_nothing(window, site):
    site.route("/pay", lambda request: (200, {}, "ok"))
    async with window(site.page(SENDS)) as person:
        await person.context.workbench.start_agent("pay", Scripted(click("Pay")))
        await person.click("Run")
        site.requests.clear()
        person.press("Fork")
        dialog = await person.dialog(ForkDialog)
        dialog.offline.click()
        await person.click("Fork and run", dialog)
        await until(lambda: person.context.view.run.parent_id and person.context.view.run.stop_reason)
        assert "Paid" in person.context.page.content and person.find_label("New Run goes online")

        await person.click("Replay")
        await until(lambda: person.context.view.run.replay)
        await person.settle()
        assert person.find_label("The same as recorded") and site.requests == []

        person.press("Fork")
        dialog = await person.dialog(ForkDialog)
        assert dialog.offline.isVisible() and dialog.offline.isChecked() and not dialog.offline.isEnabled()
        await person.click("Cancel", dialog)
        person.pick("File", "Make a Sequence")
        await person.settle()
        person.pick("File", "Shrink the Sequence")
        dialog = await person.dialog(ShrinkDialog)
        assert dialog.offline.isVisible() and dialog.offline.isChecked()
        await person.click("Cancel", dialog)


async def test_a_replay_does_not_lift_the_limits_of_the_next_agent(window, site):
    async with window(site.page(SENDS)) as person:
        await person.context.workbench.start_agent("pay", Scripted(click("Pay")), max_steps=7)
        await person.click("Run")
        person.type("Goal", "something else")
        await person.click("Replay")
        await until(lambda: person.context.view.run.replay)
        form = person.context.part(AgentPanel)
        assert (form.goal.text(), form.max_steps.value()) == ("something else", 7)
