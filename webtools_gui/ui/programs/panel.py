"""The Program tab: the call behind the shown step, the code around it, and what the program printed."""

from pathlib import PurePath

from PySide6.QtGui import QHideEvent, QShowEvent, QTextCursor, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from webtools_gui.model.program import ProgramCall
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.page.screenshot import ScreenshotPanel
from webtools_gui.ui.widgets.basics import column, framed, label, row, splitter
from webtools_gui.ui.widgets.code import CodeView
from webtools_gui.ui.widgets.lazy import WhenVisible
from webtools_gui.ui.widgets.lines import ElidedLabel
from webtools_gui.ui.widgets.messages import EmptyState

_NO_CALL = (
    "Choose a step of a program that ran under webtools debug, to see its line of code and what it printed."
)
_NO_OUTPUT = "It printed nothing between this call and its next."
_NO_OUTPUT_YET = "What it prints after this call will appear here."
_LANGUAGES = {".py": "python", ".java": "java", ".cs": "csharp"}


def install(context: WindowContext) -> None:
    context.shell.dock_area.add_tab("Program", ProgramPanel(context), on_demand=True)


class ProgramPanel(EmptyState):
    def __init__(self, context: WindowContext) -> None:
        self.summary = ElidedLabel()
        self.code = CodeView("Code", "text", context.theme)
        self.code.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.output = CodeView("Output", "text", context.theme)
        heading = framed(
            row(self.summary, label("Output", "muted"), margin=theme.GAP, grow=self.summary), "bar"
        )
        panes = splitter(self.code, self.output, 58)
        super().__init__(framed(column(heading, panes, gap=0, grow=panes)), "terminal", _NO_CALL)
        self._context = context
        self._picture = context.part(ScreenshotPanel)
        self._seen: tuple[object, ...] = ()
        self._is_offered = False
        self._lazy = WhenVisible(self, context.tasks, self._read)
        context.changed.connect(self._follow)
        context.theme.changed.connect(self._lazy.invalidate)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._picture.note_program_shown(True)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._picture.note_program_shown(False)

    def _follow(self) -> None:
        context, dock_area = self._context, self._context.shell.dock_area
        pending = None if context.is_past else context.pending
        shown = (context.view, context.step and context.step.program, pending and pending.program)
        if shown != self._seen:
            is_other_run, self._seen = self._seen[:1] != shown[:1], shown
            if any(shown[1:]) and (is_other_run or not self._is_offered):
                self._is_offered = True
                dock_area.bring_forward(self.code)
            elif is_other_run:
                self._is_offered = False
                dock_area.hide_tab(self)
            self._lazy.invalidate()

    async def _read(self) -> None:
        context = self._context
        view, step, pending = context.view, context.step, None if context.is_past else context.pending
        if pending and pending.program:
            number, call = (
                pending.number,
                (await context.workbench.session()).secrets.mask_value(pending.program),
            )
        elif view and step and (stored := await view.program_call(step)):
            failure = (step.outcome and step.outcome.error) or ""
            number, call = step.number, stored.model_copy(update={"error": stored.error or failure})
        else:
            self.show_hint(_NO_CALL)
            return
        self.show_hint(None)
        place = f"{PurePath(call.file).name}, line {call.line}" if call.file else ""
        made = ".".join(filter(None, [call.locator, call.method]))
        self.summary.show_message(" · ".join(filter(None, [f"Step {number}", made, place])))
        is_last = bool(view and number >= len(view) and context.shows_live_run)
        self.code.setVisible(bool(call.code))
        self.output.setPlaceholderText(_NO_OUTPUT_YET if is_last else _NO_OUTPUT)
        error = "" if call.error.strip() in call.output else call.error  # A traceback has it already.
        self.output.show_code("\n\n".join(filter(None, [error, call.output])))
        self.output.moveCursor(QTextCursor.MoveOperation.Start if error else QTextCursor.MoveOperation.End)
        self._show_code(call)

    def _show_code(self, call: ProgramCall) -> None:
        lines = [f"{number:>4}  {text}" for number, text in enumerate(call.code, call.first_line)]
        self.code.show_code("\n".join(lines), _LANGUAGES.get(PurePath(call.file).suffix, "typescript"))
        mark = QTextEdit.ExtraSelection()
        mark.cursor = QTextCursor(self.code.document().findBlockByNumber(call.line - call.first_line))
        mark.format.setBackground(theme.colour("warning_fill"))
        mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        self.code.setExtraSelections([mark] if lines else [])
        if lines:
            self.code.setTextCursor(mark.cursor)
            self.code.centerCursor()
