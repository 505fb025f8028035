"""The strip under the steps that says how a replay, an import or a clean-up went."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QDialog, QFrame, QPlainTextEdit, QSizePolicy

from webtools_gui.model.text import shorten
from webtools_gui.ui.core import theme
from webtools_gui.ui.sequence.document import OpenSequence, Report
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import STRETCH, button, column, framed, icon_button, label, row, set_tone


class ReportStrip(QFrame):
    def __init__(self, document: OpenSequence) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setAccessibleName("Sequence report")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._document = document
        self._words = label(wrap=True)
        self._buttons = QFrame()
        dismiss = icon_button("Dismiss the report", "close", lambda: document.show_message(Report()))
        self._layout = column(
            row(self._words, column(dismiss, STRETCH), gap=0, grow=self._words), self._buttons
        )
        self._layout.setContentsMargins(theme.GAP, theme.TIGHT, theme.TIGHT, theme.TIGHT)
        self._layout.setSpacing(theme.TIGHT)
        self.setLayout(self._layout)
        self.hide()
        document.reported.connect(self._show)

    def _show(self) -> None:
        report = self._document.report
        offers = dict(report.offers)
        if report.details:
            offers = {"Details": partial(self._show_details, report), **offers}
        buttons = [button(words, partial(self._accept, offer)) for words, offer in offers.items()]
        earlier, self._buttons = self._buttons, framed(row(*buttons, STRETCH, gap=theme.TIGHT))
        self._layout.replaceWidget(earlier, self._buttons)
        earlier.hide()
        earlier.deleteLater()
        self._buttons.setVisible(bool(buttons))
        self._words.setText(shorten(report.summary, 160))
        set_tone(self, report.tone)
        self.setVisible(bool(report.summary))

    def _accept(self, offer: Callable[[], object]) -> None:
        if asyncio.iscoroutine(work := offer()):
            self._document.context.tasks.start(work)

    async def _show_details(self, report: Report) -> None:
        dialog = QDialog(self)
        dialog.setWindowTitle("Sequence")
        dialog.resize(720, 360)
        lines = QPlainTextEdit("\n\n".join(report.details), readOnly=True)
        lines.setAccessibleName("Details")
        offers = [
            button(words, partial(dialog.done, place), primary=True)
            for place, words in enumerate(report.offers, 1)
        ]
        buttons = row(STRETCH, button("Close", dialog.reject), *offers)
        dialog.setLayout(
            column(label(report.summary, "strong", wrap=True), lines, buttons, margin=theme.WIDE, grow=lines)
        )
        if place := await dialogs.answer(dialog):
            self._accept(list(report.offers.values())[place - 1])
