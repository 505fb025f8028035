"""The Steps panel. Choosing a step shows the page as it was then."""

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt
from PySide6.QtWidgets import QWidget

from webtools_gui.turns.transcript import Turn
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.steps.model import StepsModel
from webtools_gui.ui.steps.row import HEIGHT, StepRow
from webtools_gui.ui.steps.summary import add_summary
from webtools_gui.ui.steps.turn_rows import height_of
from webtools_gui.ui.widgets.basics import STRETCH, action_button, bar, row
from webtools_gui.ui.widgets.messages import EmptyState
from webtools_gui.ui.widgets.panels import Panel
from webtools_gui.ui.widgets.tables import Table

_NO_STEPS = "Each operation, yours or an agent's, becomes a step here. Open a page to take the first."


def install(context: WindowContext) -> None:
    def move(by: int) -> None:
        context.show_step(context.step_in_focus + by)

    def has_previous() -> bool:
        return context.step_in_focus > 1

    def has_next() -> bool:
        return context.step_in_focus < len(context.view or ())

    add = context.actions.group("steps", "View")
    add("previous", "Previous Step", lambda: move(-1), "Ctrl+[", "chevron-up", has_previous)
    add("next", "Next Step", lambda: move(1), "Ctrl+]", "chevron-down", has_next)
    add("live", "Live Page", context.show_live, "Ctrl+.", "broadcast", checked=lambda: not context.is_past)
    context.shell.dock_area.add_dock("Steps", StepsPanel(context))


class StepsPanel(Panel):
    """The Steps panel.

    No row is selected while the live page is shown, and the list then keeps its end visible.
    """

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self._is_following = False
        self.steps = StepsModel(context)
        self.rows = StepRow(self.steps)
        self.table = Table("Steps", self.steps, header=False)
        self.table.setItemDelegate(self.rows)
        self.table.verticalHeader().setDefaultSectionSize(HEIGHT)
        self.body = EmptyState(self.table, "list-ordered", _NO_STEPS)
        previous, following = (action_button(context.actions[f"steps.{n}"]) for n in ("previous", "next"))
        live = action_button(context.actions["steps.live"], text=True)
        context.actions["steps.live"].setIconText("Live")
        self._buttons = row(previous, following, gap=theme.TIGHT)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.arrange(bar(live, STRETCH, self._buttons), self.body)
        self.table.selectionModel().selectionChanged.connect(self._show_selected)
        self.table.setVerticalScrollMode(Table.ScrollMode.ScrollPerPixel)
        self.rows.step_clicked.connect(self._leave_turn)
        self.rows.turn_clicked.connect(self._show_turn)
        add_summary(context, self)
        self.steps.turns.changed.connect(self._fit_turns)
        self.steps.rowsInserted.connect(self._fit_turns)
        context.changed.connect(lambda: self.body.show_hint(None if self.steps.rowCount() else _NO_STEPS))
        context.step_shown.connect(self._follow_step)

    def add_button(self, button: QWidget) -> None:
        self._buttons.insertWidget(0, button)

    def _fit_turns(self) -> None:
        for number in {turn.step for turn in self.steps.turns.transcript.turns}:
            self.table.setRowHeight(number - 1, HEIGHT + height_of(self.steps.turns.kept_by(number)))
        self._keep_end_visible()

    def _show_turn(self, turn: Turn) -> None:
        self._context.show_step(turn.step, before=True, call=turn.position)

    def _leave_turn(self, number: int) -> None:
        """A step and the turns above it are one row, so a click from one to the other selects nothing new."""
        if self.steps.chosen_call(number - 1) is not None:
            self._context.show_step(number)

    def _show_selected(self) -> None:
        if self._is_following or not (chosen := self.table.selectedIndexes()):
            return
        if chosen[0].row() < len(self._context.view or ()):
            self._context.show_step(chosen[0].row() + 1)
        else:
            self._context.show_live()

    def _follow_step(self) -> None:
        step = self._context.step if self._context.is_past else None
        current = self.steps.index(step.number - 1) if step else QModelIndex()
        self._is_following = True
        self.table.selectionModel().setCurrentIndex(current, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_following = False

    def _keep_end_visible(self) -> None:
        if not self._context.is_past:
            self.table.scrollToBottom()
        elif not self._context.shows_live_run:
            self.table.scrollTo(self.table.currentIndex())
