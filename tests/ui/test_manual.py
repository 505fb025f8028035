"""The manual's examples that need the window."""

import asyncio

from PySide6.QtWidgets import QPlainTextEdit

from tests.support.guides import Terminal, commands_of
from tests.support.sequence_panel import canvas, click_live, expect_at, middle_of, rows
from tests.test_docs import examples, run
from webtools_gui.demo import EMAIL, PASSWORD
from webtools_gui.ui.core.actions import UserAction
from webtools_gui.ui.core.context import WindowContext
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
        title = person.shell.dock_area.tabs.currentWidget()
        assert title.text() == "Home · Potting Shed"
        person.pick("Edit", "Clear the Title")
        await person.settle()
        assert title.text() == ""


async def test_the_json_example_searches_the_shop(window, shop):
    async with window(shop.url) as person:
        person.find("Operation JSON", QPlainTextEdit).setPlainText(examples("window.md", "json")[0])
        await person.click("Run operation")
        assert "q=birch" in person.context.page.url


async def test_the_guide_to_recording_a_test(window, shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with window(shop.url) as person:
        picture = canvas(person)
        await person.click("Record")
        await person.click("Control")
        for words, typed in (
            ('"Sign in"', ""),
            ('"Email"', EMAIL),
            ('"Password"', PASSWORD),
            ('button: "Sign', ""),
        ):
            await click_live(person, words)
            person.qtbot.keyClicks(picture, typed)
        await expect_at(person, *await middle_of(person, "h1"), "")
        await person.click("Stop controlling")
        await person.click("Record")
        assert "Your account" in rows(person)[-1]
        person.context.actions["sequence.save"].trigger()
        await person.name_file(tmp_path / "login.json")
    assert PASSWORD not in (tmp_path / "login.json").read_text()
    terminal = Terminal(shop.url)
    for command in commands_of("guide-record.md"):
        assert await asyncio.to_thread(terminal.follow, *command) == 0
