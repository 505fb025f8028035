"""Code and JSON, coloured by Pygments."""

from itertools import zip_longest

from pygments.lexers import get_lexer_by_name
from pygments.token import Token, is_token_subtype
from PySide6.QtGui import QSyntaxHighlighter, QTextCursor, QTextDocument
from PySide6.QtWidgets import QPlainTextEdit

from webtools_gui.ui.core import theme

_ROLES = (
    (Token.Comment, "muted"),
    (Token.Generic.Inserted, "good"),
    (Token.Generic.Deleted, "error"),
    (Token.Keyword, "keyword"),
    (Token.String, "good"),
    (Token.Number, "warning"),
    (Token.Name.Tag, "accent"),
    (Token.Name.Function, "accent"),
)
_LONGEST_COLOURED = 20_000


class _Highlighter(QSyntaxHighlighter):
    """Colours each line by itself, which is right for all but strings of several lines."""

    def __init__(self, document: QTextDocument, language: str) -> None:
        super().__init__(document)
        self.language = language

    def highlightBlock(self, text: str) -> None:
        if not text or self.currentBlock().position() + len(text) > _LONGEST_COLOURED:
            return
        start = 0
        for _, kind, words in get_lexer_by_name(self.language).get_tokens_unprocessed(text + "\n"):
            length = len(words.encode("utf-16-le", "replace")) // 2  # Qt counts UTF-16 units.
            if role := next((role for family, role in _ROLES if is_token_subtype(kind, family)), None):
                self.setFormat(start, length, theme.colour(role))
            start += length


class CodeView(QPlainTextEdit):
    """Shows highlighted code. `language` is a Pygments name, such as `python`, `json` or `text`."""

    def __init__(self, name: str, language: str, look: theme.Theme, *, editable: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFont(theme.font(code=True))
        self.setReadOnly(not editable)
        self.setTabChangesFocus(True)
        self.document().setDocumentMargin(theme.GAP)
        self._highlighter = _Highlighter(self.document(), language)
        look.changed.connect(self._highlighter.rehighlight)

    def show_code(self, code: str, language: str | None = None, *, follow: bool = False) -> None:
        """Replace the text, and stay at the same place in it. With `follow`, go to its first changed line."""
        self._highlighter.language = language or self._highlighter.language
        if code == (earlier := self.toPlainText()):
            return
        place = self.verticalScrollBar().value()
        self.setPlainText(code)
        self.verticalScrollBar().setValue(place)
        if follow and earlier:
            pairs = enumerate(zip_longest(earlier.split("\n"), code.split("\n")))
            line = next(number for number, (old, new) in pairs if old != new)
            self.setTextCursor(QTextCursor(self.document().findBlockByNumber(line)))
