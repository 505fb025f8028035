"""A prompt by its parts, each with its share of the tokens, and the words for a call's figures."""

import json
from collections.abc import Container

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSplitter

from webtools_gui.agent.asking import with_texts
from webtools_gui.model.model_call import ModelCall, Prompt, PromptPart
from webtools_gui.model.prompting.model_reply import FORMAT, TOOLS
from webtools_gui.model.text import estimate_tokens
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.formatting import counted, duration
from webtools_gui.ui.prompt.finding import TextMarks, is_new
from webtools_gui.ui.widgets.code import CodeView
from webtools_gui.ui.widgets.tables import Role, RowsModel, Table


def pretty(text: str) -> str:
    """JSON with indents; any other text as it is."""
    try:
        return json.dumps(json.loads(text), indent=2, ensure_ascii=False)
    except (ValueError, RecursionError):
        return text


def describe_call(call: ModelCall) -> str:
    used = call.usage
    figures = [call.model, f"{used.input_tokens:,} tokens in, {used.output_tokens:,} out"]
    figures += [duration(used.duration_ms), f"${used.cost:.4f}" if used.cost else ""]
    return " · ".join(filter(None, [*figures, "with the screenshot" if call.prompt.with_screenshot else ""]))


def describe_omissions(prompt: Prompt) -> str:
    characters = sum(end - start for start, end in prompt.omitted_content)
    counts = ((characters, "character"), (len(prompt.omitted_elements), "element"))
    return "Left out: " + " and ".join(counted(number, noun) for number, noun in counts if number)


class _Rows(RowsModel[PromptPart]):
    total = 1
    new: Container[int] = ()
    """The `id` of each row that has lines which the turn before did not."""

    def put(self, place: int, part: PromptPart) -> None:
        """Replace one row, and keep the selection."""
        self.rows = [part if at == place else each for at, each in enumerate(self.rows)]
        self.total = sum(each.tokens for each in self.rows) or 1
        self.dataChanged.emit(self.index(0, 1), self.index(len(self.rows) - 1, 2))

    def text(self, row: PromptPart, column: int) -> str:
        return (row.name, f"≈{row.tokens:,}", f"{row.tokens / self.total:.0%}")[column]

    def decorate(self, row: PromptPart, column: int, role: int) -> object:
        if role == Role.FontRole and id(row) in self.new:
            return theme.font(bold=True)
        return theme.colour("muted") if role == Role.ForegroundRole and column else None


class PromptParts(QSplitter):
    """Read only, its first row is the whole prompt. Editable, it has one part at a time."""

    def __init__(self, look: theme.Theme, *, editable: bool = False) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._is_editable = editable
        self._prompt = Prompt()
        self._edits: dict[int, str] = {}
        self._chosen = "goal" if editable else ""
        self._rows = _Rows("Part", "Tokens", "Share")
        self.table = Table("Parts of the prompt", self._rows, 84, 68)
        self.table.verticalHeader().setMinimumSectionSize(theme.WIDE)
        self.table.verticalHeader().setDefaultSectionSize(theme.ROW - theme.TIGHT)
        self.table.horizontalHeader().setMinimumSectionSize(40)
        self.table.setColumnWidth(2, 40)
        self.table.setFixedWidth(220)
        self.text = CodeView("Prompt", "text", look, editable=editable)
        self.marks = TextMarks(self.text)
        self._earlier: Container[str] | None = None
        self.addWidget(self.table)
        self.addWidget(self.text)
        self.text.setTabStopDistance(2 * self.text.fontMetrics().horizontalAdvance(" "))
        self.table.selectionModel().selectionChanged.connect(self._follow_row)
        self.text.textChanged.connect(self._keep_edit)

    @property
    def is_edited(self) -> bool:
        return self.prompt() != with_texts(self._prompt, {})

    def prompt(self) -> Prompt:
        return with_texts(self._prompt, self._edits)

    def show_prompt(
        self,
        prompt: Prompt,
        body: str | None = None,
        *,
        earlier: Container[str] | None = None,
        newest: bool = False,
    ) -> None:
        """Show a prompt. With `body`, that stands for the whole prompt.

        `earlier` has the lines of the turn before. With `newest`, it opens on its last message.
        """
        self._prompt, self._edits, self._earlier = prompt, {}, earlier if body is None else None
        parts = list(prompt.parts)
        total = sum(part.tokens for part in parts)
        if not self._is_editable:
            whole = "\n\n".join(part.text for part in parts) if body is None else body
            parts.insert(0, PromptPart(name="whole", text=whole, tokens=total))
        self._rows.total = total or 1
        lines = ((part, part.text.split("\n")) for part in prompt.parts)
        self._rows.new = {id(part) for part, own in lines if earlier and any(is_new(e, earlier) for e in own)}
        self._rows.set_rows(parts)
        chosen = self._chosen if body is None else "whole"
        place = next((at for at, part in enumerate(parts) if part.name == chosen), 0)
        if newest and body is None:
            place = max((at for at, part in enumerate(parts) if part.name not in (TOOLS, FORMAT)), default=0)
        self.table.selectRow(place)
        QTimer.singleShot(0, self, lambda: self.table.scrollTo(self.table.currentIndex()))

    def find_words(self, words: str, direction: int = 0) -> bool:
        """Find them in the shown part or, if that lacks them, in the whole prompt."""
        if words and words.casefold() not in self.text.toPlainText().casefold():
            whole = self._rows.rows[0].text if self._rows.rows else ""
            if words.casefold() in whole.casefold():
                self.table.selectRow(0)
        return self.marks.find(words, direction)

    def _follow_row(self) -> None:
        if chosen := self.table.selectedIndexes():
            part = self._rows.rows[chosen[0].row()]
            self._chosen = part.name
            self.text.setPlainText(self._edits.get(chosen[0].row(), part.text))
            self.marks.shade_new(self._earlier)

    def _keep_edit(self) -> None:
        if (
            self._is_editable
            and self.text.document().isModified()
            and (chosen := self.table.selectedIndexes())
        ):
            place = chosen[0].row()
            part, text = self._prompt.parts[place], self.text.toPlainText()
            self._edits[place] = text
            tokens = part.tokens if text == part.text else estimate_tokens(text)
            self._rows.put(place, part.model_copy(update={"tokens": tokens}))
