"""The field that says what each record must hold."""

import asyncio
import json
from typing import Any

from PySide6.QtWidgets import QWidget

from webtools_gui.model.errors import WebToolsError
from webtools_gui.records.schema import load_schema, read_schema
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import column, icon_button, label, line_edit, row, show_text


class SchemaField(QWidget):
    """Takes names such as `name, price: number`, or a JSON Schema, and checks them as they are typed."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self.field = line_edit("Record schema", "Any fields, or: name, price: number, or a JSON Schema")
        self.problem = label(tone="error", wrap=True)
        self.problem.hide()
        choose = icon_button("Load a JSON Schema", "folder-opened", lambda: context.tasks.start(self._load()))
        self.setLayout(column(row(self.field, choose, gap=theme.TIGHT), self.problem, gap=theme.TIGHT))
        self.field.textChanged.connect(self._check)

    def value(self) -> dict[str, Any] | None:
        """Return the schema. Raises `WebToolsError` if the text is no schema."""
        return read_schema(self.field.text())

    def _check(self) -> None:
        try:
            self.value()
            show_text(self.problem, "")
        except WebToolsError as error:
            show_text(self.problem, str(error))

    async def _load(self) -> None:
        if path := await dialogs.file_to_open(self, "Load a JSON Schema", "JSON (*.json);;All files (*)"):
            self.field.setText(json.dumps(await asyncio.to_thread(load_schema, path), ensure_ascii=False))
            self.field.setCursorPosition(0)
