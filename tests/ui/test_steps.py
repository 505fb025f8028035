from PySide6.QtWidgets import QAbstractButton, QTableView

import webtools_gui as w
from webtools_gui.model.run import Source
from webtools_gui.runs.view import RunView
from webtools_gui.stores.registry import open_store


async def test_choosing_a_step_shows_its_page_as_the_past(window, site):
    async with window(site.page("<a href=/second>Onward</a>")) as person:
        site.page("<p>The second page", "/second")
        await person.click_box("Onward", double=True)

        await person.click_row(person.find("Steps", QTableView), 0)
        assert "Onward" in person.context.page.content
        person.find_label("Past: after step 1")
        assert person.shell.dock_area.docks["Content"].windowTitle() == "Content (past)"
        assert not person.find("Back", QAbstractButton).isEnabled()
        await person.click_box("Onward", double=True)
        assert len(person.steps) == 2

        await person.click("Next Step")
        await person.click("Before the step")
        person.find_label("Past: before step 2")
        assert person.context.selection.proposed == (1,)

        await person.click("Back to live")
        assert "second page" in person.context.page.content
        assert person.shell.dock_area.docks["Content"].windowTitle() == "Content"


async def test_a_long_run_loads_only_the_steps_in_view(window):
    store, run = await open_store("memory:"), w.Run(id="long", steps=2000)
    for number in range(1, 2001):
        decision = w.Follow(url=f"/page/{number}")
        await store.save_step(run, w.Step(number=number, source=Source.RULES, decision=decision), {})
    async with window() as person:
        view = await RunView.open(store, "long")
        person.context.show_run(view)
        await person.settle()
        table = person.find("Steps", QTableView)
        await person.click_row(table, 1233)

        assert table.model().rowCount() == 2000
        assert table.currentIndex().data().startswith("1234 Follow /page/1234")
        assert sum(view.cached(number) is not None for number in range(1, 2001)) <= 100
