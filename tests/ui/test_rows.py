import pytest
from PySide6.QtGui import QFontMetrics

from webtools_gui.model.operation import BrowserOperation
from webtools_gui.model.sequence import SequenceStep
from webtools_gui.ui.sequence.model import two_lines
from webtools_gui.ui.widgets.rows import fitted


@pytest.mark.parametrize(
    "line", ['(new) button: "Remove" name="id" in row "{}"', 'Click "Remove" in "{} · 1 · $9"']
)
async def test_twins_are_told_apart_in_a_narrow_row(qtbot, qapp, line):
    metrics = QFontMetrics(qapp.font())
    width = metrics.horizontalAdvance('"Remove" in "Maple · 1…')
    for plant in ("Birch", "Maple"):
        short = fitted(metrics, line.format(plant), width)
        assert plant in short and metrics.horizontalAdvance(short) <= width


@pytest.mark.parametrize(
    ("check", "heading"), [("Text", "Expect"), ("NoText", "Expect (not shown)"), ("Url", "Expect (address)")]
)
def test_a_sequences_row_says_what_an_expect_checks(check, heading):
    step = SequenceStep(operation=BrowserOperation(type="Expect", check=check, value="cart"))
    assert two_lines(step) == (heading, "cart")
