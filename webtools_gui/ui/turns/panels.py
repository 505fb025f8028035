"""Puts the agent's own view into Content and on the picture."""

from itertools import accumulate

from PySide6.QtGui import QImage

from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.snapshot import Box
from webtools_gui.pictures.sent import images_in
from webtools_gui.turns.agent_view import AgentView
from webtools_gui.turns.replies import said_in
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.page.boxes import Outline
from webtools_gui.ui.page.content import ContentPanel
from webtools_gui.ui.page.paged_text import Span
from webtools_gui.ui.page.screenshot import ScreenshotPanel
from webtools_gui.ui.turns.number_links import NumberLinks
from webtools_gui.ui.turns.shown import Turns
from webtools_gui.ui.widgets.basics import action_button

_GRID = 1000
_REACH = 8


def install(context: WindowContext) -> None:
    turns, content = context.part(Turns), context.part(ContentPanel)
    canvas = context.part(ScreenshotPanel).canvas
    switch = action_button(context.actions["turns.own"], text=True)
    content.add_switch(switch)
    switch.hide()
    links = NumberLinks(content.view)
    links.clicked.connect(turns.select)

    def follow() -> None:
        seen = turns.in_front
        switch.setVisible(turns.seen is not None)
        links.is_enabled = seen is not None
        content.show_sent(seen.sent.text if seen else None, _cut_lines(seen) if seen else ())
        canvas.show_outlines("reply", points_of(turns.call, context.page.viewport) if turns.call else ())

    def follow_selection() -> None:
        if (seen := turns.in_front) and (number := seen.numbers.get(context.selection.selected or 0)):
            content.point_at(seen.sent.lines[seen.sent.by_number[number].line].strip())

    turns.seen_changed.connect(follow)
    context.selection.chosen.connect(follow_selection)


def points_of(call: ModelCall, size: tuple[int, int] | None = None) -> list[Outline]:
    """Return a mark for each point of a reply, on a picture of `size` or else on the one that was sent."""
    said = said_in(call)
    images = images_in(call.request) if said.points else []
    image = QImage.fromData(images[-1]) if images else QImage()
    sent = None if image.isNull() else (image.width(), image.height())
    width, height = size or sent or (0, 0)
    across, down = (_GRID, _GRID) if said.is_on_grid else sent or (width, height)
    places = (
        (x, y, round(x * width / across), round(y * height / down)) for x, y in said.points if across and down
    )
    return [
        Outline(
            Box(left - _REACH, top - _REACH, 2 * _REACH, 2 * _REACH),
            theme.BOX_PROPOSED,
            f"Reply: {x:g}, {y:g}",
        )
        for x, y, left, top in places
    ]


def _cut_lines(seen: AgentView) -> list[Span]:
    starts = [0, *accumulate(len(line) + 1 for line in seen.sent.lines)]
    return [Span(starts[line], starts[line + 1] - 1, "cut") for line in {cut.line for cut in seen.cuts}]
