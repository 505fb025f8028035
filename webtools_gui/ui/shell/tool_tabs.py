"""The tabs under the docks, of which only the few that the workspace needs are in the bar."""

from PySide6.QtWidgets import QTabBar, QTabWidget, QWidget

from webtools_gui.ui.widgets.basics import label

MOST_SHOWN = 7
_ORDER = (
    *("Operation", "Agent", "Outside", "Breakpoints", "Program", "Diagnosis", "Prompt", "Changes"),
    *("Records", "Console", "Network", "Chart", "Script"),
)
"""What drives a run, then what explains it. Other tabs follow these."""
_CORE = 3
"""So many of a workspace's tabs are never replaced."""


class ToolTabs(QTabWidget):
    """The tab bar under the docks.

    Any other tab joins the bar when it is asked for or has a count, in place of the workspace's last.
    """

    def __init__(self) -> None:
        super().__init__(documentMode=True)
        self.tabBar().setDrawBase(False)
        self.tabBar().setAccessibleName("Tools")
        self._workspace: tuple[str, ...] = ()
        self._asked_for: list[str] = []
        """The latest first."""
        self._on_demand: set[str] = set()

    @property
    def titles(self) -> list[str]:
        return [self.tabText(place) for place in range(self.count())]

    @property
    def shown(self) -> list[str]:
        return [title for place, title in enumerate(self.titles) if self.isTabVisible(place)]

    @property
    def offered(self) -> list[str]:
        """The tabs that are out of the bar, and that make sense at any time."""
        return [title for title in self.titles if title not in {*self.shown, *self._on_demand}]

    def add(self, title: str, widget: QWidget, *, on_demand: bool) -> None:
        self.insertTab(sum(_rank(other) <= _rank(title) for other in self.titles), widget, title)
        self._on_demand |= {title} if on_demand else set()
        if self._workspace:
            self._arrange(self.tabText(self.currentIndex()))

    def set_workspace(self, titles: tuple[str, ...]) -> None:
        """Show a workspace's tabs.

        `titles` are its tabs, the most needed first. A tab that the person asked for stays open.
        """
        self._workspace, current = titles, self.tabText(self.currentIndex())
        self._asked_for = [each for each in self._asked_for if each == current or each in self._on_demand]
        is_in_use = self.currentWidget().isAncestorOf(self.window().focusWidget())
        self._arrange(current if is_in_use or current in (*titles, *self._asked_for) else titles[0])

    def open(self, title: str) -> None:
        if title not in self._workspace or title not in self.shown:
            self._asked_for = [title, *(each for each in self._asked_for if each != title)]
        self._arrange(title)

    def dismiss(self, widget: QWidget) -> None:
        title, current = self.tabText(self.indexOf(widget)), self.tabText(self.currentIndex())
        self._asked_for = [each for each in self._asked_for if each != title]
        self._arrange(self._workspace[0] if current == title and self._workspace else current)

    def set_badge(self, widget: QWidget, words: str) -> None:
        bar, place, side = self.tabBar(), self.indexOf(widget), QTabBar.ButtonPosition.RightSide
        if words != self.badge(widget):
            if earlier := bar.tabButton(place, side):
                earlier.deleteLater()
            bar.setTabButton(place, side, label(words, "badge") if words else None)
            bar.setAccessibleTabName(place, f"{bar.tabText(place)} {words}".strip())
            self._arrange(self.tabText(self.currentIndex()))

    def badge(self, widget: QWidget | None) -> str:
        badge = widget and self.tabBar().tabButton(self.indexOf(widget), QTabBar.ButtonPosition.RightSide)
        return str(badge.property("text")) if badge else ""

    def _arrange(self, current: str) -> None:
        titles = self.titles
        counted = [title for place, title in enumerate(titles) if self.badge(self.widget(place))]
        counted.sort(key=lambda title: title not in self._workspace)
        open_now = [each for each in self._asked_for if each in self._on_demand]
        ranked = [
            current,
            *open_now,
            *self._workspace[:_CORE],
            *self._asked_for[:1],
            *counted,
            *self._workspace,
        ]
        wanted = [*dict.fromkeys(ranked)][:MOST_SHOWN]
        self.setTabVisible(titles.index(current), True)
        self.setCurrentIndex(titles.index(current))
        for place, title in enumerate(titles):
            if badge := self.tabBar().tabButton(place, QTabBar.ButtonPosition.RightSide):
                badge.setVisible(title in wanted)
            if self.isTabVisible(place) != (title in wanted):
                self.setTabVisible(place, title in wanted)


def _rank(title: str) -> int:
    return _ORDER.index(title) if title in _ORDER else len(_ORDER)
