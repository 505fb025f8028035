"""The head of a diff: what each run came to."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QGridLayout

from webtools_gui.analysis.outcomes import OutcomeRow
from webtools_gui.model.run import Run
from webtools_gui.model.verdict import Judgement
from webtools_gui.ui.core import theme
from webtools_gui.ui.widgets.basics import label, set_tone
from webtools_gui.ui.widgets.lines import ElidedLabel

_TONES = {
    Judgement.PASSED: "good",
    Judgement.FAILED: "error",
    Judgement.BROKEN: "warning",
    Judgement.SKIPPED: "muted",
}
_ASPECT_WIDTH = 64


class Outcomes(QFrame):
    """The outcomes of two runs, side by side.

    Each run's half stands under its chooser. What both share is muted.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("tone", "bar")
        self.setAccessibleName("Outcomes")
        self.lines: dict[str, tuple[ElidedLabel, ElidedLabel]] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(theme.GAP, theme.TIGHT, theme.GAP, theme.TIGHT)
        self._grid.setVerticalSpacing(theme.TIGHT // 2)
        self._grid.setHorizontalSpacing(theme.WIDE)
        for column in (0, 2):
            self._grid.setColumnMinimumWidth(column, _ASPECT_WIDTH)
            self._grid.setColumnStretch(column + 1, 1)
        self.hide()

    def show_rows(self, rows: Sequence[OutcomeRow], a: Run, b: Run) -> None:
        for aspect, *sides in rows:
            for line, words, run in zip(self._lines_for(aspect), sides, (a, b), strict=True):
                line.show_message(words)
                if aspect == "Verdict" and (verdict := run.standing_verdict):
                    set_tone(line, _TONES[verdict.judgement])
                else:
                    set_tone(line, "muted" if sides[0] == sides[1] else "strong")
        self.show()

    def _lines_for(self, aspect: str) -> tuple[ElidedLabel, ElidedLabel]:
        if aspect not in self.lines:
            self.lines[aspect] = ElidedLabel(), ElidedLabel()
            for column, letter, line in zip((0, 2), "AB", self.lines[aspect], strict=True):
                line.setAccessibleName(f"{aspect} of {letter}")
                self._grid.addWidget(label(aspect, "muted"), len(self.lines) - 1, column)
                self._grid.addWidget(line, len(self.lines) - 1, column + 1)
        return self.lines[aspect]
