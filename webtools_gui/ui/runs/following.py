"""Keeps up with the shown run while it is one from a store, which another process may be writing."""

from PySide6.QtCore import QEvent, QObject, QTimer

from webtools_gui.model.run import StopReason
from webtools_gui.model.text import quote, shorten
from webtools_gui.runs.listing import ListedRun
from webtools_gui.runs.view import RunView
from webtools_gui.stores.protocol import RunStore
from webtools_gui.stores.store import Store
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.runs.commands import resume_run
from webtools_gui.ui.runs.model import look_of
from webtools_gui.ui.widgets.basics import button
from webtools_gui.ui.widgets.messages import Banner

_EVERY_MS = 1000


class StoredRunBanner(Banner):
    """Says if the run is going on, cut short or in doubt. On its last step, the window moves on with it."""

    def __init__(self, context: WindowContext) -> None:
        self._resume = button("Resume", self._start_resume)
        super().__init__("Stored run", self._resume, closable=False)
        self._context = context
        self._timer = QTimer(self, interval=_EVERY_MS)
        self._timer.timeout.connect(self._poll)
        context.run_swapped.connect(self._swap)
        context.shell.dock_area.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Hide with the docks.

        It speaks of the panels, so it goes while another screen stands in their place.
        """
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._swap()
        return False

    def _shown(self) -> tuple[RunStore, RunView] | None:
        view = self._context.view
        is_other = view and not self._context.shows_live_run and not self._context.shell.dock_area.isHidden()
        return (view.reader, view) if view and is_other and isinstance(view.reader, Store) else None

    def _swap(self) -> None:
        self._context.tasks.cancel(self)
        self._timer.stop()
        self.clear()
        if shown := self._shown():
            if _needs_words(ListedRun(shown[1].run, is_driven=False)):
                self.show_message("Stored run", "info")  # At once, so that the panels do not move later.
            self._resume.hide()
            self._timer.start()
            self._poll()

    def _poll(self) -> None:
        if (shown := self._shown()) and not self._context.tasks.is_running(self):
            self._context.tasks.start(self._catch_up(*shown), key=self, report=self._fail)

    async def _catch_up(self, store: RunStore, view: RunView) -> None:
        context, known = self._context, len(view)
        if context.tasks.is_running(context):
            return  # A step is loading, so where the person is cannot be told yet.
        # The lease is read first, so that a run that ends in between is not taken for one cut off.
        is_driven = await store.is_leased(view.run.id)
        await context.refresh_run()
        step, latest = context.step, view.cached(len(view))
        is_at_end = step.number >= known and (step.after is None or not context.is_before) if step else True
        if latest and step:  # A program's site is stored last, and changes nothing that is shown.
            step = step.model_copy(update={"site": latest.site})
        if latest and latest != step and is_at_end and not context.tasks.is_running(context):
            context.show_step(latest.number)
        self._describe(ListedRun(view.run, is_driven))

    def _describe(self, listed: ListedRun) -> None:
        run, name = listed.run, quote(shorten(listed.run.title, 100))
        if not _needs_words(listed):
            self.clear()
            return
        if listed.state == "running":
            words = f"Following {name}, which another process is driving."
        else:
            words = f"Stored run {name}: {look_of(listed)[0].lower()}. {run.error or ''}"
        is_doubtful = listed.state == "failed" or run.warnings
        self.show_message(" ".join([words, *run.warnings]), "warning" if is_doubtful else "info")
        self._resume.setVisible(listed.can_resume)

    def _fail(self, cause: str) -> None:
        self.show_message(cause)
        self._resume.hide()

    def _start_resume(self) -> None:
        if shown := self._shown():
            self._context.tasks.start(resume_run(self._context, shown[0], shown[1].run.id))


def _needs_words(listed: ListedRun) -> bool:
    """The steps of a run that has come to its end say all, also if one of them has failed."""
    run = listed.run
    if run.warnings or listed.state == "running":
        return True
    if run.error:
        return listed.can_resume or not run.failed_step
    return run.stop_reason is not StopReason.STOPPED
