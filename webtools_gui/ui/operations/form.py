"""The form of one operation, built from its entry in `SPECS`."""

from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QLayout, QLineEdit, QListWidget, QListWidgetItem, QWidget

from webtools_gui.matching.elements import is_same
from webtools_gui.model.operation import SPECS, BrowserOperation, Check, OperationType
from webtools_gui.model.snapshot import Element, Snapshot
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.selection import Selection
from webtools_gui.ui.core.tasks import TaskRunner
from webtools_gui.ui.operations.drafting import BETWEEN_VALUES, Draft, fitting, is_password, parts_of
from webtools_gui.ui.operations.fields import FieldsTable
from webtools_gui.ui.operations.picker import ElementPicker
from webtools_gui.ui.operations.pointer_rows import PointerRows
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import button, column, combo_box, form, line_edit, number_box, row
from webtools_gui.ui.widgets.messages import EmptyState

_CHECKS: dict[str, str] = {
    Check.TEXT: "The page or the element shows the text",
    Check.URL: "The address contains the text",
    Check.ELEMENT: "The element is visible",
    Check.VALUE: "The field holds the value",
    Check.HIDDEN: "The element is absent or hidden",
    Check.NO_TEXT: "The page or the element does not show the text",
    Check.TITLE: "The title contains the text",
    Check.COUNT: "The element's locator has this many matches",
}
_NO_FIELDS = "This page has no fields to fill."


