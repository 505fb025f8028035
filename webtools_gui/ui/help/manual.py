"""The manual that ships with the package, so that it is there with no network and fits this version."""

import re
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
    QTextTableFormat,
)
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from webtools_gui.files import manual_folder
from webtools_gui.ui.core import theme
from webtools_gui.ui.widgets.basics import column, framed, line_edit, splitter

_PICTURE_WIDTH = 680


def manual_pages() -> dict[Path, str]:
    """Return each page with its title, in the order in which the README lists them."""
    readme = manual_folder() / "README.md"
    linked = re.findall(
        r"\]\((docs/[\w-]+\.md)\)", readme.read_text(encoding="utf-8").partition("## Manual")[2]
    )
    pages = [readme, *(manual_folder() / name for name in linked)]
    return {page: page.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ") for page in pages}


class _Reader(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        image = QImage(self.source().resolved(QUrl(name)).toLocalFile())
        ratio = self.devicePixelRatioF()
        width = round(min(image.width(), _PICTURE_WIDTH) * ratio)
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image


class ManualWindow(QDialog):
    """The manual's window. It is not modal, so that it can stay open beside the work."""

    def __init__(self, parent: QWidget, colours: theme.Theme) -> None:
        super().__init__(parent)
        self.setWindowTitle("WebTools Manual")
        self.resize(1000, 640)
        self._pages = manual_pages()
        self.contents = QListWidget()
        self.contents.setAccessibleName("Pages")
        self.contents.addItems(list(self._pages.values()))
        self.contents.setSpacing(theme.TIGHT // 2)
        self.contents.setWordWrap(True)
        self.filter = line_edit("Search the manual", "Search", icon="search")
        self.reader = _Reader(openLinks=False)
        self.reader.setAccessibleName("Page of the manual")
        self.reader.document().setDocumentMargin(theme.WIDE)
        side = framed(column(self.filter, self.contents, margin=theme.GAP, grow=self.contents))
        self.setLayout(column(splitter(side, self.reader, 25)))
        self.contents.currentRowChanged.connect(lambda row: self._show([*self._pages][row]))
        self.reader.anchorClicked.connect(self._follow)
        self.filter.textChanged.connect(self._search)
        self.filter.returnPressed.connect(lambda: self.reader.find(self.filter.text()))
        colours.changed.connect(self._follow_theme)
        self.contents.setCurrentRow(0)

    def _follow_theme(self) -> None:
        """Lay the page out again for a new theme. A page keeps the colours that it was laid out with."""
        position = self.reader.verticalScrollBar().value()
        self.reader.reload()
        self._apply_style()
        self.reader.verticalScrollBar().setValue(position)

    def _show(self, page: Path) -> None:
        self.reader.setSource(QUrl.fromLocalFile(page))
        self._apply_style()
        if self.filter.text():
            self.reader.find(self.filter.text())

    def _apply_style(self) -> None:
        for frame in self.reader.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                frame.setFormat(_with_borders(frame.format()))
        _space_out(self.reader.document())

    def _follow(self, link: QUrl) -> None:
        place = self.reader.source().resolved(link)
        page = Path(place.toLocalFile())
        if page in self._pages:
            self.contents.setCurrentRow([*self._pages].index(page))
            self._go_to_heading(place.fragment())
        elif place.scheme() == "https":
            QDesktopServices.openUrl(place)

    def _go_to_heading(self, anchor: str) -> None:
        block = self.reader.document().begin()
        while anchor and block.isValid():
            slug = re.sub(r"[^\w\- ]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and slug == anchor:
                self.reader.moveCursor(QTextCursor.MoveOperation.End)  # So that the heading comes to the top.
                self.reader.setTextCursor(QTextCursor(block))
                return
            block = block.next()

    def _search(self, words: str) -> None:
        rows = [words.casefold() in page.read_text(encoding="utf-8").casefold() for page in self._pages]
        for row, has_them in enumerate(rows):
            self.contents.setRowHidden(row, not has_them)
        if any(rows) and not rows[self.contents.currentRow()]:
            self.contents.setCurrentRow(rows.index(True))
        self.reader.moveCursor(QTextCursor.MoveOperation.Start)
        self.reader.find(words)


def _space_out(document: QTextDocument) -> None:
    """Qt sets Markdown's paragraphs with nothing between them."""

    def is_code(block: QTextBlock) -> bool:
        return block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeLanguage)

    block = document.begin()
    while block.isValid():
        cursor, shape = QTextCursor(block), block.blockFormat()
        if is_code(block):
            shape.setBackground(theme.colour("chrome"))
            shape.setBottomMargin(0 if is_code(block.next()) else theme.GAP)
        elif not cursor.currentTable():
            shape.setTopMargin(theme.WIDE if shape.headingLevel() > 1 else 0)
            shape.setBottomMargin(theme.TIGHT if block.textList() else theme.GAP)
        cursor.setBlockFormat(shape)
        block = block.next()


def _with_borders(table: QTextTableFormat) -> QTextTableFormat:
    table.setBorderCollapse(True)
    table.setBorder(1)
    table.setBorderBrush(theme.colour("line"))
    table.setCellPadding(theme.TIGHT)
    table.setTopMargin(theme.GAP)
    table.setBottomMargin(theme.GAP)
    return table
