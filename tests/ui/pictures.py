"""Remakes the manual's pictures of the window: `.venv/bin/python -m tests.ui.pictures [FOLDER]`.

Every run in them is really executed in the demo shop. Only the model is scripted.
"""

import asyncio
import json
import os
import re
import sys
import tempfile
from pathlib import Path

import qasync
from PySide6.QtWidgets import QApplication, QPushButton

from tests.support.model_server import ModelServer, act
from tests.support.window import until
from webtools_gui.agent.breakpoints import Breakpoint
from webtools_gui.ui.agent.panel import AgentPanel
from webtools_gui.ui.diagnosis.panel import DiagnosisPanel
from webtools_gui.ui.fork.dialog import ForkDialog
from webtools_gui.ui.inspector.panel import InspectorPanel
from webtools_gui.ui.page.navigation import navigate
from webtools_gui.ui.prompt.ask_dialog import AskDialog
from webtools_gui.ui.prompt.panel import PromptPanel
from webtools_gui.ui.start.opening import StartScreen
from webtools_gui.ui.window import open_window

IMAGES = Path(__file__).parents[2] / "docs" / "images"
SCREEN = {"name": "desk", "width": 2560, "height": 1440, "logicalDpi": 96, "logicalBaseDpi": 96}


def click(words, reason):
    """For the scripted model: click the first element of the prompt whose line holds `words`."""
    return lambda prompt: act("Click", int(re.search(rf"\[(\d+)\] .*{words}", prompt)[1]), reason=reason)


class Camera:
    def __init__(self, context, folder):
        self.context, self.folder = context, folder

    async def settle(self, but=0):
        """`but` is the number of tasks that wait for a dialog."""
        for _ in range(3):
            await until(lambda: len(self.context.tasks._running) <= but)
            self.context.shell.grab()  # Painting asks for the rows and frames in sight.
            await asyncio.sleep(0.05)

    async def trigger(self, action):
        self.context.actions[action].trigger()
        await self.settle()

    async def dialog(self, action, kind):
        self.context.actions[action].trigger()
        return await until(lambda: self.context.shell.findChild(kind))

    async def take(self, name, dialog=None):
        await self.settle(but=dialog is not None)
        (dialog or self.context.shell).grab().save(str(self.folder / f"{name}.png"))


def press(dialog, text):
    next(button for button in dialog.findChildren(QPushButton) if button.text() == text).click()


async def fix_the_wrong_row(camera):
    context = camera.context
    await camera.trigger("demo.twin")
    context.show_step(context.part(DiagnosisPanel).findings[0].steps[0], before=True)
    await camera.take("diagnosis")
    dialog = await camera.dialog("again.fork", ForkDialog)
    await camera.take("fork", dialog)
    press(dialog, "Fork and run")
    await camera.settle()
    await camera.trigger("again.parent")
    await camera.take("diff")


async def inspect_a_link(camera):
    context = camera.context
    await camera.trigger("open.new")
    navigate(context, context.part(StartScreen).demo_url() + "/offers")
    await camera.settle()
    await camera.trigger("inspect.try")
    context.part(InspectorPanel).trial.field.setText('get_by_text("Show this")')
    await camera.take("inspector")
    context.part(InspectorPanel).trial.field.clear()
    context.shell.reveal(context.shell.dock_area.docks["Elements"])


async def step_a_model(camera):
    context, agent = camera.context, camera.context.part(AgentPanel)
    script = (
        click('"Offers"', "The birch may be on offer."),
        click("Accept", "A cookie banner covers the page."),
        click('"Products"', "It is not on offer. All plants should be under Products."),
        click("Birch", "The goal asks for the birch, and this is its page."),
        click("Birch", "The birch's own page will give its price."),
        click('"Cart"', "The edited goal is about the cart."),
    )
    with ModelServer(*script, tokens=(1210, 42)) as server:
        await camera.trigger("open.new")
        navigate(context, context.part(StartScreen).demo_url())
        await camera.settle()
        agent.goal.setText("Find the birch and extract its price")
        agent.brains.provider.setCurrentIndex(agent.brains.provider.findData("openai-compatible"))
        agent.brains.model.setText("scripted")
        agent.brains.url.setText(server.model_url)
        context.workbench.breakpoints.put(Breakpoint(on="element", value="Birch"))
        await camera.trigger("agent.run")
        await camera.trigger("break.step")
        context.shell.reveal(context.part(PromptPanel))
        await camera.take("window")
        context.theme.choose("dark")
        dialog = await camera.dialog("explain.ask", AskDialog)
        press(dialog, "Ask")
        await camera.settle(but=1)
        dialog.parts.text.selectAll()
        dialog.parts.text.insertPlainText("Goal: See what is in the cart")
        press(dialog, "Ask")
        await camera.take("ask-again", dialog)
        dialog.reject()


async def take_pictures(folder):
    async with open_window(store="memory:") as context:
        context.shell.resize(1440, 860)
        context.theme.choose("light")
        camera = Camera(context, folder)
        await fix_the_wrong_row(camera)
        await inspect_a_link(camera)
        await step_a_model(camera)


if __name__ == "__main__":
    target = Path(sys.argv[1]) if sys.argv[1:] else IMAGES
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as settings:
        # Dialogs shrink to their screen, and the offscreen platform's own is small.
        (screens := Path(settings, "screens.json")).write_text(json.dumps({"screens": [SCREEN]}))
        platform = f"offscreen:configfile={screens}"
        os.environ.update(QT_QPA_PLATFORM=platform, QT_SCALE_FACTOR="1.5", XDG_CONFIG_HOME=settings)
        app = QApplication([])
        app.setQuitOnLastWindowClosed(False)
        with qasync.QEventLoop(app) as loop:
            asyncio.set_event_loop(loop)
            loop.run_until_complete(take_pictures(target))
