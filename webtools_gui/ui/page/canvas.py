"""A screenshot with a numbered box on each element."""

import base64
from collections.abc import Sequence
from itertools import chain

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication

from webtools_gui.browser.live.screencast import LiveFrame
from webtools_gui.model.snapshot import Box, Snapshot
from webtools_gui.pictures.numbering import visible_boxes
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.selection import Selection
from webtools_gui.ui.page import boxes
from webtools_gui.ui.widgets.basics import tooltip

_ZOOM_STEP, _LEAST_ZOOM, _MOST_ZOOM = 1.25, 0.1, 4.0
_CROWDED = 0.7
"""Below this scale a number is larger than the words that it would cover."""


class Canvas(QAbstractScrollArea):
    """Works in the page's CSS pixels, so neither the picture's pixel ratio nor the screen's moves a box."""

    zoomed = Signal()
    clicked = Signal(QPointF, Qt.KeyboardModifier)
    """At a point of the viewport widget, as are the other signals' points."""
    double_clicked = Signal(QPointF)
    """On no element, or on one where it matters where."""
    dragged = Signal(list, Qt.KeyboardModifier)
    menu_wanted = Signal(QPointF)

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self.setAccessibleName("Screenshot")
        self.setAccessibleDescription("The arrow keys choose an element, and Enter operates it.")
        self.viewport().setMouseTracking(True)
        self.zoom: float | None = None
        """None fits the picture into the panel."""
        self.shows_boxes = True
        self.proposal = "Next: {}"
        """The words on the element of a decision."""
        self.takes_drags = False
        self.is_controlled = False
        """Whether the person's input goes to the page, which a thick rim shows."""
        self._outlines: dict[str, Sequence[boxes.Outline]] = {}
        self._stroke: list[QPointF] = []
        self._is_dragging = False
        self._selection = selection
        self._snapshot = Snapshot()
        self._image = QImage()
        self._boxes: dict[int, Box] = {}
        self._drawn: QImage | None = None
        self._numbers: dict[int, QRect] = {}
        selection.changed.connect(self.viewport().update)
        selection.chosen.connect(self._scroll_to_selected)
        selection.relabelled.connect(self._lay_out)

    @property
    def image(self) -> QImage:
        return self._image

    @property
    def has_picture(self) -> bool:
        return not self._image.isNull()

    @property
    def scale(self) -> float:
        """Widget pixels for each CSS pixel."""
        room, page = self.maximumViewportSize() - QSize(2, 2) * theme.GAP, self._page_size()
        fitting = min(room.width() / page.width(), room.height() / page.height())
        return self.zoom or max(fitting, 0.01)

    @property
    def wanted_pixels(self) -> tuple[int, int]:
        """The size of a picture that is as sharp as the panel can show."""
        size = self._page_size() * self.scale * self.devicePixelRatioF()
        return max(size.width(), 1), max(size.height(), 1)

    def show_snapshot(self, snapshot: Snapshot, *, keeps_picture: bool = False) -> None:
        self._snapshot = snapshot
        if not keeps_picture:
            self._image = QImage.fromData(base64.b64decode(snapshot.screenshot or ""))
        self._boxes = visible_boxes(snapshot)
        self._lay_out()

    def show_frame(self, frame: LiveFrame) -> None:
        """The page as it is now, with the snapshot's elements where they have moved to."""
        if not (image := QImage.fromData(frame.jpeg)).isNull():
            ratio = image.width() / frame.size[0]
            with QPainter(image) as painter:
                for box in frame.secrets:
                    painter.fillRect(boxes.scaled(box, ratio).adjusted(-2, -2, 2, 2), Qt.GlobalColor.black)
            is_viewport = QSize(*frame.size) == self._page_size()
            self._image = image if is_viewport else image.copy(QRect(QPoint(), self._page_size() * ratio))
        # The session may have read the page again, and its numbers would then name other elements.
        self._boxes, self._drawn = frame.boxes if frame.elements == self._snapshot.elements else {}, None
        self.viewport().repaint()  # At once, so that the screencast learns what a picture costs.

    def show_outlines(self, purpose: str, outlines: Sequence[boxes.Outline]) -> None:
        """Mark places of the page, in place of the earlier ones of this purpose."""
        self._outlines[purpose] = outlines
        self.viewport().update()

    def outlines(self, purpose: str) -> Sequence[boxes.Outline]:
        return self._outlines.get(purpose, ())

    def show_boxes(self, shown: bool) -> None:
        self.shows_boxes = shown
        self._lay_out()

    def set_zoom(self, zoom: float | None, around: QPointF | None = None) -> None:
        """Zoom the picture. The page stays still under `around`, by default the middle of the panel."""
        around = around or QPointF(self.viewport().rect().center())
        anchor = self.to_page(around)
        self.zoom = zoom and min(max(zoom, _LEAST_ZOOM), _MOST_ZOOM)
        self._lay_out()
        self._scroll_by((QPointF(self._origin()) + anchor * self.scale - around).toPoint())

    def toggle_actual_size(self) -> None:
        """Fit the picture, or show it at its own size around the marked element."""
        self.set_zoom(None if self.zoom else 1)
        marked = (self._selection.selected, *self._selection.proposed)
        if rect := next(filter(None, map(self.rect_of, marked)), None):
            self._scroll_by(rect.center() - self.viewport().rect().center())

    def zoom_by(self, steps: float, around: QPointF | None = None) -> None:
        self.set_zoom(self.scale * _ZOOM_STEP**steps, around)

    def to_page(self, point: QPointF) -> QPointF:
        """A point of the viewport widget, in the page's CSS pixels."""
        return (point - QPointF(self._origin())) / self.scale

    def from_page(self, x: float, y: float) -> QPointF:
        return QPointF(x, y) * self.scale + QPointF(self._origin())

    def is_on_page(self, point: QPointF) -> bool:
        return self.has_picture and self._picture_rect().contains(point.toPoint())

    def index_at(self, point: QPointF) -> int | None:
        if not self._picture_rect().contains(point.toPoint()):
            return None
        on_page = self.to_page(point)
        return boxes.innermost(self._boxes, on_page.x(), on_page.y())

    def rect_of(self, index: int | None) -> QRect | None:
        """Return where an element is drawn in the viewport widget, if the screenshot shows it."""
        box = self._boxes.get(index or 0)
        return box and boxes.scaled(box, self.scale).translated(self._origin())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.colour("canvas"))
            if not self.has_picture:
                return
            picture = self._picture_rect()
            rim = theme.colour("error" if self.is_controlled else "accent" if self.hasFocus() else "outline")
            width = 3 if self.is_controlled else 1
            painter.fillRect(picture.adjusted(-width, -width, width, width), rim)
            painter.drawImage(picture.topLeft(), self._picture())
            painter.setClipRect(picture)
            painter.setFont(theme.font(theme.SMALL + 1, bold=True))
            marks = self._selection
            self._mark(painter, marks.hovered, theme.BOX_SELECTED, "{}", dashed=True)
            self._mark(painter, marks.selected, theme.BOX_SELECTED, "{}")
            for index in marks.proposed:
                self._mark(painter, index, theme.BOX_PROPOSED, self.proposal)
            for outline in chain.from_iterable(self._outlines.values()):
                rect = boxes.scaled(outline.box, self.scale).translated(self._origin())
                boxes.draw_box(painter, rect, outline.colour, width=2, dashed=outline.is_dashed)
                self._tag(painter, rect, outline.words, outline.colour)
            if marks.pointing.path:
                path = [self.from_page(*point) for point in marks.pointing.path]
                ring = boxes.draw_path(painter, path, theme.BOX_SELECTED)
                self._tag(painter, ring, marks.pointing.hit, theme.BOX_SELECTED)
            if self._is_dragging:
                boxes.draw_path(painter, self._stroke, theme.BOX_SELECTED)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._extend_stroke(event.position())
        element = self._snapshot.element(self.index_at(event.position()))
        self._selection.hover(element.index if element else None)
        line = f"{self._name_of(element.index)} {element.describe().partition(' ')[2]}" if element else ""
        self.viewport().setToolTip(tooltip(line))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._selection.hover(None)
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._selection.select(self.index_at(event.position()))
            self._stroke = [event.position()]
        elif event.button() == Qt.MouseButton.RightButton and self.is_on_page(event.position()):
            self.menu_wanted.emit(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._extend_stroke(event.position())
        stroke, was_drag = self._stroke, self._is_dragging
        self._drop_stroke()
        if was_drag and self.is_on_page(event.position()):  # To let go beside the page is to give up.
            self.dragged.emit(stroke, event.modifiers())
        elif stroke and not was_drag:
            self.clicked.emit(stroke[0], event.modifiers())

    def _extend_stroke(self, point: QPointF) -> None:
        if self._stroke and self.takes_drags and self.is_on_page(self._stroke[0]):
            self._is_dragging |= (
                point - self._stroke[0]
            ).manhattanLength() >= QApplication.startDragDistance()
            self._stroke += [point] if self.is_on_page(point) else []
            self.viewport().update()

    def _drop_stroke(self) -> None:
        self._stroke, self._is_dragging = [], False
        self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        element = self._snapshot.element(self.index_at(event.position()))
        if element and not (element.is_surface and not element.is_field and self.takes_drags):
            self._selection.select(element.index)
            self._selection.activated.emit(element.index, event.globalPosition().toPoint())
        elif self.is_on_page(event.position()):
            self.double_clicked.emit(event.position())

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(event.angleDelta().y() / 120, event.position())
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        order, selected, key = list(self._boxes), self._selection.selected, event.key()
        step = (key in (Qt.Key.Key_Right, Qt.Key.Key_Down)) - (key in (Qt.Key.Key_Left, Qt.Key.Key_Up))
        if step and order:
            place = order.index(selected) + step if selected in self._boxes else 0
            self._selection.select(order[place % len(order)])
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (rect := self.rect_of(selected)):
            self._selection.activated.emit(selected, self.viewport().mapToGlobal(rect.center()))
        else:
            super().keyPressEvent(event)

    def _page_size(self) -> QSize:
        size = QSize(*self._snapshot.viewport)
        return self._image.size().expandedTo(QSize(1, 1)) if size.isEmpty() else size

    def _origin(self) -> QPoint:
        spare = self.viewport().size() - self._page_size() * self.scale
        margin = QPoint(max(spare.width() // 2, theme.GAP), max(spare.height() // 2, theme.GAP))
        return margin - QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())

    def _picture_rect(self) -> QRect:
        return QRect(self._origin(), self._page_size() * self.scale)

    def _lay_out(self) -> None:
        self._drawn = None
        room = self.viewport().size()
        beyond = self._page_size() * self.scale + QSize(2, 2) * theme.GAP - room
        bars = (
            (self.horizontalScrollBar(), beyond.width(), room.width()),
            (self.verticalScrollBar(), beyond.height(), room.height()),
        )
        for bar, length, page in bars:
            bar.setRange(0, max(length, 0) if self.zoom else 0)
            bar.setPageStep(page)
            bar.setSingleStep(theme.ROW)
        self.viewport().update()
        self.zoomed.emit()

    def _picture(self) -> QImage:
        """The screenshot with its plain boxes. It is kept, so that moving the pointer repaints little."""
        ratio = self.devicePixelRatioF()
        if self._drawn is None or self._drawn.devicePixelRatio() != ratio:
            size = self._picture_rect().size()
            self._drawn = self._image.scaled(size * ratio, mode=Qt.TransformationMode.SmoothTransformation)
            self._drawn.convertTo(QImage.Format.Format_RGB32)
            self._drawn.setDevicePixelRatio(ratio)
            self._numbers = {}
            if self.shows_boxes and not self._drawn.isNull():
                self._draw_boxes(self._drawn, QRect(QPoint(), size))
        return self._drawn

    def _draw_boxes(self, image: QImage, bounds: QRect) -> None:
        scale = self.scale
        rects = {index: boxes.scaled(box, scale) for index, box in self._boxes.items()}
        colours = {e.index: boxes.colour_of(e) for e in map(self._snapshot.element, rects) if e}
        labels = {index: label for index in rects if (label := self._selection.label_of(index))}
        self._numbers = boxes.place_numbers(rects, labels, bounds, image if scale < _CROWDED else None)
        with QPainter(image) as painter:
            painter.setFont(boxes.number_font())
            painter.setOpacity(0.6)
            for index, rect in rects.items():
                boxes.draw_box(painter, rect, colours[index])
            painter.setOpacity(1)
            for index in rects.keys() & self._selection.unsent:
                boxes.draw_box(painter, rects[index], boxes.UNSENT_COLOUR, width=2, dashed=True)
            for index, place in self._numbers.items():
                boxes.draw_tag(painter, place, labels[index], colours[index])

    def _name_of(self, index: int) -> str:
        is_unsent = index in self._selection.unsent
        return self._selection.label_of(index) or ("not in prompt" if is_unsent else "no number")

    def _mark(
        self, painter: QPainter, index: int | None, colour: QColor, words: str, *, dashed: bool = False
    ) -> None:
        if rect := self.rect_of(index):
            rect, text = rect.adjusted(-2, -2, 2, 2), words.format(name := self._name_of(index or 0))
            boxes.draw_box(painter, rect, colour, width=2, dashed=dashed)
            if text == name and (place := self._numbers.get(index or 0)):
                # Anywhere else the number would show twice, and might cover another.
                painter.save()
                painter.setFont(boxes.number_font())
                boxes.draw_tag(painter, place.translated(self._origin()), text, colour)
                painter.restore()
            else:
                self._tag(painter, rect, text, colour)

    def _tag(self, painter: QPainter, rect: QRect, text: str, colour: QColor) -> None:
        size = boxes.tag_size(text, painter.fontMetrics())
        if text and (place := next(boxes.corners(rect, size, self._picture_rect()), None)):
            boxes.draw_tag(painter, place, text, colour)

    def _scroll_to_selected(self) -> None:
        rect, sight = self.rect_of(self._selection.selected), self.viewport().rect()
        if rect and not rect.intersects(sight):
            self._scroll_by(rect.center() - sight.center())

    def _scroll_by(self, distance: QPoint) -> None:
        self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() + distance.x())
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() + distance.y())
