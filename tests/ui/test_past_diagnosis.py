"""Diagnosis and the Inspector on a trace, whose pages are rebuilt."""

from PySide6.QtWidgets import QApplication

from tests.support.files import SAMPLES
from tests.support.window import until
from webtools_gui.ui.diagnosis.panel import DiagnosisPanel
from webtools_gui.ui.inspector.panel import InspectorPanel
from webtools_gui.ui.start.opening import open_path


async def test_a_checked_locator_is_copied_and_counts_one_in_the_inspector(window):
    async with window() as person:
        context = person.context
        await open_path(context, SAMPLES / "trace-5.zip")
        context.actions["explain.diagnose"].trigger()
        hint = context.part(DiagnosisPanel).checking
        await until(lambda: not hint.isHidden())
        await person.settle()
        assert hint.isHidden()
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
