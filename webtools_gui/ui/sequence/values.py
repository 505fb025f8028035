"""Asking for the values of parameters and secrets."""

from collections.abc import Iterable

from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from webtools_gui.model.errors import RunError
from webtools_gui.model.placeholders import secret_names
from webtools_gui.redaction.sequences import mask_sequence
from webtools_gui.sequencer.parameters import password_parameters
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.sequence.document import OpenSequence
from webtools_gui.ui.sequence.forms import FormDialog
from webtools_gui.ui.widgets.basics import column, form, label, line_edit

_KEPT = "A secret is kept until the window closes, and is written nowhere."
_NONE = "This sequence has none yet. Select a step with a value, and choose Edit › Make a Parameter."


async def ask_for_secrets(context: WindowContext, values: Iterable[str]) -> bool:
    """Ask for each secret in `values` that has no value. Return False if the person cancels."""
    if not secret_names(text := " ".join(values)):
        return True
    secrets = (await context.workbench.session()).secrets
    fields = {name: _secret_field(name) for name in await secrets.missing(text)}
    if not fields:
        return True

    def read() -> dict[str, str]:
        if empty := [name for name, field in fields.items() if not field.text()]:
            raise RunError(f"{empty[0]} has no value")
        return {name: field.text() for name, field in fields.items()}

    body = column(*_section("Secrets that have no value yet", fields, _KEPT))
    given = await FormDialog(context.shell, "Secrets", "Go on", body, read).ask()
    for name, value in (given or {}).items():
        secrets.add(name, value)
    return given is not None


async def edit_values(document: OpenSequence) -> bool:
    """Show each parameter's default, and take new ones and new secrets. False if that was cancelled."""
    editor = document.editor
    shown = mask_sequence(editor.sequence).defaults
    parameters = {name: line_edit(f"Parameter {name}") for name in editor.sequence.parameters}
    secrets = {
        name: _secret_field(name, "Leave empty to keep it as it is") for name in editor.sequence.secrets
    }
    hidden = password_parameters(editor.sequence)
    for name, field in parameters.items():
        field.setText(shown.get(name, ""))
        if name in hidden:
            field.setEchoMode(QLineEdit.EchoMode.Password)

    def read() -> tuple[dict[str, str], dict[str, str]]:
        return (
            {
                name: field.text()
                for name, field in parameters.items()
                if field.isModified() or name not in shown
            },
            {name: field.text() for name, field in secrets.items() if field.text()},
        )

    sections = _section("Parameters", parameters, "These are saved with the sequence, as its defaults.")
    sections += _section("Secrets", secrets, _KEPT)
    body = column(*sections or [label(_NONE, wrap=True)])
    if not (
        given := await FormDialog(document.context.shell, "Parameters and Secrets", "Apply", body, read).ask()
    ):
        return False
    defaults, new_secrets = given
    if new_secrets or document.context.workbench.view:
        known = (await document.context.workbench.session()).secrets
        for name, value in new_secrets.items():
            known.add(name, value)
        defaults = known.mask_value(defaults)
    editor.set_defaults(editor.sequence.defaults | defaults)
    return True


def _secret_field(name: str, placeholder: str = "") -> QLineEdit:
    field = line_edit(f"Secret {name}", placeholder)
    field.setEchoMode(QLineEdit.EchoMode.Password)
    return field


def _section(title: str, fields: dict[str, QLineEdit], hint: str) -> list[QWidget | QLayout]:
    return [label(title, "strong"), form({**fields}), label(hint, "muted", wrap=True)] if fields else []
