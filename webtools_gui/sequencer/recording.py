"""Record: what the person does, on the screenshot or in a visible browser, runs and joins the sequence."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext

from webtools_gui.browser.recorder import Gesture, Recorder
from webtools_gui.exchange.sequences import sequence_step_of
from webtools_gui.matching.elements import LostElementError, carry_over, follow
from webtools_gui.model.errors import RunError, WebToolsError
from webtools_gui.model.operation import BrowserOperation, OperationType, Point
from webtools_gui.model.run import Step
from webtools_gui.model.snapshot import Element, Snapshot
from webtools_gui.sequencer.editor import SequenceEditor
from webtools_gui.workbench import Workbench

_NOT_RECORDED = {
    OperationType.UPLOAD: "A browser does not tell a file's path: add an Upload by hand.",
}


class LiveRecording:
    """Records the user's actions.

    Each action is a step of the live run, and those that work are added to the editor, if there is one.

    Between `start` and `stop`, every operation must go through `perform`: stop before an agent or a replay.
    """

    def __init__(self, bench: Workbench, editor: SequenceEditor | None, tell: Callable[[str], None]) -> None:
        """`tell` gets what the person should know of an action in the browser that was not recorded."""
        self._bench = bench
        self._editor = editor
        self._tell = tell
        self._recorder: Recorder | None = None
        self._gestures: asyncio.Queue[Gesture] = asyncio.Queue()
        self._worker: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()
        self._calls = asyncio.Lock()

    async def start(self, *, watch_browser: bool | None = None) -> None:
        """Begin, on the live page. By default the browser is watched if it is visible."""
        if not self._bench.options.headless if watch_browser is None else watch_browser:
            async with self._calls:
                self._recorder = Recorder(await self._bench.session(), self._gestures.put_nowait)
                self._worker = asyncio.create_task(self._follow(self._recorder))
                await self._recorder.start()

    async def stop(self) -> None:
        """Finish what is being typed and what is still queued."""
        try:
            await self.perform()
        finally:
            if self._worker:
                self._worker.cancel()
            if recorder := self._recorder:
                self._recorder = None
                await recorder.stop()

    async def perform(self, *operations: BrowserOperation, seen: Snapshot | None = None) -> Step | None:
        """Run operations up to the first that fails, and return the last step. Calls take turns.

        Their indexes are those of `seen`, by default the live page. Each follows its element if what ran
        before it has changed the page, and raises `RunError` if that is gone.
        """
        seen, step = seen or self._bench.snapshot, None
        async with self._calls:
            await self.flush()
            for operation in operations:
                step = await self._run(_renumbered(operation, seen, self._bench.snapshot))
                if not (step and step.outcome and step.outcome.ok):
                    break
        return step

    async def flush(self) -> None:
        """Wait for what the person did in the browser, and end their typing there."""
        if self._recorder:
            await self._recorder.end_typing()
            await self._gestures.join()
            async with self._turn:  # The page may still be being read.
                pass

    async def catch_up(self) -> None:
        """Wait for the steps of what the person has done, but let their typing go on."""
        if self._recorder:
            await self._recorder.end_clicking()
            await self._gestures.join()

    def between_steps(self) -> AbstractAsyncContextManager[None]:
        """Input that is sent inside this block is the person's, and is not mixed with the session's own."""
        return self._turn

    async def read_again(self) -> None:
        async with self._turn:
            await self._bench.refresh()

    async def is_text_at(self, point: Point) -> bool:
        """Return whether a field for text lies there, once the page has had all that came before."""
        await self.catch_up()
        await self.read_again()
        element = await (await self._bench.session()).element_at(*point)
        return bool(element and element.takes_text and not element.is_surface)

    async def record_manual_step(
        self, beginning: BrowserOperation, finish: Callable[[BrowserOperation], Awaitable[BrowserOperation]]
    ) -> None:
        """As `Workbench.record_manual_step`, with the person's input let through to the page."""
        await self.flush()
        async with self._turn, self._recorder.acting() if self._recorder else nullcontext():
            self._keep(await self._bench.record_manual_step(beginning, finish))

    async def _run(self, operation: BrowserOperation) -> Step | None:
        async with self._turn, self._recorder.acting() if self._recorder else nullcontext():
            return self._keep(await self._bench.perform(operation))

    def _keep(self, step: Step | None) -> Step | None:
        if self._editor and step and step.outcome and step.outcome.ok and (entry := sequence_step_of(step)):
            if step.before and not (entry.operation and entry.operation.type is OperationType.NAVIGATE):
                self._editor.begin_at(step.before.url)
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
            await recorder.reopen_menus(gesture)
            await self._bench.refresh()
        operation = await recorder.operation_for(gesture)
        if operation is None:
            self._tell(_NOT_RECORDED.get(gesture.type, "Its element went away before it could be recorded."))
        elif gesture.happened:
            self._keep(await self._bench.perform(operation, happened=True))
        else:
            async with recorder.acting(gesture):
                self._keep(await self._bench.perform(operation))


def same_element(element: Element, seen: Snapshot, live: Snapshot) -> Element | None:
    """The element of `live` that is `element` of `seen`, unless it is gone or in doubt."""
    return live.element(follow(element.index, seen, live))


def _renumbered(operation: BrowserOperation, seen: Snapshot, live: Snapshot) -> BrowserOperation:
    try:
        return carry_over(operation, seen, live)
    except LostElementError as lost:
        raise RunError(f"{operation.type} was not recorded: {lost} is no longer on the page") from None
