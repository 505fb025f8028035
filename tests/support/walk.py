"""A seeded random walk over whatever is enabled in the window, its menus and its dialogs.

Addresses are the demo shop's, files are in one temporary folder, and every provider is a scripted server.
"""

import asyncio
import contextlib
import logging
import random
import sys
import traceback
from collections import Counter
from unittest import mock

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QScrollArea,
    QScrollBar,
    QSpinBox,
    QTabBar,
    QToolButton,
    QWidget,
)

from tests.support import model_server
from tests.support.window import LEFT, until
from webtools_gui.brains.llm import client
from webtools_gui.ui.options.dialog import DEFAULTS
from webtools_gui.ui.page.navigation import navigate
from webtools_gui.ui.start.opening import StartScreen

PATHS = ("/", "/pricing", "/login", "/products/birch", "/search?q=a", "/missing")
WORDS = ("", "birch", "2", "find the pricing page and extract the plans", "<b>&x</b>", "{{", "(", "{}")
JSON = ('{"Type": "ScrollDown"}', '[{"Type": "Click", "ElementIndex": 2}]', '{"Type": "Click"', "")
KEYS = ("Return", "Delete", "Down", "Up", "Left", "Right", "Space", "F2", "Escape", "End")
REPLIES = (model_server.act("Click", 2), model_server.act("ScrollDown"), model_server.extract({"a": 1}), "?")
KINDS = QAbstractButton | QLineEdit | QComboBox | QSpinBox | QTabBar | QAbstractScrollArea | QAbstractSlider
CHECK_EVERY = 100
MOST_LATE_RUNS = 5
"""A program that the walk started takes the window when it connects, which may be during the check."""


