"""Marks in a prompt's text: what is searched for, and what is new since the turn before."""

from collections.abc import Container

from PySide6.QtGui import QTextCursor, QTextDocument, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from webtools_gui.model.model_call import Prompt
from webtools_gui.turns.numbers import LISTED
from webtools_gui.ui.core import theme

_MOST_MARKED = 1000


def lines_of(prompt: Prompt) -> set[str]:
    return {_plain(line) for part in prompt.parts for line in part.text.split("\n")}


def is_new(line: str, earlier: Container[str]) -> bool:
    return bool(line.strip()) and _plain(line) not in earlier


def _plain(line: str) -> str:
    """An element that only has another number is not new."""
    return LISTED.sub("", line).strip()


class TextMarks:
    def __init__(self, text: QPlainTextEdit) -> None:
        self._text = text
        self._new: list[QTextEdit.ExtraSelection] = []

    def shade_new(self, earlier: Container[str] | None) -> None:
        """Shade the lines that `earlier` lacks, and go to the first."""
        self._new, block = [], self._text.document().firstBlock()
        while earlier is not None and block.isValid() and len(self._new) < _MOST_MARKED:
            if is_new(block.text(), earlier):
                cursor = QTextCursor(block)
                cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
                self._new.append(mark := _mark(cursor, "selected"))
                mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            block = block.next()
        self._text.setExtraSelections(self._new)
        if self._new:
            self._text.setTextCursor(QTextCursor(self._new[0].cursor.block()))
            self._text.centerCursor()

    def find(self, words: str, direction: int = 0) -> bool:
        """Go to the next match or the one before, around the ends. With no direction, to the first."""
        document, caret = self._text.document(), self._text.textCursor().position()
        flags = QTextDocument.FindFlag.FindBackward if direction < 0 else QTextDocument.FindFlag(0)
        found = document.find(words, caret + (direction > 0) if direction else 0, flags)
        if found.isNull():
            found = document.find(words, document.characterCount() - 1 if direction < 0 else 0, flags)
        if found.isNull():
            self._text.setExtraSelections(self._new)
            return False
        mark = _mark(found, "accent")
        mark.format.setForeground(theme.colour("on_accent"))
        self._text.setExtraSelections([*self._new, mark])
        start = QTextCursor(document)
        start.setPosition(found.selectionStart())
        self._text.setTextCursor(start)
        self._text.centerCursor()
        return True


def _mark(cursor: QTextCursor, fill: str) -> QTextEdit.ExtraSelection:
    mark = QTextEdit.ExtraSelection()
    mark.cursor = cursor
    mark.format.setBackground(theme.colour(fill))
    return mark
