"""Workspaces: which tabs are in the bar for a kind of work. The others are under More."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMenu

from webtools_gui.model.run import Source
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.widgets.basics import framed, menu_button, row

_TITLES = {"run": "Debugging a Run", "sequence": "Building a Sequence", "batch": "Reading a Batch"}
_TABS = {
    "sequence": ("Operation", "Script", "Diagnosis", "Changes", "Console", "Network", "Breakpoints"),
    "batch": ("Runs", "Diagnosis", "Prompt", "Changes", "Console", "Network", "Chart"),
}
_OF_AN_AGENT = ("Diagnosis", "Prompt", "Console", "Network", "Changes")
_BY_HAND = ("Operation", "Agent", "Diagnosis", "Console", "Network", "Changes", "Script")


def install(context: WindowContext) -> None:
    """Comes after every feature that adds a tab."""
    Workspaces(context)


class Workspaces(QObject):
    """Chooses the workspace.

    The workspace follows what is shown. The person's own choice holds until that changes.
    """

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context.shell)
        self.workspace = self._evident = "run"
        self._context, self._tabs = context, context.shell.dock_area.tabs
        self._is_building = False
        self._agents_run: str | None = None
        self._titles: tuple[str, ...] = ()
        add = context.actions.group("job", "View/Tabs For")
        for workspace, title in _TITLES.items():
            add(
                workspace,
                title,
                partial(self._choose, workspace),
                checked=partial(self._is_current, workspace),
            )
        self._hidden = QMenu(self._tabs)
        self._hidden.setAccessibleName("More tabs")
        self._more = menu_button("More", "ellipsis", self._hidden)
        self._name = menu_button("Tabs for", "layout-panel", context.shell.menu("View/Tabs For"))
        self._name.setToolTip("The workspace whose tabs are shown")
        corner = framed(row(self._more, self._name, gap=theme.TIGHT))
        self._tabs.setCornerWidget(corner, Qt.Corner.TopRightCorner)
        self._hidden.aboutToShow.connect(self._list_hidden)
        context.shell.dock_area.docks["Sequence"].visibilityChanged.connect(self._follow_sequence)
        context.changed.connect(self._follow)
        self._follow()

    def _is_current(self, workspace: str) -> bool:
        return self.workspace == workspace

    def _choose(self, workspace: str) -> None:
        self.workspace = workspace
        self._follow()

    def _follow_sequence(self, is_in_front: bool) -> None:
        dock_area = self._context.shell.dock_area  # Docks also go for the first screen, or to make room.
        if dock_area.isVisible() and not dock_area.has_maximised_dock:
            self._is_building = is_in_front
            self._follow()

    def _follow(self) -> None:
        view = self._context.view
        agents_run = view.run.id if view and view.run.source not in (Source.PERSON, Source.SEQUENCE) else None
        is_new, self._agents_run = agents_run != self._agents_run, agents_run
        if agents_run and is_new:  # A sequence that was left in front would hide the agent's steps.
            self._context.shell.dock_area.docks["Steps"].raise_()
        evident = "sequence" if self._is_building else "batch" if view and view.run.verdict else "run"
        if evident != self._evident:
            self.workspace = self._evident = evident
        titles = _TABS.get(self.workspace) or self._tabs_of_run()
        self._name.setText(_TITLES[self.workspace].capitalize())
        if titles != self._titles:
            self._titles = titles
            self._tabs.set_workspace(titles)
            self._context.actions.refresh()

    def _tabs_of_run(self) -> tuple[str, ...]:
        run = self._context.view.run if self._context.view else None
        if run is None or run.source is Source.PERSON:
            return _BY_HAND
        if run.command or not self._context.workbench.owns_page:
            return "Program", *_OF_AN_AGENT, "Breakpoints"
        if run.source is Source.OUTSIDE and not self._context.shows_live_run:
            return _OF_AN_AGENT
        if run.source is Source.OUTSIDE:
            return "Outside", *_OF_AN_AGENT, "Breakpoints"
        return "Agent", *_OF_AN_AGENT, "Records"

    def _list_hidden(self) -> None:
        self._hidden.clear()
        for title in self._tabs.offered:
            count = self._tabs.badge(self._tabs.widget(self._tabs.titles.index(title)))
            self._hidden.addAction(f"{title} ({count})" if count else title, partial(self._tabs.open, title))
