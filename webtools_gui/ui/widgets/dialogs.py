"""Dialogs that are awaited. `exec()` would nest an event loop, and strand every other task."""

import asyncio
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QPushButton, QWidget


async def answer(dialog: QDialog) -> int:
    """Show `dialog` and return its result. It is deleted soon after, so read it before the next await."""
    finished: asyncio.Future[int] = asyncio.get_running_loop().create_future()
    dialog.finished.connect(lambda result: None if finished.done() else finished.set_result(result))
    for each in dialog.findChildren(QPushButton):
        if each.property("tone") == "primary":  # Or Enter would press the first button, which is Cancel.
            each.setDefault(True)
    dialog.open()
    try:
        return await finished
    finally:
        dialog.hide()
        dialog.deleteLater()


async def confirm(parent: QWidget, question: str, verb: str) -> bool:
    """Ask `question`, with `verb` on the button that says yes."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "WebTools", "", QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    yes = box.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    await answer(box)
    return box.clickedButton() is yes


async def file_to_open(parent: QWidget, title: str, kinds: str = "") -> Path | None:
    """`kinds` is a Qt name filter, such as `Sequences (*.json)`."""
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return await _chosen(dialog)


async def file_to_save(parent: QWidget, title: str, name: str) -> Path | None:
    """`name` is offered, and its suffix, such as `.spec.ts`, is added to a name that has none."""
    dialog = QFileDialog(parent, title)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("".join(Path(name).suffixes).lstrip("."))
    dialog.selectFile(name)
    return await _chosen(dialog)


async def _chosen(dialog: QFileDialog) -> Path | None:
    return Path(dialog.selectedFiles()[0]) if await answer(dialog) else None
