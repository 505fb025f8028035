"""A form for any decision: an operation's own form, an address, records, or Stop."""

import json

from pydantic import ValidationError
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from webtools_gui.agent.pending import USER_CHOICE_REASON
from webtools_gui.model.decision import Act, Decision, Extract, Follow, Stop
from webtools_gui.model.operation import OFFERED, OperationType
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import explain
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.selection import Selection
from webtools_gui.ui.operations.drafting import DraftError
from webtools_gui.ui.operations.form import OperationForm
from webtools_gui.ui.widgets.basics import STRETCH, column, combo_box, line_edit, row
from webtools_gui.ui.widgets.code import CodeView

_OTHERS = {"follow": "Follow an address", "extract": "Extract records", "stop": "Stop"}


class DecisionEditor(QWidget):
    """A form for any decision. Its element follows `selection`, so a click on a screenshot picks it."""

    changed = Signal()

    def __init__(self, context: WindowContext, selection: Selection) -> None:
        super().__init__()
        self._selection = selection
        self._loaded: Decision = Stop()
        self.kind = combo_box("Decision", {kind.value: kind.value for kind in OFFERED} | _OTHERS)
        self.form = OperationForm(selection, context.tasks)
        self.form.timeout.setParent(self)
        self.form.timeout.hide()
        self.url = line_edit("Address to follow", "An address, which may be relative")
        self.records = CodeView("Records as JSON", "json", context.theme, editable=True)
        self.records.setPlaceholderText('[{"name": "Birch", "price": "$9"}]')
        self.setLayout(
            column(
                row(self.kind, self.url, STRETCH, grow=self.url), self.form, self.records, grow=self.records
            )
        )
        for edited in (self.form.changed, self.url.textChanged, self.records.textChanged):
            edited.connect(self.changed)
        self.kind.currentIndexChanged.connect(self._follow_kind)
        self._follow_kind()

    def load(self, decision: Decision, page: Snapshot) -> None:
        self._loaded = decision
        self.form.show_page(page)
        self.url.setText(decision.url if isinstance(decision, Follow) else "")
        records = decision.records if isinstance(decision, Extract) else ()
        lines = ",\n".join(f"  {json.dumps(each, ensure_ascii=False, default=str)}" for each in records)
        self.records.setPlainText(f"[\n{lines}\n]" if records else "")
        kind = decision.operation.type.value if isinstance(decision, Act) else decision.kind
        self.kind.removeItem(self.kind.findData(OperationType.UNREPEATABLE.value))
        if self.kind.findData(kind) < 0:  # It is listed only while it is the decision that is edited.
            self.kind.addItem(kind, kind)
        self.kind.setCurrentIndex(self.kind.findData(kind))
        self._selection.select(decision.operation.element_index if isinstance(decision, Act) else None)
        if isinstance(decision, Act):
            self.form.load(decision.operation)

    def contents(self) -> object:
        """Return a key for the form's state.

        Equal for two states of the form that say the same, whether or not they are complete.
        """
        kind = self.kind.currentData()
        typed = {"follow": self.url.text(), "extract": self.records.toPlainText(), "stop": ""}
        return kind, typed[kind] if kind in typed else self.form.draft().data()

    def decision(self) -> Decision:
        """Return the decision in the form. Raises `DraftError` while it is incomplete."""
        try:
            match self.kind.currentData():
                case "follow":
                    return Follow(url=self.url.text().strip(), reason=USER_CHOICE_REASON)
                case "extract":
                    return self._extract()
                case "stop":
                    return Stop(reason=USER_CHOICE_REASON)
        except ValidationError as error:
            raise DraftError(explain(error)) from None
        return Act(operation=self.form.draft().operation(), reason=USER_CHOICE_REASON)

    def _extract(self) -> Extract:
        text = self.records.toPlainText().strip()
        if not text and isinstance(self._loaded, Extract) and self._loaded.recipe:
            return Extract(recipe=self._loaded.recipe, reason=USER_CHOICE_REASON)
        try:
            records = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise DraftError(f"The records must be a JSON list of objects: {error}") from None
        return Extract(records=[records] if isinstance(records, dict) else records, reason=USER_CHOICE_REASON)

    def _follow_kind(self) -> None:
        kind = self.kind.currentData()
        if kind not in _OTHERS:
            self.form.set_kind(OperationType(kind))
        self.form.setVisible(kind not in _OTHERS)
        self.url.setVisible(kind == "follow")
        self.records.setVisible(kind == "extract")
        self.changed.emit()
