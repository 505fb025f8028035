"""A chart with a stacked bar for each step."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from webtools_gui.ui.core import theme

_LINE, _WIDEST_BAR, _NARROWEST_BAR = 18, 44, 2
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Measure:
    title: str
    parts: tuple[str, ...]
    words: Callable[[float], str]
    nothing: str
    """What to say when every value is zero."""

    def describe(self, values: tuple[float, ...]) -> str:
        return ", ".join(f"{self.words(v)} {part}" for part, v in zip(self.parts, values, strict=True))


class Bars(QWidget):
    """A stacked bar chart. Where there are more steps than room, a bar shows the highest of its steps."""

    chosen = Signal(int)

    def __init__(self, measure: Measure) -> None:
        super().__init__()
        self.setAccessibleName(f"{measure.title} by step")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.measure = measure
        self.values: list[tuple[float, ...]] = []
        self._marked: int | None = None

    def mark(self, number: int | None) -> None:
        self._marked = number
        self.setAccessibleDescription(self._describe(number) or self.measure.describe(self._totals()))
        self.update()

    def bars(self) -> Iterator[tuple[QRectF, range, int]]:
        """Return each bar's full height, the steps that it stands for, and the highest of them."""
        plot, count = self._plot(), len(self.values)
        each = -(-count // max(plot.width() // _NARROWEST_BAR, 1)) or 1
        width = min(plot.width() / (-(-count // each) or 1), _WIDEST_BAR)
        for place, start in enumerate(range(1, count + 1, each)):
            numbers = range(start, min(start + each, count + 1))
            slot = QRectF(plot.left() + place * width, plot.top(), width, plot.height())
            yield slot, numbers, max(numbers, key=lambda number: sum(self.values[number - 1]))

    def paintEvent(self, event: QPaintEvent) -> None:
        highest, plot = max(map(sum, self.values), default=0), self._plot()
        with QPainter(self) as painter:
            self._paint_heading(painter)
            painter.setPen(theme.colour("muted"))
            painter.fillRect(QRect(plot.left(), plot.bottom() + 1, plot.width(), 1), theme.colour("outline"))
            if not highest:
                painter.drawText(plot, Qt.AlignmentFlag.AlignCenter, self.measure.nothing)
                return
            above = QRect(plot.left(), plot.top() - _LINE, plot.width(), _LINE)
            painter.drawText(
                above, _MIDDLE, self._describe(self._marked) or f"Highest: {self.measure.words(highest)}"
            )
            painter.fillRect(QRect(plot.left(), plot.top(), plot.width(), 1), theme.colour("line"))
            free_from = 0.0
            for slot, numbers, number in self.bars():
                if self._marked in numbers:
                    painter.fillRect(slot, theme.colour("selected"))
                self._paint_bar(painter, slot, self.values[number - 1], highest)
                width = painter.fontMetrics().horizontalAdvance(str(numbers[0]))
                left = max(slot.center().x() - width / 2, 0)
                if free_from <= left <= self.width() - width:
                    painter.drawText(QRectF(left, slot.bottom(), width + 1, _LINE), _MIDDLE, str(numbers[0]))
                    free_from = left + width + theme.WIDE

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setToolTip(self._describe(self._step_at(event)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if number := self._step_at(event):
            self.chosen.emit(number)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        move = (event.key() == Qt.Key.Key_Right) - (event.key() == Qt.Key.Key_Left)
        if move and self.values:
            self.chosen.emit(min(max((self._marked or 0) + move, 1), len(self.values)))
        else:
            super().keyPressEvent(event)

    def _plot(self) -> QRect:
        return self.rect().adjusted(0, 2 * _LINE + theme.TIGHT, 0, -_LINE)

    def _totals(self) -> tuple[float, ...]:
        return tuple(sum(each[part] for each in self.values) for part in range(len(self.measure.parts)))

    def _describe(self, number: int | None) -> str:
        if not number or number > len(self.values):
            return ""
        return f"Step {number}: {self.measure.describe(self.values[number - 1]).removesuffix(' in all')}"

    def _step_at(self, event: QMouseEvent) -> int | None:
        return next(
            (n for slot, _, n in self.bars() if slot.left() <= event.position().x() < slot.right()), None
        )

    def _paint_heading(self, painter: QPainter) -> None:
        line = QRect(0, 0, self.width(), _LINE)
        painter.setFont(theme.font(bold=True))
        painter.setPen(theme.colour("accent" if self.hasFocus() else "text"))
        line.setLeft(painter.drawText(line, _MIDDLE, self.measure.title).right() + theme.WIDE)
        painter.setFont(theme.font(theme.SMALL))
        painter.setPen(theme.colour("text"))
        for part, (name, total) in enumerate(zip(self.measure.parts, self._totals(), strict=True)):
            if not total:
                continue
            _fill(painter, QRectF(line.left(), theme.TIGHT, 10, 10), part)
            line.setLeft(line.left() + 10 + theme.TIGHT)
            words = f"{self.measure.words(total)} {name}"
            line.setLeft(painter.drawText(line, _MIDDLE, words).right() + theme.WIDE)

    def _paint_bar(self, painter: QPainter, slot: QRectF, values: tuple[float, ...], highest: float) -> None:
        inset, bottom = slot.width() * 0.12, slot.bottom()
        for part, value in enumerate(values):
            height = slot.height() * value / highest
            bottom -= height
            _fill(painter, QRectF(slot.left() + inset, bottom, slot.width() - 2 * inset, height), part)


def _fill(painter: QPainter, rect: QRectF, part: int) -> None:
    """Fill a part of a bar.

    The second part is hatched, so that colour is not all that tells it from the first.
    """
    painter.fillRect(rect, theme.colour("keyword" if part else "accent"))
    if part:
        painter.fillRect(rect, QBrush(theme.colour("surface"), Qt.BrushStyle.BDiagPattern))
