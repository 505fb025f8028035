"""The Chart tab: time, tokens and cost, step by step."""

from collections.abc import Callable

from webtools_gui.model.run import Step
from webtools_gui.runs.view import RunView
from webtools_gui.ui.chart.bars import Bars, Measure
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import duration
from webtools_gui.ui.widgets.basics import framed, row
from webtools_gui.ui.widgets.lazy import WhenVisible
from webtools_gui.ui.widgets.messages import EmptyState

_NO_STEPS = "Take a step to see the time, the tokens and the cost of each."
_MEASURES: dict[Measure, Callable[[Step], tuple[float, ...]]] = {
    Measure("Time", ("browser", "model"), duration, "No step took any time."): lambda step: (
        step.outcome.duration_ms if step.outcome else 0,
        step.usage.duration_ms,
    ),
    Measure("Tokens", ("in", "out"), "{:,.0f}".format, "No model was asked."): lambda step: (
        step.usage.input_tokens,
        step.usage.output_tokens,
    ),
    Measure("Cost", ("in all",), "${:.4f}".format, "No model with a known price was asked."): lambda step: (
        step.usage.cost or 0,
    ),
}


def install(context: WindowContext) -> None:
    context.shell.dock_area.add_tab("Chart", ChartPanel(context))


class ChartPanel(EmptyState):
    def __init__(self, context: WindowContext) -> None:
        self.charts = [Bars(measure) for measure in _MEASURES]
        content = framed(row(*self.charts, margin=theme.GAP, gap=theme.WIDE * 2), "surface")
        super().__init__(content, "graph", _NO_STEPS)
        self._context = context
        self._view: RunView | None = None
        self._read_to = 0
        for chart in self.charts:
            chart.chosen.connect(context.show_step)
        lazy = WhenVisible(self, context.tasks, self._read)
        context.run_swapped.connect(lazy.invalidate)
        context.step_saved.connect(lazy.invalidate)
        context.step_shown.connect(self._follow_step)

    async def _read(self) -> None:
        """Take in the steps that have ended since the last call."""
        if (view := self._context.view) is not self._view:
            self._view, self._read_to = view, 0
        for chart in self.charts:
            del chart.values[self._read_to :]
        if view:
            async for step in view.scan(self._read_to + 1):
                for chart in self.charts:
                    chart.values.append(_MEASURES[chart.measure](step))
                self._read_to = step.number if step.outcome else self._read_to
        self.show_hint(None if self.charts[0].values else _NO_STEPS)
        self._follow_step()

    def _follow_step(self) -> None:
        step = self._context.step
        for chart in self.charts:
            chart.mark(step.number if step and self._context.is_past else None)
