"""A program under `webtools debug`, in the window."""

import contextlib
import sys

from PySide6.QtWidgets import QMessageBox, QPlainTextEdit

import webtools_gui as w
from tests.support.programs import PLAYWRIGHT, Programs
from tests.support.window import until
from webtools_gui.agent.events import Status
from webtools_gui.ui.inspector.panel import InspectorPanel
from webtools_gui.ui.pause.reply_panel import ReplyPanel
from webtools_gui.ui.programs.commands import RememberedCommands, TypedCommand
from webtools_gui.ui.programs.panel import ProgramPanel
from webtools_gui.ui.start.opening import open_path


async def test_the_demo_is_held_at_its_mistake_fixed_and_forked(window):
    async with window() as person:
        context = person.context
        context.own_workbench.breakpoints.put(w.Breakpoint(on="reply", value="basket"))
        person.pick("Demo", "A Playwright program")
        await until(lambda: context.workbench.status is Status.PAUSED)
        assert not person.shell.banner.text and "Outside" not in person.shell.dock_area.tabs.shown
        panel = context.part(ProgramPanel)
        await until(lambda: 'name="Search").click · agent.py, line' in panel.summary.text())
        assert "element.click" in panel.code.extraSelections()[0].cursor.block().text()
        assert "will appear here" in panel.output.placeholderText()

        context.actions["pause.edit"].trigger()  # F4
        assert context.part(ReplyPanel).isVisible()
        person.press("Keep the old one")
        person.press("Edit reply")
        text = person.find("Reply to edit", QPlainTextEdit)
        text.setPlainText(text.toPlainText().replace("basket", "cart"))
        person.press("Use this reply")
        await until(lambda: "cart" in context.workbench.held_reply.answer)
        context.actions["agent.run"].trigger()
        await person.settle()
        first = context.view
        assert (
            first.run.exit_status == 0 and 'Click "Add to cart"' in (await first.step(4)).decision.describe()
        )

        assert (await first.snapshot((await first.step(4)).after)).url.endswith("/cart")
        assert [step.outcome.ok for step in await first.steps()] == [True] * 5
        context.show_step(5)
        await person.settle()
        context.actions["inspect.try"].trigger()
        person.type("Try a locator", "h1")
        inspector = context.part(InspectorPanel)
        await until(lambda: inspector.details.title.text() == '<h1> "Your cart"')
        assert "rebuilt with no scripts" in inspector.past.text and inspector.trial.count.text() == "1 match"
        await person.open_tab("Program")
        assert not panel.code.isVisible()

        context.show_step(3)
        await person.settle()
        context.actions["again.fork"].trigger()
        question = await person.dialog(QMessageBox)
        assert sys.executable in question.text() and "held at turn" in question.text()
        person.press("Run it", question)
        await until(lambda: context.workbench.held_reply)
        assert person.find("Ask the model").isEnabled()
        context.own_workbench.breakpoints.remove(w.Breakpoint(on="reply", value="basket"))
        context.actions["agent.run"].trigger()
        await until(
            lambda: context.view is not first and context.view and context.view.run.exit_status is not None
        )
        assert (context.view.run.parent_id, context.view.run.forked_at) == (first.run.id, 3)
        assert context.view.run.exit_status == 0


async def test_a_command_that_crashes_at_once_shows_its_error(window, tmp_path):
    (tmp_path / "agent.py").write_text("import no_such_module")
    async with window() as person:
        context, store = person.context, f"sqlite:///{tmp_path}/runs.db"
        person.type("Folder to run it in", str(tmp_path))
        person.type("Command of your agent", "no-such-command")
        await person.click("Debug", person.shell.welcome)
        assert "cannot be started" in person.shell.banner.text and person.shell.welcome.isVisible()

        context.shell.dock_area.docks["Sequence"].raise_()
        person.type("Command of your agent", f"WEBTOOLS_STORE={store} {sys.executable} agent.py")
        await person.click("Debug", person.shell.welcome)
        person.find_label("exit status 1. Anything that it printed is in the Program tab")
        await until(lambda: "No module named" in context.part(ProgramPanel).output.toPlainText())
        assert (await context.view.reader.load_run(context.view.run.id)).exit_status == 1
        assert "Prompt" in person.shell.dock_area.tabs.shown


async def test_run_starts_the_shown_program_again_and_commands_without_a_secret_are_remembered(
    window, tmp_path
):
    (tmp_path / "agent.py").write_text("import os; print('model', os.environ['MODEL'])")
    typed = f"MODEL=small {sys.executable} agent.py"
    async with window() as person:
        context = person.context
        person.type("Folder to run it in", str(tmp_path))
        person.type("Command of your agent", typed)
        await person.click("Debug", person.shell.welcome)
        first = context.view
        context.actions["agent.run"].trigger()
        await until(lambda: context.view not in (first, None))
        await person.settle()
        assert (await context.view.program_call(await context.view.step(1))).output == "model small\n"
        variables = {"OPENAI_API_KEY": "sk-made-up-1234"}
        keyed = TypedCommand(
            typed="OPENAI_API_KEY=sk-made-up-1234 a", folder="", words=("a",), variables=variables
        )
        context.part(RememberedCommands).add(keyed)
    assert "sk-made-up" not in context.settings.path.read_text()
    async with window() as person:
        assert (person.shell.welcome.command.text(), person.shell.welcome.folder.text()) == (
            typed,
            str(tmp_path),
        )


async def test_the_replay_and_the_fork_of_a_files_offline_replay_send_nothing(
    window, tmp_path, site, browser_path, monkeypatch
):
    async with contextlib.AsyncExitStack() as stack:
        programs = Programs(tmp_path, site, browser_path, stack)
        command = programs.python(PLAYWRIGHT, "page.click('#send'); browser.close()")
        await programs.run(
            command, "--record", "run.webtools", "--with-site", "--store", f"sqlite:///{tmp_path}/other.db"
        )
    for name, value in programs.env.items():
        monkeypatch.setenv(name, value)
    site.requests.clear()
    async with window() as person:
        context = person.context
        await open_path(context, tmp_path / "run.webtools")
        for button in ("Replay", "Replay", "Fork"):
            context.show_step(2)
            await person.settle()
            shown = context.view.run.id
            person.press(button)
            question = await person.dialog(QMessageBox)
            assert "send nothing" in question.text()
            person.press("Run it", question)
            await until(lambda shown=shown: context.view and context.view.run.parent_id == shown)
            await person.settle()
            assert (context.view.run.exit_status, context.view.run.offline, site.requests) == (0, "run1", [])
