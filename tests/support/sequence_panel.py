"""What a person sees and does in the Sequence panel."""

import json

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QPlainTextEdit

from tests.support.window import LEFT, cells, until
from webtools_gui.ui.page.canvas import Canvas
from webtools_gui.ui.page.screenshot import ScreenshotPanel
from webtools_gui.ui.sequence.panel import SequencePanel
from webtools_gui.ui.sequence.record import RecordSwitch


def panel(person):
    return person.context.part(SequencePanel)


def canvas(person) -> Canvas:
    return person.context.part(ScreenshotPanel).canvas


def rows(person):
    return [row[0] for row in cells(panel(person).table)]


def report(person):
    return panel(person).document.report.summary


async def open_operations(person, path, *operations):
    path.write_text(json.dumps(operations))
    await open_file(person, path)


async def open_file(person, path):
    person.pick("File", "Open")
    await person.name_file(path)
    await return_to_window(person)


async def return_to_window(person):
    """After a dialog, as a window manager would. Shortcuts work in the active window only."""
    person.shell.activateWindow()
    await until(lambda: QApplication.activeWindow() is person.shell)


async def command(person, menu, title):
    person.pick(menu, title)
    await person.settle()


async def add_form(person, kind, element=None, value=None, button="Run and add"):
    await person.open_tab("Operation")
    await person.click(f"{kind} form")
    if element:
        await person.choose("Element", element)
    if value is not None:
        person.type("Value", value)
    await person.click(button)


async def fill_dialog(person, verb, fields):
    """Type into the dialog that is about to open, and press its button. Does not wait for what follows."""
    dialog = await person.dialog(QDialog)
    for name, text in fields.items():
        person.type(name, text, dialog)
    person.press(verb, dialog)
    return dialog


async def details(person):
    person.press("Details", panel(person))
    dialog = await person.dialog(QDialog)
    text = dialog.findChild(QPlainTextEdit).toPlainText()
    await person.click("Close", dialog)
    await return_to_window(person)
    return text


def point_at(person, words):
    """Click an element on the screenshot, and do not wait."""
    point = canvas(person).rect_of(person.index_of(words)).center()
    person.qtbot.mouseClick(canvas(person).viewport(), LEFT, pos=point)


async def expect_at(person, x, y, words):
    """Aim an Expect at a point of the page, and choose the offer that starts with `words`."""
    await person.click("Add an Expect by Pointing")
    picture = canvas(person)
    point = (QPointF(x, y) - picture.to_page(QPointF())) * picture.scale
    person.qtbot.mouseClick(picture.viewport(), LEFT, pos=point.toPoint())
    menu = await until(lambda: next((m for m in picture.findChildren(QMenu) if m.isVisible()), None))
    await command(person, menu, words)


async def middle_of(person, selector):
    async with (await person.context.workbench.session()).borrow_page() as page:
        box = await page.locator(selector).first.evaluate(
            "node => { const r = new Range(); r.selectNodeContents(node);"
            "return r.getClientRects()[0].toJSON() }"
        )
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def type_keys(person, text, then=None):
    person.qtbot.keyClicks(_focused(person), text)
    if then:
        person.qtbot.keyClick(_focused(person), then)


def _focused(person):
    """With no window manager, no window is active after a menu closes, and Qt aborts on a key for nobody."""
    widget = QApplication.focusWidget() or person.shell.focusWidget()
    assert widget
    return widget


def turn_wheel(person, angle):
    viewport = canvas(person).viewport()
    middle = QPointF(viewport.rect().center())
    buttons, keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    turn = QWheelEvent(
        middle, middle, QPoint(), QPoint(0, angle), buttons, keys, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(viewport, turn)


async def settle_live(person):
    record = person.context.findChild(RecordSwitch)
    await until(lambda: record.hand.is_idle)
    await record._recording.catch_up()
    await person.settle()


async def click_live(person, words):
    point = canvas(person).rect_of(person.index_of(words)).center()
    person.qtbot.mouseClick(canvas(person).viewport(), LEFT, pos=point)
    await settle_live(person)
