"""The live picture, and controlling the page through it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMenu

import webtools_gui as w
from tests.support.scripted import Scripted
from tests.support.sequence_panel import canvas, click_live, rows, settle_live, turn_wheel
from tests.support.user import HELPERS
from tests.support.window import LEFT, until
from webtools_gui.agent.events import Status
from webtools_gui.browser.live.input import MouseDrag, MouseMove, MouseRelease
from webtools_gui.ui.page.screenshot import ScreenshotPanel
from webtools_gui.ui.sequence.record import RecordSwitch

LOGIN = """<form onsubmit="event.preventDefault(); say(`${who.value} ${word.value.length} ${tree.value}`)">
<input id=who aria-label=Name><input id=word type=password aria-label=Password>
<select id=tree aria-label=Tree><option>Oak<option>Elm</select><button>Sign in</button></form>
<button ondblclick="say('twice')">Open</button><button onclick="say(prompt('Which?'))">Ask</button>
<div style="height: 3000px"></div>"""
BOARD = """<div id=card draggable=true style="width: 90px; height: 60px">Card</div>
<div style="margin: 90px; width: 300px; height: 200px; border: 1px solid" aria-label=Done
ondragover="event.preventDefault()" ondrop="this.append(card); say('dropped')"></div>"""


def live(person):
    return person.context.part(ScreenshotPanel).live


def colour_at(person, x, y):
    image, (width, _) = canvas(person).image, person.context.page.viewport
    colour = image.pixelColor(x * image.width() // width, y * image.width() // width)
    return tuple(round(part / 255) for part in colour.getRgb()[:3])


def tab_of(person):
    return person.context.workbench.open_session.open_context.tabs.active


async def test_the_picture_moves_with_its_boxes_and_rests_when_still_hidden_or_past(window, site):
    async with window(site.page("<button id=b style='position: absolute; left: 0'>Go</button>")) as person:
        context, tab, sent = person.context, tab_of(person), []
        await until(lambda: live(person).frames)
        before = canvas(person).rect_of(1)
        await tab.page.evaluate("document.body.style.background = 'blue'; b.style.left = '600px'")
        await until(lambda: colour_at(person, 300, 300) == (0, 0, 1))
        assert canvas(person).rect_of(1).left() > before.left() + 100 and len(context.view) == 1
        await person.click("Read the changed page")
        assert context.page.element(1).box.x == 600

        async def pictures_during(script):
            sent.clear()
            frame = f"{script}; await new Promise(requestAnimationFrame)"
            await tab.page.evaluate(f"async () => {{ for (let n = 0; n < 30; n++) {{ {frame} }} }}")
            return len(sent)

        tab.cdp.on("Page.screencastFrame", lambda frame: sent.append(frame))
        await pictures_during("")
        assert await pictures_during("") == 0
        assert await pictures_during("b.style.top = n + 'px'") > 1
        context.actions["dock.screenshot"].trigger()
        await pictures_during("")
        assert await pictures_during("b.style.top = n + 'px'") == 0
        context.actions["dock.screenshot"].trigger()
        context.show_step(1)
        await person.settle()
        await pictures_during("b.style.top = n + 'px'")
        assert colour_at(person, 300, 300) == (1, 1, 1) and not live(person).is_on


async def test_a_login_is_made_on_the_picture_and_becomes_the_recorders_steps(window, site):
    async with window(site.page(HELPERS + LOGIN)) as person:
        context, keys, picture = person.context, person.qtbot, canvas(person)
        await person.click("Record")
        await person.click("Control")
        person.find_label("Your mouse and keys go to the page")
        await click_live(person, '"Name"')
        keys.keyClicks(picture, "wrong")
        keys.keyClick(picture, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        QApplication.clipboard().setText("Zoë ")
        keys.keyClick(picture, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
        keys.keyClicks(picture, "Kx")
        keys.keyClick(picture, Qt.Key.Key_Backspace)
        keys.keyClick(picture, Qt.Key.Key_Tab)
        keys.keyClicks(picture, "hunter2-Xy")
        await click_live(person, '"Tree"')
        person.pick(next(menu for menu in person.shell.findChildren(QMenu) if menu.isVisible()), "Elm")
        await settle_live(person)
        await click_live(person, '"Sign in"')
        assert "Zoë K 10 Elm" in context.page.content
        point = picture.rect_of(person.index_of('"Open"')).center()
        keys.mouseClick(picture.viewport(), LEFT, pos=point)
        keys.mouseClick(picture.viewport(), LEFT, pos=point)
        await settle_live(person)
        assert "twice" in context.page.content
        await click_live(person, '"Ask"')
        person.type("Answer to the page", "Birch")
        await person.click("OK")
        assert "Birch" in context.page.content
        turn_wheel(person, -600)
        await until(lambda: "ScrollDown" in rows(person)[-1])
        await person.click("Stop controlling")

        steps = await context.view.steps()
        kinds = [step.decision.operation.type.value for step in steps]
        assert kinds == [
            "Navigate",
            "Fill",
            "Fill",
            "Select",
            "Click",
            "Click",
            "Click",
            "Fill",
            "Click",
            "ScrollDown",
        ]
        assert [steps[n].decision.operation.value for n in (1, 2)] == ["Zoë K", "{{secret:PASSWORD}}"]
        assert steps[5].decision.operation.clicks == 2 and len(rows(person)) == len(steps)
        pages = [await context.view.snapshot(step.after) for step in steps]
        assert "hunter2" not in repr([steps, pages])
        assert not picture.is_controlled and context.findChild(RecordSwitch).is_on


async def test_a_drag_moves_the_page_as_it_is_made_and_can_be_repeated(window, site):
    page = HELPERS + BOARD + "<input type=range id=r value=0 style='width: 600px' oninput='say(value)'>"
    async with window(site.page(page)) as person:
        context, mouse, picture = person.context, person.qtbot, canvas(person)
        await person.click("Record")
        await person.click("Control")
        slider = picture.rect_of(person.index_of("range"))
        start, end = slider.center(), slider.center()
        start.setX(slider.left() + 3)
        mouse.mousePress(picture.viewport(), LEFT, pos=start)
        mouse.mouseMove(picture.viewport(), end)
        await tab_of(person).page.wait_for_function("r.value > 40")
        mouse.mouseRelease(picture.viewport(), LEFT, pos=end)
        await settle_live(person)
        value = context.page.element(person.index_of("range")).value

        card, column = (picture.rect_of(person.index_of(words)).center() for words in ("Card", "Done"))
        mouse.mousePress(picture.viewport(), LEFT, pos=card)
        for point in ((card + column) / 2, column):
            mouse.mouseMove(picture.viewport(), point)
        mouse.mouseRelease(picture.viewport(), LEFT, pos=column)
        await settle_live(person)
        assert "dropped" in context.page.content
        assert context.step.decision.operation.to.target.fingerprint.text == "Done"

        context.actions["play.all"].trigger()
        await person.settle()
        assert [step.outcome.ok for step in await context.view.steps()] == [True] * 3
        assert "dropped" in context.page.content
        assert context.page.element(person.index_of("range")).value == value


async def test_control_takes_over_from_an_agent_and_lets_go_before_it_goes_on(window, site):
    url = site.page(HELPERS + "<button onclick='say(said.innerText + 1)'>More</button>")
    more = w.Act(operation=w.BrowserOperation(type="Click", element_index=1))
    async with window(url) as person:
        context = person.context
        await context.workbench.start_agent("Count", Scripted(more, more))
        await context.workbench.step()
        await person.click("Control")
        await click_live(person, "More")
        assert context.workbench.status is Status.TAKEN_OVER and not rows(person)
        await person.click("Run")
        steps = await context.view.steps()
        assert [step.source.value for step in steps[1:3]] == ["person", "custom"]
        assert "11" in context.page.content and not canvas(person).is_controlled


async def test_a_secret_that_the_page_shows_is_painted_over_in_the_live_picture(window, site):
    page = "<input type=password id=p><h1 id=h style='position: absolute; top: 99px; font-size: 99px'>"
    async with window(site.page(page)) as person:
        await person.run_form("Fill", "password", "oooooooo")
        await tab_of(person).page.evaluate("h.innerText = p.value; document.body.style.background = 'lime'")
        await until(lambda: colour_at(person, 900, 600) == (0, 1, 0))
        assert {colour_at(person, x, 230) for x in range(20, 300, 7)} == {(0, 0, 0)}


async def test_a_dialog_keeps_nobody_waiting_and_takes_its_answer_from_the_keys(window, site, monkeypatch):
    monkeypatch.setattr("webtools_gui.browser.recorder._ANSWER_SECONDS", 3600)
    async with window(site.page(HELPERS + LOGIN)) as person:
        await person.click("Control")
        await click_live(person, '"Ask"')
        answer = person.shell.focusWidget()
        person.qtbot.keyClicks(answer, "Birch")
        person.qtbot.keyClick(answer, Qt.Key.Key_Return)
        await until(lambda: "Birch" in person.context.page.content)


async def test_a_button_is_held_for_as_long_as_the_person_held_it_however_late(window, site):
    times = "onpointerdown='began = event.timeStamp' onpointerup='say(event.timeStamp - began >= 300)'"
    async with window(site.page(f"{HELPERS}<button {times}>Hold</button>")) as person:
        await person.click("Control")
        hand, box = person.context.findChild(RecordSwitch).hand, person.context.page.element(1).box
        hand.give(MouseDrag((box.x + 5, box.y + 5)))
        hand.give(MouseRelease((box.x + 6, box.y + 5), seconds=0.3))
        await settle_live(person)
        assert "true" in person.context.page.content


async def test_a_list_opens_only_after_the_reading_that_would_close_it(window, site):
    async with window(site.page(HELPERS + LOGIN)) as person:
        await person.click("Control")
        record = person.context.findChild(RecordSwitch)
        point = canvas(person).rect_of(person.index_of('"Tree"')).center()
        await tab_of(person).page.evaluate("document.body.append('changed')")
        person.context.tasks.start(record.read_again())
        person.qtbot.mouseClick(canvas(person).viewport(), LEFT, pos=point)
        await settle_live(person)
        assert any(menu.isVisible() for menu in person.shell.findChildren(QMenu))


async def test_the_last_picture_of_a_page_that_has_gone_is_not_passed_off_as_live(window, site):
    async with window(site.page("<p>Here")) as person:
        await until(lambda: live(person).frames)
        await tab_of(person).page.close()
        await until(person.context.part(ScreenshotPanel).remarks.isVisible)
        person.find_label("this is its last picture")


async def test_an_agents_run_comes_before_a_sequence_that_was_left_in_front(window, site):
    async with window(site.page("<p>Here")) as person:
        dock_area = person.shell.dock_area
        dock_area.docks["Sequence"].raise_()
        await until(lambda: "Prompt" not in dock_area.tabs.shown and "Script" in dock_area.tabs.shown)
        await person.context.workbench.start_agent("Look", Scripted())
        await until(lambda: "Prompt" in dock_area.tabs.shown)


async def test_a_menu_that_opens_under_the_pointer_is_recorded_with_its_hover(window, site):
    page = """<style>ul { display: none; position: absolute; margin: 0 } a:hover, a:hover b { opacity: 1 }
    @media screen { :is(h1, h2):hover, .menu:hover > ul { display: block } }</style>
    <div class=menu style='margin: 99px; width: 99px'>Plants
    <ul><li><a href=# onclick="say('chosen')"><b>Ferns"""
    async with window(site.page(HELPERS + page)) as person:
        context = person.context
        await person.click("Record")
        await person.click("Control")
        box = await tab_of(person).page.locator(".menu").bounding_box()
        record = context.findChild(RecordSwitch)
        record.hand.give(MouseMove((box["x"] + 9, box["y"] + 9)))
        await settle_live(person)
        await record.read_again()
        await click_live(person, "Ferns")
        context.actions["play.all"].trigger()
        await person.settle()
        steps = await context.view.steps()
        assert [step.decision.operation.type.value for step in steps] == ["Navigate", "Hover", "Click"]
        assert "chosen" in context.page.content


