import asyncio

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QDialog, QLabel

from tests.support.window import until
from webtools_gui.ui.core.tasks import TaskRunner


async def test_work_for_a_widget_ends_with_its_dialog():
    reports, dialog = [], QDialog()
    tasks, verdict = TaskRunner(reports.append), QLabel(dialog)
    for work in (asyncio.sleep(0), asyncio.Event().wait()):
        await until(lambda: tasks.idle)
        tasks.start(work, key=verdict)

    dialog.deleteLater()
    QApplication.sendPostedEvents(dialog, QEvent.Type.DeferredDelete)

    await until(lambda: tasks.idle)
    assert reports == []
