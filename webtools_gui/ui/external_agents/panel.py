"""The Outside tab, which lists agents as they connect, and the menu of MCP configurations."""

from functools import partial

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from webtools_gui.link.server import AgentConnection
from webtools_gui.mcp.client_configs import CLIENTS, Client, holds_password
from webtools_gui.model.text import shorten
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.actions import UserAction
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.external_agents.connections import WAITING, Connections, latest_of, state_of, summary_of
from webtools_gui.ui.widgets.basics import STRETCH, bar, button, column, flat_button, menu_button
from webtools_gui.ui.widgets.messages import Banner, EmptyState
from webtools_gui.ui.widgets.tables import Role, RowsModel, Table

_MENU = "Debug/Copy MCP Configuration"
_NO_AGENT = (
    "Your own agents are listed here as they connect. Run one with webtools debug -- COMMAND, "
    "give an MCP client its configuration, or put w.attach() where BrowserSession stands in your loop."
)
_ICONS = {
    "Running": ("debug-start", "accent"),
    "Paused": ("debug-pause", "warning"),
    "Taken over": ("person", "warning"),
    "Stopped": ("debug-stop", "muted"),
    "Finished": ("pass", "muted"),
    "Failed": ("error", "error"),
    "Interrupted": ("error", "error"),
}


def install(context: WindowContext) -> None:
    for name, client in CLIENTS.items():
        context.actions.add(UserAction(f"mcp.{name}", client.title, partial(_copy, context, client), _MENU))
    connections = Connections(context)
    context.shell.dock_area.add_tab("Outside", OutsidePanel(context, connections))
    context.closing.push_async_callback(connections.link_server.close)
    context.tasks.start(connections.link_server.open())


def _copy(context: WindowContext, client: Client) -> None:
    QGuiApplication.clipboard().setText(client.write())
    words = f"Copied. Paste it into {client.place}."
    if holds_password():
        context.shell.banner.show_message(
            f"{words} It holds your store's password, so do not share it.", "warning"
        )
    else:
        context.shell.banner.show_message(words, "info")


class _Rows(RowsModel[AgentConnection | None]):
    """The first row, None, is the person's own session."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__("Agent", "State", "Steps", "Goal", "Latest")
        self._context = context

    def text(self, row: AgentConnection | None, column: int) -> str:
        view = row.view if row else self._context.own_workbench.view
        steps, goal = f"{len(view or ()):,}", view.run.goal if view else ""
        if row is None:
            return ("Your own session", "", steps, goal, "")[column]
        return (row.name, state_of(row), steps, goal, latest_of(row))[column]

    def decorate(self, row: AgentConnection | None, column: int, role: int) -> object:
        has_icon = row is not None and column == 1 and role == Role.DecorationRole
        return theme.icon(*_ICONS[state_of(row)]) if row and has_icon else None


class OutsidePanel(QWidget):
    """The Outside tab. The selected row is the run that the window shows."""

    def __init__(self, context: WindowContext, connections: Connections) -> None:
        super().__init__()
        self._context, self.connections = context, connections
        self._rows = _Rows(context)
        self._called_by: AgentConnection | None = None
        self._is_following = False
        self.table = Table("Outside runs", self._rows, 180, 120, 60, 300)
        self.body = EmptyState(self.table, "plug", _NO_AGENT)
        self.call = Banner("Outside agent", button("Show", lambda: connections.show(self._called_by)))
        context.shell.add_banner(self.call)
        copy = menu_button("Copy MCP configuration", "copy", context.shell.menu(_MENU))
        self._clear = button("Clear finished", lambda: context.tasks.start(connections.clear()))
        self.setLayout(column(bar(copy, self._clear, STRETCH), self.body, gap=0, grow=self.body))
        self._summary = flat_button("Outside agents", tip="List the outside agents")
        self._summary.clicked.connect(lambda: context.shell.reveal(self.body))
        context.shell.statusBar().addPermanentWidget(self._summary)
        self.table.selectionModel().currentRowChanged.connect(self._choose)
        connections.arrived.connect(lambda connection: self._call(connection, "has connected", "info"))
        connections.held_unseen.connect(
            lambda connection: self._call(connection, WAITING[state_of(connection)], "warning")
        )
        connections.changed.connect(self._follow)
        context.changed.connect(self._follow)
        if window := QGuiApplication.instance():
            window.focusWindowChanged.connect(self._make_preferred)  # type: ignore[attr-defined]
        self._follow()

    def _make_preferred(self) -> None:
        if self.isActiveWindow():
            self.connections.link_server.make_preferred()

    def _call(self, connection: AgentConnection, words: str, tone: str) -> None:
        self._called_by = connection
        self.call.show_message(f"The outside agent {shorten(connection.name, 60)} {words}.", tone)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid() and not self._is_following:
            self.connections.show(self._rows.rows[index.row()])

    def _follow(self) -> None:
        listed, model = self.connections.listed, self._rows
        rows = [None, *listed]
        self._is_following = True
        if rows != model.rows:
            model.set_rows(rows)
        model.dataChanged.emit(model.index(0, 0), model.index(len(listed), model.columnCount() - 1))
        shown = next(
            (row for row, connection in enumerate(rows) if self.connections.is_shown(connection)), -1
        )
        if shown != self.table.currentIndex().row():
            self.table.setCurrentIndex(model.index(shown, 0))
        self._is_following = False
        if (caller := self._called_by) and (self.connections.is_shown(caller) or not caller.is_connected):
            self._called_by = None
            self.call.clear()
        self.body.show_hint(None if listed else _NO_AGENT)
        self._clear.setEnabled(any(not connection.is_connected for connection in listed))
        self._summary.setText(summary_of(listed))
        self._summary.setVisible(bool(self._summary.text()))
        # A program that is shown needs no list to find it in.
        shown_program = [
            e for e in listed if self.connections.is_shown(e) and e.agent_session.program_recorder
        ]
        connected = sum(each.is_connected and each not in shown_program for each in listed)
        self._context.shell.dock_area.set_badge(self, str(connected or ""))
