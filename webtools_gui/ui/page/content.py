"""The Content panel: the page's text in each format, rendered or as source."""

import asyncio
from collections.abc import Sequence

from PySide6.QtGui import QGuiApplication, QTextCharFormat, QTextCursor, QTextDocument, QTextOption
from PySide6.QtWidgets import QTextEdit, QWidget

from webtools_gui.model.snapshot import ContentFormat, Snapshot
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.page.paged_text import Match, PagedText, Span
from webtools_gui.ui.widgets.basics import (
    STRETCH,
    bar,
    combo_box,
    flat_button,
    icon_button,
    label,
    line_edit,
    row,
)
from webtools_gui.ui.widgets.messages import EmptyState
from webtools_gui.ui.widgets.panels import Panel

FORMAT_NAMES: dict[str, str] = {
    ContentFormat.MARKDOWN: "Markdown",
    ContentFormat.PLAIN_TEXT: "Plain text",
    ContentFormat.HTML: "HTML",
}
_NO_PAGE = "Open a page to read its content as an agent would."


def install(context: WindowContext) -> None:
    panel = ContentPanel(context)
    context.shell.dock_area.add_dock("Content", panel)
    add = context.actions.group("content", "Edit")
    add("find", "Find in Content", lambda: context.shell.start_typing(panel.finder), "Ctrl+F")
    add("copy", "Copy Content", panel.copy, when=lambda: bool(context.page.content))


