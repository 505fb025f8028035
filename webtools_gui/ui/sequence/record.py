"""The Record switch, and the ways in which the person's operations join the sequence."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from webtools_gui.model.decision import Act, Decision
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.run import Step
from webtools_gui.model.sequence import SequenceStep
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.sequencer.recording import LiveRecording
from webtools_gui.ui.page.canvas import Canvas
from webtools_gui.ui.sequence.document import OpenSequence, Report
from webtools_gui.ui.sequence.typing_box import TypingBox
from webtools_gui.ui.sequence.values import ask_for_secrets
from webtools_gui.workbench import Workbench

_HOW = "Recording. Click, type and scroll on the screenshot{}, or use the forms."


class RecordSwitch(QObject):
    """While it is on, each operation of the person's that works is added."""

    switched = Signal()

    def __init__(self, document: OpenSequence, canvas: Canvas) -> None:
        super().__init__(document)
        context = self._context = document.context
        self.typing = TypingBox(context, canvas)
        self._document = document
        self._recording: LiveRecording | None = None
        self._began_with = context.workbench, context.workbench.options
        self._has_run = False
        self.typing.ended.connect(lambda: self.add())
        context.performer = self._perform_as_person
        context.changed.connect(self._stop_if_overtaken)
        context.closing.push_async_callback(self._let_go)

    @property
    def is_on(self) -> bool:
        return self._recording is not None

    def toggle(self) -> None:
        self._context.command(self.stop() if self.is_on else self._start())

    async def stop(self) -> None:
        """What is being typed is recorded first."""
        if not (recording := self._recording):
            return
        typed = self.typing.take()
        self._switch(None, Report())
        try:
            await self._take(recording, typed, self._context.workbench.snapshot)
        finally:
            await recording.stop()

    def add(self, *operations: BrowserOperation) -> None:
        """Run operations on the live page and add those that work, whether or not Record is on."""
        if queued := [*self.typing.take(), *operations]:
            recording = self._recording or self._new_recording()
            self._document.wanted.emit()
            self._context.command(self._take(recording, queued, self._context.workbench.snapshot))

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

    async def _start(self) -> None:
        bench = self._context.workbench
        if bench.has_agent:
            await bench.stop()
        await bench.leave_ended_run()
        recording = self._new_recording()
        self._began_with, self._has_run = (bench, bench.options), False
        self._switch(recording, Report(_HOW.format("" if bench.options.headless else " or in the browser")))
        self._document.wanted.emit()
        await recording.start()

    def _new_recording(self) -> LiveRecording:
        def warn(words: str) -> None:
            self._context.shell.banner.say(words, "warning")

        return LiveRecording(self._context.workbench, self._document.editor, warn)

    def _switch(self, recording: LiveRecording | None, report: Report) -> None:
        self._recording = recording
        self._document.say(report)
        self._context.actions.refresh()
        self.switched.emit()

    async def _perform_as_person(self, bench: Workbench, action: BrowserOperation | Decision) -> Step | None:
        operation = action.operation if isinstance(action, Act) else action
        if not isinstance(operation, BrowserOperation):
            return await bench.perform(action)
        if self._recording:
            return await self._take(self._recording, [*self.typing.take(), operation], bench.snapshot)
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

    def _stop_if_overtaken(self) -> None:
        """By an agent, a new run, other options or another workbench."""
        bench = self._context.workbench
        run_was_left, self._has_run = self._has_run and bench.view is None, bench.view is not None
        if self.is_on and (bench.has_agent or run_was_left or (bench, bench.options) != self._began_with):
            self.typing.take()
            self._context.tasks.start(self.stop())

    async def _let_go(self) -> None:
        recording, self._recording = self._recording, None
        if recording:
            await recording.stop()
