"""Points and drags in the window: on the screenshot, in the forms and in the Prompt tab."""

import json

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QListWidget, QMenu, QPlainTextEdit

from tests.support.boards import PAD, TREES
from tests.support.model_server import ModelServer, act
from tests.support.sequence_panel import canvas, command, rows
from tests.support.user import HELPERS
from tests.support.window import LEFT, until
from webtools_gui.brains.llm import LlmBrain
from webtools_gui.pictures.sent import images_in
from webtools_gui.ui.prompt.panel import PromptPanel

PAGE = HELPERS + PAD + TREES


def at(person, x, y):
    return canvas(person).from_page(x, y).toPoint()


async def test_the_screenshot_takes_drags_and_clicks_on_points(window, site):
    async with window(site.page(PAGE)) as person:
        mouse, picture = person.qtbot, canvas(person).viewport()
        canvas(person).set_zoom(1)
        for bar in (canvas(person).horizontalScrollBar(), canvas(person).verticalScrollBar()):
            bar.setValue(90)
        await person.click("Record")
        mouse.mousePress(picture, LEFT, pos=at(person, 115, 125))
        mouse.mouseMove(picture, at(person, 165, 255))
        mouse.mouseRelease(picture, LEFT, pos=at(person, 305, 125))
        await person.settle()
        assert "drew 10,20 round 200,20" in person.context.page.content
        mouse.mouseClick(picture, LEFT, Qt.KeyboardModifier.ShiftModifier, at(person, 135, 145))
        await person.settle()
        assert "button 0 at 30,40 with Shift" in person.context.page.content
        await person.click("Record")
        assert [row.split()[0] for row in rows(person)] == ["Navigate", "Drag", "Click"]
        mouse.mouseClick(picture, Qt.MouseButton.RightButton, pos=at(person, 110, 110))
        menu = await until(
            lambda: next((m for m in canvas(person).findChildren(QMenu) if m.isVisible()), None)
        )
        await command(person, menu, "Double-Click")
        assert "twice at 5,5" in person.context.page.content


async def test_the_forms_take_points_buttons_and_several_options(window, site):
    async with window(site.page(PAGE)) as person:
        await person.click("Drag form")
        for name, text in (("Point", "115, 125"), ("Via", "165 255"), ("To point", "(305, 125)")):
            person.type(name, text)
        await person.click("Run operation")
        assert "drew 10,20 round 200,20" in person.context.page.content
        await person.click("Click form")
        person.type("Point", "135, 145")
        await person.choose("Button", "Right")
        sent = json.loads(person.find("Operation JSON", QPlainTextEdit).toPlainText())
        assert sent == {"Type": "Click", "X": 135, "Y": 145, "Button": "right"}
        await person.click("Select form")
        await person.choose("Element", "Trees")
        options = person.find("Options", QListWidget)
        for row in (1, 2):
            person.qtbot.mouseClick(
                options.viewport(), LEFT, pos=options.visualItemRect(options.item(row)).center()
            )
        ticks = [options.item(row).data(Qt.ItemDataRole.CheckStateRole) for row in range(3)]
        assert ticks == [0, 2, 2]
        await person.click("Run operation")
        assert "chose Elm,Oak" in person.context.page.content


async def test_a_models_step_shows_its_picture_its_point_and_what_that_hit(window, site):
    with ModelServer(act("Click", X=700, Y=500)) as server:
        async with window(site.page(PAGE)) as person:
            bench = person.context.workbench
            await bench.start_agent(
                "Draw", LlmBrain("llava", model_url=server.model_url, include_screenshot=True)
            )
            await bench.step()
            await person.open_tab("Prompt")
            shown = person.context.part(PromptPanel).images
            await until(shown.isVisible)
            (sent,) = images_in(bench.pending_calls[0].request)
            assert shown.canvas.image == QImage.fromData(sent)
            assert person.context.selection.pointing == (((700, 500),), "On no listed element")
