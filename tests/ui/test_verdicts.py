"""Did my fix work? Names, verdicts, findings where they are seen, and the outcomes of two runs."""

from PySide6.QtWidgets import QDialog

from tests.support.sequence_panel import return_to_window
from tests.support.window import cells, until
from webtools_gui.agent.breakpoints import Breakpoint
from webtools_gui.ui.diagnosis.panel import DiagnosisPanel
from webtools_gui.ui.diff.screen import DiffScreen
from webtools_gui.ui.fork.dialog import ForkDialog
from webtools_gui.ui.runs.panel import RunsPanel


async def demo(person, title, hold_at=None):
    if hold_at:
        person.context.workbench.breakpoints.put(Breakpoint(on="step", value=str(hold_at)))
    person.pick("Demo", title)
    await person.settle()


async def judge(person, name, verdict, reason=""):
    dialog = await person.dialog(QDialog)
    person.type("Name", name, dialog)
    await person.choose("Verdict", verdict, dialog)
    person.type("Reason", reason, dialog)
    await person.click("Save", dialog)
    await return_to_window(person)


async def test_a_broken_run_and_its_fork_are_told_apart_in_the_list_and_in_the_diff(window):
    async with window() as person:
        await demo(person, "An agent that makes up a price")
        assert ["Finding: value not on page" in row for row in person.steps] == [False, True, False]
        person.press("Name and verdict…")
        await judge(person, "<b>Guessing</b>", "Failed", "It made the price up")
        person.find_label("<b>Guessing</b> · Goal: Extract the price")
        person.press("Fork from step 2…")
        await person.click("Fork and run", await person.dialog(ForkDialog))
        assert not any("Finding" in row for row in person.steps)

        await person.click("Diff")
        screen = person.context.part(DiffScreen)
        outcomes = {aspect: [line.text() for line in pair] for aspect, pair in screen.outcomes.lines.items()}
        assert outcomes == {
            "Verdict": ["Failed, by your word: It made the price up", "Finished, not judged"],
            "Records": ["1: plan Estate, price $78", "1: plan Estate, price $145"],
            "Findings": ['1: Extracted, but not on the page: price "$78".', "None"],
            "Steps": ["3", "4"],
            "Cost": ["No tokens", "No tokens"],
        }
        meeting = ["2 Extract 1 record (Estate, $78)", "3 Extract 1 record (Estate, $145)"]
        assert cells(screen.table)[2][1:] == meeting
        await person.click_row(screen.table, 2)
        removed, added = [line for line in screen.lines.toPlainText().splitlines() if line[0] in "-+"][:2]
        assert "$78" in removed and "$145" in added
        person.press("Name and verdict of B")
        await judge(person, "With the hint", "Passed")
        assert screen.outcomes.lines["Verdict"][1].text() == "Passed, by your word"
        await person.click("Close", screen)

        person.context.actions["open.runs"].trigger()
        table = person.context.part(RunsPanel).table
        listed = [
            ["Passed", "With the hint · fork at step 2", "None"],
            ["Failed", "<b>Guessing</b>", "Value not on page"],
        ]
        await until(lambda: [row[:3] for row in cells(table)] == listed)
        await person.click_row(table, 1)
        person.press("Name and verdict…", person.context.part(RunsPanel))
        await judge(person, "Guessing", "Not judged")
        await until(lambda: cells(table)[1][:3] == ["Finished", "Guessing", "Value not on page"])


async def test_an_invented_price_is_named_before_it_is_extracted(window):
    async with window() as person:
        await demo(person, "An agent that makes up a price", hold_at=2)
        person.find_label("Paused before step 2: Extract 1 record (Estate, $78)")
        finding = 'About to be extracted, but not on the page: price "$78".'
        assert person.find("Finding").text() == finding
        panel = person.context.part(DiagnosisPanel)
        assert [each.message for each in panel.findings] == [finding]

        await person.click("Edit the decision")
        person.find("Records as JSON").setPlainText('{"plan": "Estate"}')
        await person.click("Use this decision")
        assert panel.findings == [] and "or in the decision that is held" in panel.body.hint


async def test_an_element_is_shown_on_its_own_page_and_never_cited_by_a_number(window):
    async with window() as person:
        await demo(person, "An agent that removes the wrong plant", hold_at=2)
        assert 'this "Remove" is in row "Birch' in person.find("Finding").text()
        await person.click("Run")
        assert "[" not in person.find_label("Wrong row").text()
        await person.click("Show the element")
        context = person.context
        assert (context.step.number, context.is_before) == (2, True)
        assert '"Remove" in row "Maple' in context.page.element(context.selection.selected).describe()


async def test_a_loop_is_named_at_its_second_turn_and_marked_on_its_steps(window):
    async with window() as person:
        await demo(person, "An agent that loops", hold_at=4)
        held = person.find("Finding").text()
        assert held.startswith("A loop: this repeats step") and "A cookie banner is open" in held
        await person.click("Run")
        [loop] = [each for each in person.context.part(DiagnosisPanel).findings if each.kind == "loop"]
        assert [n for n, row in enumerate(person.steps, 1) if "Finding: loop" in row] == list(loop.steps)


async def test_an_address_typed_after_a_run_has_ended_begins_another_with_the_same_cookies(window):
    async with window() as person:
        await demo(person, "An agent that removes the wrong plant")
        ended, url = person.context.view, person.context.page.url
        await person.go(url)
        assert len(person.steps) == 1 and person.context.view.run.id != ended.run.id
        assert "Maple" in person.context.page.content
        assert len(await ended.steps()) == 3
