"""The dialogs that change one step, and that turn one of its values into a parameter."""

import re
from functools import partial
from typing import Any

from PySide6.QtWidgets import QComboBox, QLayout, QLineEdit, QWidget

from webtools_gui.model.errors import RunError
from webtools_gui.model.operation import SPECS, BrowserOperation, FormField, Holder, Place, naming
from webtools_gui.model.sequence import SequenceStep
from webtools_gui.model.snapshot import Element
from webtools_gui.model.text import quote, shorten
from webtools_gui.redaction.fields import kind_of_target
from webtools_gui.redaction.sequences import mask_sequence
from webtools_gui.ui.core import theme
from webtools_gui.ui.operations.drafting import BETWEEN_VALUES, fitting, parts_of, read_numbers
from webtools_gui.ui.operations.pointer_rows import NUMBER_LISTS, numbers_text
from webtools_gui.ui.sequence.document import OpenSequence
from webtools_gui.ui.sequence.forms import FormDialog
from webtools_gui.ui.sequence.target import TargetEditor
from webtools_gui.ui.widgets.basics import column, combo_box, form, framed, label, line_edit, number_box

_TEMPLATES = (
    "In a value or in a locator's words, {{name}} is a parameter. In a value, {{secret:NAME}} is a secret."
)


class _ElementRows:
    """The element and the value of an operation, or of one field of a FillForm."""

    def __init__(
        self,
        document: OpenSequence,
        elements: list[Element],
        holder: Holder,
        suffix: str,
        *,
        takes_value: bool,
    ) -> None:
        self.rows: dict[str, QWidget | QLayout] = {}
        self.target: TargetEditor | None = None
        self._recorded = holder.target
        self._element = combo_box(f"Element{suffix}")
        self._element.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._value = line_edit(f"Value{suffix}")
        self._value.setText(holder.value or "")
        self._is_field = isinstance(holder, FormField)
        if holder.target or holder.element_index or (not isinstance(holder, FormField) and holder.point):
            how = "As edited" if holder.target and holder.target.edited else "As recorded"
            self._element.addItem(f"{how}: {_name_of(holder)}")
            for element in elements:
                self._element.addItem(shorten(element.describe(), 120), element.index)
            self.rows[f"Element{suffix}"] = self._element
        if holder.target and holder.target.locators and not holder.target.dialog:
            defaults = document.editor.sequence.defaults
            self.target = TargetEditor(document.context, holder.target, defaults, suffix)
            card = framed(column(self.target, margin=theme.GAP), "card")
            self._element.currentIndexChanged.connect(lambda place: card.setEnabled(place == 0))
            self.rows[f"Element{suffix}"] = column(self._element, card)
        if takes_value:
            self.rows[f"Value{suffix}"] = self._value
        if kind_of_target(holder.target):
            self._value.textEdited.connect(self._hide_password)
        self._shown = self._value.text()

    def changes(self) -> dict[str, Any]:
        changes: dict[str, Any] = {"value": self._value.text()} if self._value.text() != self._shown else {}
        if index := self._element.currentData():
            changes |= {"element_index": index, "target": None} if self._is_field else naming(index)
        elif self.target and (target := self.target.target()) != self._recorded:
            changes["target"] = target
        return changes

    def _hide_password(self, text: str) -> None:
        modes = QLineEdit.EchoMode
        self._value.setEchoMode(modes.Normal if text.startswith("{{") else modes.Password)


