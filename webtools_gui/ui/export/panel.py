"""The Export menu and the Script tab."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from webtools_gui.exchange import exporting
from webtools_gui.exchange.exporters import FORMATS, export
from webtools_gui.exchange.reading import naming_file
from webtools_gui.exchange.recording_file import save_recording
from webtools_gui.exchange.sequences import load_numbered_sequence
from webtools_gui.files import write_atomically
from webtools_gui.model.errors import RunError
from webtools_gui.model.sequence import Sequence
from webtools_gui.model.text import shorten
from webtools_gui.runs.site import summary_of
from webtools_gui.ui.core.actions import UserAction
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.runs.sites import site_of
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import STRETCH, bar, button, column, combo_box, menu_button
from webtools_gui.ui.widgets.code import CodeView
from webtools_gui.ui.widgets.lazy import WhenVisible
from webtools_gui.ui.widgets.messages import Banner, EmptyState

_MENU = "File/Export the Shown Run"
SEQUENCE_MENU = "File/Export the Edited Sequence"
_REPORT = "html"
_NO_SCRIPT = "The script that repeats this run grows here, step by step. Open a page to begin."


def install(context: WindowContext) -> None:
    def has_steps() -> bool:
        return len(context.view or ()) > 0

    for name, kind in FORMATS.items():
        run = partial(export_run, context, name)
        context.actions.add(UserAction(f"export.{name}", f"{kind.title}…", run, _MENU, enabled=has_steps))
    add = context.actions.group("recording", _MENU, when=has_steps)
    add("save", "Recording (.webtools)…", partial(export_recording, context), "Ctrl+Shift+S")
    add("site", "Recording with Its Site (.webtools)…", partial(export_with_site, context))
    shortcut = menu_button("Export", "export", context.shell.menu(_MENU))

    def follow_sequence(is_in_front: bool) -> None:
        shortcut.setMenu(context.shell.menu(SEQUENCE_MENU if is_in_front else _MENU))
        what = "sequence, with your edits" if is_in_front else "shown run: the steps that really ran"
        shortcut.setToolTip(f"Export the {what}")

    follow_sequence(False)
    context.shell.dock_area.docks["Sequence"].visibilityChanged.connect(follow_sequence)
    context.shell.add_to_toolbar("export", shortcut)
    context.shell.dock_area.add_tab("Script", ScriptPanel(context))


async def export_run(context: WindowContext, name: str) -> None:
    """Ask where, and write the shown run in the format `name`."""
    if (view := context.view) is None:
        return
    script = None if name == _REPORT else await exporting.export_run(view.reader, view.run.id, name)
    if path := await _ask_where(context, name):  # A long run's report takes a while, so it comes after.
        script = script or await exporting.export_run(view.reader, view.run.id, name)
        await _save_text(context, path, script.text, " ".join(map(str, script.problems)))


async def export_script(context: WindowContext, sequence: Sequence, name: str) -> None:
    """Ask where, and write `sequence` in the format `name`."""
    script, problems = await _script(sequence, name)
    if path := await _ask_where(context, name):
        await _save_text(context, path, script, problems)


async def export_recording(context: WindowContext, *, with_site: bool = False) -> None:
    view = context.view
    if view and (path := await dialogs.file_to_save(context.shell, "Save the recording", "run.webtools")):
        await save_recording(view.reader, view.run.id, path, with_site=with_site)
        context.shell.banner.show_message(f"Saved {path}", "info")


async def export_with_site(context: WindowContext) -> None:
    if not (stored := context.view and await site_of(context, context.view)):
        raise RunError(
            "This run has no responses of its site. "
            "A program's run gets them when it ends, and any other if it takes screenshots"
        )
    question = (
        f"The file will hold {shorten(summary_of(stored.site), 600)}.\n\n"
        "Cookies and tokens are replaced, but the responses may say more than the pages showed."
    )
    if await dialogs.confirm(context.shell, question, "Save"):
        await export_recording(context, with_site=True)


async def _ask_where(context: WindowContext, name: str) -> Path | None:
    offered = f"{'test_' if name == 'pytest' else ''}run{FORMATS[name].suffix}"
    return await dialogs.file_to_save(context.shell, f"Export as {FORMATS[name].title}", offered)


async def _save_text(context: WindowContext, path: Path, text: str, problems: str = "") -> None:
    with naming_file(path, "write"):
        await asyncio.to_thread(write_atomically, path, text.encode())
    context.shell.banner.show_message(f"Saved {path} {problems}", "warning" if problems else "info")


async def _script(sequence: Sequence, name: str) -> tuple[str, str]:
    """The script, and what it cannot repeat."""
    script = await asyncio.to_thread(export, sequence, name)
    return script.text, " ".join(problem.message for problem in script.problems)


class ScriptPanel(QWidget):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._context = context
        self.format = combo_box("Script format", {n: f.title for n, f in FORMATS.items() if n != _REPORT})
        self.code = CodeView("Script", "python", context.theme)
        self.problems = Banner("What the script cannot repeat", closable=False)
        self.body = EmptyState(self.code, "code", _NO_SCRIPT)
        self._buttons = (
            button("Copy", lambda: QGuiApplication.clipboard().setText(self.code.toPlainText())),
            button("Save…", lambda: context.actions[f"export.{self.format.currentData()}"].trigger()),
        )
        controls = bar(self.format, *self._buttons, STRETCH)
        self.setLayout(column(controls, self.problems, self.body, gap=0, grow=self.body))
        lazy = WhenVisible(self, context.tasks, self._write)
        for cause in (self.format.currentIndexChanged, context.run_swapped, context.step_saved):
            cause.connect(lazy.invalidate)
        lazy.invalidate()

    async def _write(self) -> None:
        view, name, script, problems = self._context.view, self.format.currentData(), "", ""
        if view and len(view):
            sequence = await load_numbered_sequence(view.reader, view.run.id)
            try:
                script, problems = await _script(sequence, name)
            except RunError as refusal:
                problems = str(refusal)
        self.body.show_hint(None if script else _NO_SCRIPT)
        self.code.show_code(script, FORMATS[name].lexer, follow=True)
        self.problems.show_message(problems, "warning")
        for each in self._buttons:
            each.setEnabled(bool(script))
