"""Diagnosis and the Inspector on a trace, whose pages are rebuilt."""

from PySide6.QtWidgets import QApplication

from tests.support.files import SAMPLES
from webtools_gui.ui.inspector.panel import InspectorPanel
from webtools_gui.ui.start.opening import open_path


async def test_a_checked_locator_is_copied_and_counts_one_in_the_inspector(window):
    async with window() as person:
        context = person.context
        await open_path(context, SAMPLES / "trace-5.zip")
        await person.settle()
        context.actions["explain.diagnose"].trigger()
        await person.settle()
        person.find_label('<button> "Delete". It is disabled.')
        await person.click("Copy the locator")
        code = QApplication.clipboard().text()
        assert code == 'page.getByRole("button", { name: "Delete", exact: true })'

        context.actions["inspect.try"].trigger()
        person.type("Try a locator", code)
        await person.settle()
        inspector = context.part(InspectorPanel)
        assert inspector.trial.count.text() == "1 match"
        assert inspector.details.standing.text() == "In the element list, as [3]"
