"""The dialog in which a model's reply is changed before the program gets it."""

import json

from PySide6.QtWidgets import QDialog

from webtools_gui.model.errors import RunError
from webtools_gui.model.prompting.model_reply import ModelReply
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import STRETCH, button, column, framed, label, row
from webtools_gui.ui.widgets.code import CodeView


async def edit_reply(context: WindowContext) -> None:
    workbench = context.workbench
    if call := workbench.held_reply:
        dialog = ReplyDialog(context, call.answer)
        if await dialogs.answer(dialog):
            await workbench.edit_reply(dialog.text.toPlainText())


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


class ReplyDialog(QDialog):
    def __init__(self, context: WindowContext, answer: str) -> None:
        super().__init__(context.shell)
        self.setWindowTitle("Edit the Model's Reply")
        self.resize(720, 440)
        self._answer = answer
        self.text = CodeView("Reply", "json" if _is_json(answer) else "text", context.theme, editable=True)
        self.text.show_code(answer)
        self.problem = label(tone="error", wrap=True)
        about = label("The program gets this as its model's reply when you press Step or Run.", "muted")
        commands = row(
            STRETCH, button("Cancel", self.reject), button("Use this reply", self._use, primary=True)
        )
        card = framed(column(self.text, margin=1), "card")
        self.setLayout(column(about, card, self.problem, commands, margin=theme.WIDE, grow=card))

    def _use(self) -> None:
        try:
            ModelReply.read(self.text.toPlainText(), self._answer)
        except RunError as error:
            self.problem.setText(str(error))
        else:
            self.accept()
