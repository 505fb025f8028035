"""The attempts at a task, drawn as one graph: pages from left to right, and the actions between them."""

from collections import Counter

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene, QGraphicsView

from webtools_gui.batches.failures.routes import ActionEdge, Routes
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.formatting import counted
from webtools_gui.ui.widgets.basics import tooltip
from webtools_gui.ui.widgets.rows import fitted

_PAGE_WIDTH, _PAGE_HEIGHT, _LEG_WIDTH, _ROW = 110, 28, 210, 46
_THICKEST = 9
_MOST_LEGS = 600


class RouteMap(QGraphicsView):
    chosen = Signal(str, int)
    """A run's id, and its step."""

    def __init__(self, look: theme.Theme) -> None:
        super().__init__()
        self.setAccessibleName("Routes")
        self.setScene(QGraphicsScene(self))
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setFrameShape(QGraphicsView.Shape.NoFrame)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.edges: dict[QGraphicsItem, ActionEdge] = {}
        self._routes = Routes()
        look.changed.connect(self._draw)

    def show_routes(self, routes: Routes) -> None:
        if routes is not self._routes:
            self._routes = routes
            self._draw()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        items = self.items(event.position().toPoint())
        if edge := next((self.edges[item] for item in items if item in self.edges), None):
            self.chosen.emit(edge.run_id, edge.step)

    def _draw(self) -> None:
        bars = self.horizontalScrollBar(), self.verticalScrollBar()
        scrolled = [bar.value() - bar.minimum() for bar in bars]
        self.edges = {}
        self.scene().clear()
        self.setBackgroundBrush(theme.colour("surface"))
        # The busiest first, so that the usual route runs along the top.
        edges = sorted(self._routes.edges.values(), key=lambda edge: (-edge.runs, -edge.passed))[:_MOST_LEGS]
        places: dict[tuple[int, str], QPointF] = {}
        pages, lanes = Counter[int](), Counter[int]()
        for edge in edges:
            for key in (edge.start, edge.end):
                if key not in places:
                    places[key] = QPointF(key[0] * (_PAGE_WIDTH + _LEG_WIDTH), pages[key[0]] * _ROW)
                    pages[key[0]] += 1
                    self._draw_page(key, places[key])
            self._draw_edge(
                edge, places[edge.start], places[edge.end], lanes[edge.start[0]] * _ROW, edges[0].runs
            )
            lanes[edge.start[0]] += 1
        self.setSceneRect(
            self.scene().itemsBoundingRect().adjusted(*(side * theme.WIDE for side in (-1, -1, 1, 1)))
        )
        for bar, distance in zip(bars, scrolled, strict=True):  # The drawing begins above and left of zero.
            bar.setValue(bar.minimum() + distance)

    def _draw_page(self, key: tuple[int, str], at: QPointF) -> None:
        node, outline = self._routes.nodes[key], QPainterPath()
        outline.addRoundedRect(QRectF(at.x(), at.y() - _PAGE_HEIGHT / 2, _PAGE_WIDTH, _PAGE_HEIGHT), 5, 5)
        box = self.scene().addPath(outline, QPen(theme.colour("outline")), theme.colour("chrome"))
        box.setToolTip(tooltip(f"{node.title}\n{node.place}"))
        self._write(node.place or "blank", at + QPointF(theme.GAP, -8), _PAGE_WIDTH - 2 * theme.GAP, "text")

    def _draw_edge(self, edge: ActionEdge, start: QPointF, end: QPointF, lane: float, most: int) -> None:
        left, right = start.x() + _PAGE_WIDTH, end.x()
        path = QPainterPath(QPointF(left, start.y()))
        path.cubicTo(left + 12, start.y(), left + 10, lane, left + 24, lane)
        path.lineTo(right - 24, lane)
        path.cubicTo(right - 10, lane, right - 12, end.y(), right, end.y())
        # The red is as thick as the failures that leave here, not as all who came.
        colour = "accent" if edge.passed else "disabled"
        line = self._draw_line(path, colour if edge.divergences < edge.runs else "error", edge.runs / most)
        if 0 < edge.divergences < edge.runs:
            self._draw_line(path, "error", edge.divergences / most)
        share = f"{edge.divergences} of " if 0 < edge.divergences < edge.runs else ""
        words = self._write(
            edge.described,
            QPointF(left + 24, lane - 22),
            _LEG_WIDTH - 36,
            "error" if edge.divergences else "text",
            lead=f"{share}{edge.runs} × ",
        )
        diverged = f", {edge.divergences} failed for a cause that shows here" if edge.divergences else ""
        for item in (line, words):
            item.setToolTip(
                tooltip(f"{edge.described}\n{counted(edge.runs, 'run')}, {edge.passed} passed{diverged}")
            )
            item.setCursor(Qt.CursorShape.PointingHandCursor)
            self.edges[item] = edge

    def _draw_line(self, path: QPainterPath, colour: str, share: float) -> QGraphicsItem:
        line = self.scene().addPath(path, QPen(theme.colour(colour), 1.5 + (_THICKEST - 1.5) * share))
        line.setZValue(-1)
        return line

    def _write(self, text: str, at: QPointF, width: int, colour: str, lead: str = "") -> QGraphicsItem:
        font = theme.font(theme.SMALL)
        metrics = QFontMetrics(font)
        short = fitted(metrics, text, width - metrics.horizontalAdvance(lead), Qt.TextElideMode.ElideMiddle)
        item = self.scene().addSimpleText(lead + short, font)
        item.setBrush(theme.colour(colour))
        item.setPos(at)
        return item
