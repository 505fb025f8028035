"""The findings of the shown run and of its pending decision, for every panel that marks them."""

from PySide6.QtCore import QObject, Signal

from webtools_gui.agent.pending import PendingDecision
from webtools_gui.analysis.diagnosis import Finding, diagnose, diagnose_pending
from webtools_gui.analysis.diagnosis.past_page_checks import with_past_pages
from webtools_gui.model.run import Source
from webtools_gui.runs.view import RunView
from webtools_gui.ui.core.context import WindowContext

MOST_STEPS_UNASKED = 200
"""The rules read a whole run, so a longer one is diagnosed only when Diagnosis is open or its agent ends."""


def install(context: WindowContext) -> None:
    Findings(context)


class Findings(QObject):
    """The findings, worked out whenever the run is idle, and never while an agent is under way."""

    changed = Signal()

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context.shell)
        self.of_run: list[Finding] | None = None
        """None until the run has been read."""
        self.of_pending: list[Finding] = []
        self.problem = ""
        """Why the run could not be read."""
        self.is_checking = False
        """Whether failed locators are being tried again, which may correct their findings."""
        self._context = context
        self._by_step: dict[int, list[Finding]] = {}
        self._is_wanted = self._is_checked = False
        self._judged: object = None
        self._pending: PendingDecision | None = None
        context.run_swapped.connect(self._forget)
        context.changed.connect(self._follow)

    def at(self, number: int) -> list[Finding]:
        """Return the findings that a step shows, or the pending decision with that number."""
        is_pending = self._pending and self._pending.number == number
        return self.of_pending if is_pending else self._by_step.get(number, [])

    def want(self, is_wanted: bool) -> None:
        """Say whether the person is looking at them, for a run that is too long to diagnose unasked."""
        self._is_wanted = is_wanted
        self._follow()
        self._check_pages()

    def _forget(self) -> None:
        self._context.tasks.cancel(self)
        self._context.tasks.cancel(with_past_pages)
        self._judged = None
        self._take(None)

    def _follow(self) -> None:
        context, view = self._context, self._context.view
        if (pending := context.pending) is not self._pending:
            context.tasks.cancel(diagnose_pending)
            self._pending, self.of_pending = pending, []
            self.changed.emit()
            if view and pending:
                context.tasks.start(self._read_pending(view, pending), key=diagnose_pending)
        if view is None or (context.shows_live_run and not context.is_free):
            return
        run, last = view.run, view.cached(len(view))
        has_just_ended = context.shows_live_run and run.stop_reason and run.source is not Source.PERSON
        state = (
            run.updated_at,
            run.steps,
            run.exit_status,
            run.warnings,
            last is not None and last.outcome is None,
        )
        if state != self._judged and (self._is_wanted or has_just_ended or len(view) <= MOST_STEPS_UNASKED):
            self._judged = state
            context.tasks.start(self._read_run(view), key=self, report=self._fail)

    async def _read_run(self, view: RunView) -> None:
        self._take(await diagnose(view))
        self._check_pages()

    def _check_pages(self) -> None:
        """That starts a browser, so it waits until the person looks at the findings."""
        if self._is_wanted and self.of_run and not self._is_checked and (view := self._context.view):
            self._is_checked = True
            self._context.tasks.start(self._read_pages(view, self.of_run), key=with_past_pages)

    async def _read_pages(self, view: RunView, findings: list[Finding]) -> None:
        self.is_checking = True
        self.changed.emit()
        try:
            checked = await with_past_pages(view, findings)
        finally:
            self.is_checking = False
        self.changed.emit()
        if self.of_run is findings and checked != findings:
            self._take(checked, is_checked=True)

    async def _read_pending(self, view: RunView, pending: PendingDecision) -> None:
        calls = () if pending.proposed else self._context.workbench.pending_calls
        self.of_pending = await diagnose_pending(view, pending, calls)
        self.changed.emit()

    def _fail(self, cause: str) -> None:
        self._take(None, cause)

    def _take(self, findings: list[Finding] | None, problem: str = "", *, is_checked: bool = False) -> None:
        self._is_checked = is_checked
        self.of_run, self.problem, self._by_step = findings, problem, {}
        for finding in findings or ():
            for number in finding.steps:
                self._by_step.setdefault(number, []).append(finding)
        self.changed.emit()
