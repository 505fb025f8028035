from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from tests.support.sequence_panel import (
    canvas,
    command,
    expect_at,
    middle_of,
    point_at,
    report,
    rows,
    turn_wheel,
    type_keys,
)

# Typing a name adds a button in front of the other fields, which renumbers them.
PAGE = """<style>* { font-size: 30px }</style><form action=/sent>
<input name=name aria-label=Name oninput="hint.hidden = false">
<button id=hint type=button hidden>Hint</button><br>
<input name=pin type=password aria-label=Password><br>
<select name=size aria-label=Size><option>Small<option>Large</select>
<input name=gift type=checkbox aria-label=Gift></form><div style="height: 3000px"></div>"""


async def test_clicks_typing_and_the_wheel_on_the_screenshot_are_recorded(window, site):
    async with window(site.page(PAGE)) as person:
        await person.click("Record")
        point_at(person, '"Name"')
        type_keys(person, "Adx", Qt.Key.Key_Backspace)
        type_keys(person, "a {{x}}", Qt.Key.Key_Tab)
        type_keys(person, "open ")
        await person.settle()
        type_keys(person, "sesame")
        await person.click_box('"Gift"')
        await person.click_box('"Size"')
        await command(person, next(m for m in person.shell.findChildren(QMenu) if m.isVisible()), "Large")
        for _ in range(3):
            turn_wheel(person, -120)
        await person.settle()
        await person.click("Scroll Up")
        point_at(person, '"Name"')
        type_keys(person, "Eve")
        await person.click("Record")
        await person.click_box('"Gift"')

        assert rows(person)[1:] == [
            'Fill "Name" with "Ada {{{{x}}"',
            'Fill "Password" with "{{secret:PASSWORD}}"',
            'Check "Gift"',
            'Select "Size" with "Large"',
            "ScrollDown",
            "ScrollUp",
            'Fill "Name" with "Eve"',
        ]
        await person.click("Run the Sequence")
        assert report(person) == "8 steps passed."
        site.page("Sent", "/sent")
        await person.run_form("Submit", '"Name"')
    expected = {"name": "Eve", "pin": "open sesame", "size": "Large", "gift": "on"}
    assert site.received("/sent")[0].query == expected


async def test_an_expect_is_made_by_pointing_at_text_or_an_element(window, site):
    site.page("<body style='margin: 0; font-size: 60px'>In a frame", "/inner")
    page = f"""<style>* {{ font-size: 40px }}</style><h1>Tea &amp; cake</h1><input aria-label=Cups value=2>
        <iframe src='{site.other_origin}/inner' style='position: fixed; left: 100px; top: 400px'></iframe>"""
    async with window(site.page(page)) as person:
        await expect_at(person, *await middle_of(person, "h1"), "The page shows")
        box = person.context.page.element(1).box
        await expect_at(person, box.x + 20, box.y + 20, '"Cups" holds')
        await expect_at(person, 160, 435, "The page shows")
        assert rows(person)[1:] == ['Expect "Tea & cake"', 'Expect "Cups" with "2"', 'Expect "In a frame"']

        await person.click("Add an Expect by Pointing")
        person.qtbot.keyClick(canvas(person), Qt.Key.Key_Escape)
        assert not person.context.actions["record.expect"].isChecked()


async def test_record_ends_when_the_run_is_left(window, site):
    async with window(site.page("Hello")) as person:
        await person.click("Record")
        await command(person, "File", "New Run")
        assert not person.context.actions["record.toggle"].isChecked()
