"""Which outside run the window shows, and when it moves to another by itself."""

from PySide6.QtCore import QObject, Signal

from webtools_gui.agent.events import Status
from webtools_gui.capture.recording import requests as _program_requests  # noqa: F401 (they list themselves)
from webtools_gui.link.server import AgentConnection, LinkServer
from webtools_gui.runs.view import RunView
from webtools_gui.stores.protocol import RunStore
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.core.formatting import counted
from webtools_gui.ui.programs.launching import STARTING

WAITING = {"Paused": "is paused and waits for you", "Taken over": "waits for you to hand back"}


class Connections(QObject):
    """A run that connects is shown if the person is looking at nothing else. Otherwise it is only listed."""

    changed = Signal()
    arrived = Signal(AgentConnection)
    held_unseen = Signal(AgentConnection)
    """It waits for the user while something else is shown."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._context = context
        self._announced: set[AgentConnection] = set()
        self._held_unseen: set[AgentConnection] = set()
        self._left_at: tuple[RunView, int] | None = None
        self.link_server = LinkServer(context.own_workbench, self._follow)
        context.changed.connect(self._announce_held)

    @property
    def listed(self) -> list[AgentConnection]:
        return [connection for connection in self.link_server.connections if connection.view]

    def is_shown(self, connection: AgentConnection | None) -> bool:
        """Return whether the window shows this agent. None stands for the person's own session."""
        context = self._context
        if connection is None:
            return context.workbench is context.own_workbench and context.shows_live_run
        return context.view is connection.view

    def driving(self, store: RunStore, run_id: str) -> AgentConnection | None:
        """Return the agent whose live run this is."""
        for connection in self.listed:
            view = connection.bench.view if connection.bench else None
            if view and view.reader is store and view.run.id == run_id:
                return connection
        return None

    def show(self, connection: AgentConnection | None) -> None:
        context = self._context
        context.show_workbench(connection.bench if connection and connection.bench else context.own_workbench)
        if connection and connection.view and not connection.bench:
            context.show_run(connection.view)

    async def clear(self) -> None:
        """Take the agents that have left off the list."""
        for connection in [
            connection for connection in self.link_server.connections if not connection.is_connected
        ]:
            self._announced.discard(connection)
            await self.link_server.forget(connection)

    def _follow(self, connection: AgentConnection) -> None:
        context = self._context
        benches = (context.own_workbench, *(each.bench for each in self.link_server.connections))
        if context.workbench not in benches:
            self._leave_closed_bench()
        if connection.view and connection.is_connected and connection not in self._announced:
            self._announced.add(connection)
            # Whoever starts a program under the debugger means to look at it.
            if self._is_user_idle() or (
                connection.agent_session.program_recorder and not context.workbench.has_agent
            ):
                self.show(connection)
            if context.shell.banner.text == STARTING:
                context.shell.banner.clear()
            self.arrived.emit(connection)
        self._announce_held()
        self.changed.emit()

    def _announce_held(self) -> None:
        """An agent may pause out of sight, or be left while it waits."""
        known, self._held_unseen = (
            self._held_unseen,
            {each for each in self.listed if state_of(each) in WAITING and not self.is_shown(each)},
        )
        for connection in self._held_unseen - known:
            self.held_unseen.emit(connection)

    def _leave_closed_bench(self) -> None:
        """Leave a workbench that has closed. Its run stays on show, as a stored one."""
        context = self._context
        view, step = context.view, context.step if context.is_past else None
        screen = context.shell.front_screen  # Such as a batch or a diff, which stays in front.
        context.show_own_session()
        if view and len(view):
            context.show_run(view, step.number if step else len(view))
            self._left_at = None if step else (view, len(view))
        context.shell.show_screen(screen)

    def _is_user_idle(self) -> bool:
        context = self._context
        if context.view is None:
            return context.workbench is context.own_workbench and context.is_free
        return self._left_at == (context.view, context.step.number if context.step else len(context.view))


def state_of(connection: AgentConnection) -> str:
    if connection.is_connected and (bench := connection.bench):
        if not bench.external_agent:
            return "Stopped"
        return {Status.PAUSED: "Paused", Status.TAKEN_OVER: "Taken over"}.get(bench.status, "Running")
    run = connection.view.run if connection.view else None
    if run and run.failed_step and not run.error:
        return "Failed"
    return "Finished" if run and run.stop_reason else "Interrupted" if run and run.error else "Stopped"


def latest_of(connection: AgentConnection) -> str:
    """What it is about to do, or last did, and why."""
    bench, view = connection.bench, connection.view
    if view and view.run.error:
        return view.run.error
    if bench and connection.agent_session.remark and not bench.pending:
        return connection.agent_session.remark
    latest = (bench and bench.pending) or connection.latest
    return " · ".join(filter(None, [latest.decision.describe(), latest.decision.reason])) if latest else ""


def summary_of(connections: list[AgentConnection]) -> str:
    """Summarise the connected agents.

    Such as `2 outside agents, 1 paused`. It is empty if none is connected.
    """
    states = [state_of(connection) for connection in connections if connection.is_connected]
    paused = states.count("Paused")
    return (counted(len(states), "outside agent") if states else "") + (
        f", {paused} paused" if paused else ""
    )
