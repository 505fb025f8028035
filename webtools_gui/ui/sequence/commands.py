"""The sequence's commands, for the menus, the panel and the keys."""

from collections.abc import Callable
from functools import partial

from webtools_gui.exchange.exporters import FORMATS
from webtools_gui.model.sequence import Sequence
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.export.panel import SEQUENCE_MENU, export_script
from webtools_gui.ui.sequence import files
from webtools_gui.ui.sequence.document import OpenSequence
from webtools_gui.ui.sequence.editing import edit_step, make_parameter
from webtools_gui.ui.sequence.gestures import Gestures
from webtools_gui.ui.sequence.playing import Player
from webtools_gui.ui.sequence.record import RecordSwitch
from webtools_gui.ui.sequence.shrinking import ask_and_shrink
from webtools_gui.ui.sequence.values import edit_values


def add_file_commands(document: OpenSequence) -> None:
    context, editor = document.context, document.editor

    def has_steps() -> bool:
        return bool(editor.sequence.steps)

    def has_run() -> bool:
        return bool(context.view)

    def take_run() -> object:
        return context.view and files.take_run(document, context.view)

    def export(name: str) -> object:
        return export_script(context, editor.sequence, name)

    add = context.actions.group("sequence", "File", when=has_steps)
    add("new", "New Sequence", partial(files.replace, document, Sequence()), icon="new-file")
    add("from_run", "Make a Sequence of This Run", take_run, icon="list-ordered", when=has_run)
    add("shrink", "Shrink the Sequence…", partial(ask_and_shrink, document), icon="fold", when=has_steps)
    add("save", "Save the Sequence", partial(files.save, document), "Ctrl+S", "save")
    add("save_as", "Save the Sequence As…", partial(files.save, document, ask=True), icon="save-as")
    add = context.actions.group("sequence_export", SEQUENCE_MENU, when=has_steps)
    for name, kind in FORMATS.items():
        if name != "html":  # A report is of a run.
            add(name, f"{kind.title}…", partial(export, name))


def add_edit_commands(document: OpenSequence) -> None:
    editor = document.editor

    def has_any() -> bool:
        return bool(editor.selected)

    def has_one() -> bool:
        return len(editor.selected) == 1

    def has_value() -> bool:
        return has_one() and bool(editor.sequence.steps[editor.selected[0]].values)

    def are_disabled() -> bool:
        return has_any() and all(editor.sequence.steps[position].disabled for position in editor.selected)

    def undo_or_redo(way: Callable[[], None]) -> None:
        way()
        document.wanted.emit()

    def move(by: int) -> None:
        editor.move(editor.selected, max(editor.selected[0] - 1, 0) if by < 0 else editor.selected[-1] + 2)

    def name_value() -> object:
        return make_parameter(document, editor.selected[0])

    def switch() -> None:
        editor.set_disabled(editor.selected, not are_disabled())

    add = document.context.actions.group("history", "Edit")
    add("undo", "Undo", partial(undo_or_redo, editor.undo), "Ctrl+Z", "discard", lambda: editor.can_undo)
    add("redo", "Redo", partial(undo_or_redo, editor.redo), "Ctrl+Shift+Z", "redo", lambda: editor.can_redo)
    add = document.context.actions.group("entry", "Edit", when=has_any)
    add("edit", "Edit the Step…", lambda: edit_step(document, editor.selected[0]), "F2", "edit", has_one)
    add("parameter", "Make a Parameter…", name_value, icon="symbol-variable", when=has_value)
    add("duplicate", "Duplicate", lambda: editor.duplicate(editor.selected), "Ctrl+D", "copy")
    add("up", "Move Up", partial(move, -1), "Ctrl+Up", "arrow-up")
    add("down", "Move Down", partial(move, 1), "Ctrl+Down", "arrow-down")
    add("delete", "Delete", lambda: editor.delete(editor.selected), "Del", "trash")
    add("disable", "Disabled", switch, "Ctrl+/", checked=are_disabled)
    add = document.context.actions.group("values", "Edit")
    add("edit", "Parameters and Secrets…", partial(edit_values, document), icon="symbol-variable")


def _is_users_page(context: WindowContext) -> bool:
    """Recording or playing on the live page would end an outside agent, and a program's page with it."""
    return context.workbench.owns_page and not context.workbench.external_agent


def add_record_commands(document: OpenSequence, record: RecordSwitch, gestures: Gestures) -> None:
    context = document.context

    def is_aiming() -> bool:
        return gestures.is_aiming

    def can_record() -> bool:
        return record.is_on or (context.is_free and _is_users_page(context))

    def can_aim() -> bool:
        return is_aiming() or (context.has_page and not context.why_disabled)

    family = partial(context.actions.group, "record", "Page")
    add = family(toolbar="record", when=can_record)
    add("toggle", "Record", record.toggle, "Ctrl+Shift+E", "record", checked=lambda: record.is_on)
    add, aim = family(when=can_aim), gestures.toggle_aiming
    add("expect", "Add an Expect by Pointing", aim, "Ctrl+Shift+X", "pass", checked=is_aiming)


def add_play_commands(document: OpenSequence, player: Player) -> None:
    context, editor = document.context, document.editor

    def can_play() -> bool:
        return context.is_own_session_free and any(not step.disabled for step in editor.sequence.steps)

    def has_chosen_step() -> bool:
        return any(not editor.sequence.steps[position].disabled for position in editor.selected)

    def can_play_to() -> bool:
        return context.is_own_session_free and has_chosen_step()

    def can_play_part() -> bool:
        return context.is_free and has_chosen_step() and _is_users_page(context)

    def from_here() -> None:
        player.play(range(editor.selected[0], len(editor.sequence.steps)))

    def to_here() -> None:
        player.play(until=editor.selected[0])

    def can_play_rows() -> bool:
        return can_play() and bool(editor.sequence.parameters)

    add = context.actions.group("play", "Debug/Sequence", when=can_play_part)
    add("all", "Run the Sequence", player.play, "Ctrl+F5", "run-all", can_play)
    add("one", "Run the Selected Steps", lambda: player.play(editor.selected), icon="play")
    add("from", "Run from Here", from_here, icon="run-below")
    add("to", "Run to Here", to_here, icon="run-above", when=can_play_to)
    add("rows", "Run for Each Row of a CSV File…", player.play_rows, icon="table", when=can_play_rows)
    add = context.actions.group("play", "Debug/Sequence")
    toggle = player.toggle_keep_going
    add("keep_going", "Go On After a Failed Step", toggle, checked=lambda: player.keeps_going)