class Walk(logging.Handler):
    """The least used controls are the likeliest, so that a short walk goes far."""

    def __init__(self, context, folder, seed):
        super().__init__()
        self.context, self.folder, self.random = context, folder, random.Random(seed)
        self.shop = context.part(StartScreen).demo_url()
        self.used, self.seen, self.trail, self.failures = Counter(), set(), [], {}

    async def take(self, count):
        """Returns each distinct exception with the moves that led to it. A stuck window raises."""
        with self._fenced():
            for number in range(count):
                if number % CHECK_EVERY == 0:
                    await self._recover()
                self._move()
                # Mostly let the work end, and sometimes press on in the middle of it.
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(self.random.choice((0.01, 2, 2))):
                        await asyncio.sleep(0.005)
                        await until(lambda: self.context.is_free or QApplication.activeModalWidget())
                QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            await self._recover()
        return list(self.failures.values())

    def emit(self, record):
        self._note(record.exc_info[1])

    def _note(self, error):
        lines = traceback.format_exception(error)
        self.failures.setdefault("".join(lines[-2:]), f"After {self.trail[-8:]}:\n{''.join(lines)}")

    @contextlib.contextmanager
    def _fenced(self):
        connect, log = client.connect, logging.getLogger("webtools_gui")
        asyncio.get_running_loop().set_exception_handler(
            lambda loop, details: self._note(details.get("exception") or RuntimeError(details["message"]))
        )
        with (
            model_server.ModelServer(*self.random.choices(REPLIES, k=300)) as server,
            mock.patch.object(
                client, "connect", lambda _, __, wait: connect("small", server.model_url, wait)
            ),
            mock.patch.object(sys, "excepthook", lambda kind, error, trace: self._note(error)),
            mock.patch.object(log, "handlers", [self]),
            contextlib.chdir(self.folder),
        ):
            log.setLevel(logging.DEBUG)
            yield
            log.setLevel(logging.NOTSET)

    async def _recover(self):
        """From any state, Esc, Stop and New Run must lead to a window that opens a page."""
        context = self.context

        def is_calm():
            if front := QApplication.activePopupWidget() or QApplication.activeModalWidget():
                front.close()
            elif not context.is_free:
                stops = [context.actions[name] for name in ("page.cancel", "agent.stop")]
                assert any(stop.isEnabled() for stop in stops), f"No way out after {self.trail[-8:]}"
                if not context.tasks.is_running(self):
                    context.tasks.start(context.workbench.stop(), key=self)
            return not front and context.is_free and not context.tasks.is_running(self)

        url, own = self.shop + self.random.choice(PATHS[:-1]), context.own_workbench
        for _ in range(MOST_LATE_RUNS):
            await until(is_calm)
            context.actions["open.new"].trigger()
            await until(lambda: context.is_own_session_free)  # Or Stop would cancel it.
            await until(is_calm)
            await own.set_options(DEFAULTS)  # The walk may have set a limit.
            navigate(context, url)
            await until(lambda: context.is_free)
            if context.workbench is own and context.shows_live_run:
                break
        state = context.shell.banner.text, context.is_past, context.page.url, context.page.error
        assert context.page.elements, f"Stuck after {self.trail[-8:]}: {state}"

    def _move(self):
        front = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        if isinstance(front, QFileDialog):
            self.trail.append(front.windowTitle())
            return self._answer(front)
        moves = dict(self._moves(front))
        self.seen |= moves.keys()
        (name,) = self.random.choices(list(moves), [1 / (1 + self.used[name]) ** 2 for name in moves])
        self.used[name] += 1
        self.trail.append(name)
        return moves[name]()

    def _moves(self, front):
        if front:
            yield f"close {type(front).__name__}", front.close
        if front is None or isinstance(front, QMenu):
            for action in _items(front or self.context.shell.menuBar()):
                if action.objectName() != "window.quit":
                    name = action.objectName() or action.text()
                    yield f"menu {name}", lambda action=action: (front and front.close(), action.trigger())
        for widget in (front or self.context.shell).findChildren(QWidget):
            is_control = isinstance(widget, KINDS) and not isinstance(widget, QScrollArea | QScrollBar)
            if (
                is_control
                and widget.isVisible()
                and widget.isEnabled()
                and not isinstance(widget, QHeaderView)
            ):
                text = widget.text() if isinstance(widget, QAbstractButton) else ""
                place = type(widget.window()).__name__
                name = f"{place} {type(widget).__name__} {widget.accessibleName() or text}"
                if not isinstance(widget.parent(), QSpinBox | QComboBox):
                    yield name, lambda widget=widget: self._use(widget)

    def _use(self, widget):
        pick = self.random.choice
        widget.setFocus()
        match widget:
            case QAbstractButton() if menu := getattr(widget, "menu", lambda: None)():
                menu.popup(widget.mapToGlobal(QPoint()))  # A click would nest an event loop in this task.
            case QAbstractButton():
                if not (isinstance(widget, QToolButton) and widget.property("tone") == "picture"):
                    widget.click()
            case QLineEdit():
                is_address = any(word in widget.accessibleName().lower() for word in ("address", "url"))
                widget.selectAll()
                QTest.keyClick(widget, Qt.Key.Key_Delete)
                QTest.keyClicks(widget, self.shop + pick(PATHS) if is_address else pick(WORDS))
                QTest.keyClick(widget, pick((Qt.Key.Key_Return, Qt.Key.Key_Tab)))
            case QSpinBox() | QAbstractSlider():
                widget.setValue(pick((0, 1, 2, 5, 700)))
            case QComboBox() if widget.count():
                widget.setCurrentIndex(self.random.randrange(widget.count()))
                widget.activated.emit(widget.currentIndex())
            case QTabBar() if widget.count():  # Qt parks an empty one outside the window.
                widget.setCurrentIndex(pick([n for n in range(widget.count()) if widget.isTabVisible(n)]))
            case QPlainTextEdit() if not widget.isReadOnly():
                widget.setPlainText(pick(JSON))
            case QAbstractScrollArea():
                self._point_in(widget)

    def _point_in(self, area):
        port, number = area.viewport(), self.random.randrange
        height = min(port.height(), 100) if isinstance(area, QAbstractItemView) else port.height()
        point = QPoint(number(port.width() + 1), number(height + 1))
        QTest.mouseClick(port, LEFT, pos=point)
        match number(4):
            case 0:
                QTest.mouseDClick(port, LEFT, pos=point)
            case 1:
                QTest.keyClick(area, getattr(Qt.Key, f"Key_{self.random.choice(KEYS)}"))
            case 2:
                # Posted, as a menu of Qt's may nest an event loop, which must not happen in this task.
                reason = QContextMenuEvent.Reason.Mouse
                QApplication.postEvent(port, QContextMenuEvent(reason, point, port.mapToGlobal(point)))

    def _answer(self, dialog):
        is_saving = dialog.acceptMode() is QFileDialog.AcceptMode.AcceptSave
        there = sorted(path for path in self.folder.iterdir() if path.is_file())
        if self.random.random() < 0.2 or not (is_saving or there):
            return dialog.reject()
        path = self.folder / f"file-{len(self.trail)}" if is_saving else self.random.choice(there)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        return QDialog.accept(dialog)


def _items(menu):
    for action in menu.actions():
        if action.isVisible() and action.isEnabled() and not action.isSeparator():
            yield from _items(action.menu()) if action.menu() else [action]
