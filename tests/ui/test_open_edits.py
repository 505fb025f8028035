"""An edit that is still in its form when the person goes on, and breakpoints that belong to one run."""

from PySide6.QtWidgets import QMessageBox

from tests.support.sequence_panel import return_to_window
from webtools_gui.agent.breakpoints import Breakpoint
from webtools_gui.ui.steps.panel import StepsPanel

TWIN, MAPLE = "An agent that removes the wrong plant", '"Remove" in row "Maple'


async def demo(person, title):
    person.pick("Demo", title)
    await person.settle()


async def edit_to_maple(person):
    await demo(person, TWIN)
    await person.click("Edit")
    await person.click_box(MAPLE)


def plants(person):
    return [name for name in ("Birch", "Maple") if name in person.context.page.content]


async def test_what_the_form_shows_runs_and_an_edit_is_never_dropped_in_silence(window):
    async with window() as person:
        context = person.context
        context.workbench.breakpoints.put(Breakpoint(on="step", value="2"))
        for way_on in ("Step", "Run"):
            await edit_to_maple(person)
            await person.click(way_on)
            assert plants(person) == ["Birch"]

        await edit_to_maple(person)
        person.press("Skip")
        await person.click("Cancel", await person.dialog(QMessageBox))
        await return_to_window(person)
        await person.click_row(context.part(StepsPanel).table, 0)
        assert context.is_past and "Maple" in context.pending.decision.describe()

        await person.click("Edit")
        await person.choose("Decision", "Follow")
        await person.click("Step")
        assert "your edit is not complete" in person.shell.banner.text and len(context.view) == 1
        await person.click("Keep the old one")
        await person.click("Step")
        assert plants(person) == ["Birch"]

        await demo(person, "An agent that makes up a price")
        assert context.view.run.stop_reason and len(context.view) == 3


async def test_no_menu_opens_the_edit_tab_with_nothing_to_edit(window):
    async with window() as person:
        assert not person.context.actions["tab.edit"].isEnabled()
        assert person.context.actions["tab.search"].isEnabled()
