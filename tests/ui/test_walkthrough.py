"""The main job from end to end, with real clicks on the demo shop."""

import asyncio
import subprocess
import sys

from PySide6.QtWidgets import QPlainTextEdit, QTableView

from tests.support.window import cells
from webtools_gui.exchange.exporters import FORMATS
from webtools_gui.ui.agent.decision import DecisionCard

# Runs a script as it is, and reports the page on which its browser is when it closes.
RUNNER = """
import runpy, sys
from playwright.sync_api import Browser

close = Browser.close
Browser.close = lambda self: (print("ended at", self.contexts[0].pages[-1].url), close(self))
runpy.run_path(sys.argv[1], run_name="__main__")
"""


async def export_and_run(person, path):
    person.pick("File/Export the Shown Run", FORMATS["playwright-python"].title)
    await person.name_file(path)
    command = [sys.executable, "-c", RUNNER, path]
    ran = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


async def test_search_open_scroll_and_go_back_then_run_the_exported_script(window, shop, tmp_path):
    async with window(shop.url) as person:
        await person.run_form("Fill", "Search plants", "birch")
        await person.run_form("Submit", "Search plants")
        results = person.context.page.url
        assert results == f"{shop.url}/search?q=birch"
        await person.run_form("Click", "/products/birch")
        assert person.context.page.url == f"{shop.url}/products/birch"
        await person.click("Scroll Down")
        await person.open_tab("Script")
        assert "go_back" not in person.find("Script", QPlainTextEdit).toPlainText()
        await person.click("Back")

        assert person.context.page.url == results
        assert "go_back" in person.find("Script", QPlainTextEdit).toPlainText()
        assert [step.split()[1].strip(".") for step in person.steps] == [
            *("Navigate", "Fill", "Submit", "Click", "ScrollDown", "Back")
        ]
        assert f"ended at {results}\n" in await export_and_run(person, tmp_path / "search.py")


async def test_step_the_agent_until_it_stops_then_run_the_exported_script(window, shop, tmp_path):
    async with window(shop.url) as person:
        context = person.context
        await person.open_tab("Agent")
        person.type("Goal", "find the pricing page and extract the plans")
        await person.click("Step")

        card = context.part(DecisionCard)
        assert context.page.url == f"{shop.url}/"
        assert "by rules" in card.heading.text()
        assert card.reason.text() == context.pending.decision.reason != ""
        assert context.selection.proposed == (person.index_of('"Pricing"'),)
        assert "has not run yet" in person.steps[-1]

        await person.click("Step")
        assert context.page.url == f"{shop.url}/pricing"
        while context.pending:
            await person.click("Step")
        assert card.heading.text().startswith("Finished")
        await person.open_tab("Records")

        plans = [row[1] for row in cells(person.find("Records", QTableView))]
        assert plans[:3] == ["Seedling", "Grower", "Botanist"]
        output = await export_and_run(person, tmp_path / "plans.py")
        assert f"ended at {context.page.url}\n" in output
        assert "Botanist" in output


async def test_every_format_is_exported_and_a_recording_opens_again(window, shop, tmp_path):
    async with window(f"{shop.url}/pricing") as person:
        for name, kind in FORMATS.items():
            person.pick("File/Export the Shown Run", kind.title)
            await person.name_file(tmp_path / name)
            assert f"{shop.url}/pricing" in (tmp_path / f"{name}{kind.suffix}").read_text()
        person.pick("File/Export the Shown Run", "Recording")
        await person.name_file(tmp_path / "pricing")
        person.pick("File", "New Run")
        await person.settle()
        assert person.steps == []

        person.pick("File", "Open")
        await person.name_file(tmp_path / "pricing.webtools")

        assert person.context.is_past
        assert "Seedling" in person.context.page.content
        assert len(person.steps) == 1
