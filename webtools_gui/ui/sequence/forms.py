"""The frame of the Sequence panel's dialogs."""

from collections.abc import Callable
from typing import Generic, TypeVar

from pydantic import ValidationError
from PySide6.QtWidgets import QDialog, QLayout, QWidget

from webtools_gui.model.errors import WebToolsError
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.tasks import describe_failure
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import STRETCH, button, column, framed, label, row, scrolling

T = TypeVar("T")
_WIDTH, _TALLEST = 640, 480


class FormDialog(QDialog, Generic[T]):
    """Stays open, with the cause in place, for as long as `read` refuses what was typed."""

    def __init__(self, parent: QWidget, title: str, verb: str, body: QLayout, read: Callable[[], T]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.problem = label(tone="error", wrap=True)
        self._read = read
        self._value: T | None = None
        body.setContentsMargins(theme.WIDE, theme.WIDE, theme.WIDE, 0)
        # It is framed before it is measured, as a layout leaves out the widgets that have no parent yet.
        top = framed(column(framed(body), STRETCH, gap=0))
        if top.sizeHint().height() > _TALLEST:
            top = scrolling(column(top))
            self.resize(_WIDTH, _TALLEST + 4 * theme.WIDE)
        agree = button(verb, self._try, primary=True)
        buttons = row(
            self.problem, button("Cancel", self.reject), agree, margin=theme.WIDE, grow=self.problem
        )
        self.setLayout(column(top, buttons, gap=0, grow=top))
        agree.setDefault(True)
        self.setMinimumWidth(_WIDTH)

    async def ask(self) -> T | None:
        """What `read` gave, or None if the person cancelled."""
        await dialogs.answer(self)
        return self._value

    def _try(self) -> None:
        try:
            self._value = self._read()
        except (WebToolsError, ValidationError) as error:
            self.problem.setText(describe_failure(error))
        else:
            self.accept()
