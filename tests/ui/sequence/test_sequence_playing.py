from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit

from tests.support.sequence_panel import (
    command,
    details,
    fill_dialog,
    open_operations,
    panel,
    report,
    rows,
)
from tests.support.window import LEFT, until

PLAY = "Debug/Sequence"
FORM = "<form action=/sent><input name=q aria-label=Word><button>Send</button></form>"


def states(person):
    return [row.partition(". ")[2] for row in rows(person)]


def send(site, value):
    site.page("Sent", "/sent")
    return (
        {"Type": "Navigate", "Value": site.page(FORM)},
        {"Type": "Fill", "ElementIndex": 1, "Value": value},
        {"Type": "Click", "ElementIndex": 2},
    )


def sent(site):
    return [request.query["q"] for request in site.received("/sent")]


async def test_run_to_a_step_one_step_from_a_step_and_to_a_breakpoint(window, site, tmp_path):
    async with window() as person:
        await open_operations(person, tmp_path / "send.json", *send(site, "elm"))
        table = panel(person).table
        await person.click_row(table, 1)
        await command(person, PLAY, "Run to Here")
        assert states(person) == ["Done", "Next", ""]
        await person.click("Stop")
        assert report(person) == "Stopped before step 2."
        await command(person, PLAY, "Run the Selected")
        assert (states(person), sent(site)) == (["", "Done", ""], [])
        await command(person, PLAY, "Run from Here")
        assert (report(person), sent(site)) == ("2 steps passed.", ["elm"])

        person.qtbot.mouseClick(table.viewport(), LEFT, pos=QPoint(8, table.rowViewportPosition(2) + 8))
        await person.click("Run the Sequence")
        assert (states(person), sent(site)) == (["Done", "Done", "Next. Breakpoint"], ["elm"])
        await person.click("Run")
        assert (report(person), sent(site)) == ("3 steps passed.", ["elm", "elm"])


async def test_a_value_becomes_a_parameter_and_runs_for_each_row(window, site, tmp_path):
    (tmp_path / "words.csv").write_text("\ufeffWord;Other\r\nash;1\r\n\r\n{{secret:tree}};2\r\n")
    async with window() as person:
        await open_operations(person, tmp_path / "send.json", *send(site, "elm"))
        await person.click_row(panel(person).table, 1)
        person.pick("Edit", "Make a Parameter")
        await fill_dialog(person, "Make parameter", {"Name": "word"})
        await person.settle()
        assert rows(person)[1] == 'Fill [1] with "{{word}}"'
        person.pick("Edit", "Parameters and Secrets")
        await fill_dialog(person, "Apply", {"Parameter word": "oak"})
        await person.settle()
        await person.click("Run the Sequence")
        assert sent(site) == ["oak"]

        person.pick(PLAY, "Run for Each Row")
        field = (await person.dialog(QFileDialog)).findChild(QLineEdit, "fileNameEdit")
        field.setText(str(tmp_path / "words.csv"))
        person.qtbot.keyClick(field, Qt.Key.Key_Return)
        await fill_dialog(person, "Go on", {"Secret tree": "yew tree"})
        await person.settle()
        assert (report(person), sent(site)) == ("2 of 2 rows passed.", ["oak", "ash", "yew tree"])


async def test_the_rows_after_a_failed_one_are_said_not_to_have_run(window, site, tmp_path):
    site.route("/down", lambda request: (500, {}, "Down"))
    (tmp_path / "pages.csv").write_text("\n".join(["page", site.page("Up"), f"{site.url}/down", "a", "b"]))
    async with window() as person:
        await open_operations(person, tmp_path / "visit.json", {"Type": "Navigate", "Value": "{{page}}"})
        person.pick(PLAY, "Run for Each Row")
        await person.name_file(tmp_path / "pages.csv")
        await until(lambda: "passed" in report(person))
        assert report(person) == "1 of 4 rows passed. 2 rows did not run."


async def test_nothing_runs_without_its_secret(window, site, tmp_path):
    async with window() as person:
        await open_operations(person, tmp_path / "send.json", *send(site, "{{secret:PIN}}"))
        person.press("Run the Sequence")
        dialog = await fill_dialog(person, "Go on", {})
        assert dialog.problem.text() == "PIN has no value"
        await person.click("Cancel", dialog)
        assert site.requests == []


async def test_a_lost_target_stops_the_replay_and_is_pointed_out_again(window, site, tmp_path):
    gone = {"Fingerprint": {"Tag": "button", "Text": "Post it"}}
    visit, fill, _ = send(site, "elm")
    async with window() as person:
        click = {"Type": "Click", "Target": gone, "TimeoutMs": 2000}
        await open_operations(person, tmp_path / "send.json", visit, fill, click, {"Type": "Back"})
        await person.click("Run the Sequence")
        assert (report(person), states(person)) == ("Step 3 failed.", ["Done", "Done", "Failed", ""])
        assert 'Nearest candidates: [2] button "Send"' in await details(person)
        assert sent(site) == []

        await person.click_row(panel(person).table, 2)
        person.qtbot.keyClick(panel(person).table, Qt.Key.Key_F2)
        dialog = await person.dialog(QDialog)
        await person.choose("Element", '"Send"', dialog)
        person.type(dialog.findChild(QLineEdit, "qt_spinbox_lineedit"), "60000")
        await person.click("Apply", dialog)
        assert rows(person)[2] == 'Click "Send"'
        await command(person, PLAY, "Run from Here")
        assert sent(site) == ["elm"]


async def test_a_run_becomes_a_sequence_whose_clean_up_is_tried_first(window, shop):
    async with window(shop.url) as person:
        await person.run_form("Click", "/pricing")
        await person.click("Back")
        await person.run_form("WaitFor", value="<")
        await person.run_form("Click", "/products")
        await command(person, "File", "Make a Sequence")
        assert len(rows(person)) == 4
        assert (
            report(person) == "Made from the run, less 1 step that did not work. It may do without 2 steps."
        )

        await person.click("Try a clean-up")
        assert "reached the same end" in report(person) and len(rows(person)) == 4
        await person.click("Use it")
        assert [row.split()[0] for row in rows(person)] == ["Navigate", "Click"]
