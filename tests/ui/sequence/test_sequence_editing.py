"""Editing needs no page, so these tests start no browser."""

import json

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QMessageBox

from tests.support.sequence_panel import (
    command,
    details,
    fill_dialog,
    open_file,
    open_operations,
    panel,
    report,
    return_to_window,
    rows,
)
from tests.support.window import LEFT

CONTROL = Qt.KeyboardModifier.ControlModifier
A, B, C = (f"Navigate /{name}" for name in "abc")
VISITS = [{"Type": "Navigate", "Value": f"/{name}"} for name in "abc"]


async def test_steps_are_dragged_duplicated_disabled_and_deleted_and_all_is_undone(window, tmp_path):
    async with window() as person:
        await open_operations(person, tmp_path / "visits.json", *VISITS)
        table, qtbot = panel(person).table, person.qtbot
        assert table.isVisible() and rows(person) == [A, B, C] and person.context.view is None

        start, end = (table.visualRect(table.model().index(row, 0)) for row in (0, 2))
        qtbot.mousePress(table.viewport(), LEFT, pos=start.center())
        qtbot.mouseMove(table.viewport(), end.center() + QPoint(0, 12))
        qtbot.mouseRelease(table.viewport(), LEFT, pos=end.center() + QPoint(0, 12))
        assert rows(person) == [B, C, A]
        qtbot.keyClick(table, Qt.Key.Key_Up, CONTROL)
        qtbot.keyClick(table, Qt.Key.Key_D, CONTROL)
        await command(person, "Edit", "Disabled")
        assert rows(person) == [B, A, f"{A}. Disabled", C]
        await return_to_window(person)
        await person.click_row(table, 0)
        qtbot.keyClick(table, Qt.Key.Key_Delete)
        edited = [A, f"{A}. Disabled", C]
        assert rows(person) == edited and panel(person).name.text() == "• visits.json"

        for _ in range(5):
            qtbot.keyClick(table, Qt.Key.Key_Z, CONTROL)
        assert rows(person) == [A, B, C] and panel(person).name.text() == "visits.json"
        for _ in range(5):
            await command(person, "Edit", "Redo")
        await person.click("Save the Sequence")
        saved = json.loads((tmp_path / "visits.json").read_text())["Operations"]
        assert saved == [VISITS[0], VISITS[0] | {"Disabled": True}, VISITS[2]]


async def test_a_step_is_inserted_after_the_selected_one_and_edited(window, tmp_path):
    async with window() as person:
        await open_operations(person, tmp_path / "visits.json", *VISITS)
        await person.click_row(panel(person).table, 0)
        await person.click("Back form")
        await person.click("Add")
        assert rows(person) == [A, "Back", B, C]

        await person.click_row(panel(person).table, 2)
        person.pick("Edit", "Edit the Step")
        dialog = await fill_dialog(person, "Apply", {"Value": ""})
        assert "Navigate needs Value" in dialog.problem.text()
        await fill_dialog(person, "Apply", {"Value": "/<b>", "Note": "Why"})
        await person.settle()
        assert rows(person) == [A, "Back", "Navigate /<b>", C]
        assert panel(person).document.editor.sequence.steps[2].reason == "Why"


async def test_unsaved_work_comes_back_and_is_not_replaced_unasked(window, tmp_path):
    async with window() as person:
        await open_operations(person, tmp_path / "visits.json", *VISITS)
        await person.click_row(panel(person).table, 1)
        await command(person, "Edit", "Delete")
    async with window() as person:
        await person.settle()
        assert rows(person) == [A, C] and panel(person).table.isVisible()
        person.shell.dropped.emit(tmp_path / "visits.json")
        await person.click("Cancel", await person.dialog(QMessageBox))
        assert rows(person) == [A, C]
        person.shell.dropped.emit(tmp_path / "visits.json")
        await person.click("Discard them", await person.dialog(QMessageBox))
        assert rows(person) == [A, B, C]
    async with window() as person:
        await person.settle()
        assert rows(person) == []


async def test_an_import_reports_what_it_cannot_repeat_and_shows_no_password(window, tmp_path):
    steps = [
        {"type": "navigate", "url": "http://127.0.0.1/login"},
        {"type": "change", "value": "hunter2!", "selectors": [["aria/Password"], ["#password"]]},
        {"type": "emulateNetworkConditions", "download": 1, "upload": 1, "latency": 1},
        {"type": "click", "selectors": [["aria/Log in"]], "offsetX": 1, "offsetY": 1},
    ]
    (source := tmp_path / "chrome.json").write_text(json.dumps({"title": "Log in", "steps": steps}))
    async with window() as person:
        await open_file(person, source)
        assert "1 step cannot be repeated" in report(person)
        assert "emulateNetworkConditions" in await details(person)
        assert rows(person)[1] == 'Fill "Password" with "{{secret:PASSWORD}}"'
        assert rows(person)[2] == 'Click "Log in". Imported as step 4'
        person.press("Save the Sequence")
        await person.dialog(QDialog)
        await person.name_file(tmp_path / "mine")
    assert "{{secret:PASSWORD}}" in (tmp_path / "mine.json").read_text()
    assert json.loads(source.read_text())["steps"] == steps
