"""Remakes the manual's picture of the window: `.venv/bin/python -m tests.ui.pictures`."""

import asyncio
import os
import tempfile
from pathlib import Path

import qasync
from PySide6.QtWidgets import QApplication

from tests.support.window import until
from webtools_gui.demo import EMAIL, PASSWORD
from webtools_gui.model.operation import BrowserOperation
from webtools_gui.ui.agent.panel import AgentPanel
from webtools_gui.ui.opening import StartScreen
from webtools_gui.ui.window import open_window

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "window.png"


async def take_picture():
    async with open_window(store="memory:") as context:

        async def perform(kind, words=None, value=None):
            index = words and next(e.index for e in context.page.elements if words in e.describe())
            context.perform(BrowserOperation(type=kind, element_index=index, value=value))
            await until(lambda: context.tasks.idle)

        context.shell.resize(1440, 860)
        shop = context.part(StartScreen).demo_url()
        await perform("Navigate", value=f"{shop}/login")
        await perform("Fill", '"Email"', EMAIL)
        await perform("Fill", '"Password"', PASSWORD)
        await perform("Click", 'button: "Sign in"')
        await perform("Click", '"Products"')
        context.part(AgentPanel).goal.setText("find the pricing page and extract the plans")
        context.actions["agent.step"].trigger()
        await until(lambda: context.tasks.idle)
        context.shell.grab().save(str(PICTURE))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as settings:
        os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="1.5", XDG_CONFIG_HOME=settings)
        app = QApplication([])
        app.setQuitOnLastWindowClosed(False)
        with qasync.QEventLoop(app) as loop:
            asyncio.set_event_loop(loop)
            loop.run_until_complete(take_picture())
