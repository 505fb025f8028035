"""The dialog for the session's options."""

from pathlib import Path

from pydantic import ValidationError
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QPlainTextEdit, QWidget

from webtools_gui.model.access import read_credentials, read_headers
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.text import explain
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.page.content import FORMAT_NAMES
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import (
    STRETCH,
    button,
    column,
    combo_box,
    form,
    label,
    line_edit,
    number_box,
    row,
)
from webtools_gui.ui.widgets.messages import Banner

SETTING = "options"
DEFAULTS = BrowserSessionOptions(
    max_operations=None, max_duration=None, include_screenshot=True, viewport=(1280, 800)
)
_WIDEST = 7680


def install(context: WindowContext) -> None:
    workbench = context.own_workbench

    async def apply(options: BrowserSessionOptions) -> None:
        await workbench.set_options(options)
        context.settings.save(SETTING, options)

    async def edit() -> None:
        dialog = OptionsDialog(workbench.options, context.shell)
        if await dialogs.answer(dialog) and (options := dialog.options()) != workbench.options:
            context.show_own_session()
            context.command(apply(options))

    add = context.actions.group("options", "File", when=lambda: context.is_own_session_free)
    add("edit", "Session Options…", edit, "Ctrl+,", "settings-gear")


class OptionsDialog(QDialog):
    def __init__(self, options: BrowserSessionOptions, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Session Options")
        self.setMinimumWidth(580)
        self._given = options
        self._width = number_box("Viewport width", _WIDEST, suffix=" px")
        self._height = number_box("Viewport height", _WIDEST, suffix=" px")
        self._operations = number_box("Most operations", 10**9, zero="No limit")
        self._duration = number_box("Longest session", 10**9, zero="No limit", suffix=" s")
        self._timeout = number_box("Operation timeout", 86_400_000, suffix=" ms")
        self._format = combo_box("Default format", FORMAT_NAMES)
        self._hosts = line_edit("Allowed hosts", "Any, or such as: example.com, *.example.com")
        self._state = line_edit("Storage state file", "None: logins end with the session")
        self._uploads = line_edit("Upload folder", "Any folder")
        self._downloads = line_edit("Download folder", "None: downloads end with the session")
        self._credentials = _lines_edit("HTTP credentials", "https://staging.example.com=user:password")
        self._headers = _lines_edit("Extra headers", "https://staging.example.com=X-Api-Key: value")
        self._screenshots = QCheckBox("Take a screenshot at each step")
        self._visible = QCheckBox("Show the browser's own window")
        self.problem = Banner("Problem", closable=False)
        buttons = row(
            STRETCH, button("Cancel", self.reject), button("OK", self._accept_if_valid, primary=True)
        )
        numbers = (self._operations, self._duration, self._timeout)
        others = (self._format, self._hosts, self._state, self._uploads, self._downloads)
        rows = form(
            {"Viewport": row(self._width, label("×"), self._height, STRETCH)}
            | {
                field.accessibleName(): field
                for field in (*numbers, *others, self._credentials, self._headers)
            }
        )
        for box in (self._screenshots, self._visible):
            rows.addRow("", box)
        note = label(
            "A change starts a new session. The run keeps its page and its cookies. A password or a header's "
            "value becomes a secret, which lasts until the window closes.",
            "muted",
            wrap=True,
        )
        self.setLayout(column(rows, note, self.problem, buttons, margin=theme.WIDE, gap=theme.WIDE))
        self._show(options)

    def options(self) -> BrowserSessionOptions:
        changes = {
            "viewport": (self._width.value(), self._height.value()),
            "max_operations": self._operations.value() or None,
            "max_duration": self._duration.value() or None,
            "timeout_ms": self._timeout.value(),
            "default_format": self._format.currentData(),
            "allowed_hosts": tuple(self._hosts.text().replace(",", " ").split()) or None,
            "storage_state_path": _path(self._state),
            "upload_folder": _path(self._uploads),
            "download_folder": _path(self._downloads),
            "http_credentials": read_credentials(self._credentials.toPlainText().splitlines()),
            "extra_headers": read_headers(self._headers.toPlainText().splitlines()),
            "include_screenshot": self._screenshots.isChecked(),
            "headless": not self._visible.isChecked(),
        }
        return BrowserSessionOptions.model_validate(dict(self._given) | changes)

    def _show(self, options: BrowserSessionOptions) -> None:
        self._width.setValue(options.viewport[0])
        self._height.setValue(options.viewport[1])
        self._operations.setValue(options.max_operations or 0)
        self._duration.setValue(round(options.max_duration or 0))
        self._timeout.setValue(options.timeout_ms)
        self._format.setCurrentIndex(self._format.findData(options.default_format.value))
        self._hosts.setText(", ".join(options.allowed_hosts or ()))
        self._state.setText(str(options.storage_state_path or ""))
        self._uploads.setText(str(options.upload_folder or ""))
        self._downloads.setText(str(options.download_folder or ""))
        self._credentials.setPlainText("\n".join(map("=".join, options.http_credentials.items())))
        self._headers.setPlainText(
            "\n".join(
                f"{origin}={name}: {value}"
                for origin, headers in options.extra_headers.items()
                for name, value in headers.items()
            )
        )
        self._screenshots.setChecked(options.include_screenshot)
        self._visible.setChecked(not options.headless)

    def _accept_if_valid(self) -> None:
        try:
            self.problem.show_message(_problem_with_paths(self.options()))
        except ValidationError as error:
            self.problem.show_message(explain(error))
        except ValueError as error:
            self.problem.show_message(str(error))
        if not self.problem.text:
            self.accept()


def _lines_edit(name: str, example: str) -> QPlainTextEdit:
    field = QPlainTextEdit()
    field.setAccessibleName(name)
    field.setPlaceholderText(f"One to a line, such as\n{example}")
    field.setProperty("tone", "field")
    field.setTabChangesFocus(True)
    return field


def _path(field: QLineEdit) -> Path | None:
    return Path(text).expanduser().absolute() if (text := field.text().strip()) else None


def _problem_with_paths(options: BrowserSessionOptions) -> str:
    state = options.storage_state_path
    if state and state.is_dir():
        return f"The storage state is a file, but {state} is a folder."
    folders = (state and state.parent, options.upload_folder, options.download_folder)
    return next((f"There is no folder {folder}." for folder in folders if folder and not folder.is_dir()), "")
