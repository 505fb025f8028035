"""Record: what the person does, on the screenshot or in a visible browser, runs and joins the sequence."""

import asyncio
from collections.abc import Callable
from contextlib import nullcontext

from webtools_gui.browser.recorder import Gesture, Recorder
from webtools_gui.exchange.sequences import sequence_step_of
from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.run import Step
from webtools_gui.model.sequence import SequenceStep
from webtools_gui.model.snapshot import Element
from webtools_gui.sequencer.editor import SequenceEditor
from webtools_gui.workbench import Workbench

_NOT_RECORDED = {
    OperationType.UPLOAD: "A browser does not tell a file's path: add an Upload by hand.",
    OperationType.CLICK: "That click was on no element of the snapshot, so it was not recorded.",
}


class LiveRecording:
    """Each action is a step of the live run, and those that work are added to the editor.

    Between `start` and `stop`, every operation must go through `perform`: stop before an agent or a replay.
    """

    def __init__(self, bench: Workbench, editor: SequenceEditor, tell: Callable[[str], None]) -> None:
        """`tell` gets what the person should know of an action in the browser that was not recorded."""
        self.field: Element | None = None
        """The field that was clicked on the screenshot."""
        self.typed: str | None = None
        """What was typed for it and is not yet in the page. It replaces the field's text."""
        self._bench = bench
        self._editor = editor
        self._tell = tell
        self._recorder: Recorder | None = None
        self._gestures: asyncio.Queue[Gesture] = asyncio.Queue()
        self._worker: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()

    async def start(self, *, watch_browser: bool | None = None) -> None:
        """Begin, on the live page. By default the browser is watched if it is visible."""
        url = self._bench.snapshot.url
        if not self._editor.sequence.steps and url != "about:blank":
            self._editor.insert(
                SequenceStep.literal(BrowserOperation(type=OperationType.NAVIGATE, value=url))
            )
        if not self._bench.options.headless if watch_browser is None else watch_browser:
            self._recorder = Recorder(await self._bench.session(), self._gestures.put_nowait)
            await self._recorder.start()
            self._worker = asyncio.create_task(self._follow(self._recorder))

    async def stop(self) -> None:
        """Finish what is being typed and what is still queued."""
        try:
            await self.flush()
        finally:
            if self._worker:
                self._worker.cancel()
            if recorder := self._recorder:
                self._recorder = None
                await recorder.stop()

    async def perform(self, operation: BrowserOperation) -> Step | None:
        """Run an operation from a form, the address bar or the wheel. Its indexes are the live page's."""
        if self.typed is not None or self._recorder:
            # A Fill renumbers the elements, so the operation has to go by its targets.
            before = self._bench.snapshot
            prepared = await (await self._bench.session()).prepare(operation)
            await self.flush()
            operation = operation if self._bench.snapshot is before else prepared.by_target()
        self.field = None
        return await self._run(operation)

    async def click(self, x: float, y: float) -> Step | None:
        """A click on the screenshot, in the page's pixels. One on a text field only takes the keyboard."""
        await self.flush()
        element = await (await self._bench.session()).element_at(x, y)
        self.field = element if element and element.takes_text and not element.read_only else None
        if element is None or self.field:
            return None
        return await self._run(BrowserOperation(type=OperationType.CLICK, element_index=element.index))

    def type(self, text: str) -> None:
        """Keystrokes for `field`. They become one Fill when something else is done."""
        if self.field:
            self.typed = (self.typed or "") + text

    def backspace(self) -> None:
        if self.field:
            self.typed = (self.typed or "")[:-1]

    async def press(self, key: str) -> Step | None:
        """A key that is not text, such as Enter, for `field` or else for whatever has the focus."""
        if key == "Tab" and (field := self.field):
            await self.flush()
            later = self._bench.snapshot.elements[field.index :]
            self.field = next((each for each in later if each.takes_text and not each.read_only), None)
            return None
        index = self.field.index if self.field else None
        return await self.perform(BrowserOperation(type=OperationType.PRESS, element_index=index, value=key))

    async def flush(self) -> None:
        """Put what was typed into the page, and wait for what the person did in the browser."""
        typed, self.typed = self.typed, None
        if self.field and typed is not None:
            await self._run(
                BrowserOperation(type=OperationType.FILL, element_index=self.field.index, value=typed)
            )
        if self._recorder:
            await self._recorder.end_typing()
            await self._gestures.join()

    async def _run(self, operation: BrowserOperation) -> Step | None:
        async with self._turn, self._recorder.acting() if self._recorder else nullcontext():
            return self._keep(await self._bench.perform(operation))

    def _keep(self, step: Step | None) -> Step | None:
        if step and step.outcome and step.outcome.ok and (entry := sequence_step_of(step)):
            self._editor.record(entry)
        return step

    async def _follow(self, recorder: Recorder) -> None:
        while True:
            gesture = await self._gestures.get()
            try:
                async with self._turn:
                    await self._take(recorder, gesture)
            except (WebToolsError, ValueError) as error:
                self._tell(f"{gesture.type} was not recorded: {error}")
            finally:
                self._gestures.task_done()

    async def _take(self, recorder: Recorder, gesture: Gesture) -> None:
        if gesture.mark:
            await self._bench.refresh()
        operation = await recorder.operation_for(gesture)
        if operation is None:
            await recorder.release(gesture)
            self._tell(_NOT_RECORDED.get(gesture.type, "A field went away before it could be recorded."))
        elif gesture.happened:
            self._keep(await self._bench.perform(operation, happened=True))
        else:
            async with recorder.acting(gesture):
                self._keep(await self._bench.perform(operation))
