"""Dialogs that are awaited. `exec()` would nest an event loop, and strand every other task."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QMargins, QPoint, QRect, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFileDialog,
    QMessageBox,
    QPushButton,
    QToolButton,
    QTreeView,
    QWidget,
)

from webtools_gui.ui.core import theme

_FRAME = QMargins(8, 40, 8, 8)
"""What a window manager may add. It tells only once the dialog is shown."""
_FILE_DIALOG_ICONS = {
    "backButton": "arrow-left",
    "forwardButton": "arrow-right",
    "toParentButton": "arrow-up",
    "newFolderButton": "new-folder",
    "listModeButton": "list-flat",
    "detailModeButton": "table",
}
"""Qt's own arrows are black in the dark theme too."""


async def answer(dialog: QDialog) -> int:
    """Show `dialog` and return its result. It is deleted soon after, so read it before the next await."""
    finished: asyncio.Future[int] = asyncio.get_running_loop().create_future()
    dialog.finished.connect(lambda result: None if finished.done() else finished.set_result(result))
    for each in dialog.findChildren(QPushButton):
        if each.property("tone") == "primary":  # Or Enter would press the first button, which is Cancel.
            each.setDefault(True)
    _place(dialog)
    dialog.open()
    try:
        return await finished
    finally:
        dialog.hide()
        dialog.deleteLater()


def _place(dialog: QDialog) -> None:
    """Over the middle of its window, and all on the screen with room for a title bar."""
    if isinstance(dialog, QMessageBox | QFileDialog) or not (parent := dialog.parentWidget()):
        return  # These size themselves as they are shown.
    room = parent.screen().availableGeometry().marginsRemoved(_FRAME)
    if not dialog.testAttribute(Qt.WidgetAttribute.WA_Resized):
        # `adjustSize` stops at two thirds of the screen, and squeezes what does not fit.
        size = dialog.sizeHint().expandedTo(dialog.minimumSize())
        dialog.resize(
            size.width(), dialog.heightForWidth(size.width()) if dialog.hasHeightForWidth() else size.height()
        )
    area = QRect(QPoint(), dialog.size().boundedTo(room.size()))
    area.moveCenter(parent.window().geometry().center())
    area.moveLeft(max(min(area.left(), room.right() + 1 - area.width()), room.left()))
    area.moveTop(max(min(area.top(), room.bottom() + 1 - area.height()), room.top()))
    dialog.setGeometry(area)


async def confirm(parent: QWidget, question: str, verb: str, option: QCheckBox | None = None) -> bool:
    """Ask `question`, with `verb` on the button that says yes. Enter says no, as a yes cannot be undone."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "WebTools", "", QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    if option:
        box.setCheckBox(option)
    yes = box.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    await answer(box)
    return box.clickedButton() is yes


async def file_to_open(parent: QWidget, title: str, kinds: str = "") -> Path | None:
    """Ask for a file to open. `kinds` is a Qt name filter, such as `Sequences (*.json)`."""
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return await _chosen(dialog)


async def file_to_save(parent: QWidget, title: str, name: str) -> Path | None:
    """Ask where to save.

    `name` is offered, and its suffix, such as `.spec.ts`, is added to a name that has none.
    """
    dialog = QFileDialog(parent, title)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("".join(Path(name).suffixes).lstrip("."))
    dialog.selectFile(name)
    return await _chosen(dialog)


async def folder_to_use(parent: QWidget, title: str, start: str) -> Path | None:
    dialog = QFileDialog(parent, title, start)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return await _chosen(dialog)


async def _chosen(dialog: QFileDialog) -> Path | None:
    for each in dialog.findChildren(QToolButton):  # The desktop's own dialog has none.
        if icon := _FILE_DIALOG_ICONS.get(each.objectName()):
            each.setIcon(theme.icon(icon))
    for each_list in dialog.findChildren(QTreeView):
        each_list.header().setStretchLastSection(True)
    return Path(dialog.selectedFiles()[0]) if await answer(dialog) else None
