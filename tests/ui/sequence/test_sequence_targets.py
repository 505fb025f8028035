"""The locator in the step editor, and the toolbar and the rows while a sequence is in front."""

from PySide6.QtWidgets import QDialog

from tests.support.files import target
from tests.support.sequence_panel import (
    add_form,
    command,
    details,
    expect_at,
    middle_of,
    open_operations,
    panel,
    report,
    return_to_window,
    rows,
)
from tests.support.window import until
from webtools_gui.ui.agent.panel import AgentPanel


async def edit_row(person, row):
    await person.click_row(panel(person).table, row)
    person.pick("Edit", "Edit the Step")
    return await person.dialog(QDialog)


async def apply(person, dialog):
    await person.click("Apply", dialog)
    await return_to_window(person)


async def test_a_search_is_changed_and_the_button_is_told_to_follow_it(window, shop):
    async with window(shop.url) as person:
        await add_form(person, "Navigate", value=f"{shop.url}/products?q=fern")
        await add_form(person, "Click", "Add to cart")
        editor = panel(person).document.editor
        add = editor.sequence.steps[1]
        editor.edit(
            1, add.model_copy(update={"operation": add.operation.model_copy(update={"timeout_ms": 300})})
        )
        dialog = await edit_row(person, 0)
        person.type("Value", f"{shop.url}/products?q=maple", dialog)
        await apply(person, dialog)
        await person.click("Run")
        assert report(person) == "Step 2 failed."
        assert '"Add to cart" was recorded in the "Fern" card' in await details(person)

        dialog = await edit_row(person, 1)
        matches = person.find("Matches", within=dialog)
        await until(lambda: "1 match on the live page. On this page, a replay would stop" in matches.text())
        assert person.find("Locator", within=dialog).currentText() == 'button "Add to cart"'
        assert person.find("Inside", within=dialog).text() == "Fern"
        person.type("Inside", "maple", dialog)
        await until(lambda: matches.text().startswith("No match"))
        person.find("Inside loosely", within=dialog).click()
        await until(lambda: matches.text().startswith("1 match on the live page. A replay would use ["))
        person.type("Inside", "{{plant}}", dialog)
        person.find("Timeout", within=dialog).setValue(0)
        await apply(person, dialog)
        assert rows(person)[1] == 'Click "Add to cart" in "{{plant}}"'
        assert editor.sequence.defaults == {"plant": "Fern"}

        editor.set_defaults({"plant": "maple"})
        await command(person, "Debug/Sequence", "Run the Sequence")
        assert report(person) == "2 steps passed."
        assert "Maple" in person.context.page.content and "/cart" in person.context.page.url


async def test_the_toolbar_steps_the_sequence_in_front_and_a_row_shows_its_page(window, site):
    async with window(site.page("Start")) as person:
        await person.click("Step")
        agent = person.context.part(AgentPanel)
        assert agent.problem.text() == "Type a goal first."
        for name in ("first", "second"):
            await add_form(person, "Navigate", value=site.page(f"The {name} page", f"/{name}"))
        assert agent.problem.text() == ""

        await person.click("Step")
        person.find_label("Paused before step 1")
        await person.click("Run")
        assert report(person) == "2 steps passed."
        await person.click_row(panel(person).table, 0)
        assert person.context.is_past and person.context.page.content == "The first page"
        await person.go(site.page("Elsewhere", "/elsewhere"))
        await person.click_row(panel(person).table, 1)
        assert person.context.is_past and person.context.page.content == "The second page"


async def test_pointing_at_a_part_of_a_sentence_offers_all_of_it(window, site):
    html = "<p>Thanks. The book “<a href=/dune>Dune</a>” <span>was added</span>"
    html += "<i hidden>x</i> successfully. Go on."
    async with window(site.page(html)) as person:
        await expect_at(person, *await middle_of(person, "span"), 'The page shows "The book')
        assert rows(person)[1] == 'Expect "The book “Dune” was added successfully."'


async def test_the_editor_of_a_long_form_fits_on_the_screen(window, tmp_path):
    fields = [{"Value": "x", "Target": target(f"Field {number}", "textbox")} for number in range(8)]
    async with window() as person:
        await open_operations(person, tmp_path / "form.json", {"Type": "FillForm", "Fields": fields})
        dialog = await edit_row(person, 0)
        await until(lambda: "No page is open" in person.find("Matches 1", within=dialog).text())
        room = dialog.screen().availableGeometry()
        assert room.adjusted(0, 30, 0, 0).contains(dialog.geometry())
        await apply(person, dialog)
        assert not panel(person).document.editor.modified
