"""Each of the demo's broken runs, from the Demo menu to the fork that mends it."""

from PySide6.QtCore import Qt

from tests.support.window import cells, until
from webtools_gui.ui.agent.records import RecordsPanel
from webtools_gui.ui.diagnosis.panel import DiagnosisPanel
from webtools_gui.ui.diff.screen import DiffScreen
from webtools_gui.ui.fork.dialog import ForkDialog


async def go_wrong(person, title):
    person.pick("Demo", title)
    await person.settle()
    return person.context.view


async def open_fork(person, number):
    person.press(f"Fork from step {number}…")
    return await person.dialog(ForkDialog)


async def records(person):
    await person.open_tab("Records")
    return [row[1:] for row in cells(person.context.part(RecordsPanel).table)]


async def test_the_loop_is_named_and_a_hint_gets_past_the_banner(window):
    async with window() as person:
        parent = await go_wrong(person, "An agent that loops")
        steps = await parent.steps()
        person.find_label("A cookie banner was open")
        first = person.context.part(DiagnosisPanel).findings[0].steps[0]
        await person.click(f"Go to step {first}")
        assert (person.context.step.number, person.context.is_before) == (first, True)

        dialog = await open_fork(person, first)
        person.type("Hint for the fork", "accept the cookies", dialog)
        await person.click("Fork and run", dialog)

        person.find_label("the run looks healthy")
        person.find_label(f"Fork at step {first} of {parent.run.id}")
        assert ["Olive", "$72.00", "$54.00"] in await records(person)
        assert await parent.steps() == steps


async def test_the_wrong_row_is_fixed_by_picking_the_right_one_and_the_diff_says_why(window):
    async with window() as person:
        await go_wrong(person, "An agent that removes the wrong plant")
        person.find_label("Wrong row")
        await person.click("Go to step 2")
        maple = person.index_of('"Remove" in row "Maple')

        dialog = await open_fork(person, 2)
        point = dialog.canvas.rect_of(maple).center()
        person.qtbot.mouseClick(dialog.canvas.viewport(), Qt.MouseButton.LeftButton, pos=point)
        await person.click("Fork and run", dialog)

        assert "Birch" in person.context.page.content and "Maple" not in person.context.page.content
        person.find_label("the run looks healthy")
        await person.click("Diff")
        screen = person.context.part(DiffScreen)
        assert (
            "step 2: the page and the prompt were the same, but the decision differed" in screen.verdict.text
        )
        assert screen.table.currentIndex().row() == 1
        assert all(side.canvas.has_picture for side in screen.sides)
        removed, added = screen.lines.toPlainText().splitlines()
        assert "Birch" in removed and "Maple" in added
        await person.click("Close", screen)
        assert person.shell.dock_area.isVisible()


async def test_the_invented_price_is_named_and_the_offered_hint_finds_the_real_one(window):
    async with window() as person:
        await go_wrong(person, "An agent that makes up a price")
        person.find_label('not on the page: price "$78"')
        panel = person.context.part(DiagnosisPanel)
        assert person.shell.dock_area.badge(panel) == "1"

        dialog = await open_fork(person, panel.findings[0].steps[0])
        await person.click("Fork and pause", dialog)
        person.find_label("Paused before step")
        await person.click("Run")

        await until(lambda: person.shell.dock_area.badge(panel) == "")
        assert await records(person) == [["Estate", "$145"]]
