"""The Help menu's commands."""

import asyncio
import os
import platform
import subprocess
from importlib import metadata

from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QDialog

from webtools_gui.installation import own_command
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.help.manual import ManualWindow
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import STRETCH, button, column, row
from webtools_gui.ui.widgets.code import CodeView

_DOCTOR_SECONDS = 120
_ON_THE_PICTURE = """On the picture
  Arrows          Choose an element
  Enter           Operate it
  Ctrl+wheel      Zoom"""


def install(context: WindowContext) -> None:
    def open_manual() -> None:
        manual = context.shell.findChild(ManualWindow) or ManualWindow(context.shell, context.theme)
        manual.show()
        manual.raise_()

    def show(title: str, text: str) -> object:
        return dialogs.answer(TextDialog(context, title, text))

    add = context.actions.group("help", "Help")
    add("manual", "Manual", open_manual, "F1", "book")
    add("keys", "Keys", lambda: show("Keys", keys_of(context)), icon="record-keys")
    add("doctor", "Check This Computer", lambda: _examine(context), icon="checklist")
    add("about", "About WebTools", lambda: show("About WebTools", versions()), icon="info")


class TextDialog(QDialog):
    def __init__(self, context: WindowContext, title: str, text: str) -> None:
        super().__init__(context.shell)
        self.setWindowTitle(title)
        self.text = CodeView(title, "text", context.theme)
        self.text.show_code(text)
        copy = button("Copy", lambda: QApplication.clipboard().setText(self.text.toPlainText()))
        buttons = row(STRETCH, copy, button("Close", self.accept, primary=True), margin=theme.GAP)
        self.setLayout(column(self.text, buttons, gap=0, grow=self.text))
        self.resize(600, min(110 + 18 * text.count("\n"), 560))
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)


def keys_of(context: WindowContext) -> str:
    """Made from the actions, so it cannot fall behind them."""
    menus: dict[str, list[str]] = {}
    for action in context.actions:
        if keys := context.actions[action.id].shortcut().toString(QKeySequence.SequenceFormat.NativeText):
            menu, *submenus = (action.menu or "").split("/")
            menus.setdefault(menu, []).append(f"  {keys:<15} {' › '.join([*submenus, action.title])}")
    return "\n\n".join([*("\n".join([menu, *lines]) for menu, lines in menus.items()), _ON_THE_PICTURE])


def versions() -> str:
    return (
        f"WebTools {metadata.version('webtools-gui')}\nA desktop debugger for browser agents\n\n"
        f"Playwright {metadata.version('playwright')}\nQt {qVersion()}\n"
        f"Python {platform.python_version()}\n{platform.platform()}"
    )


async def _examine(context: WindowContext) -> None:
    """Run `webtools doctor`.

    In a process of its own, so that it checks a fresh start, and a browser that hangs holds nothing up.
    """
    dialog = TextDialog(context, "webtools doctor", "Checking the browser, the store and the keys…")
    dialog.resize(860, 380)
    store = context.own_workbench.store_url

    async def fill() -> None:
        done = await asyncio.to_thread(
            subprocess.run,
            own_command("doctor"),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env=os.environ | ({"WEBTOOLS_STORE": store} if store else {}),
            timeout=_DOCTOR_SECONDS,
        )
        dialog.text.show_code(done.stdout)

    context.tasks.start(fill(), key=dialog, report=dialog.text.show_code)
    await dialogs.answer(dialog)