async def test_the_picture_follows_a_pane_a_minimised_window_and_a_page_that_leaves(window, site):
    green = site.page("<body style='background: lime'>", "/green")
    pane = "<div id=pane style='height: 99px; overflow: auto'><button>Top</button><p style='height: 500px'>"
    async with window(site.page(pane + "</p><button>End</button></div>")) as person:
        page, picture = tab_of(person).page, canvas(person)
        top, end = person.index_of('button: "Top"'), person.index_of('button: "End"')
        assert picture.rect_of(top) and not picture.rect_of(end)
        await page.evaluate("pane.scrollTop = 999")
        await until(lambda: picture.rect_of(end) and not picture.rect_of(top))
        person.shell.showMinimized()
        await until(lambda: not live(person).is_on)
        await page.goto(green)
        person.shell.showNormal()
        await until(lambda: colour_at(person, 600, 600) == (0, 1, 0))
        assert not picture.rect_of(end) and live(person).is_changed


async def test_numbers_of_a_reading_that_the_window_has_not_got_are_not_drawn(window, site):
    async with window(site.page("<button>Old</button>")) as person:
        added = "document.body.insertAdjacentHTML('afterbegin', '<button>New</button>')"
        await tab_of(person).page.evaluate(added)
        await person.context.workbench.open_session.observe()
        await tab_of(person).page.evaluate("document.body.style.background = 'lime'")
        await until(lambda: colour_at(person, 600, 600) == (0, 1, 0))
        assert not canvas(person).rect_of(1) and not canvas(person).rect_of(2)
        await person.click("Read the Page Again")
        await until(lambda: canvas(person).rect_of(2))
