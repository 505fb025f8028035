"""How a model's turn is drawn, above the steps that it caused."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from webtools_gui.turns.replies import describe_action
from webtools_gui.turns.transcript import Turn
from webtools_gui.ui.core import theme
from webtools_gui.ui.widgets.rows import paint_line

_LINE, _PADDING = 18, 3


def height_of(turns: Sequence[Turn]) -> int:
    return sum(_LINE * (1 + bool(turn.problem)) + 2 * _PADDING for turn in turns)


def places_of(turns: Sequence[Turn], row: QRect) -> Iterator[tuple[Turn, QRect]]:
    top = row.top()
    for turn in turns:
        yield turn, QRect(row.left(), top, row.width(), height := height_of([turn]))
        top += height


def describe_turn(turn: Turn) -> str:
    """Return all that there is to say of it, a line for each."""
    lines = [f"Turn {turn.number}: {turn.said.reason}".strip(": "), *map(describe_action, turn.said.actions)]
    lines += [] if turn.said.answer is None else [f"Answer: {turn.said.answer}"]
    return "\n".join([*lines, *filter(None, [_problem_of(turn)])])


def paint_turn(painter: QPainter, place: QRect, turn: Turn, *, is_chosen: bool) -> None:
    fill = "selected" if is_chosen else "warning_fill" if turn.problem else "chrome"
    painter.fillRect(place, theme.colour(fill))
    painter.fillRect(QRect(place.left(), place.bottom(), place.width(), 1), theme.colour("line"))
    line = QRect(place.left() + theme.TIGHT, place.top() + _PADDING, place.width() - 2 * theme.TIGHT, _LINE)
    painter.setFont(theme.font(theme.SMALL, bold=True))
    words = turn.said.describe() or f"Turn {turn.number}"
    paint_line(painter, line, theme.icon("comment", "muted"), words, "text")
    if turn.problem:
        painter.setFont(theme.font(theme.SMALL))
        paint_line(
            painter, line.translated(0, _LINE), theme.icon("warning", "warning"), _problem_of(turn), "warning"
        )


def _problem_of(turn: Turn) -> str:
    return f"No action: {turn.problem}" if turn.came_to_nothing else turn.problem
