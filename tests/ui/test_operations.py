import json

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QTableView,
)

from tests.support.window import LEFT, cells, until
from webtools_gui.demo import EMAIL, PASSWORD

FORM = """<form action=/sent method=post>
<label>Name <input name=name></label>
<label>Size <select name=size><option>Small<option>Large &amp; tall</select></label>
<label><input type=checkbox name=gift> Gift</label>
<label>Photo <input type=file onchange="document.title = this.files[0].name"></label>
<button>Send</button></form>
<a href=/other target=_blank onmouseover="document.title = 'hovered'">Other</a>"""


def preview(person):
    return person.find("Operation JSON", QPlainTextEdit).toPlainText()


def offered(person):
    box = person.find("Element", QComboBox)
    return [box.itemText(row).split('"')[1] for row in range(box.count())]


def paste(person, text):
    editor = person.find("Operation JSON", QPlainTextEdit)
    QGuiApplication.clipboard().setText(text)
    person.qtbot.keyClick(editor, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    person.qtbot.keyClick(editor, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)


async def fill_cell(person, row, text):
    table = person.find("Fields", QTableView)
    await person.click_row(table, row, 1)
    person.qtbot.keyClicks(table.indexWidget(table.currentIndex()), text)


async def test_a_form_offers_fitting_elements_validates_and_shows_its_json(window, site):
    async with window(site.page(FORM)) as person:
        await person.click("Select form")
        assert offered(person) == ["Size"]
        await person.click("Upload form")
        assert offered(person) == ["Photo"]
        await person.click("Submit form")
        assert "Other" not in offered(person)
        await person.click("Fill form")
        assert offered(person) == ["Name"]
        assert not person.find("Run operation", QPushButton).isEnabled()
        person.find_label("Fill needs ElementIndex")

        await person.choose("Element", "Name")
        person.type("Value", 'Ada "L"')

        assert json.loads(preview(person)) == {"Type": "Fill", "ElementIndex": 1, "Value": 'Ada "L"'}
        assert person.find("Run operation", QPushButton).isEnabled()


async def test_each_of_the_other_forms_runs_its_operation(window, site, tmp_path):
    site.page("<p>Elsewhere", "/other", title="Other page")
    site.page("<p>Thanks", "/sent")
    (photo := tmp_path / "fern.png").write_bytes(b"png")
    async with window() as person:
        await person.click("Try the demo shop")
        await person.run_form("Navigate", value=site.page(FORM))
        await person.run_form("Hover", "Other")
        assert person.context.page.title == "hovered"
        await person.run_form("Upload", "Photo", str(photo))
        assert person.context.page.title == "fern.png"
        await person.click("Select form")
        await person.choose("Element", "Size")
        await person.choose("Option", "Large")
        await person.click("Run operation")
        await person.run_form("Press", "Name", "x")
        await person.run_form("WaitFor", value="form")
        await person.run_form("Snapshot")
        await person.run_form("Expect", value="Gift")
        await person.run_form("Click", "Other")
        assert person.context.page.title == "Other page"
        await person.run_form("SwitchTab", value="1")
        await person.run_form("ScrollUp")
        await person.run_form("Check", "Gift")
        for kind, field, numbers in (("Resize", "Size", "900, 600"), ("Wheel", "By", "0, -40")):
            await person.click(f"{kind} form")
            person.type(field, numbers)
            await person.click("Run operation")
        assert person.context.page.viewport == (900, 600)
        await person.run_form("Submit", "Name")

        assert site.received("/sent")[0].form == {"name": "x", "size": "Large & tall", "gift": "on"}
        assert len(person.steps) == 16
        assert all(". Done (" in step for step in person.steps), person.steps


async def test_fill_form_is_a_table_that_sends_only_what_was_changed(window, site):
    async with window(site.page(FORM)) as person:
        await person.click("FillForm form")
        table = person.find("Fields", QTableView)
        assert [row[0] for row in cells(table)] == ["[1] Name", "[2] Size", "[3] Gift"]

        await fill_cell(person, 0, "Ada")
        box = table.visualRect(table.model().index(2, 1))
        person.qtbot.mouseClick(table.viewport(), LEFT, pos=box.adjusted(0, 0, 24 - box.width(), 0).center())
        assert json.loads(preview(person))["Fields"] == [
            {"ElementIndex": 1, "Value": "Ada"},
            {"ElementIndex": 3, "Value": "true"},
        ]
        await person.click("Run operation")
        await person.click_box("Send", double=True)

        assert site.received("/sent")[0].form == {"name": "Ada", "size": "Small", "gift": "on"}


async def test_pasted_json_runs_and_wrong_json_says_why(window, site):
    async with window(site.page(FORM)) as person:
        paste(person, '{"Type": "Fill", "Value": "x"}')
        person.find_label("needs ElementIndex")
        assert not person.find("Run operation", QPushButton).isEnabled()

        paste(
            person,
            '[{"type": "fill", "element_index": 1, "value": "{{a}}"}, {"Type": "Submit", "ElementIndex": 1}]',
        )
        await person.click("Run operation")

        assert site.received("/sent")[0].form["name"] == "{{a}}"


async def test_a_double_click_edits_a_field_offers_options_and_clicks_a_button(window, site):
    async with window(site.page(FORM)) as person:
        await person.click_box("Name", double=True)
        value = person.find("Value", QLineEdit)
        assert value.hasFocus()
        await person.enter(value, "Grace")

        await person.click_box("Size", double=True)
        menu = await until(QApplication.activePopupWidget)
        assert isinstance(menu, QMenu)
        person.pick(menu, "Large & tall")
        await person.settle()

        await person.click_row(
            person.find("Elements", QTableView), person.index_of("Send") - 1, 1, double=True
        )
        assert site.received("/sent")[0].form == {"name": "Grace", "size": "Large & tall"}


async def test_a_typed_password_shows_nowhere(window, shop):
    async with window(f"{shop.url}/login") as person:
        await person.click_box('"Password"', double=True)
        person.type("Value", PASSWORD)
        assert person.find("Value", QLineEdit).echoMode() is QLineEdit.EchoMode.Password
        assert PASSWORD not in preview(person)
        await person.choose("Element", "Email")
        assert person.find("Value", QLineEdit).text() == ""

        await person.click("FillForm form")
        table = person.find("Fields", QTableView)
        rows = [row[0] for row in cells(table)]
        for name, text in (("Email", EMAIL), ("Password", PASSWORD)):
            await fill_cell(person, next(n for n, row in enumerate(rows) if name in row), text)
        assert PASSWORD not in preview(person) + str(cells(table))
        paste(person, preview(person) + "\n")  # Edited JSON still sends the password, not its dots.
        await person.click("Run operation")
        await person.run_form("Submit", "Email")
        await person.open_tab("Script")

        assert person.context.page.url == f"{shop.url}/account"
        script = person.find("Script", QPlainTextEdit).toPlainText()
        assert "WEBTOOLS_SECRET_" in script
        assert PASSWORD not in script + str(person.steps)


async def test_a_password_field_that_the_page_reveals_is_still_hidden_in_the_form(window, site):
    reveal = "<input id=pin type=password aria-label=PIN><button onclick=\"pin.type='text'\">Show</button>"
    async with window(site.page(reveal)) as person:
        await person.click_box('"Show"', double=True)
        assert person.context.page.elements[0].type == "text"
        await person.click_box('"PIN"', double=True)
        person.type("Value", PASSWORD)
        assert person.find("Value", QLineEdit).echoMode() is QLineEdit.EchoMode.Password
        assert PASSWORD not in preview(person)
