"""The Diagnosis tab: what went wrong in the shown run, with a way to each step and to a fork."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QWidget

from webtools_gui.analysis.diagnosis import Finding
from webtools_gui.analysis.diagnosis.finding import Detail
from webtools_gui.analysis.outcomes import ending_of, verdict_in_words
from webtools_gui.model.run import Run
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import counted, totals
from webtools_gui.ui.diagnosis.findings import Findings
from webtools_gui.ui.fork.commands import fork
from webtools_gui.ui.widgets.basics import (
    STRETCH,
    action_button,
    bar,
    button,
    column,
    flat_button,
    framed,
    icon_button,
    label,
    row,
    scrolling,
)
from webtools_gui.ui.widgets.lines import ElidedLabel
from webtools_gui.ui.widgets.messages import EmptyState
from webtools_gui.ui.widgets.wrapping import WrappedLabel

_NO_RUN = (
    "Loops, failed requests, invented values and the like are listed here. Try a run from the Demo menu."
)
_MOST_FINDINGS, _MOST_LINKS = 50, 5


def install(context: WindowContext) -> None:
    panel = DiagnosisPanel(context)
    context.shell.dock_area.add_tab("Diagnosis", panel)
    add = context.actions.group("explain", "Debug")
    add("diagnose", "Diagnose the Run", lambda: context.shell.reveal(panel), "Ctrl+Shift+M", "pulse")


def _about(run: Run) -> str:
    goal = [f"Goal: {run.goal}"] if run.goal else []
    ending = [ending_of(run)] if run.stop_reason else []
    ending = [verdict_in_words(run)] if run.standing_verdict else ending
    return " · ".join([*filter(None, [run.name]), *goal, *ending, *run.warnings, *totals(run)])


class DiagnosisPanel(QWidget):
    """What is wrong with the pending decision comes first, since that can still be changed."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._list = scrolling(column())
        self.body = EmptyState(self._list, "pulse", _NO_RUN)
        self._about = ElidedLabel("muted")
        self._about.setContentsMargins(theme.TIGHT, 0, 0, 0)
        judge = action_button(context.actions["label.run"], text=True)
        self._heading = bar(self._about, judge, grow=self._about)
        self._heading.hide()
        self.checking = bar(label("Trying the failed locators again on their rebuilt pages…", "muted"))
        self.checking.setContentsMargins(theme.TIGHT, 0, 0, 0)
        self.checking.hide()
        self.setLayout(column(self._heading, self.checking, self.body, gap=0, grow=self.body))
        self._context = context
        self._source = context.part(Findings)
        self._held: list[Finding] = []
        self.findings: list[Finding] = []
        self._source.changed.connect(self._show)
        context.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._source.want(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._source.want(False)

    def _follow(self) -> None:
        view = self._context.view
        self._heading.setVisible(view is not None)
        self._about.show_message(_about(view.run) if view else "")

    def _show(self) -> None:
        self.checking.setVisible(self._source.is_checking)
        held = self._source.of_pending
        findings = [*held, *(self._source.of_run or ())]
        if (findings, held) != (self.findings, self._held):
            self.findings, self._held, more = findings, held, len(findings) - _MOST_FINDINGS
            rows = [
                self._row(each, is_likeliest=place == 0, is_held=place < len(held))
                for place, each in enumerate(findings[:_MOST_FINDINGS])
            ]
            rest = [framed(row(label(f"And {more:,} more.", "muted"), margin=theme.GAP))] if more > 0 else []
            if earlier := self._list.takeWidget():
                earlier.deleteLater()
            self._list.setWidget(framed(column(*rows, *rest, STRETCH, gap=0), "surface"))
        self.body.show_hint(None if findings else self._why_none())
        self._context.shell.dock_area.set_badge(self, str(len(findings) or ""))

    def _why_none(self) -> str:
        view, pending = self._context.view, self._context.pending
        if view and view.run.warnings:
            return " ".join(["Diagnosis cannot tell, as the record is incomplete.", *view.run.warnings])
        if view is None or not (len(view) or pending):
            return _NO_RUN
        if self._source.of_run is None:
            return self._source.problem or "Reading the run…"
        if pending:
            return f"No finding in {counted(len(view), 'step')}, or in the decision that is held."
        return f"No finding in {counted(len(view), 'step')}: the run looks healthy."

    def _row(self, finding: Finding, *, is_likeliest: bool, is_held: bool) -> QWidget:
        context, first = self._context, finding.steps[0]
        kind = label(finding.kind.words, "badge")
        kind.setFixedHeight(theme.WIDE + 2)
        message = label(finding.without_indexes, wrap=True, selectable=True)
        if not first:
            return framed(row(message, kind, margin=theme.GAP, grow=message), "bar")
        links: list[QWidget] = []
        if finding.element:
            tip = f"Go to the page of step {first}, and select the element there"
            links.append(_link("Show the element", "Show the element", tip, lambda: self._point(finding)))
        if is_held:
            links.append(label(f"Step {first} has not run yet", "muted"))
            mend = button("Edit the decision", context.actions["pause.edit"].trigger, primary=is_likeliest)
        else:
            links.append(label("Steps" if len(finding.steps) > 1 else "Step", "muted"))
            for number in finding.steps[:_MOST_LINKS]:
                go, tip = (
                    partial(context.show_step, number, before=True),
                    "Show the page on which it was decided",
                )
                links.append(_link(f"Go to step {number}", str(number), tip, go))
            links += [label(f"+{more}", "muted")] if (more := len(finding.steps) - _MOST_LINKS) > 0 else []
            mend = button(
                f"Fork from step {first}…",
                lambda: context.tasks.start(fork(context, first)),
                primary=is_likeliest,
            )
        heading = row(message, kind, row(*links, gap=0), mend, grow=message)
        seen = map(_detail_row, finding.details)
        return framed(column(heading, *seen, margin=theme.GAP, gap=theme.TIGHT), "bar")

    def _point(self, finding: Finding) -> None:
        context = self._context
        if finding in self._held:
            context.show_live()
            context.selection.select(finding.element)
        else:
            context.show_step(finding.steps[0], before=not finding.is_after, element=finding.element)


def _detail_row(seen: Detail) -> QWidget:
    lines: list[QWidget] = [label(seen.without_indexes, "muted", wrap=True, selectable=True)]
    if seen.locator:
        code = WrappedLabel("Checked locator", seen.locator, code=True)
        code.setToolTip("It matches this element alone on the rebuilt page")
        copy = icon_button(
            "Copy the locator", "copy", partial(QApplication.clipboard().setText, seen.locator)
        )
        lines.append(framed(row(copy, code, gap=theme.TIGHT, grow=code)))
    made = framed(column(*lines, gap=0))
    made.setContentsMargins(theme.WIDE, 0, 0, 0)
    return made


def _link(name: str, text: str, tip: str, go: Callable[[], None]) -> QWidget:
    link = flat_button(name, text, tip=tip)
    link.setProperty("tone", "link")
    link.clicked.connect(lambda: go())
    return link
