"""One side of a diff: the choice of its run, and one of its steps."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFrame, QWidget

from webtools_gui.model.decision import describe_with_values
from webtools_gui.model.errors import FileFormatError
from webtools_gui.model.run import Run, Source, Step
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import shorten
from webtools_gui.runs.view import RunView
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import SOURCES, counted, outcome_of
from webtools_gui.ui.core.selection import Selection
from webtools_gui.ui.page.canvas import Canvas
from webtools_gui.ui.runs.labelling import ask_for_label
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import column, combo_box, icon_button, label, row
from webtools_gui.ui.widgets.lines import ElidedLabel
from webtools_gui.ui.widgets.messages import EmptyState


def name_of(run: Run) -> str:
    fork = [f"fork at step {run.forked_at}"] if run.parent_id else []
    goal = shorten(run.name or run.goal, 60) or ("A sequence" if run.source is Source.SEQUENCE else "By hand")
    return " · ".join([goal, counted(run.steps, "step"), *fork, shorten(run.id, 40)])


class RunChooser(QWidget):
    """Lists the store's runs, and opens a recording."""

    changed = Signal()

    def __init__(self, context: WindowContext, letter: str) -> None:
        super().__init__()
        self._context = context
        self.view: RunView | None = None
        self._runs: Sequence[Run] = ()
        self._choices: list[Run | RunView] = []
        self.box = combo_box(f"Run {letter}")
        self.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.box.setPlaceholderText("Choose a run")
        browse = icon_button(
            f"Open a recording as {letter}", "folder-opened", lambda: context.tasks.start(self._browse())
        )
        judge = icon_button(
            f"Name and verdict of {letter}", "tag", lambda: context.tasks.start(self._label())
        )
        parts = label(f" {letter}", "strong"), self.box, judge, browse
        self.setLayout(row(*parts, gap=theme.TIGHT, grow=self.box))
        self.box.activated.connect(lambda place: context.tasks.start(self._open(place), key=self))

    def offer(self, runs: Sequence[Run], view: RunView | None) -> None:
        self.view, self._runs = view, runs
        self._choices = [*([view] if view else []), *(r for r in runs if not view or r != view.run)]
        self.box.clear()
        self.box.addItems([name_of(each if isinstance(each, Run) else each.run) for each in self._choices])
        self.box.setCurrentIndex(0 if view else -1)

    async def _open(self, place: int) -> None:
        chosen = self._choices[place]
        if isinstance(chosen, Run):
            chosen = await RunView.open(await self._context.own_workbench.store(), chosen.id)
        self.view = chosen
        self.changed.emit()

    async def _label(self) -> None:
        if view := self.view:
            await ask_for_label(self._context, view)
            self.offer([run for run in self._runs if run.id != view.run.id], view)
            self.changed.emit()

    async def _browse(self) -> None:
        from webtools_gui.exchange.opening import open_file

        kinds = "Recordings, traces and histories (*.webtools *.zip *.json);;All files (*)"
        if path := await dialogs.file_to_open(self, "Open a Recording", kinds):
            opened = self._context.closing.enter_context(await open_file(path))
            if opened.reader is None or opened.run_id is None:
                raise FileFormatError(f"{path.name} is a {opened.kind}, which has no run to compare")
            self.offer(self._runs, await RunView.open(opened.reader, opened.run_id))
            self.changed.emit()


class StepSide(QFrame):
    """A step's decision over its page, on which the element that it used is marked."""

    def __init__(self, letter: str) -> None:
        super().__init__()
        self.setProperty("tone", "side")
        self._letter = letter
        self._selection = Selection(self)
        self.decision, self.reason = ElidedLabel("strong"), ElidedLabel("muted")
        self.canvas = Canvas(self._selection)
        self.canvas.setAccessibleName(f"Screenshot of {letter}")
        self.canvas.proposal = "Used: {}"
        self.canvas.show_boxes(False)
        self.body = EmptyState(self.canvas, "browser", " ")
        words = column(self.decision, self.reason, margin=theme.GAP, gap=0)
        self.setLayout(column(words, self.body, gap=0, grow=self.body))

    async def show_step(self, view: RunView, step: Step | None, *, after: bool) -> None:
        stored = step and (step.after if after else step.before)
        page = await view.snapshot(stored) if stored else Snapshot()
        self.canvas.show_snapshot(page)
        self._selection.show_decision(step.decision if step and not after else None, page)
        self.decision.show_message(
            f"{self._letter}, step {step.number}: {describe_with_values(step.decision)}"
            if step
            else self._letter
        )
        self.reason.show_message(
            f"{outcome_of(step)} · {SOURCES[step.source]} · {step.decision.reason}".strip(" ·")
            if step
            else " "
        )
        hint = "This step has no screenshot." if step else f"Run {self._letter} has no such step."
        self.body.show_hint(None if self.canvas.has_picture else hint)
