"""Which outside run the window shows, and when it moves to another by itself."""

from PySide6.QtCore import QObject, Signal

from webtools_gui.engine.events import Status
from webtools_gui.model.text import shorten
from webtools_gui.outside.reception import Reception, Visit
from webtools_gui.runs.view import RunView
from webtools_gui.ui.context import WindowContext
from webtools_gui.ui.wording import counted


class Visits(QObject):
    """A run that connects is shown if the person is looking at nothing else. Otherwise it is only listed."""

    changed = Signal()
    arrived = Signal(Visit)
    held_unseen = Signal(Visit)
    """It has paused while something else is shown."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._context = context
        self._announced: set[Visit] = set()
        self._paused: set[Visit] = set()
        self._left_at: tuple[RunView, int] | None = None
        self.reception = Reception(context.own_workbench, self._follow)

    @property
    def listed(self) -> list[Visit]:
        return [visit for visit in self.reception.visits if visit.view]

    def is_shown(self, visit: Visit | None) -> bool:
        """None stands for the person's own session."""
        context = self._context
        if visit is None:
            return context.workbench is context.own_workbench and context.shows_live_run
        return context.view is visit.view

    def show(self, visit: Visit | None) -> None:
        context = self._context
        context.show_workbench(visit.bench if visit and visit.bench else context.own_workbench)
        if visit and visit.view and not visit.bench:
            context.show_run(visit.view)

    async def clear(self) -> None:
        """Take the agents that have left off the list."""
        for visit in [visit for visit in self.reception.visits if not visit.is_connected]:
            self._announced.discard(visit)
            await self.reception.forget(visit)

    def _follow(self, visit: Visit) -> None:
        context = self._context
        benches = (context.own_workbench, *(each.bench for each in self.reception.visits))
        if context.workbench not in benches:
            self._leave_closed_bench()
        if visit.view and visit.is_connected and visit not in self._announced:
            self._announced.add(visit)
            # Whoever starts a program under the debugger means to look at it.
            if self._is_unoccupied() or (visit.talk.follower and not context.workbench.has_agent):
                self.show(visit)
            if visit.caveat:
                context.shell.banner.say(_greeting_of(visit), "info")
            self.arrived.emit(visit)
        if not visit.is_connected and context.shell.banner.text == _greeting_of(visit):
            context.shell.banner.clear()
        if visit.bench is None or visit.bench.status is not Status.PAUSED:
            self._paused.discard(visit)
        elif visit not in self._paused:
            self._paused.add(visit)
            if not self.is_shown(visit):
                self.held_unseen.emit(visit)
        self.changed.emit()

    def _leave_closed_bench(self) -> None:
        """Its run stays on show, as a stored one."""
        context = self._context
        view, step = context.view, context.step if context.is_past else None
        context.show_workbench(context.own_workbench)
        if view and len(view):
            context.show_run(view, step.number if step else None)
            self._left_at = None if step else (view, len(view))

    def _is_unoccupied(self) -> bool:
        context = self._context
        if context.view is None:
            return context.workbench is context.own_workbench and context.is_free
        return self._left_at == (context.view, context.step.number if context.step else len(context.view))


def _greeting_of(visit: Visit) -> str:
    return f"{shorten(visit.name, 60)} is running. {visit.caveat}"


def state_of(visit: Visit) -> str:
    if visit.is_connected and (bench := visit.bench):
        if not bench.guest:
            return "Stopped"
        return {Status.PAUSED: "Paused", Status.TAKEN_OVER: "Taken over"}.get(bench.status, "Running")
    run = visit.view.run if visit.view else None
    return "Finished" if run and run.stop_reason else "Interrupted" if run and run.error else "Stopped"


def latest_of(visit: Visit) -> str:
    """What it is about to do, or last did, and why."""
    bench, view = visit.bench, visit.view
    if view and view.run.error:
        return view.run.error
    if bench and visit.talk.remark and not bench.pending:
        return visit.talk.remark
    latest = (bench and bench.pending) or visit.latest
    return " · ".join(filter(None, [latest.decision.describe(), latest.decision.reason])) if latest else ""


def summary_of(visits: list[Visit]) -> str:
    """Such as `2 outside agents, 1 paused`. It is empty if none is connected."""
    states = [state_of(visit) for visit in visits if visit.is_connected]
    paused = states.count("Paused")
    return counted(len(states), "outside agent") * bool(states) + f", {paused} paused" * bool(paused)
