"""The Sequence panel, and how its parts are put together."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from webtools_gui.ui.agent.panel import AgentPanel
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import counted
from webtools_gui.ui.operations.panel import OperationPanel
from webtools_gui.ui.page.screenshot import ScreenshotPanel
from webtools_gui.ui.sequence import commands, files
from webtools_gui.ui.sequence.control import PageControl
from webtools_gui.ui.sequence.document import OpenSequence
from webtools_gui.ui.sequence.gestures import Gestures
from webtools_gui.ui.sequence.playing import Player
from webtools_gui.ui.sequence.record import RecordSwitch
from webtools_gui.ui.sequence.report import ReportStrip
from webtools_gui.ui.sequence.table import SequenceTable
from webtools_gui.ui.widgets.basics import (
    action_button,
    bar,
    column,
    icon_button,
    label,
    popup_menu,
    tooltip,
)
from webtools_gui.ui.widgets.messages import EmptyState

_EMPTY = "Press Record and use the page, add operations from their forms, or open a file."
_STEP_MENU = (
    ("play.one", "play.from", "play.to"),
    (
        "entry.edit",
        "entry.parameter",
        "entry.duplicate",
        "entry.up",
        "entry.down",
        "entry.delete",
        "entry.disable",
    ),
)
_MORE_MENU = (
    ("play.rows", "play.keep_going", "values.edit"),
    ("history.undo", "history.redo"),
    ("sequence.from_run", "sequence.new", "sequence.save_as"),
)


def install(context: WindowContext) -> None:
    document = OpenSequence(context)
    canvas, forms = context.part(ScreenshotPanel).canvas, context.part(OperationPanel)
    record = RecordSwitch(document, canvas)
    commands.add_file_commands(document)
    commands.add_edit_commands(document)
    commands.add_record_commands(document, record, gestures := Gestures(document, record, canvas))
    PageControl(context, record, gestures, context.part(ScreenshotPanel))
    commands.add_play_commands(document, player := Player(document, record))
    context.shell.dock_area.add_dock("Sequence", panel := SequencePanel(document, record), behind="Steps")

    def play_if_in_front(pauses: bool) -> bool:
        enabled = document.editor.sequence.enabled
        if is_wanted := bool(enabled) and not panel.visibleRegion().isEmpty():
            player.play(until=enabled[0][0] - 1 if pauses else None)
        return is_wanted

    context.part(AgentPanel).start_other = play_if_in_front
    forms.add_command(
        "Run and add",
        "Run it, and add it to the sequence if it works",
        lambda operations: record.add(*operations),
    )
    forms.add_command(
        "Add",
        "Add it to the sequence without running it",
        lambda operations: context.tasks.start(record.add_unrun(operations)),
    )
    context.file_opened.connect(
        lambda opened, path: context.tasks.start(files.take_file(document, opened, path))
    )
    context.tasks.start(files.keep_drafts(document))


class SequencePanel(QWidget):
    def __init__(self, document: OpenSequence, record: RecordSwitch) -> None:
        super().__init__()
        self._record = record
        self.document = document
        self.table = SequenceTable(document)
        self.body = EmptyState(self.table, "list-ordered", _EMPTY)
        self.name = label(tone="muted")
        self.name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.name.setContentsMargins(theme.TIGHT, 0, 0, 0)
        context = document.context
        buttons = [
            action_button(context.actions[name]) for name in ("play.all", "record.expect", "sequence.save")
        ]
        more = icon_button(
            "More for the sequence",
            "ellipsis",
            lambda: self._offer(_STEP_MENU + _MORE_MENU, more.mapToGlobal(more.rect().bottomLeft())),
        )
        controls = bar(self.name, *buttons, more, grow=self.name)
        self.setLayout(column(controls, self.body, ReportStrip(document), gap=0, grow=self.body))
        self._confine_keys()
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(
            lambda point: self._offer(_STEP_MENU, self.table.viewport().mapToGlobal(point))
        )
        self.table.activated.connect(context.actions["entry.edit"].trigger)
        self.table.chosen.connect(self._show_page)
        self.table.gutter_clicked.connect(self._toggle_breakpoint)
        document.edited.connect(self._follow)
        document.wanted.connect(lambda: context.shell.reveal(self.table))
        self._follow()

    def _confine_keys(self) -> None:
        """Delete and its like must not reach steps that are out of sight."""
        context = self.document.context
        for action in (context.actions[name] for name in _STEP_MENU[1]):
            context.shell.removeAction(action)
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            self.table.addAction(action)

    def _offer(self, groups: tuple[tuple[str, ...], ...], point: QPoint) -> None:
        menu = popup_menu("Sequence commands", self)
        for group in groups:
            menu.addActions([self.document.context.actions[name] for name in group])
            menu.addSeparator()
        menu.popup(point)

    def _show_page(self, position: int) -> None:
        """The page that the latest replay had after this step. Record needs the live one, so it stays."""
        document, context = self.document, self.document.context
        view = document.playback.replays[-1].view if document.playback and document.playback.replays else None
        if view is None or self._record.is_on:
            return
        if step := document.played(position):
            if view is context.view:
                context.show_step(step.number)
            else:
                context.show_run(view, step.number)
        elif context.is_past and view is context.view:
            context.show_live()

    def _toggle_breakpoint(self, position: int) -> None:
        if number := self.table.steps.number_in_run(position):
            self.document.context.workbench.breakpoints.toggle_step(number, self.table.steps.subject)
            self.document.context.changed.emit()

    def _follow(self) -> None:
        editor = self.document.editor
        self.body.show_hint(None if editor.sequence.steps else _EMPTY)
        self.name.setText(("• " if editor.modified else "") + self.document.name)
        facts = [str(editor.path or "No file yet"), counted(len(editor.sequence.steps), "step")]
        self.name.setToolTip(tooltip("\n".join([*facts, "Not saved"] if editor.modified else facts)))
