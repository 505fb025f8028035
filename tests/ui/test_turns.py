"""Another agent's run, shown as its model had it."""

import base64
import io
import json

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QToolButton

from tests.support.agent_runs import agent_run
from tests.support.window import cells, until
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.program import ProgramCall
from webtools_gui.model.run import Outcome, StepStatus
from webtools_gui.ui.page.content import ContentPanel
from webtools_gui.ui.page.elements import ElementsPanel
from webtools_gui.ui.page.screenshot import ScreenshotPanel
from webtools_gui.ui.programs.panel import ProgramPanel
from webtools_gui.ui.prompt.panel import PromptPanel
from webtools_gui.ui.search.panel import SearchPanel
from webtools_gui.ui.steps.panel import StepsPanel
from webtools_gui.ui.turns.panels import points_of


def picture(size):
    Image.new("RGB", size, "white").save(data := io.BytesIO(), "PNG")
    return base64.b64encode(data.getvalue()).decode()


async def open_run(person, framework):
    person.context.show_run(view := agent_run(framework, picture((192, 108))))
    await person.settle()
    return view


async def click_turn(person, step, down):
    table = person.context.part(StepsPanel).table
    table.scrollTo(cell := table.model().index(step - 1))
    place = table.visualRect(cell).center()
    place.setY(table.visualRect(cell).top() + down)
    person.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)
    await person.settle()


async def click_words(person, text, words):
    cursor = QTextCursor(text.document())
    cursor.setPosition(text.document().find(words).selectionEnd() - 2)
    text.setTextCursor(cursor)
    person.qtbot.mouseClick(text.viewport(), Qt.MouseButton.LeftButton, pos=text.cursorRect().center())
    await person.settle()


async def test_the_panels_show_what_the_model_was_sent_and_ours_is_one_click_away(window):
    async with window() as person:
        await open_run(person, "browser-use")
        context = person.context
        content, elements = context.part(ContentPanel), context.part(ElementsPanel)
        assert "Element index 99999 not available" in person.steps[4] and "No action" in person.steps[4]
        assert "1 turn led to no action" in person.find_label("It claims success: The group Editors").text()
        assert person.find_label("Task: Log in as boss") and not any(
            "utside" in each for each in person.steps
        )

        assert "Missing index" not in person.steps[4]  # The turn above the step says it.

        await click_turn(person, 5, down=10)
        assert (context.call, context.selection.proposed) == (0, ())
        await click_turn(person, 5, down=52)
        assert context.selection.proposed
        assert (context.step.number, context.is_before, context.call) == (5, True, 1)
        assert "[329]<a />" in content.view.toPlainText()
        rows = dict(map(tuple, cells(elements.table)))
        assert rows["329"].startswith('a: "Add"') and rows["–"].startswith('(not in prompt) a: "Groups"')
        await click_words(person, content.view, "[329]")
        assert context.page.element(context.selection.selected).href.endswith("/group/add/")

        await person.click("Ours")
        assert "[329]" not in content.view.toPlainText() and cells(elements.table)[0][0] == "1"
        assert person.find_label("Struck out: not in the prompt of turn 3")


async def test_the_prompt_opens_on_its_newest_message_and_its_numbers_lead_to_the_page(window):
    async with window() as person:
        await open_run(person, "playwright-mcp")
        context, prompt = person.context, person.context.part(PromptPanel)
        context.show_step(7)
        await person.open_tab("Prompt")
        assert prompt.parts.text.toPlainText().startswith("### Page\n")
        new = [each.cursor.selectedText() for each in prompt.parts.text.extraSelections()]
        assert "- Page Title: Add group | Django site admin" in new and not any("Skip to" in e for e in new)
        assert cells(prompt.parts.table)[0][2] == "100%"

        low = prompt.parts.text.height()
        await person.click("Prompt at Full Height")
        await until(lambda: prompt.parts.text.height() > 2 * low, 5)
        context.shell.setFocus()
        context.shell.dock_area.toggle_maximised("")
        await person.settle()
        assert prompt.isVisible() and not context.shell.dock_area.has_maximised_dock
        await person.click("Prompt at Full Height")
        await click_words(person, prompt.reply, "f2e117")
        assert (context.step.number, context.page.element(context.selection.selected).text) == (6, "Save")
        assert not context.shell.dock_area.has_maximised_dock

        search = context.part(SearchPanel)
        context.shell.start_typing(search.words)
        await person.enter("Search the run", "Ref e9999")
        await person.click_row(search.table, 0)
        assert prompt.isVisible() and prompt.calls.currentIndex() == 1
        assert prompt.parts.text.extraSelections()[-1].cursor.selectedText() == "Ref e9999"


async def test_a_run_opens_on_its_first_failed_step(window):
    async with window() as person:
        view = agent_run("stagehand")
        failed = {"outcome": Outcome(status=StepStatus.FAILED, error="Timeout")}
        for at in (2, 6):
            view.reader.steps[at] = view.reader.steps[at].model_copy(update=failed)
        person.context.show_run(view)
        await person.settle()
        assert person.context.step.number == 3


async def test_a_calls_error_stands_above_the_picture_only_while_the_program_tab_is_away(window):
    async with window() as person:
        view = agent_run("stagehand")
        failed = {
            "outcome": Outcome(status=StepStatus.FAILED, error="Timeout"),
            "program": view.reader.blobs.add_value(ProgramCall(method="click")),
        }
        view.reader.steps[2] = view.reader.steps[2].model_copy(update=failed)
        person.context.show_run(view)
        await person.settle()
        remarks, program = person.context.part(ScreenshotPanel).remarks, person.context.part(ProgramPanel)
        assert (remarks.text, program.output.toPlainText(), program.isVisible()) == ("", "Timeout", True)
        await person.open_tab("Prompt")
        assert remarks.text == "Timeout"


async def test_a_replys_point_is_scaled_from_the_picture_that_was_sent(window):
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{picture((640, 360))}"}}
    request = json.dumps({"messages": [{"role": "user", "content": [image]}]})
    calls = {"computer": {"coordinate": [320, 90]}, "click_at": {"x": 500, "y": 250}}
    async with window():
        for name, arguments in calls.items():
            answer = json.dumps({"tool_calls": [{"name": name, "arguments": arguments}]})
            ((box, *_),) = points_of(ModelCall(request=request, answer=answer), (1280, 720))
            assert (box.x + box.width / 2, box.y + box.height / 2) == (640, 180)


async def test_the_toolbars_export_warns_as_the_command_does_and_follows_the_sequence(window, tmp_path):
    async with window() as person:
        view = agent_run("playwright-mcp")
        failed = {"outcome": Outcome(status=StepStatus.FAILED, error="Timeout")}
        view.reader.steps[6:] = [view.reader.steps[6].model_copy(update=failed)]
        view.run = view.reader.run = view.run.model_copy(update={"steps": 7})
        person.context.show_run(view)
        await person.settle()
        export = person.find("Export", QToolButton)
        next(each for each in export.menu().actions() if each.objectName() == "export.pytest").trigger()
        await person.name_file(tmp_path / "test_run.py")
        await until(lambda: "Step 7 failed and was the run's last action" in person.shell.banner.text, 20)
        person.shell.dock_area.docks["Sequence"].raise_()
        await until(lambda: "Edited Sequence" in export.menu().title(), 20)
