"""Replaying the open sequence, and saying how that went."""

import asyncio
from collections.abc import Iterable, Mapping
from collections.abc import Sequence as Rows
from functools import partial

from PySide6.QtCore import QObject

from webtools_gui.sequencer.parameters import defaults_in_use, read_rows
from webtools_gui.sequencer.playback import Playback
from webtools_gui.ui.core.formatting import counted
from webtools_gui.ui.sequence.document import OpenSequence, Report
from webtools_gui.ui.sequence.files import save
from webtools_gui.ui.sequence.record import RecordSwitch
from webtools_gui.ui.sequence.values import ask_for_secrets, edit_values
from webtools_gui.ui.widgets import dialogs


class Player(QObject):
    """Starts a playback. From then on it is a run like any other, which Run, Step and Stop drive."""

    def __init__(self, document: OpenSequence, record: RecordSwitch) -> None:
        super().__init__(document)
        self.keeps_going = False
        self._document = document
        self._record = record
        self._unreported: Playback | None = None
        document.context.changed.connect(self._follow)
        document.context.actions["agent.stop"].triggered.connect(self._stop)

    def toggle_keep_going(self) -> None:
        self.keeps_going = not self.keeps_going

    def play(self, positions: Iterable[int] | None = None, *, until: int | None = None) -> None:
        """Play the sequence. All of it in a blank session, or some positions on the live page."""
        if positions is None:
            self._document.context.show_own_session()
        self._document.context.command(self._play(positions, ({},), until))

    async def play_rows(self) -> None:
        context, sequence = self._document.context, self._document.editor.sequence
        kinds = "CSV files (*.csv *.tsv *.txt);;All files (*)"
        if path := await dialogs.file_to_open(context.shell, "Run for each row", kinds):
            rows = await asyncio.to_thread(read_rows, path, sequence.parameters)
            context.show_own_session()
            context.command(self._play(None, rows, None))
            context.shell.banner.show_message(defaults_in_use(rows[0], sequence.parameters), "warning")

    async def _play(
        self, positions: Iterable[int] | None, rows: Rows[Mapping[str, str]], until: int | None
    ) -> None:
        document, editor = self._document, self._document.editor
        await self._record.stop()
        document.wanted.emit()
        playback = partial(
            Playback, document.context.workbench, positions=positions, rows=rows, keep_going=self.keeps_going
        )
        if playback(editor.sequence).unset_parameters and not await edit_values(document):
            return
        chosen = playback(editor.sequence)
        if await ask_for_secrets(document.context, chosen.values):
            document.show_message(Report())
            document.playback = self._unreported = chosen
            await self._resume_playback(chosen, until)

    async def _resume_playback(self, playback: Playback, until: int | None = None) -> None:
        try:
            await playback.play(until=until)
        except BaseException:
            if playback.position is None:
                self._unreported = None
            raise

    def _stop(self) -> None:
        if self._unreported and self._unreported.bench is self._document.context.workbench:
            self._unreported.stop()

    def _follow(self) -> None:
        context, playback = self._document.context, self._unreported
        if not (playback and playback.replays and playback.bench is context.workbench):
            return
        if playback is not self._document.playback:
            self._unreported = None
        elif not context.is_free or playback.position is not None:
            if len(playback.rows) > 1:
                self._document.show_message(
                    Report(f"Row {len(playback.replays):,} of {len(playback.rows):,}")
                )
        elif playback.has_next_row:
            context.command(self._resume_playback(playback))
        else:
            self._unreported = None
            self._document.show_message(self._report_on(playback))

    def _report_on(self, playback: Playback) -> Report:
        last, failures, healings = playback.replays[-1], playback.failures, playback.healings
        if len(playback.rows) > 1:
            passed = sum(replay.succeeded for replay in playback.replays)
            summary = f"{passed:,} of {counted(len(playback.rows), 'row')} passed."
            if left := len(playback.rows) - len(playback.replays):  # Or they would seem to have failed.
                summary += f" {counted(left, 'row')} did not run."
        elif failures:
            summary = (
                f"Step {playback.number_of(min(last.failures))} failed."
                if len(failures) == 1
                else f"{len(failures)} steps failed."
            )
        elif last.position is None:
            summary = f"{counted(len(last.played), 'step')} passed."
        else:
            summary = f"Stopped before step {playback.number_of(last.position)}."
        if healings:
            summary += f" The page has changed: {counted(len(healings), 'step')} healed."
        offers = {"Save healed": partial(self._save_healed, playback)} if healings else {}
        tone = "error" if failures else "warning" if healings else "info"
        return Report(summary, tone, (*failures, *healings), offers)

    async def _save_healed(self, playback: Playback) -> None:
        document = self._document
        document.editor.change(playback.healed(document.editor.sequence))
        saved = await save(document)
        document.show_message(
            Report(
                f"The new targets are in {document.name if saved else 'the sequence, which is not saved'}."
            )
        )
