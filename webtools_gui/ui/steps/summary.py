"""An agent's task above its steps, and its answer below them."""

from PySide6.QtWidgets import QLabel

from webtools_gui.model.text import counted, shorten
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.turns.shown import Turns
from webtools_gui.ui.widgets.basics import label, set_tone, show_text, tooltip
from webtools_gui.ui.widgets.panels import Panel

_CLAIMS = {True: "It claims success", False: "It says that it failed", None: "Its answer"}
_LONGEST = 110


def add_summary(context: WindowContext, panel: Panel) -> None:
    turns = context.part(Turns)
    task, answer = _line("Task"), _line("Final answer")
    panel.add_under_controls(task)
    panel.add_at_foot(answer)

    def follow() -> None:
        told = turns.transcript
        _show(task, f"Task: {told.task}" if told.task else "")
        lost = sum(turn.came_to_nothing for turn in told.turns)
        lines = [] if told.answer is None else [f"{_CLAIMS[told.claims_success]}: {told.answer}"]
        _show(answer, *lines, *([f"{counted(lost, 'turn')} led to no action."] if lost else []))
        set_tone(answer, "warning" if lost or told.claims_success is False else "")

    turns.changed.connect(follow)


def _line(name: str) -> QLabel:
    line = label(wrap=True, selectable=True)
    line.setAccessibleName(name)
    line.setFont(theme.font(theme.SMALL))
    line.setContentsMargins(theme.GAP, theme.TIGHT, theme.GAP, theme.TIGHT)
    line.hide()
    return line


def _show(line: QLabel, *texts: str) -> None:
    show_text(line, "\n".join(shorten(text, _LONGEST) for text in texts))
    line.setToolTip(tooltip("\n".join(texts)))
