import json

import webtools_gui as w
from tests.support.scripted import Scripted
from tests.support.window import cells
from webtools_gui.ui.agent.records import RecordsPanel

PAGE = "<ul><li>Birch costs $48 today<li>Maple costs $64 today</ul>"


async def test_each_value_says_where_it_stood_and_one_that_is_not_there_is_flagged(window, site, tmp_path):
    records = [{"name": "Birch", "price": "$48"}, {"name": "Maple", "price": "=1+1"}]
    async with window(site.page(PAGE)) as person:
        await person.context.workbench.start_agent("prices", Scripted(w.Extract(records=records)))
        await person.click("Run")
        panel = person.context.part(RecordsPanel)
        person.shell.reveal(panel.table)
        await person.settle()

        await person.click_row(panel.table, 0, 2)
        assert "On the page: " in panel.source.text()
        assert "Birch costs $48" in panel.source.text()
        await person.click("1 value not on the page")
        assert cells(panel.table) == [["2", "Maple", "=1+1"]]
        await person.click_row(panel.table, 0, 2)
        assert "not on the page" in panel.source.text()

        person.press("Save the records")
        await person.name_file(tmp_path / "prices.csv")
        assert (tmp_path / "prices.csv").read_text() == "name,price\nBirch,$48\nMaple,'=1+1\n"
        person.press("Save the records")
        await person.name_file(tmp_path / "prices.jsonl")
        assert list(map(json.loads, (tmp_path / "prices.jsonl").read_text().splitlines())) == records


async def test_the_records_are_those_of_the_shown_moment(window, site):
    brain = Scripted(*(w.Extract(records=[{"name": name}]) for name in ("Birch", "Maple")))
    async with window(site.page(PAGE)) as person:
        context = person.context
        await context.workbench.start_agent("names", brain)
        await person.click("Run")
        await person.open_tab("Records")
        panel = context.part(RecordsPanel)

        for number, before, names in ((2, False, ["Birch"]), (2, True, []), (3, False, ["Birch", "Maple"])):
            context.show_step(number, before=before)
            await person.settle()
            assert [name for _, name in cells(panel.table)] == names
        context.show_step(2)
        await person.settle()
        assert panel.total.text() == "1 record by then, of 2"
        context.show_live()
        await person.settle()
        assert panel.total.text() == "2 records"


async def test_a_schema_is_checked_as_it_is_typed_and_shapes_the_records(window, shop):
    async with window(shop.url) as person:
        await person.open_tab("Agent")
        person.type("Goal", "find the pricing page and extract the plans")
        person.type("Record schema", "name, price: money")
        assert person.find_label("price: money").property("tone") == "error"
        person.type("Record schema", "name, price: number")
        await person.click("Run")

        records = await person.context.view.records()
        assert (records[0], records[-1]) == (
            {"name": "Seedling", "price": 9},
            {"name": "Estate", "price": None},
        )
