import pytest
from platformdirs import user_config_path
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QInputDialog, QSpinBox

import webtools_gui as w
from tests.support.scripted import Scripted, click, fill
from tests.support.stall import open_stall
from tests.support.window import LEFT, cells
from webtools_gui.agent.breakpoints import BreakOn, Breakpoint, Breakpoints
from webtools_gui.brains.sequence import SequenceBrain
from webtools_gui.model.sequence import SequenceStep
from webtools_gui.ui.pause.breakpoints import BreakpointsPanel
from webtools_gui.ui.pause.edit_panel import EditPanel
from webtools_gui.ui.steps.panel import StepsPanel


@pytest.fixture
def stall(site):
    return open_stall(site)


async def add_breakpoint(person, kind, value=None):
    await person.choose("Kind of breakpoint", kind)
    if value:
        person.type("Breakpoint value", value)
    await person.click("Add breakpoint")


async def test_breakpoints_pause_count_switch_off_and_are_remembered(window, stall, site):
    async with window(stall) as person:
        table = person.context.part(BreakpointsPanel).table
        await person.open_tab("Breakpoints")
        await add_breakpoint(person, "At a cost", "much")
        person.find_label("needs an amount above 0")
        await add_breakpoint(person, "Before a form is sent")
        await add_breakpoint(person, "Before using an element", "buy")
        box = table.visualRect(table.model().index(1, 0))
        person.qtbot.mouseClick(table.viewport(), LEFT, pos=QPoint(box.left() + 13, box.center().y()))
        person.pick("Debug", "Toggle Breakpoint")
        brain = Scripted(click("Buy"), fill("Name", "Ada"), click("Place order"))
        await person.context.workbench.start_agent("order", brain)

        await person.click("Run")
        person.find_label("Breakpoint: At step 2")
        await person.click("Run")
        person.find_label('step 4: Click "Place order", by custom brain · Breakpoint: Before a form is sent')
        assert site.received("/order") == []
        assert cells(table) == [
            ["Before a form is sent", "1"],
            ['Before using "buy"', "0"],
            ['At step 2 of "order"', "1"],
        ]

        steps = person.context.part(StepsPanel).table
        second = steps.visualRect(steps.model().index(1))
        person.qtbot.mouseClick(steps.viewport(), LEFT, pos=QPoint(10, second.center().y()))
        await person.click_row(table, 0)
        await person.click("Remove breakpoint")
    assert [(each.value, each.enabled) for each in Breakpoints.remembered()] == [("buy", False)]


async def test_a_damaged_breakpoints_file_is_named_and_left_as_it_is(window, stall):
    path = user_config_path("webtools", appauthor=False, ensure_exists=True) / "breakpoints.json"
    path.write_text('{"breakpoints": [')
    async with window(stall) as person:
        assert f"The breakpoints in {path} cannot be read" in person.find("Damaged breakpoints").text
        person.context.workbench.breakpoints.put(Breakpoint(on=BreakOn.FORM))
    assert path.read_text() == '{"breakpoints": ['


async def test_a_decision_is_picked_again_edited_skipped_and_asked_again(window, stall):
    async with window(stall) as person:
        brain = Scripted(
            click("Prices"), fill("Name", "Ada"), click("Place order"), w.Stop(), fill("Name", "Eve")
        )
        await person.context.workbench.start_agent("order", brain)
        await person.click("Step")

        await person.click("Pick element")
        await person.click_box("Buy")
        person.find_label('in place of Click "Prices"')
        await person.click("Step")
        assert "changed your decision" in str(brain.states[1].last_outcome)

        await person.click("Edit")
        person.type("Value", "Grace", person.context.part(EditPanel))
        await person.click("Use this decision")
        assert not person.context.part(EditPanel).isVisible()
        await person.click("Step")
        assert person.context.page.elements[0].value == "Grace"

        await person.click("Skip")
        await person.enter("Hint", "use another name")
        assert brain.states[-1].hints == ("use another name",)
        person.find_label('with "Eve", in place of Stop')

        assert 'Click "Buy"' in person.steps[1] and 'In place of Click "Prices"' in person.steps[1]
        assert "Skipped" in person.steps[3]
        await person.open_tab("Agent")
        await person.click_row(person.context.part(StepsPanel).table, 2)
        person.find_label('Proposed: Fill "Name" with "Ada"')


async def test_the_person_takes_over_and_hands_back(window, stall):
    async with window(stall) as person:
        brain = Scripted(click("Prices"), click("Remove"))
        await person.context.workbench.start_agent("tidy", brain)
        await person.click("Step")
        await person.click("Take over")
        person.find_label("You have the page")
        await person.click_box("Basket", double=True)
        await person.click("Hand back")

        assert [step.source for step in brain.states[-1].history] == ["person", "person"]
        assert person.steps[1].endswith("By you")
        person.find_label("Paused before step 3")


async def test_a_sequence_runs_to_a_chosen_step_and_has_the_same_controls(window, stall, site):
    async with window(stall) as person:
        visits = [
            w.BrowserOperation(type="Navigate", value=site.url + p) for p in ("/form", "/login", "/prices")
        ]
        await person.context.workbench.start_agent(
            "", SequenceBrain(SequenceStep(operation=o) for o in visits)
        )
        person.pick("Debug", "Run to")
        dialog = await person.dialog(QInputDialog)
        assert dialog.findChild(QSpinBox).buttonSymbols() == QSpinBox.ButtonSymbols.NoButtons
        dialog.setIntValue(3)
        await person.click("OK", dialog)
        person.find_label("by sequence")
        await person.click("Skip")
        await person.click("Run")

        assert (len(site.received("/login")), person.context.page.title) == (0, "Prices")
