"""Shrinking the open sequence to the steps that it takes for the page to show a text."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QDialog

from webtools_gui.model.sequence import Sequence
from webtools_gui.runs.site import StoredSite
from webtools_gui.sequencer.shrinking import shrink
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.formatting import counted
from webtools_gui.ui.runs.sites import offline_choice, site_of
from webtools_gui.ui.sequence.document import OpenSequence, Report
from webtools_gui.ui.sequence.values import ask_for_secrets
from webtools_gui.ui.widgets import dialogs
from webtools_gui.ui.widgets.basics import STRETCH, button, column, form, label, line_edit, row


class ShrinkDialog(QDialog):
    def __init__(self, document: OpenSequence) -> None:
        super().__init__(document.context.shell)
        self.setWindowTitle("Shrink the Sequence")
        self.setMinimumWidth(480)
        self.text = line_edit("The page still shows", "Such as an error's words")
        self.resend = QCheckBox("Let the trials send data, as often as it takes")
        self.offline = offline_choice()
        self.offline.toggled.connect(self.resend.setDisabled)
        about = label(
            "Replays parts of the sequence in other sessions, to find the fewest steps that lead "
            "to this text.",
            wrap=True,
        )
        start = button("Shrink", self.accept, primary=True)
        start.setEnabled(False)
        self.text.textChanged.connect(lambda text: start.setEnabled(bool(text.strip())))
        commands = row(STRETCH, button("Cancel", self.reject), start)
        self.setLayout(
            column(
                about,
                form({"The page still shows": self.text}),
                self.resend,
                self.offline,
                commands,
                margin=theme.WIDE,
                gap=theme.WIDE,
            )
        )


async def ask_and_shrink(document: OpenSequence) -> None:
    context, sequence = document.context, document.editor.sequence
    site = await site_of(context, context.view) if context.view else None
    (dialog := ShrinkDialog(document)).offline.setVisible(site is not None)
    dialog.offline.setChecked(bool(site and context.view and context.view.run.offline))
    if not await dialogs.answer(dialog):
        return
    text, resend = dialog.text.text(), dialog.resend.isChecked()
    offline = await site.held() if site and dialog.offline.isChecked() else None
    if offline or await ask_for_secrets(context, (value for step in sequence.steps for value in step.values)):
        document.wanted.emit()
        context.tasks.start(_shrink(document, sequence, text, resend, offline), key=shrink)


async def _shrink(
    document: OpenSequence, sequence: Sequence, text: str, resend: bool, offline: StoredSite | None
) -> None:
    cancel = {"Cancel": partial(document.context.tasks.cancel, shrink)}

    def show_trial(trials: int, steps: int) -> None:
        document.show_message(
            Report(f"Shrinking: {counted(steps, 'step')} after {counted(trials, 'trial')}…", offers=cancel)
        )

    def use() -> None:
        document.editor.change(result.sequence)
        document.show_message(Report("Shrunk. Undo brings the steps back."))

    show_trial(0, len(sequence.steps))
    report = Report()
    try:
        result = await shrink(
            document.context.own_workbench,
            sequence,
            text,
            resend=resend,
            offline=offline,
            on_trial=show_trial,
        )
        kept = tuple(
            f"{number}. {step.describe()}"
            for number, step in zip(result.kept, result.sequence.steps, strict=True)
        )
        report = Report(
            f"It takes {len(kept)} of {counted(len(sequence.steps), 'step')}.", "info", kept, {"Use it": use}
        )
    finally:
        document.show_message(report)
