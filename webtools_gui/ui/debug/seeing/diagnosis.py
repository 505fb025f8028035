"""The Diagnosis tab: what went wrong in the shown run, with a way to each step and to a fork."""

from PySide6.QtWidgets import QWidget

from webtools_gui.analysis.diagnosis import Finding, diagnose
from webtools_gui.model.run import Run, Source
from webtools_gui.runs.view import RunView
from webtools_gui.ui import theme
from webtools_gui.ui.context import WindowContext
from webtools_gui.ui.debug.retrying.fork import fork
from webtools_gui.ui.widgets.basics import STRETCH, button, column, flat_button, framed, label, row, scrolling
from webtools_gui.ui.widgets.lazy import WhenVisible
from webtools_gui.ui.widgets.lines import Line
from webtools_gui.ui.widgets.messages import Hinted
from webtools_gui.ui.wording import ENDINGS, counted, totals

_NO_RUN = (
    "Loops, failed requests, invented values and the like are listed here. Try a run from the Demo menu."
)
_MOST_FINDINGS, _MOST_LINKS = 50, 5


def install(context: WindowContext) -> None:
    panel = DiagnosisPanel(context)
    context.shell.desk.add_tab("Diagnosis", panel)
    add = context.actions.family("explain", "Debug")
    add("diagnose", "Diagnose the Run", lambda: context.shell.reveal(panel), "Ctrl+Shift+M", "pulse")


def _about(run: Run) -> str:
    ending = [ENDINGS[run.stop_reason]] if run.stop_reason else []
    return " · ".join([f"Goal: {run.goal}", *ending, *totals(run)])


class DiagnosisPanel(QWidget):
    """The rules read the whole run, so they wait until they are looked at, or until a live agent ends."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._list = scrolling(column())
        self.body = Hinted(self._list, "pulse", _NO_RUN)
        self._about = Line("muted")
        self._heading = framed(row(self._about, margin=theme.GAP), "bar")
        self._heading.hide()
        self.setLayout(column(self._heading, self.body, gap=0, grow=self.body))
        self._context = context
        self._judged: tuple[RunView | None, Run | None] = (None, None)
        self.findings: list[Finding] = []
        self._lazy = WhenVisible(self, context.tasks, self._read)
        context.run_swapped.connect(self._forget)
        context.changed.connect(self._follow)

    def _forget(self) -> None:
        self._context.tasks.cancel(self)
        self._show([], "Reading the run…" if self._context.view else _NO_RUN)

    def _follow(self) -> None:
        context, view = self._context, self._context.view
        self._heading.setVisible(bool(view and view.run.goal))
        self._about.say(_about(view.run) if view else "")
        judged_view, judged_run = self._judged
        if view is judged_view and (view is None or view.run is judged_run):
            return
        if context.shows_live_run and not context.is_free:
            return
        self._judged = view, view.run if view else None
        has_ended = view and view.run.stop_reason and view.run.source is not Source.PERSON
        if has_ended and context.shows_live_run and not self.isVisible():
            context.tasks.start(self._read(), key=self)
        else:
            self._lazy.invalidate()

    async def _read(self) -> None:
        view = self._context.view
        findings = await diagnose(view) if view else []
        if view is self._context.view:
            healthy = f"No finding in {counted(len(view or ()), 'step')}: the run looks healthy."
            self._show(findings, healthy if view and len(view) else _NO_RUN)

    def _show(self, findings: list[Finding], otherwise: str) -> None:
        if findings != self.findings:
            self.findings, more = findings, len(findings) - _MOST_FINDINGS
            rows = [self._row(each, place == 0) for place, each in enumerate(findings[:_MOST_FINDINGS])]
            rest = [framed(row(label(f"And {more:,} more.", "muted"), margin=theme.GAP))] if more > 0 else []
            if earlier := self._list.takeWidget():
                earlier.deleteLater()
            self._list.setWidget(framed(column(*rows, *rest, STRETCH, gap=0), "surface"))
        self.body.show_hint(None if findings else otherwise)
        self._context.shell.desk.set_badge(self, str(len(findings) or ""))

    def _row(self, finding: Finding, is_likeliest: bool) -> QWidget:
        context, first = self._context, finding.steps[0]
        kind = label(finding.kind.replace("_", " "), "badge")
        kind.setFixedHeight(theme.WIDE + 2)
        message = label(finding.message, wrap=True, selectable=True)
        links: list[QWidget] = [label("Steps" if len(finding.steps) > 1 else "Step", "muted")]
        for number in finding.steps[:_MOST_LINKS]:
            link = flat_button(
                f"Go to step {number}", str(number), tip="Show the page on which it was decided"
            )
            link.setProperty("tone", "link")
            link.clicked.connect(lambda _=False, number=number: context.show_step(number, before=True))
            links.append(link)
        links += [label(f"+{more}", "muted")] if (more := len(finding.steps) - _MOST_LINKS) > 0 else []
        mend = button(
            f"Fork from step {first}…",
            lambda: context.tasks.start(fork(context, first)),
            primary=is_likeliest,
        )
        return framed(row(message, kind, row(*links, gap=0), mend, margin=theme.GAP, grow=message), "bar")
