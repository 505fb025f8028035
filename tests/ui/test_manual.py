"""The manual's examples that need the window."""

from PySide6.QtWidgets import QPlainTextEdit

from tests.test_docs import examples, run
from webtools_gui.ui.actions import UserAction
from webtools_gui.ui.context import WindowContext
from webtools_gui.ui.widgets.basics import label


async def test_the_feature_example_adds_a_tab_and_a_command(window, shop):
    names = await run(
        examples("architecture.md")[0],
        {"UserAction": UserAction, "WindowContext": WindowContext, "label": label},
    )
    async with window() as person:
        names["install"](person.context)
        await person.go(shop.url)
        await person.open_tab("Title")
        title = person.shell.desk.tabs.currentWidget()
        assert title.text() == "Home · Potting Shed"
        person.pick("Edit", "Clear the Title")
        await person.settle()
        assert title.text() == ""


async def test_the_json_example_searches_the_shop(window, shop):
    async with window(shop.url) as person:
        person.find("Operation JSON", QPlainTextEdit).setPlainText(examples("window.md", "json")[0])
        await person.click("Run operation")
        assert "q=birch" in person.context.page.url
