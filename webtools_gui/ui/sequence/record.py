"""The Record and Control switches, and the ways in which the person's operations join the sequence."""

import asyncio
from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from webtools_gui.model.decision import Act, Decision
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.run import Step
from webtools_gui.model.sequence import SequenceStep
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.sequencer.live_input import LiveInput
from webtools_gui.sequencer.recording import LiveRecording
from webtools_gui.ui.page.canvas import Canvas
from webtools_gui.ui.sequence.document import OpenSequence, Report
from webtools_gui.ui.sequence.typing_box import TypingBox
from webtools_gui.ui.sequence.values import ask_for_secrets
from webtools_gui.workbench import Workbench

_HOW = "Recording. Click, type and scroll on the screenshot{}, or use the forms."


class RecordSwitch(QObject):
    """The Record switch. While it is on, each operation of the person's that works is added.

    It also switches Control the Page, since the two share the one recorder that may be in a page.
    """

    switched = Signal()

    def __init__(self, document: OpenSequence, canvas: Canvas) -> None:
        super().__init__(document)
        context = self._context = document.context
        self.typing = TypingBox(context, canvas)
        self.is_on = False
        self.hand: LiveInput | None = None
        """What takes the mouse and the keys to the page, while the person controls it."""
        self._document = document
        self._switching = asyncio.Lock()
        self._recording: LiveRecording | None = None
        self._began_with = context.workbench, context.workbench.options
        self._has_run = False
        self.typing.ended.connect(lambda: self.add())
        context.performer = self._perform_as_person
        context.changed.connect(self._stop_if_superseded)
        context.closing.push_async_callback(self._release_recording)

    def toggle(self) -> None:
        self._context.command(self._arrange(records=not self.is_on, controls=self.hand is not None))

    def toggle_control(self) -> None:
        self._context.command(self._arrange(records=self.is_on, controls=self.hand is None))

    async def stop(self) -> None:
        """Switch both off. What is being typed is recorded first."""
        await self._arrange(records=False, controls=False)

    async def end_typing(self) -> None:
        """Wait until all that the person has done on the page is recorded."""
        if self.hand and (recording := self._recording):
            await self.hand.finish()
            await recording.flush()

    async def read_again(self) -> None:
        if self._recording:
            await self._recording.read_again()

    def add(self, *operations: BrowserOperation) -> None:
        """Run operations on the live page and add those that work, whether or not Record is on."""
        if queued := [*self.typing.take(), *operations]:
            self._document.wanted.emit()
            self._context.command(self._add(queued, self._context.workbench.snapshot))

    async def add_unrun(self, operations: list[BrowserOperation]) -> None:
        """Add operations with the targets that they have on the live page. Their values may be templates."""
        bench, editor = self._context.workbench, self._document.editor
        if bench.view:
            session = await bench.session()
            operations = [await session.prepare(operation) for operation in operations]
        if operations[0].type is not OperationType.NAVIGATE:
            editor.begin_at(bench.snapshot.url)
        editor.insert(*(SequenceStep(operation=operation) for operation in operations))
        self._document.wanted.emit()

    async def _add(self, operations: list[BrowserOperation], seen: Snapshot) -> None:
        if self.hand and not self.is_on:  # Control alone adds nothing.
            records = not self._context.workbench.external_agent  # Record would end it.
            await self._arrange(records=records, controls=records)
        await self._take(self._recording or self._new_recording(), operations, seen)

    async def _arrange(self, *, records: bool, controls: bool) -> None:
        async with self._switching:
            if self.is_on and not records:
                self._document.show_message(Report())
            self.is_on &= records
            await self._end_recording()
            if records or controls:
                await self._begin_recording(records, controls)

    async def _end_recording(self) -> None:
        if not (recording := self._recording):
            return
        typed, hand, bench = self.typing.take(), self.hand, self._began_with[0]
        self._recording = self.hand = bench.before_handing_back = None
        self._announce()
        try:
            if hand:
                await hand.finish()
            await self._take(recording, typed, bench.snapshot)
        finally:
            if hand:
                hand.close()
            await recording.stop()

    async def _begin_recording(self, records: bool, controls: bool) -> None:
        bench = self._context.workbench
        if bench.has_agent:
            await (bench.stop() if records else bench.take_over())
        await bench.leave_ended_run()
        recording = self._recording = self._new_recording(adds=records)
        self._began_with, self._has_run = (bench, bench.options), False
        bench.before_handing_back = self.stop
        if records and not self.is_on:
            self._document.show_message(
                Report(_HOW.format("" if bench.options.headless else " or in the browser"))
            )
            self._document.wanted.emit()
        self.is_on = records
        self._announce()
        await recording.start(watch_browser=controls or None)
        if controls:
            self.hand = LiveInput(await bench.session(), recording, self._warn)
            self._announce()

    def _new_recording(self, *, adds: bool = True) -> LiveRecording:
        return LiveRecording(self._context.workbench, self._document.editor if adds else None, self._warn)

    def _warn(self, words: str) -> None:
        self._context.shell.banner.show_message(words, "warning")

    def _announce(self) -> None:
        self._context.actions.refresh()
        self.switched.emit()

    async def _perform_as_person(self, bench: Workbench, action: BrowserOperation | Decision) -> Step | None:
        operation = action.operation if isinstance(action, Act) else action
        if not isinstance(operation, BrowserOperation):
            return await bench.perform(action)
        if recording := self._recording:
            seen = bench.snapshot
            await self.end_typing()
            return await self._take(recording, [*self.typing.take(), operation], seen)
        return await bench.perform(action) if await self._has_secrets([operation]) else None

    async def _take(
        self, recording: LiveRecording, operations: list[BrowserOperation], seen: Snapshot
    ) -> Step | None:
        await self._context.workbench.leave_ended_run()
        return (
            await recording.perform(*operations, seen=seen) if await self._has_secrets(operations) else None
        )

    async def _has_secrets(self, operations: Iterable[BrowserOperation]) -> bool:
        return await ask_for_secrets(
            self._context, (v for o in operations for v in SequenceStep(operation=o).values)
        )

    def _stop_if_superseded(self) -> None:
        """Stop recording if the run was replaced.

        By an agent, a new run, other options or another workbench.
        """
        bench = self._context.workbench
        run_was_left, self._has_run = self._has_run and bench.view is None, bench.view is not None
        is_elsewhere = (bench, bench.options) != self._began_with
        lost_page = self.hand is not None and self.hand.session is not bench.open_session
        is_overtaken = is_elsewhere or lost_page or (self.is_on and (bench.has_agent or run_was_left))
        if self._recording and is_overtaken and not self._switching.locked():
            self.typing.take()
            self._context.tasks.start(self.stop())

    async def _release_recording(self) -> None:
        recording, self._recording, self.is_on = self._recording, None, False
        if self.hand:
            self.hand.close()
        if recording:
            await recording.stop()
