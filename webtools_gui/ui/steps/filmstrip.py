"""The film strip under the screenshot: a small picture of the page after each step."""

import asyncio
from collections import OrderedDict

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from webtools_gui.model.run import StepStatus
from webtools_gui.pictures.numbering import LINK_COLOUR
from webtools_gui.runs.view import RunView
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.page import boxes
from webtools_gui.ui.page.screenshot import ScreenshotPanel
from webtools_gui.ui.steps.panel import StepsPanel
from webtools_gui.ui.widgets.tables import ROOT, Index, Role, Table

_FRAME = QSize(64, 40)
_LEAST_SCREEN_HEIGHT = 780
"""On a lower screen the picture needs the room, so the strip begins hidden."""
_KEPT = 200
_SETTING = "film_strip"


def install(context: WindowContext) -> None:
    strip = FilmStrip(context)
    context.part(ScreenshotPanel).add_at_foot(strip)
    add = context.actions.group("steps", "View")
    add("film", "Film Strip", strip.toggle, checked=lambda: strip.is_wanted)


def thumbnail(jpeg: bytes, ratio: float) -> QImage:
    image = QImage.fromData(jpeg)
    if image.isNull():
        return image
    return image.scaled(_FRAME * ratio, mode=Qt.TransformationMode.SmoothTransformation)


class Frames(QAbstractTableModel):
    """One row, with a column for each step. A picture is loaded when it is first painted."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self._count = 0
        self._pictures: OrderedDict[int, QImage] = OrderedDict()
        self._asked: dict[int, None] = {}
        context.run_swapped.connect(self._reset)
        context.step_saved.connect(self._catch_up)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else 1

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role not in (Role.ToolTipRole, Role.AccessibleTextRole):
            return None
        return self._context.part(StepsPanel).steps.index(index.column()).data(role)

    def picture(self, number: int) -> QImage | None:
        if number not in self._pictures and (view := self._context.view):
            self._asked[number] = None
            if not self._context.tasks.is_running(self):
                self._context.tasks.start(self._load(view), key=self)
        return self._pictures.get(number)

    def has_failed(self, number: int) -> bool:
        step = self._context.view.cached(number) if self._context.view else None
        outcome = step.outcome if step else None
        return bool(outcome and outcome.error and outcome.status is not StepStatus.SKIPPED)

    async def _load(self, view: RunView) -> None:
        while self._asked:
            number, _ = self._asked.popitem()
            self._pictures[number] = QImage()  # So that one which cannot be read is not asked for again.
            step = await view.step(number)
            page = step.after or step.before
            if jpeg := page and await view.screenshot(page):
                picture = await asyncio.to_thread(thumbnail, jpeg, self._context.shell.devicePixelRatioF())
                if number in self._pictures:
                    self._pictures[number] = picture
            while len(self._pictures) > _KEPT:
                self._pictures.popitem(last=False)
            self.dataChanged.emit(self.index(0, number - 1), self.index(0, number - 1))

    def _reset(self) -> None:
        self._context.tasks.cancel(self)
        self.beginResetModel()
        self._pictures.clear()
        self._asked.clear()
        self._count = len(self._context.view or ())
        self.endResetModel()

    def _catch_up(self, number: int) -> None:
        self._pictures.pop(number, None)
        if (count := len(self._context.view or ())) > self._count:
            self.beginInsertColumns(ROOT, self._count, count - 1)
            self._count = count
            self.endInsertColumns()
        self.dataChanged.emit(self.index(0, number - 1), self.index(0, number - 1))


class _Frame(QStyledItemDelegate):
    def __init__(self, frames: Frames) -> None:
        super().__init__(frames)
        self._frames = frames

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        number, rect = index.column() + 1, QRect(option.rect.topLeft(), _FRAME)
        rect.moveCenter(option.rect.center())
        is_chosen, has_failed = (
            option.state & QStyle.StateFlag.State_Selected,
            self._frames.has_failed(number),
        )
        painter.save()
        painter.fillRect(rect, theme.colour("canvas"))
        if picture := self._frames.picture(number):
            painter.drawImage(rect, picture)
        painter.setPen(QPen(theme.colour("accent" if is_chosen else "outline"), 3 if is_chosen else 1))
        painter.drawRect(rect.adjusted(0, 0, -1, -1))
        painter.setFont(boxes.number_font())
        words = f"{number} failed" if has_failed else str(number)
        tag = QRect(rect.topLeft(), boxes.tag_size(words, painter.fontMetrics()))
        tag.moveBottomLeft(rect.bottomLeft())
        boxes.draw_tag(painter, tag, words, theme.BOX_PROPOSED if has_failed else QColor(LINK_COLOUR))
        painter.restore()


class FilmStrip(Table):
    """A click, a drag or the arrow keys go to a step."""

    def __init__(self, context: WindowContext) -> None:
        self.frames = Frames(context)
        super().__init__("Film strip", self.frames, header=False)
        self._context = context
        self._is_following = False
        has_room = context.shell.screen().availableGeometry().height() >= _LEAST_SCREEN_HEIGHT
        self.is_wanted = context.settings.text(_SETTING, "on" if has_room else "off") != "off"
        self.setItemDelegate(_Frame(self.frames))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(_FRAME.height() + theme.GAP)
        self.verticalHeader().setDefaultSectionSize(self.height())
        columns = self.horizontalHeader()
        columns.setStretchLastSection(False)
        columns.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        columns.setDefaultSectionSize(_FRAME.width() + theme.GAP)
        self.selectionModel().selectionChanged.connect(self._show_selected)
        context.step_shown.connect(self._follow)
        context.run_swapped.connect(self._follow)
        self._follow()

    def toggle(self) -> None:
        self.is_wanted = not self.is_wanted
        self._context.settings.save(_SETTING, "on" if self.is_wanted else "off")
        self._follow()

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar, turn = self.horizontalScrollBar(), event.angleDelta()
        bar.setValue(bar.value() - turn.x() - turn.y())

    def _show_selected(self) -> None:
        if not self._is_following and (chosen := self.selectedIndexes()):
            self._context.show_step(chosen[0].column() + 1)

    def _follow(self) -> None:
        context, count = self._context, self.frames.columnCount()
        self.setVisible(self.is_wanted and count > 0)
        step = context.step if context.is_past else None
        current = self.frames.index(0, step.number - 1) if step else QModelIndex()
        self._is_following = True
        self.selectionModel().setCurrentIndex(current, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_following = False
        self.scrollTo(current if step else self.frames.index(0, count - 1))