class OperationForm(QWidget):
    """Shows the parts that its kind takes. `timeout` is left for its owner to place."""

    changed = Signal()
    submitted = Signal()

    def __init__(self, selection: Selection, tasks: TaskRunner) -> None:
        super().__init__()
        self.kind = OperationType.NAVIGATE
        self._snapshot = Snapshot()
        self._element: Element | None = None
        self.check = combo_box("Check", _CHECKS)
        self.picker = ElementPicker(selection)
        self.value = line_edit("Value")
        self.option = combo_box("Option")
        self.option.setSizeAdjustPolicy(self.picker.sizeAdjustPolicy())
        self.table = FieldsTable(selection)
        self.timeout = number_box("Timeout", 86_400_000, zero="default", suffix=" ms")
        self._fields = EmptyState(self.table, "edit", _NO_FIELDS)
        self._browse = button("Browse…", lambda: tasks.start(self._choose_file()))
        self._value_row = row(self.value, self._browse, grow=self.value)
        self.options = QListWidget()
        self.options.setAccessibleName("Options")
        self.options.setSelectionMode(QAbstractItemView.SelectionMode.MultiSelection)
        self.options.setFlow(QListWidget.Flow.LeftToRight)
        self.options.setWrapping(True)
        self.options.itemSelectionChanged.connect(self._tick_options)
        self.pointer = PointerRows(self)
        self._element_row = row(self.picker, self.pointer.point, grow=self.picker)
        rows: dict[str, QWidget | QLayout] = {"Check": self.check, "Element": self._element_row}
        rows |= {"Value": self._value_row, "Option": self.option, "Options": self.options}
        self._rows = form(rows | {words: held for words, (_, held) in self.pointer.rows.items()})
        self.picker.activated.connect(self.pointer.point.clear)
        self.setLayout(column(self._rows, self._fields, gap=0, grow=self._fields))
        self.check.currentIndexChanged.connect(lambda: self._offer(keep=True))
        self.picker.changed.connect(self._follow_element)
        self.value.returnPressed.connect(self.submitted)
        for edited in (
            self.value.textChanged,
            self.option.currentIndexChanged,
            self.options.itemSelectionChanged,
            self.pointer.changed,
            self.table.fields.edited,
            self.timeout.valueChanged,
        ):
            edited.connect(self.changed)

    def draft(self) -> Draft:
        items = map(self.options.item, range(self.options.count()))
        several = {"values": [item.text() for item in items if item.isSelected()]}
        return Draft(
            self.kind,
            self.picker.element.index if self.picker.element else None,
            self.option.currentText() if self._offers_options() else self.value.text(),
            dict(self.table.fields.values),
            Check(self.check.currentData()),
            self.timeout.value() or None,
            self.pointer.data() | (several if self._offers_several() else {}),
        )

    def set_kind(self, kind: OperationType) -> None:
        if kind is not self.kind:
            self.value.clear()
            self.pointer.load(None)
        self.kind = kind
        self._offer(keep=False)

    def show_page(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.pointer.show_page(snapshot)
        self.table.fields.show_fields(fitting(snapshot, OperationType.FILL_FORM))
        self._fields.show_hint(None if self.table.fields.rows else _NO_FIELDS)
        self._offer(keep=True)

    def load(self, operation: BrowserOperation) -> None:
        """Fill the form in from an operation on the shown page."""
        self.check.setCurrentIndex(self.check.findData(operation.checks.value))
        self.set_kind(operation.type)
        self.picker.choose(operation.element_index)
        is_list = operation.type is OperationType.UPLOAD and operation.chooses_several
        files = "".join(path + BETWEEN_VALUES for path in operation.files) or BETWEEN_VALUES
        self.value.setText(files if is_list else operation.value or "")
        self.option.setCurrentText(operation.value or "")
        self.pointer.load(operation)
        self._choose_options(operation.values or [operation.value or ""])
        self.table.fields.set_values({f.element_index: f.value for f in operation.fields if f.element_index})
        self.timeout.setValue(operation.timeout_ms or 0)

    def forget_values(self) -> None:
        """Clear the typed values. Once they are sent, hold neither the table's values nor a password."""
        self.table.fields.set_values({})
        if is_password(self._element):
            self.value.clear()

    def _offers_options(self) -> bool:
        return self.kind is OperationType.SELECT and bool(self._element and self._element.options)

    def _offers_several(self) -> bool:
        return self._offers_options() and bool(self._element and self._element.multiple)

    def _choose_options(self, chosen: Iterable[str]) -> None:
        self.options.clearSelection()
        for text in chosen:
            for item in self.options.findItems(text, Qt.MatchFlag.MatchExactly):
                item.setSelected(True)
        self._tick_options()

    def _tick_options(self) -> None:
        """The box only shows the selection, so that a click anywhere on an option counts once."""
        for item in map(self.options.item, range(self.options.count())):
            item.setCheckState(Qt.CheckState.Checked if item.isSelected() else Qt.CheckState.Unchecked)

    def _offer(self, *, keep: bool) -> None:
        check = Check(self.check.currentData())
        is_free = self.kind is not OperationType.EXPECT or check in (Check.TEXT, Check.NO_TEXT)
        takes_element = "element_index" in parts_of(self.kind, check)
        self.picker.offer(
            fitting(self._snapshot, self.kind, check) if takes_element else (),
            optional=is_free and "element_index" in SPECS[self.kind].may_take,
            keep=keep,
        )

    def _follow_element(self) -> None:
        earlier, self._element = self._element, self.picker.element
        if not is_same(earlier, self._element) and is_password(earlier):
            self.value.clear()
        hidden = is_password(self._element) and self.kind is not OperationType.PRESS
        self.value.setEchoMode(QLineEdit.EchoMode.Password if hidden else QLineEdit.EchoMode.Normal)
        self.option.clear()
        self.options.clear()
        if self._element and self._offers_options():
            self.option.addItems(self._element.options)
            self.option.setCurrentText(self._element.value or "")
        if self._element and self._offers_several():
            for text in self._element.options:
                item = QListWidgetItem(text, self.options)
                item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsUserCheckable)
                # Qt's own hint leaves too little room for the style sheet's box.
                item.setSizeHint(QSize(self.fontMetrics().horizontalAdvance(text) + 2 * theme.ROW, theme.ROW))
            self._choose_options(self._element.chosen)
        self._show_parts()
        self.changed.emit()

    def _show_parts(self) -> None:
        parts = parts_of(self.kind, Check(self.check.currentData()))
        self._rows.setRowVisible(self.check, "check" in parts)
        self._rows.setRowVisible(self._element_row, "element_index" in parts)
        self._rows.setRowVisible(self._value_row, "value" in parts and not self._offers_options())
        self._rows.setRowVisible(self.option, self._offers_options() and not self._offers_several())
        self._rows.setRowVisible(self.options, self._offers_several())
        self.pointer.point.setVisible("x" in parts)
        for name, held in self.pointer.rows.values():
            self._rows.setRowVisible(held, name in parts)
        self._browse.setVisible(self.kind is OperationType.UPLOAD)
        self._fields.setVisible("fields" in parts)
        several = (
            f', or several with "{BETWEEN_VALUES}" between them' if self.kind is OperationType.UPLOAD else ""
        )
        self.value.setPlaceholderText(f"The {SPECS[self.kind].value}{several}")

    async def _choose_file(self) -> None:
        if path := await dialogs.file_to_open(self, "File to upload"):
            self.value.setText(str(path))
