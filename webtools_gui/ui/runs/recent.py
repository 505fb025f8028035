"""The first screen's recent runs, and its offer to resume the one that the last window left."""

from PySide6.QtCore import QModelIndex, Qt

from webtools_gui.model.batch import member_ids_of
from webtools_gui.model.text import quote, shorten
from webtools_gui.runs.listing import ListedRun
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import counted
from webtools_gui.ui.runs.commands import open_run, resume_run
from webtools_gui.ui.runs.diagnoses import Diagnoses
from webtools_gui.ui.runs.model import RunsModel
from webtools_gui.ui.runs.polling import RunListPoller
from webtools_gui.ui.shell.welcome import Welcome
from webtools_gui.ui.widgets.basics import STRETCH, button, column, framed, label, row, show_text
from webtools_gui.ui.widgets.tables import Table

_SHOWN = 5
_SETTING = "run at work"


def install(context: WindowContext) -> None:
    RecentRuns(context, context.shell.welcome)


class RecentRuns(RunsModel):
    def __init__(self, context: WindowContext, screen: Welcome) -> None:
        watch = RunListPoller(context, context.shell.welcome, only_latest=True)
        super().__init__(Diagnoses(watch, context.tasks), "State", "Name", "Updated")
        self.setParent(screen)
        self._context = context
        self._at_work = ""
        self._watch = watch
        self._words = label(wrap=True)
        answers = button("Resume", self._resume, primary=True), button("Not now", self._decline)
        self._offer = framed(row(self._words, *answers, margin=theme.WIDE, grow=self._words), "card")
        self._problem = label(tone="error", wrap=True)
        self.table = Table("Recent runs", self, 125, 0, 130, header=False)
        self.table.stretch(1)
        self.table.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        every = button("All runs…", context.actions["open.runs"].trigger)
        self._list = framed(column(row(label("Recent runs", "strong"), STRETCH, every), self.table))
        screen.add_section(self._offer, first=True)
        screen.add_section(self._list)
        screen.add_section(self._problem)
        self.table.clicked.connect(self._open)
        self.table.activated.connect(self._open)
        self._watch.changed.connect(self._fill)
        context.changed.connect(self._note_work)
        self._fill()

    def _fill(self) -> None:
        attempts = {run_id for each in self._watch.runs for run_id in member_ids_of(each.run)}
        self.set_rows([each for each in self._watch.runs if each.run.id not in attempts][:_SHOWN])
        self.table.setFixedHeight(theme.ROW * len(self.rows))
        self._list.setVisible(bool(self.rows))
        show_text(self._problem, self._watch.problem)
        if left := self._cut_off():
            name, steps = quote(shorten(left.run.title, 100)), counted(left.run.steps, "step")
            self._words.setText(f"The run {name} was cut off after {steps}.")
        self._offer.setVisible(left is not None)

    def _cut_off(self) -> ListedRun | None:
        wanted = self._context.settings.text(_SETTING)
        left = (
            each for each in self._watch.runs if each.state in ("unfinished", "failed") and each.can_resume
        )
        return next((each for each in left if each.run.id == wanted), None)

    def _note_work(self) -> None:
        """Written down beforehand, since a window that is killed can write nothing."""
        workbench = self._context.own_workbench
        view = workbench.view
        latest = view.cached(len(view)) if view else None
        is_at_work = workbench.has_agent or (latest and not latest.outcome)
        if (at_work := view.run.id if view and is_at_work else "") != self._at_work:
            self._at_work = at_work
            self._context.settings.save(_SETTING, at_work)

    def _open(self, cell: QModelIndex) -> None:
        if store := self._watch.store:
            self._context.tasks.start(open_run(self._context, store, self.rows[cell.row()].run.id), key=self)

    def _resume(self) -> None:
        if (left := self._cut_off()) and self._watch.store:
            self._context.tasks.start(resume_run(self._context, self._watch.store, left.run.id))

    def _decline(self) -> None:
        self._context.settings.save(_SETTING, "")
        self._fill()