class ContentPanel(Panel):
    """Shows one part of the content at a time. Find goes through them all."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self._snapshot = Snapshot()
        self.reading = PagedText()
        self.part = 0
        self._matches: list[Match] = []
        self._match = 0
        self._spans: tuple[str, Sequence[Span]] = ("", ())
        self._sent: tuple[str, Sequence[Span]] | None = None
        self._sent_title = label("As sent", "muted")
        self._sent_title.setContentsMargins(theme.TIGHT, 0, 0, 0)
        self._sent_title.hide()
        self._switches = row(gap=0)
        self.format = combo_box("Content format", FORMAT_NAMES)
        self.source = flat_button("Show source", "Source", tip="The text as a model gets it", checkable=True)
        self.finder = line_edit("Find in content", "Find", icon="search")
        self.found, self.tokens, self.place = label(tone="muted"), label(tone="muted"), label(tone="muted")
        self.tokens.setMinimumWidth(1)
        self.view = QTextEdit(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        self.view.setAccessibleName("Content")
        self.view.document().setDocumentMargin(theme.GAP)
        self.view.document().setIndentWidth(theme.WIDE + theme.TIGHT)
        self.body = EmptyState(self.view, "book", _NO_PAGE)
        self._earlier = icon_button("Previous part", "chevron-left", lambda: self._show(self.part - 1))
        self._later = icon_button("Next part", "chevron-right", lambda: self._show(self.part + 1))
        self._pager = bar(self._earlier, STRETCH, self.place, STRETCH, self._later)
        self._pager.hide()
        above = icon_button("Previous match", "arrow-up", lambda: self._go_to_match(self._match - 1))
        below = icon_button("Next match", "arrow-down", lambda: self._go_to_match(self._match + 1))
        choices = bar(self._sent_title, self.format, self.source, STRETCH, self.tokens, self._switches)
        finding = bar(self.finder, self.found, above, below, grow=self.finder)
        self.arrange(choices, finding, self._pager, self.body)
        self.format.activated.connect(self._reload)
        self.source.toggled.connect(self._reload)
        self.finder.textChanged.connect(lambda: context.tasks.start(self._find(), key=self.finder))
        self.finder.returnPressed.connect(below.click)
        context.theme.changed.connect(self._reload)
        context.page_changed.connect(self._follow_page)

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(self.reading.text)

    def show_spans(self, content: str, spans: Sequence[Span]) -> None:
        """Mark stretches of `content`, for as long as that is the text which is shown."""
        earlier, self._spans = self._spans, (content, spans) if spans else ("", ())
        if earlier != self._spans:
            self._reload()

    def add_switch(self, switch: QWidget) -> None:
        self._switches.addWidget(switch)

    def show_sent(self, text: str | None, spans: Sequence[Span] = ()) -> None:
        """Show the text that another agent's model was sent. With None, show our own reading again."""
        earlier, self._sent = self._sent, None if text is None else (text, spans)
        if earlier != self._sent:
            self.part = 0
            self._sent_title.setVisible(text is not None)
            for own in (self.format, self.source):
                own.setVisible(text is None)
            self._reload()

    def point_at(self, line: str) -> None:
        """Mark a line of the shown part."""
        self._mark(0, line)

    @property
    def _is_source(self) -> bool:
        return self._sent is not None or self.source.isChecked()

    def _follow_page(self) -> None:
        earlier, self._snapshot = self._snapshot, self._context.page
        if self._snapshot.format is not earlier.format:
            self.format.setCurrentIndex(self.format.findData(self._snapshot.format.value))
        if self._snapshot.url != earlier.url:
            self.part = 0
            self.view.clear()
        if (self._snapshot.url, self._snapshot.content) != (earlier.url, earlier.content):
            self._reload()

    def _reload(self) -> None:
        self._context.tasks.cancel(self.view)
        self._context.tasks.start(self._read(), key=self)

    async def _read(self) -> None:
        chosen = ContentFormat(self.format.currentData())
        page = (
            Snapshot(content=self._sent[0], format=ContentFormat.PLAIN_TEXT) if self._sent else self._snapshot
        )
        self.reading = await asyncio.to_thread(PagedText.of, page, chosen)
        self.tokens.setText(f"≈{self.reading.tokens:,} tokens" if self.reading.text else "")
        empty = "This page shows no text." if self._context.has_page else _NO_PAGE
        self.body.show_hint(None if self.reading.text else empty)
        self._matches = []
        self._show(min(self.part, len(self.reading.parts) - 1))
        self._context.tasks.start(self._find(), key=self.finder)

    async def _find(self) -> None:
        words, rendered = self.finder.text(), not self._is_source
        self._matches = await asyncio.to_thread(self.reading.find, words, rendered=rendered)
        self.found.setText("No match" if words else "")
        self.view.setExtraSelections([])
        self._go_to_match(0)

    def _go_to_match(self, number: int) -> None:
        if not self._matches:
            return
        self._match = number % len(self._matches)
        self.found.setText(f"{self._match + 1:,}/{len(self._matches):,}")
        match = self._matches[self._match]
        if match.part == self.part and not self._context.tasks.is_running(self.view):
            self._mark(match.nth)
        else:
            self._show(match.part, match.nth)

    def _show(self, part: int, nth_match: int | None = None) -> None:
        self._context.tasks.start(self._display(part, nth_match), key=self.view)

    async def _display(self, part: int, nth_match: int | None) -> None:
        reading, as_source = self.reading, self._is_source
        marked, spans = self._sent or self._spans
        spans = spans if marked == reading.text else ()
        is_plain = as_source and not spans
        text = reading.parts[part]
        if not is_plain:
            text = await asyncio.to_thread(reading.rendered, part, spans, as_source=as_source)
        position = self.view.verticalScrollBar().value() if part == self.part else 0
        self.view.clear()
        self.view.setCurrentCharFormat(QTextCharFormat())  # Plain text would keep a link's colour.
        self.view.setFont(theme.font(theme.SMALL, code=True) if self._sent else theme.font(code=as_source))
        self.view.setTabStopDistance(2 * self.view.fontMetrics().horizontalAdvance(" "))
        # If it may, Qt cuts the words of a narrow table in two.
        has_table, modes = not is_plain and "<table" in text, QTextOption.WrapMode
        self.view.setWordWrapMode(modes.WordWrap if has_table else modes.WrapAtWordBoundaryOrAnywhere)
        self.view.document().setDefaultStyleSheet(_style_sheet())
        (self.view.setPlainText if is_plain else self.view.setHtml)(text)
        self.view.verticalScrollBar().setValue(position)
        self.part, count = part, len(reading.parts)
        self.place.setText(f"Part {part + 1} of {count}")
        self._earlier.setEnabled(part > 0)
        self._later.setEnabled(part + 1 < count)
        self._pager.setVisible(count > 1)
        if nth_match is not None:
            self._mark(nth_match)

    def _mark(self, nth: int, words: str = "") -> None:
        found = _nth_match(self.view.document(), words or self.finder.text(), nth)
        mark = QTextEdit.ExtraSelection()
        mark.cursor = found
        mark.format.setBackground(theme.colour("accent"))
        mark.format.setForeground(theme.colour("on_accent"))
        self.view.setExtraSelections([mark])
        caret = QTextCursor(found)
        caret.clearSelection()
        self.view.setTextCursor(caret)


def _nth_match(document: QTextDocument, words: str, nth: int) -> QTextCursor:
    cursor = QTextCursor(document)
    for _ in range(nth + 1):
        if (further := document.find(words, cursor)).isNull():
            break
        cursor = further
    return cursor


def _style_sheet() -> str:
    accent, line, chrome = (theme.colour(role).name() for role in ("accent", "line", "chrome"))
    unseen, unseen_fill, changed = (theme.colour(r).name() for r in ("warning", "warning_fill", "selected"))
    return f"""
        .unseen {{ color: {unseen}; background: {unseen_fill}; text-decoration: line-through }}
        .cut {{ color: {unseen}; background: {unseen_fill}; text-decoration: underline }}
        .changed {{ background: {changed} }}
        a {{ color: {accent} }}
        h1 {{ font-size: x-large }} h2 {{ font-size: large }} h3, h4, h5, h6 {{ font-size: medium }}
        p, ul, ol, pre, table {{ margin-top: {theme.TIGHT}px; margin-bottom: {theme.TIGHT}px }}
        pre {{ white-space: pre-wrap }}
        pre, code {{ background: {chrome}; font-family: "{theme.font(code=True).family()}" }}
        table {{ border-collapse: collapse }}
        td, th {{ border: 1px solid {line}; padding: {theme.TIGHT // 2}px {theme.TIGHT}px }}
    """
