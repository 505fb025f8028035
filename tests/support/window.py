"""A person at the window: finds controls by their accessible names, and uses the mouse and the keys."""

import asyncio
import contextlib
import time

import qasync
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QWidget,
)

from webtools_gui.ui.page.screenshot import ScreenshotPanel
from webtools_gui.ui.steps.panel import StepsPanel
from webtools_gui.ui.window import open_window

LEFT = Qt.MouseButton.LeftButton
_run_callback = qasync._SimpleTimer.timerEvent


def _run_callback_between_tasks(timer, event):
    """QTest's mouse and keys process Qt's events inside the test's task, where asyncio would drop the turn of
    any other task, such as the live picture's. A timer that is passed over fires again.
    """
    loop = asyncio._get_running_loop()
    if loop is None or asyncio.current_task(loop) is None:
        _run_callback(timer, event)


qasync._SimpleTimer.timerEvent = _run_callback_between_tasks


async def until(condition, timeout=90):
    """Wait until `condition()` holds, and return its value. `qtbot.waitUntil` would nest a loop."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "The window never came to the awaited state"
        await asyncio.sleep(0.005)
    return value


@contextlib.asynccontextmanager
async def at_window(qtbot, url=None, **arguments):
    """Used inside a test, since between a test and its fixtures pytest-qt runs Qt with no asyncio loop."""
    async with open_window(**arguments) as context:
        context.shell.resize(1280, 720)
        context.shell.activateWindow()
        person = Person(qtbot, context)
        await until(context.shell.isActiveWindow)
        if url:
            await person.go(url)
        yield person
        assert "Unexpected" not in context.shell.banner.text
    context.shell.deleteLater()
    context.deleteLater()
    for each in (context.shell, context):
        QApplication.sendPostedEvents(each, QEvent.Type.DeferredDelete)


def cells(table):
    """A table's text, row by row."""
    model = table.model()
    columns = range(table.horizontalHeader().count())
    return [[model.index(row, column).data() for column in columns] for row in range(model.rowCount())]


class Person:
    def __init__(self, qtbot, context):
        self.qtbot = qtbot
        self.context = context
        self.shell = context.shell

    @property
    def steps(self):
        """The rows of the Steps list, as a screen reader says them."""
        return [row[0] for row in cells(self.context.part(StepsPanel).table)]

    async def settle(self):
        """Wait until the window has nothing more to do, and has laid itself out."""
        await until(lambda: self.context.tasks.idle)
        await asyncio.sleep(0)

    def find(self, name, kind=QWidget, within=None):
        """The first visible control with this accessible name, or button with this text."""
        for widget in (within or self.shell).findChildren(kind):
            text = widget.text().replace("&", "") if isinstance(widget, QAbstractButton) else None
            if widget.isVisible() and name in (widget.accessibleName(), text):
                return widget
        raise AssertionError(f"No {kind.__name__} named {name!r} is visible")

    def find_label(self, words):
        labels = [label for label in self.shell.findChildren(QLabel) if label.isVisible()]
        holding = [label for label in labels if words in label.text()]
        assert holding, f"{words!r} is not among {[label.text() for label in labels]}"
        return holding[0]

    def index_of(self, words):
        """The index of the shown page's first element whose line holds `words`."""
        return next(e.index for e in self.context.page.elements if words in e.describe())

    def press(self, name, within=None):
        """Click a button, and do not wait."""
        button = self.find(name, QAbstractButton, within)
        assert button.isEnabled(), f"{name} is disabled"
        self.qtbot.mouseClick(button, LEFT)

    async def click(self, name, within=None):
        self.press(name, within)
        await self.settle()

    def type(self, name, text, within=None):
        """Replace a field's text."""
        field = self.find(name, QLineEdit, within) if isinstance(name, str) else name
        self.qtbot.mouseClick(field, LEFT)
        self.qtbot.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        self.qtbot.keyClick(field, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(field, text)
        return field

    async def enter(self, name, text):
        self.qtbot.keyClick(self.type(name, text), Qt.Key.Key_Return)
        await self.settle()

    async def go(self, url):
        await self.enter("Address", url)

    async def choose(self, name, words, within=None):
        """Open a combo box, and pick the first item that holds `words`."""
        box = self.find(name, QComboBox, within)
        row = next(row for row in range(box.count()) if words in box.itemText(row))
        self.qtbot.mouseClick(box, LEFT)
        box.view().setCurrentIndex(box.model().index(row, 0))
        self.qtbot.keyClick(box.view(), Qt.Key.Key_Return)
        await asyncio.sleep(0)

    async def open_tab(self, title):
        bar = self.shell.dock_area.tabs.tabBar()
        place = next(place for place in range(bar.count()) if bar.tabText(place) == title)
        if bar.isTabVisible(place):
            self.qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(place).center())
        else:
            self.pick(self.find("More", QAbstractButton).menu(), title)
            self.shell.activateWindow()
        await self.settle()

    async def run_form(self, kind, element=None, value=None):
        """Run one operation from its form in the Operation tab."""
        await self.open_tab("Operation")
        await self.click(f"{kind} form")
        if element:
            await self.choose("Element", element)
        if value is not None:
            self.type("Value", value)
        await self.click("Run operation")

    async def click_row(self, table, row, column=0, *, double=False):
        cell = table.model().index(row, column)
        table.scrollTo(cell)
        self.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(cell).center())
        if double:
            self.qtbot.mouseDClick(table.viewport(), LEFT, pos=table.visualRect(cell).center())
        await self.settle()

    async def click_box(self, words, *, double=False):
        """Click an element on the screenshot."""
        canvas = self.context.part(ScreenshotPanel).canvas
        point = (await until(lambda: canvas.rect_of(self.index_of(words)))).center()
        (self.qtbot.mouseDClick if double else self.qtbot.mouseClick)(canvas.viewport(), LEFT, pos=point)
        await self.settle()

    def pick(self, menu, title):
        """Click the item of a menu, given as a widget or a path such as `Debug/Sequence`, that starts so."""
        menu = menu if isinstance(menu, QMenu) else self.shell.menu(menu)
        if not menu.isVisible():
            menu.popup(self.shell.mapToGlobal(QPoint(40, 40)))
        item = next(action for action in menu.actions() if action.iconText().startswith(title))
        assert item.isEnabled(), f"{title} is disabled"
        self.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(item).center())

    async def dialog(self, kind):
        return await until(lambda: next((d for d in self.shell.findChildren(kind) if d.isVisible()), None))

    async def name_file(self, path):
        """Answer the file dialog that is about to open."""
        dialog = await self.dialog(QFileDialog)
        field = dialog.findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        self.qtbot.keyClick(field, Qt.Key.Key_Return)
        await self.settle()
