"""The list of the sequence's steps: select them, drag them, and click beside one for a breakpoint."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication

from webtools_gui.ui.core import theme
from webtools_gui.ui.sequence.document import OpenSequence
from webtools_gui.ui.sequence.model import SequenceModel
from webtools_gui.ui.sequence.row import GUTTER, HEIGHT, SequenceRow
from webtools_gui.ui.widgets.tables import Table

_Select = QItemSelectionModel.SelectionFlag


class SequenceTable(Table):
    """Rows are dragged without `QDrag`, whose nested event loop would hold up every task."""

    gutter_clicked = Signal(int)
    chosen = Signal(int)
    """The person has gone to one row, with the mouse or the keys."""

    def __init__(self, document: OpenSequence) -> None:
        self.steps = SequenceModel(document)
        super().__init__("Sequence steps", self.steps, header=False)
        self._document = document
        self._grabbed_at: QPoint | None = None
        self._gap: int | None = None
        """The position in front of which the dragged steps would land."""
        self.setItemDelegate(SequenceRow(self.steps))
        self.verticalHeader().setDefaultSectionSize(HEIGHT)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.selectionModel().selectionChanged.connect(self._note_selection)
        document.edited.connect(self._reload)
        document.context.changed.connect(self._follow_replay)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, is_left = event.position().toPoint(), event.button() == Qt.MouseButton.LeftButton
        position = self.rowAt(point.y())
        if is_left and position >= 0 and point.x() < GUTTER:
            self.gutter_clicked.emit(position)
            return
        self._grabbed_at = point if is_left and position >= 0 else None
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, reach = event.position().toPoint(), QApplication.startDragDistance()
        if self._grabbed_at is None or (
            self._gap is None and (point - self._grabbed_at).manhattanLength() < reach
        ):
            return
        count = len(self.steps.rows)
        self._gap = min(max(round((point.y() - self.rowViewportPosition(0)) / HEIGHT), 0), count)
        if not self.viewport().rect().contains(point):
            self.scrollTo(self.steps.index(min(self._gap, count - 1), 0))
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gap, grabbed_at = self._gap, self._grabbed_at
        self._gap = self._grabbed_at = None
        if gap is not None:
            self._document.editor.move(self._document.editor.selected, gap)
            self._reload()
        elif grabbed_at is not None:
            super().mouseReleaseEvent(event)
            self._emit_selection()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        earlier = self._document.editor.selected
        super().keyPressEvent(event)
        if self._document.editor.selected != earlier:
            self._emit_selection()

    def _emit_selection(self) -> None:
        if len(selected := self._document.editor.selected) == 1:
            self.chosen.emit(selected[0])

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._gap is not None:
            top = max(self.rowViewportPosition(0) + self._gap * HEIGHT - 2, 0)
            with QPainter(self.viewport()) as painter:
                painter.fillRect(QRect(0, top, self.viewport().width(), 2), theme.colour("accent"))

    def _note_selection(self) -> None:
        self._document.editor.selected = tuple(sorted({index.row() for index in self.selectedIndexes()}))
        self._document.context.actions.refresh()

    def _reload(self) -> None:
        selected, scrolled = self._document.editor.selected, self.verticalScrollBar().value()
        self.steps.reload()
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        selection = QItemSelection()
        for index in (self.steps.index(position, 0) for position in selected):
            selection.select(index, index)
        self.selectionModel().select(selection, _Select.ClearAndSelect)
        if selected:
            self.selectionModel().setCurrentIndex(self.steps.index(selected[-1], 0), _Select.NoUpdate)

    def _follow_replay(self) -> None:
        playback = self._document.playback
        if playback and playback.position is not None and not self._document.context.is_free:
            self.scrollTo(self.steps.index(playback.position, 0))
        self.viewport().update()