async def edit_step(document: OpenSequence, position: int) -> None:
    """Ask for a step's elements, locators, values, timeout and note. A new element is of the live page."""
    context, editor = document.context, document.editor
    step, shown = editor.sequence.steps[position], mask_sequence(editor.sequence).steps[position]
    page, holders = context.workbench.snapshot, []
    note, timeout = (
        line_edit("Note", "Becomes a comment in scripts"),
        number_box("Timeout", 86_400_000, zero="default", suffix=" ms"),
    )
    note.setText(shown.reason)
    options = line_edit("Values", "The options or files, with | between them")
    rows: dict[str, Any] = {}
    numbers: dict[str, QLineEdit] = {}
    if operation := shown.operation:
        elements = fitting(page, operation.type, operation.checks)
        takes_value = "value" in parts_of(operation.type, operation.checks) and not (
            operation.chooses_several or operation.positions
        )
        rows_of = partial(_ElementRows, document, elements)
        holders = [rows_of(operation, "", takes_value=takes_value)]
        holders += [rows_of(f, f" {n}", takes_value=True) for n, f in enumerate(operation.fields, 1)]
        holders += [rows_of(operation.to, " to drop on", takes_value=False)] if operation.to else []
        options.setText(BETWEEN_VALUES.join(operation.values or ()))
        timeout.setValue(operation.timeout_ms or 0)
        rows = {words: field for holder in holders for words, field in holder.rows.items()}
        for name, (words, tip) in NUMBER_LISTS.items():
            if given := getattr(operation, name):
                rows[words] = numbers[name] = line_edit(words, tip)
                numbers[name].setText(numbers_text(given))
        rows |= ({"Values": options} if operation.chooses_several else {}) | {"Timeout": timeout}

    changes: list[dict[str, Any]] = []
    defaults: dict[str, str] = {}

    def read() -> SequenceStep:
        changes[:] = [each.changes() for each in holders]
        defaults.clear()
        for holder, change in zip(holders, changes, strict=True):
            defaults.update(holder.target.new_defaults() if holder.target and change.get("target") else {})
        if options.isModified():
            changes[0]["values"] = [each.strip() for each in options.text().split("|") if each.strip()]
        for name, edit in numbers.items():
            changes[0][name] = read_numbers(edit.text())
        edited = step.operation and _edited(step.operation, changes, timeout.value())
        return step.model_copy(update={"operation": edited, "reason": note.text()})

    summary = SPECS[operation.type].summary if operation else step.describe()
    hint = (
        [label(_TEMPLATES, "muted", wrap=True)] if step.values or any(each.target for each in holders) else []
    )
    body = column(label(summary, "strong", wrap=True), form(rows | {"Note": note}), *hint)
    if not (new := await FormDialog(context.shell, f"Step {position + 1}", "Apply", body, read).ask()):
        return
    if context.workbench.view:
        session = await context.workbench.session()
        if new.operation and any(each.get("element_index") for each in changes):
            if context.workbench.snapshot is not page:
                raise RunError("The page changed while the step was being edited. Choose its element again.")
            new = new.model_copy(update={"operation": await session.prepare(new.operation)})
        new = session.secrets.mask_value(new)
    editor.edit(position, new, defaults)


async def make_parameter(document: OpenSequence, position: int) -> None:
    """Ask which of a step's values becomes `{{name}}`, and for the name."""
    step = mask_sequence(document.editor.sequence).steps[position]
    operation = step.operation
    parts: list[Holder] = [operation, *operation.fields] if operation else []
    holders = [each for each in parts if each.value is not None]
    which, name = combo_box("Value"), line_edit("Name", "Such as: email")
    which.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    which.currentIndexChanged.connect(lambda place: name.setText(_suggestion(holders[place])))
    which.addItems([quote(shorten(each.value or "", 80)) for each in holders])

    def read() -> None:
        document.editor.make_parameter(position, name.text().strip(), which.currentIndex())

    hint = label(
        "The value stays as its default. A run or a row of a CSV file can give another.", "muted", wrap=True
    )
    dialog = FormDialog(
        document.context.shell,
        "Make a Parameter",
        "Make parameter",
        column(form({"Value": which, "Name": name}), hint),
        read,
    )
    name.setFocus()
    name.selectAll()
    await dialog.ask()


def _edited(operation: BrowserOperation, changes: list[dict[str, Any]], timeout_ms: int) -> BrowserOperation:
    own, *others = changes
    operation = operation.by_target() if any("target" in each for each in changes) else operation
    if operation.to:
        own = own | {"to": Place(**dict(operation.to) | others.pop())}
    fields = [
        FormField(**dict(field) | change) for field, change in zip(operation.fields, others, strict=True)
    ]
    return BrowserOperation(**dict(operation) | own | {"fields": fields, "timeout_ms": timeout_ms or None})


def _name_of(holder: Holder) -> str:
    if not isinstance(holder, FormField) and holder.point and not holder.has_element:
        return "the point ({:g}, {:g})".format(*holder.point)
    return holder.target.describe() if holder.target else f"element {holder.element_index}"


def _suggestion(holder: Holder) -> str:
    mark = holder.target and holder.target.fingerprint
    words = re.findall(r"[^\W\d_]+", (mark and (mark.text or mark.placeholder or mark.name)) or "value")
    return "_".join(words[:3]).lower()
