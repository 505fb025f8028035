"""The tabs of the job at hand, saved layouts, the Help menu and the first screen."""

import asyncio
import sys

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QDockWidget, QWidget

import webtools_gui as w
from tests.support.scripted import Scripted
from tests.support.sequence_panel import canvas
from tests.support.window import LEFT, until
from webtools_gui.agent.events import Status
from webtools_gui.browser.launch.executable import find_browser
from webtools_gui.model.errors import RunError
from webtools_gui.ui.core import theme
from webtools_gui.ui.help.manual import ManualWindow
from webtools_gui.ui.help.menu import TextDialog
from webtools_gui.ui.page.screenshot import ScreenshotPanel
from webtools_gui.ui.programs.launching import split_command
from webtools_gui.ui.shell.docks import DockArea

NOISY = "<script>console.error('a'); console.error('b'); console.log('c')</script><img src=/missing>"
PROGRAM = """import os, sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=os.environ["CHROME"]).new_page()
    page.goto(sys.argv[1])
    page.get_by_text("Go").click()
    sys.exit(0 if page.locator("input").input_value() == "by hand" and page.title() == "gone" else 3)
"""


async def test_tabs_keep_their_places_and_all_can_be_reached(window, site):
    async with window(site.page(NOISY)) as person:
        context, tabs = person.context, person.shell.dock_area.tabs
        badges = {title: tabs.badge(tabs.widget(place)) for place, title in enumerate(tabs.titles)}
        assert int(badges["Console"]) >= 2 and badges["Network"] == "1"
        first = tabs.shown
        for title in [*tabs.shown, *tabs.offered]:
            context.actions[f"tab.{title.lower()}"].trigger()
            assert tabs.tabText(tabs.currentIndex()) == title and len(tabs.shown) <= 9
            assert tabs.shown[:7] == first
            assert {"Console", "Network"} < set(tabs.shown)
        await person.open_tab("Operation")
        await context.workbench.start_agent("Look", Scripted())
        assert "Prompt" in tabs.shown and "Script" not in tabs.shown
        await person.click("Record")
        assert "Script" in tabs.shown and "Prompt" not in tabs.shown and len(tabs.shown) == 7
        person.pick("View/Tabs For", "Reading a Batch")
        assert "Runs" in tabs.shown


async def test_the_tabs_get_their_height_back_after_a_pause(window, site):
    async with window(site.page("<button>Go</button>")) as person:
        bench, tabs = person.context.workbench, person.shell.dock_area.tabs
        await person.settle()
        height = tabs.height()
        await bench.start_agent("Go", Scripted(w.Act(operation=w.BrowserOperation(type="ScrollDown"))))
        await bench.step()
        await until(person.find("Pause", within=person.shell.dock_area).isVisible)
        await person.settle()
        await bench.stop()
        await until(lambda: tabs.height() == height, 10)


def test_a_layout_that_was_saved_without_a_dock_puts_it_behind_its_neighbour(qtbot):
    def desk_with(*titles):
        qtbot.addWidget(dock_area := DockArea())
        dock_area.resize(1200, 700)
        for title in titles:
            dock_area.add_dock(title, QWidget(), behind="Elements" if title == "Inspector" else None)
        return dock_area

    (old := desk_with("Content", "Elements")).show()
    old.docks["Content"].hide()
    new = desk_with("Content", "Elements", "Inspector")
    new.restore_layout(old.save_layout())
    new.show()
    assert new.tabifiedDockWidgets(new.docks["Elements"]) == [new.findChild(QDockWidget, "Inspector")]
    assert new.docks["Content"].isHidden()
    for dock_area in (old, new):
        dock_area.close()


async def test_help_has_the_manual_the_keys_the_version_and_the_doctors_report(window):
    async with window() as person:
        person.pick("Help", "Manual")
        manual = await person.dialog(ManualWindow)
        assert "A desktop debugger" in manual.reader.toPlainText()
        manual.reader.anchorClicked.emit(QUrl("docs/window.md#keys"))
        assert manual.reader.textCursor().block().text() == "Keys"
        person.type("Search the manual", "junit", manual)
        assert manual.reader.textCursor().selectedText().lower() == "junit"
        for choice in ("dark", "light"):
            person.context.theme.choose(choice)
            blocks = map(
                manual.reader.document().findBlockByNumber, range(manual.reader.document().blockCount())
            )
            shaded = {
                fill.color().name() for b in blocks if (fill := b.blockFormat().background()).isOpaque()
            }
            assert shaded == {theme.colour("chrome").name()}
        manual.close()
        for title, words in (("Keys", "Control the Page"), ("About", "WebTools 0."), ("Check", "Chromium")):
            person.pick("Help", title)
            dialog = await person.dialog(TextDialog)
            await until(lambda: words in dialog.text.toPlainText())  # noqa: B023
            await person.click("Close", dialog)


def test_a_typed_command_is_split_as_a_shell_would_but_runs_in_none():
    typed = """MODEL=a=b python "my agent.py" --goal 'tea | $CAKE' #1 x=2"""
    command = ["python", "my agent.py", "--goal", "tea | $CAKE", "#1", "x=2"]
    assert split_command(typed) == ({"MODEL": "a=b"}, command)
    for typed, words in {" ": "Type the command", "python 'a": "no closing", "cd a && b": "&& does"}.items():
        with pytest.raises(RunError, match=words):
            split_command(typed)


async def test_the_first_screen_debugs_a_command_whose_page_is_live_and_can_be_controlled(
    window, site, tmp_path
):
    (tmp_path / "my agent.py").write_text(PROGRAM)
    url = site.page("<input><button onclick=\"document.title = 'gone'\">Go</button>")
    chrome = await asyncio.to_thread(find_browser)
    async with window() as person:
        context = person.context
        assert person.shell.focusWidget() is person.shell.welcome.command
        person.type("Folder to run it in", str(tmp_path))
        person.press("Pause at its first step")
        field = person.type("Command of your agent", f"CHROME={chrome} {sys.executable} 'my agent.py' {url}")
        person.qtbot.keyClick(field, Qt.Key.Key_Return)
        await until(lambda: context.pending)
        person.press("Step")
        await until(lambda: context.pending and context.pending.number == 2 and context.is_free)
        await until(lambda: context.part(ScreenshotPanel).live.frames)
        assert "Program" in person.shell.dock_area.tabs.shown
        person.press("Control")
        await until(lambda: canvas(person).is_controlled)
        assert context.workbench.status is Status.TAKEN_OVER
        person.qtbot.mouseClick(canvas(person).viewport(), LEFT, pos=canvas(person).rect_of(1).center())
        person.qtbot.keyClicks(canvas(person), "by hand")
        view = context.view
        person.press("Run")
        await until(lambda: view.run.exit_status is not None)
        steps = [(step.source.value, step.decision.operation.type.value) for step in (await view.steps())[:3]]
        assert steps == [("outside", "Navigate"), ("person", "Fill"), ("outside", "Click")]
        assert view.run.exit_status == 0


async def test_no_two_commands_share_a_key_and_the_page_can_have_the_whole_window(window, site):
    async with window(site.page("<button>Go</button>")) as person:
        keys = [action.shortcut for action in person.context.actions if action.shortcut]
        assert sorted(keys) == sorted(set(keys))
        scale, dock_area = canvas(person).scale, person.shell.dock_area
        await person.click("Page Only")
        await until(lambda: canvas(person).scale > scale * 1.5)
        person.context.actions["tab.console"].trigger()
        await until(lambda: canvas(person).scale == scale, 10)
        assert dock_area.tabs.isVisible() and dock_area.docks["Content"].isVisible()
