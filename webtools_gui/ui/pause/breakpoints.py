"""The Breakpoints tab, and breakpoints on the rows of Steps."""

from typing import Any

from pydantic import ValidationError
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QKeySequence, QShortcut
from PySide6.QtWidgets import QHeaderView, QWidget

from webtools_gui.agent.breakpoints import ACTIONS, BreakOn, Breakpoint, Breakpoints, subject_of
from webtools_gui.model.errors import FileFormatError
from webtools_gui.model.text import explain
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.steps.panel import StepsPanel
from webtools_gui.ui.widgets.basics import bar, button, column, combo_box, icon_button, label, line_edit
from webtools_gui.ui.widgets.messages import Banner, EmptyState
from webtools_gui.ui.widgets.tables import Index, Role, RowsModel, Table

_NONE = (
    "A breakpoint pauses any agent or sequence before a decision runs. Add one above, or press F9 on a step."
)
_KINDS = {
    BreakOn.STEP: ("At a step", "Its number"),
    BreakOn.URL: ("At an address", "Such as */checkout"),
    BreakOn.ACTION: ("Before a kind of decision", ""),
    BreakOn.ELEMENT: ("Before using an element", "Words of its text, such as Delete"),
    BreakOn.TEXT: ("When text appears", "Words on the page"),
    BreakOn.ERROR: ("After an error", "Words of the error, or none for any"),
    BreakOn.TOKENS: ("At a number of tokens", "Such as 20000"),
    BreakOn.COST: ("At a cost", "US dollars, such as 0.25"),
    BreakOn.FORM: ("Before a form is sent", ""),
    BreakOn.REPLY: ("At a program's model reply", "Words of the reply, or none for any"),
}


def install(context: WindowContext) -> None:
    try:
        context.own_workbench.breakpoints = Breakpoints.remembered()
    except FileFormatError as error:
        # Not the shell's banner, which the first command clears: an agent would run past them unannounced.
        context.shell.add_banner(damaged := Banner("Damaged breakpoints"))
        damaged.show_message(f"{error}. New ones last until the window closes.", "warning")
    panel = BreakpointsPanel(context)
    context.shell.dock_area.add_tab("Breakpoints", panel)
    steps = context.part(StepsPanel)
    steps.rows.marks.append(panel.mark_of)
    steps.rows.gutter_clicked.connect(panel.toggle_step)
    add = context.actions.group("break", "Debug")
    steps.table.addAction(add("step", "Toggle Breakpoint", panel.toggle_in_focus, "F9", "debug-breakpoint"))
    add("add", "Add a Breakpoint…", panel.start_adding, "Ctrl+Shift+B")


class _Rows(RowsModel[Breakpoint]):
    switched = Signal(Breakpoint, bool)

    def text(self, row: Breakpoint, column: int) -> str:
        return f"{row.hits:,}" if column else row.describe()

    def decorate(self, row: Breakpoint, column: int, role: int) -> object:
        if role == Role.CheckStateRole and not column:
            return Qt.CheckState.Checked if row.enabled else Qt.CheckState.Unchecked
        return theme.colour("muted") if role == Role.ForegroundRole and not row.enabled else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self.switched.emit(self.rows[index.row()], Qt.CheckState(value) is Qt.CheckState.Checked)
        return True


class BreakpointsPanel(QWidget):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self.kind = combo_box("Kind of breakpoint", {kind: words for kind, (words, _) in _KINDS.items()})
        self.value = line_edit("Breakpoint value")
        self.value.setFixedWidth(260)
        self.action = combo_box("Kind of decision", {name: name for name in ACTIONS})
        self.problem = label(tone="error", wrap=True)
        self._rows = _Rows("Pauses", "Hits")
        self.table = Table("Breakpoints", self._rows, 520)
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
        self.body = EmptyState(self.table, "debug-breakpoint-unverified", _NONE)
        self._remove = icon_button("Remove breakpoint", "trash", self._remove_chosen)
        add = button("Add breakpoint", self._add)
        controls = bar(self.kind, self.value, self.action, add, self.problem, self._remove, grow=self.problem)
        self.setLayout(column(controls, self.body, gap=0, grow=self.body))
        delete = QShortcut(QKeySequence(QKeySequence.StandardKey.Delete), self.table, self._remove_chosen)
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.kind.currentIndexChanged.connect(self._follow_kind)
        self.value.returnPressed.connect(self._add)
        self.value.textEdited.connect(self.problem.clear)
        self._rows.switched.connect(self._switch)
        self.table.selectionModel().selectionChanged.connect(self._follow)
        context.changed.connect(self._follow)
        self._follow_kind()
        self._follow()

    @property
    def _all(self) -> Breakpoints:
        return self._context.workbench.breakpoints

    @property
    def _subject(self) -> str:
        return subject_of(self._context.view.run) if self._context.view else ""

    def start_adding(self) -> None:
        self._context.shell.reveal(self)
        self.kind.setFocus()

    def toggle_step(self, number: int) -> None:
        self._all.toggle_step(number, self._subject)
        self._show_change()

    def toggle_in_focus(self) -> None:
        self.toggle_step(self._context.step_in_focus)

    def mark_of(self, number: int) -> QIcon | None:
        for each in self._all.at_step(number, self._subject):
            return theme.icon("circle-large-filled" if each.enabled else "circle-large", "error")
        return None

    def _add(self) -> None:
        kind = BreakOn(self.kind.currentData())
        value = self.action.currentData() if kind is BreakOn.ACTION else self.value.text().strip()
        try:
            added = Breakpoint(on=kind, value=value)
        except ValidationError as error:
            self.problem.setText(explain(error))
            return
        self.value.clear()
        self._all.put(added)
        self._show_change()

    def _switch(self, chosen: Breakpoint, enabled: bool) -> None:
        self._all.enable(chosen, enabled)
        self._show_change()

    def _remove_chosen(self) -> None:
        for cell in self.table.selectionModel().selectedRows():
            self._all.remove(self._rows.rows[cell.row()])
        self._show_change()

    def _show_change(self) -> None:
        self.problem.clear()
        self._context.changed.emit()

    def _warn_unsaved(self, cause: str) -> None:
        self._context.shell.banner.show_message(f"The breakpoints cannot be remembered: {cause}", "warning")

    def _follow_kind(self) -> None:
        kind = BreakOn(self.kind.currentData())
        self.value.clear()
        self.problem.clear()
        self.value.setPlaceholderText(_KINDS[kind][1])
        self.value.setVisible(bool(_KINDS[kind][1]))
        self.action.setVisible(kind is BreakOn.ACTION)

    def _tie_to_run(self) -> None:
        """Bind a step's breakpoint to its run.

        One that was set on a step of no run in particular belongs to the first run that it stops.
        """
        pending = self._context.pending
        for each in pending.hits if pending and self._subject else ():
            if each.on is BreakOn.STEP and not each.subject and each in self._all:
                self._all.remove(each)
                self._all.put(each.model_copy(update={"subject": self._subject}))

    def _follow(self) -> None:
        self._tie_to_run()
        if (rows := list(self._all)) != self._rows.rows:
            current = self.table.currentIndex().row()
            self._rows.set_rows(rows)
            self.table.selectRow(min(current, len(rows) - 1))
            self._context.tasks.start(self._all.saved(), key=self, report=self._warn_unsaved)
        self.body.show_hint(None if rows else _NONE)
        self._remove.setEnabled(self.table.selectionModel().hasSelection())
        self._context.shell.dock_area.set_badge(self, str(sum(each.enabled for each in rows) or ""))
