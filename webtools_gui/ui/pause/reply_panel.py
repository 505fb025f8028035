"""The Reply tab, in which a held reply is changed before the program gets it."""

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QWidget

from webtools_gui.model.errors import RunError
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.prompting.model_reply import ModelReply
from webtools_gui.turns.messages import as_json
from webtools_gui.turns.numbers import NAMED
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.prompt.parts import pretty
from webtools_gui.ui.turns.shown import Turns
from webtools_gui.ui.widgets.basics import STRETCH, button, column, framed, label, row, set_tone
from webtools_gui.ui.widgets.code import CodeView

_ABOUT = (
    "Step or Run gives the program what this shows. To name another element, put the caret at a number "
    "and click the element on the page."
)


class ReplyPanel(QWidget):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self._call: ModelCall | None = None
        self._bench = context.workbench
        self._earlier_tab: QWidget | None = None
        self._untouched = ""
        self.text = CodeView("Reply to edit", "json", context.theme, editable=True)
        self.verdict = label(_ABOUT, "muted", wrap=True)
        self.apply = button("Use this reply", lambda: context.command(self.use_draft()), primary=True)
        side = column(
            row(self.apply, button("Keep the old one", self._close), STRETCH), self.verdict, STRETCH
        )
        both = row(framed(column(self.text, margin=1), "card"), side, margin=theme.GAP, gap=theme.WIDE)
        both.setStretch(0, 3)
        both.setStretch(1, 2)
        self.setLayout(both)
        self.text.textChanged.connect(self._validate)
        context.selection.chosen.connect(self._name_selected)
        context.changed.connect(self._follow)
        self.setEnabled(False)

    @property
    def problem(self) -> str:
        """Why the text cannot be the reply."""
        if self._call is None or (text := self.text.toPlainText()) == self._untouched:
            return ""
        try:
            ModelReply.read(text, self._call.answer)
        except RunError as error:
            return str(error)
        return ""

    def begin(self) -> None:
        context = self._context
        context.show_live()
        if call := context.workbench.held_reply:
            if self._call is None:
                self._earlier_tab, self._call = context.shell.dock_area.tabs.currentWidget(), call
                self._bench, self._untouched = context.workbench, pretty(call.answer)
                self.text.show_code(self._untouched, "text" if as_json(call.answer) is None else "json")
            self.setEnabled(True)
            context.shell.reveal(self)
            self.text.setFocus()

    def pick(self) -> None:
        """Open the reply, and name the selected element in it if there is one."""
        self.begin()
        self._name_selected()

    async def use_draft(self) -> None:
        if self._call and (text := self.text.toPlainText()) != self._untouched:
            await self._context.workbench.edit_reply(text)
        self._close()

    def _name_selected(self) -> None:
        """Put the selected element's number in place of the one at the caret, or of the next."""
        context, seen = self._context, self._context.part(Turns).seen
        if self._call is None or context.is_past or (index := context.selection.selected) is None:
            return
        text, cursor = self.text.toPlainText(), self.text.textCursor()
        caret = len(text.encode("utf-16-le")[: 2 * cursor.position()].decode("utf-16-le", "ignore"))
        named = list(NAMED.finditer(text))
        place = next((each for each in named if each.end() >= caret), named[-1] if named else None)
        if not (seen and (number := seen.numbers.get(index))):
            self._say("The agent's prompt has no number for this element, so a reply cannot name it.")
        elif place is None:
            self._say(f"This reply names no element. The agent knows the selected one as {number}.")
        else:
            start, end = (len(text[:at].encode("utf-16-le")) // 2 for at in place.span("number"))
            cursor.setPosition(start)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            cursor.insertText(number)
            self.text.setTextCursor(cursor)

    def _validate(self) -> None:
        self._say(problem := self.problem)
        self.apply.setEnabled(not problem)

    def _say(self, problem: str) -> None:
        self.verdict.setText(problem or _ABOUT)
        set_tone(self.verdict, "error" if problem else "muted")

    def _follow(self) -> None:
        if self._call and self._call is not self._context.workbench.held_reply:
            text = self.text.toPlainText()
            if self._call is self._bench.held_reply and text != self._untouched and not self.problem:
                self._context.tasks.start(self._bench.edit_reply(text))  # The user only looks elsewhere.
            self._close()

    def _close(self) -> None:
        if self._call is None:
            return
        self._call, dock_area = None, self._context.shell.dock_area
        if self._earlier_tab and dock_area.tabs.currentWidget() is self:
            dock_area.bring_forward(self._earlier_tab)
        dock_area.hide_tab(self)
        self.setEnabled(False)
        self.text.clear()
