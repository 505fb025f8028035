"""What every feature of the window is handed."""

from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from webtools_gui.agent.events import Event, Noticed, PageObserved, RunOpened, Status, StepSaved
from webtools_gui.agent.pending import PendingDecision
from webtools_gui.model.decision import Decision
from webtools_gui.model.operation import BrowserOperation
from webtools_gui.model.run import Step, StepStatus
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.runs.view import RunView
from webtools_gui.ui.core.actions import ActionTable
from webtools_gui.ui.core.selection import Selection
from webtools_gui.ui.core.tasks import TaskRunner
from webtools_gui.ui.shell.shell import Shell
from webtools_gui.workbench import Workbench

_Part = TypeVar("_Part", bound=QObject)
_Performer = Callable[[Workbench, BrowserOperation | Decision], Awaitable[Step | None]]


class WindowContext(QObject):
    """What the window shows, and the services that features share.

    Read `workbench`, `view`, `step` and `page` when they are needed, and keep none: each can be swapped.
    """

    changed = Signal()
    """Follows each of the signals below, and any change of the workbench's status."""
    run_swapped = Signal()
    """`view` is another run, or none."""
    step_saved = Signal(int)
    """The shown run's steps from this number on are new, or have their outcome."""
    step_shown = Signal()
    """`step` is another one, or the window has moved between the past and the live page."""
    page_changed = Signal()
    file_opened = Signal(object, Path)
    """With the `OpenedFile` that the file holds. A run in it is already shown."""

    def __init__(self, workbench: Workbench, shell: Shell) -> None:
        super().__init__()
        self.settings = shell.settings
        self.theme = shell.theme
        self.shell = shell
        self.tasks = TaskRunner(self.shell.banner.show_message)
        self.actions = ActionTable(self.tasks, self)
        self.selection = Selection(self)
        self.closing = AsyncExitStack()
        """What is pushed here is closed with the window: after its tasks, and before its workbench."""
        self.own_workbench = workbench
        self.workbench = workbench
        """The shown one."""
        self.view: RunView | None = None
        """The shown run: the workbench's live one, or one from a store or a file."""
        self.step: Step | None = None
        """The chosen step or, on the live page, the latest."""
        self.is_past = False
        self.is_before = False
        """Whether the past page is the one before `step`, and not the one after."""
        self.call: int | None = None
        """The place among the step's model calls of the one that was chosen, if one was."""
        self.page = Snapshot()
        self.performer: _Performer = Workbench.perform
        """How `perform` takes a step. Record puts its own way here."""
        self._commands: list[Workbench] = []
        self._unsubscribe = workbench.subscribe(self._on_event)
        self.actions.added.connect(self.shell.place_action)
        self.changed.connect(self.actions.refresh)

    def part(self, kind: type[_Part]) -> _Part:
        """A widget of a feature that was installed earlier, such as the `OperationPanel`."""
        found = self.shell.findChild(kind)
        assert found is not None, f"No {kind.__name__} is installed"
        return found

    @property
    def has_page(self) -> bool:
        return self.page.url != "about:blank"

    @property
    def shows_live_run(self) -> bool:
        return self.view is self.workbench.view

    @property
    def pending(self) -> PendingDecision | None:
        """The shown run's decision that waits at the pause point."""
        is_waiting = self.shows_live_run and self.workbench.status is not Status.EXECUTING
        return self.workbench.pending if is_waiting else None

    @property
    def step_in_focus(self) -> int:
        """The number of the chosen step or, on the live page, of the next one."""
        return self.step.number if self.is_past and self.step else len(self.view or ()) + 1

    @property
    def is_free(self) -> bool:
        """Whether the workbench can take a command. One can wait for the browser to start."""
        return self._is_free(self.workbench)

    @property
    def is_own_session_free(self) -> bool:
        return self._is_free(self.own_workbench)

    def _is_free(self, workbench: Workbench) -> bool:
        is_working = workbench.status in (Status.DECIDING, Status.EXECUTING)
        return not is_working and workbench not in self._commands

    @property
    def why_disabled(self) -> str | None:
        """Why the shown page's elements cannot be operated now."""
        if self.is_past:
            return "This is the past. Go to the live page to operate it."
        return None if self.is_free else "Working…"

    def command(self, work: Coroutine[Any, Any, Any]) -> None:
        """Go to the live page and run `work`, during which the shown workbench is not free."""
        workbench = self.workbench

        async def counted() -> None:
            try:
                await work
            finally:
                self._commands.remove(workbench)
                self._announce()

        self._commands.append(workbench)
        self.shell.banner.clear()
        self.show_live()
        self.tasks.start(counted())

    def perform(self, *actions: BrowserOperation | Decision, then: Callable[[], None] | None = None) -> None:
        """Take steps as the person, up to the first that fails. `then` is called if none did."""

        async def in_turn(workbench: Workbench) -> None:
            await workbench.leave_ended_run()
            for action in actions:
                step = await self.performer(workbench, action)
                if not (step and step.outcome and step.outcome.ok):
                    return
            if then:
                then()

        self.command(in_turn(self.workbench))

    def show_workbench(self, workbench: Workbench) -> None:
        """Show another workbench's live page. Whoever made a workbench closes it."""
        self._unsubscribe()
        self.workbench = workbench
        self._unsubscribe = workbench.subscribe(self._on_event)
        self.show_live()

    def show_own_session(self) -> None:
        """Comes before all that begins anew, which would end an outside agent's run or act in its browser."""
        self.show_workbench(self.own_workbench)

    def show_live(self) -> None:
        self.tasks.cancel(self)
        self.shell.show_screen(None)
        view = self.workbench.view
        self.is_past, self.is_before, self.call = False, False, None
        self._show(view, view.cached(len(view)) if view else None, self.workbench.snapshot)

    def show_run(self, view: RunView, number: int | None = None, *, before: bool = False) -> None:
        """Show a run from a store or a file, at step `number`, or at its first failed step or its last."""

        async def show_first_failed() -> None:
            async for step in view.scan():
                if step.outcome and step.outcome.status is StepStatus.FAILED:
                    return await self._load_step(view, step.number, before)
            return await self._load_step(view, len(view), before)

        if self.workbench.external_agent and view is not self.workbench.view:
            self.show_own_session()  # Or Run, Stop and the address bar would reach an unseen agent.
        self.tasks.cancel(self)
        self.shell.show_screen(None)
        self.is_past = True
        self._show(view, None, Snapshot())
        if number:
            self.show_step(number, before=before)
        elif len(view):
            self.tasks.start(show_first_failed(), key=self)

    def show_step(
        self, number: int, *, before: bool = False, element: int | None = None, call: int | None = None
    ) -> None:
        """Go to the page after a step of the shown run, or before it, and select `element` there."""
        if self.view:
            self.tasks.start(self._load_step(self.view, number, before, element, call), key=self)

    async def _load_step(
        self, view: RunView, number: int, before: bool, element: int | None = None, call: int | None = None
    ) -> None:
        step = await view.step(number)
        stored = step.before if before else step.after or step.before
        page = await view.snapshot(stored) if stored else Snapshot()
        self.is_past, self.is_before, self.call = True, before or step.after is None, call
        self._show(view, step, page)
        if element:
            self.selection.select(element)

    async def refresh_run(self) -> None:
        """Catch up with the shown run, which another process may be writing."""
        if (view := self.view) and not self.shows_live_run:
            known = len(view)
            if await view.refresh() and view is self.view:
                self.step_saved.emit(max(known, 1))
                self._announce()

    async def close(self) -> None:
        self._unsubscribe()
        self._unsubscribe = lambda: None
        self.closing.push_async_callback(self.tasks.close)
        try:
            await self.closing.aclose()
        finally:
            await self.own_workbench.close()

    def _on_event(self, event: Event) -> None:
        match event:
            case RunOpened():
                self.show_live()
            case PageObserved(snapshot) if not self.is_past:
                self._show(self.view, self.step, snapshot)
            case StepSaved(_, step) if self.shows_live_run:
                self.step_saved.emit(step.number)
                self._show(self.view, self.step if self.is_past else step, self.page)
            case Noticed(message) if message not in self.workbench.snapshot.notices:  # The page says those.
                self.shell.banner.show_message(message, "warning")
            case _:
                self._announce()

    def _show(self, view: RunView | None, step: Step | None, page: Snapshot) -> None:
        earlier_view, earlier_step, earlier_page = self.view, self.step, self.page
        self.view, self.step, self.page = view, step, page
        if view is not earlier_view:
            self.run_swapped.emit()
        if page is not earlier_page:
            self.selection.carry_over(earlier_page, page)
            self.page_changed.emit()
        if step is not earlier_step or page is not earlier_page:
            self.step_shown.emit()
        self._announce()

    def _announce(self) -> None:
        about_to_run = (self.step if self.is_before else None) if self.is_past else self.pending
        step = self.step
        stayed = step if self.is_past and step and step.before and step.before.url == self.page.url else None
        is_earlier_turn = step and self.call is not None and self.call < len(step.calls) - 1
        marked = None if is_earlier_turn else about_to_run or stayed  # Only a step's last call led to it.
        self.selection.show_decision(marked.decision if marked else None, self.page, has_run=not about_to_run)
        self.changed.emit()
