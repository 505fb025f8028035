"""The sequence's commands, for the menus, the panel and the keys."""

from collections.abc import Callable
from functools import partial

from webtools_gui.exchange.exporters import FORMATS
from webtools_gui.model.sequence import Sequence
from webtools_gui.ui.actions import Action
from webtools_gui.ui.export import export_script
from webtools_gui.ui.sequence import files
from webtools_gui.ui.sequence.document import Document
from webtools_gui.ui.sequence.editing import edit_step, make_parameter
from webtools_gui.ui.sequence.gestures import Gestures
from webtools_gui.ui.sequence.playing import Player
from webtools_gui.ui.sequence.record import Record
from webtools_gui.ui.sequence.values import edit_values

_Row = tuple[str, str, Callable[[], object], str | None, str | None, Callable[[], bool]]
"""An id, a title, what it does, its keys, its icon and when it is enabled."""


def file_commands(document: Document) -> list[Action]:
    context, editor = document.context, document.editor

    def has_steps() -> bool:
        return bool(editor.sequence.steps)

    def export(name: str) -> object:
        return export_script(context, editor.sequence, name)

    rows: list[_Row] = [
        ("new", "New Sequence", partial(files.replace, document, Sequence()), None, "new-file", has_steps),
        (
            "from_run",
            "Make a Sequence of This Run",
            lambda: context.view and files.take_run(document, context.view),
            None,
            "list-ordered",
            lambda: bool(context.view),
        ),
        ("save", "Save the Sequence", partial(files.save, document), "Ctrl+S", "save", has_steps),
        (
            "save_as",
            "Save the Sequence As…",
            partial(files.save, document, ask=True),
            None,
            "save-as",
            has_steps,
        ),
    ]
    exports = [
        Action(
            f"sequence_export.{name}",
            f"{kind.title}…",
            partial(export, name),
            "File/Export the Sequence",
            enabled=has_steps,
        )
        for name, kind in FORMATS.items()
        if name != "html"  # A report is of a run.
    ]
    return _actions("sequence", "File", rows) + exports


def edit_commands(document: Document) -> list[Action]:
    editor = document.editor

    def has_any() -> bool:
        return bool(editor.selected)

    def has_one() -> bool:
        return len(editor.selected) == 1

    def has_value() -> bool:
        return has_one() and bool(editor.sequence.steps[editor.selected[0]].values)

    def are_disabled() -> bool:
        return has_any() and all(editor.sequence.steps[position].disabled for position in editor.selected)

    def travel(way: Callable[[], None]) -> None:
        way()
        document.wanted.emit()

    def move(by: int) -> None:
        editor.move(editor.selected, max(editor.selected[0] - 1, 0) if by < 0 else editor.selected[-1] + 2)

    history: list[_Row] = [
        ("undo", "Undo", partial(travel, editor.undo), "Ctrl+Z", "discard", lambda: editor.can_undo),
        ("redo", "Redo", partial(travel, editor.redo), "Ctrl+Shift+Z", "redo", lambda: editor.can_redo),
    ]
    steps: list[_Row] = [
        ("edit", "Edit the Step…", lambda: edit_step(document, editor.selected[0]), "F2", "edit", has_one),
        (
            "parameter",
            "Make a Parameter…",
            lambda: make_parameter(document, editor.selected[0]),
            None,
            "symbol-variable",
            has_value,
        ),
        ("duplicate", "Duplicate", lambda: editor.duplicate(editor.selected), "Ctrl+D", "copy", has_any),
        ("up", "Move Up", partial(move, -1), "Ctrl+Up", "arrow-up", has_any),
        ("down", "Move Down", partial(move, 1), "Ctrl+Down", "arrow-down", has_any),
        ("delete", "Delete", lambda: editor.delete(editor.selected), "Del", "trash", has_any),
    ]
    disable = Action(
        "entry.disable",
        "Disabled",
        lambda: editor.set_disabled(editor.selected, not are_disabled()),
        "Edit",
        shortcut="Ctrl+/",
        enabled=has_any,
        checked=are_disabled,
    )
    values = Action(
        "values.edit",
        "Parameters and Secrets…",
        partial(edit_values, document),
        "Edit",
        icon="symbol-variable",
    )
    return [*_actions("history", "Edit", history), *_actions("entry", "Edit", steps), disable, values]


def record_commands(document: Document, record: Record, gestures: Gestures) -> list[Action]:
    context = document.context
    return [
        Action(
            "record.toggle",
            "Record",
            record.toggle,
            "Page",
            "record",
            "Ctrl+Shift+E",
            "record",
            lambda: record.is_on or context.is_free,
            lambda: record.is_on,
        ),
        Action(
            "record.expect",
            "Add an Expect by Pointing",
            gestures.toggle_aiming,
            "Page",
            None,
            "Ctrl+Shift+X",
            "pass",
            lambda: gestures.is_aiming or (context.has_page and not context.obstacle),
            lambda: gestures.is_aiming,
        ),
    ]


def play_commands(document: Document, player: Player) -> list[Action]:
    context, editor = document.context, document.editor

    def can_play() -> bool:
        return context.is_free and any(not step.disabled for step in editor.sequence.steps)

    def can_play_part() -> bool:
        return context.is_free and any(
            not editor.sequence.steps[position].disabled for position in editor.selected
        )

    def from_here() -> None:
        player.play(range(editor.selected[0], len(editor.sequence.steps)))

    rows: list[_Row] = [
        ("all", "Run the Sequence", player.play, "Ctrl+F5", "run-all", can_play),
        ("one", "Run the Selected Steps", lambda: player.play(editor.selected), None, "play", can_play_part),
        ("from", "Run from Here", from_here, None, "run-below", can_play_part),
        (
            "to",
            "Run to Here",
            lambda: player.play(until=editor.selected[0]),
            None,
            "run-above",
            can_play_part,
        ),
        (
            "rows",
            "Run for Each Row of a CSV File…",
            player.play_rows,
            None,
            "table",
            lambda: can_play() and bool(editor.sequence.parameters),
        ),
    ]
    keep_going = Action(
        "play.keep_going",
        "Go On After a Failed Step",
        player.toggle_keep_going,
        "Debug/Sequence",
        checked=lambda: player.keeps_going,
    )
    return [*_actions("play", "Debug/Sequence", rows), keep_going]


def _actions(family: str, menu: str, rows: list[_Row]) -> list[Action]:
    return [
        Action(f"{family}.{name}", title, run, menu, shortcut=keys, icon=icon, enabled=enabled)
        for name, title, run, keys, icon, enabled in rows
    ]
