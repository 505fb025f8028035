"""The tabs under the docks, of which only the few that the workspace needs are in the bar."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar, QTabWidget, QWidget

from webtools_gui.ui.widgets.basics import label

_MOST_ADDED = 2
"""Of the tabs that join a workspace's, beside those that are open for an edit or a search."""
_COUNTED = ("Diagnosis", "Console", "Network", "Records")
"""These keep room for a count, so that none moves the tabs behind it."""
_BADGE_WIDTH = 28
_ORDER = (
    *("Operation", "Agent", "Outside", "Program", "Diagnosis", "Prompt", "Changes"),
    *("Console", "Network", "Records", "Chart", "Script", "Breakpoints"),
)
"""What drives a run, then what explains it. Other tabs follow these."""


class ToolTabs(QTabWidget):
    """The tab bar under the docks.

    A workspace's tabs keep their places. Any other joins behind them when it is asked for or has a count.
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
        return sorted(
            (each for each in self.titles if each not in {*self.shown, *self._on_demand}), key=_rank
        )

    def add(self, title: str, widget: QWidget, *, on_demand: bool) -> None:
        self.insertTab(sum(_rank(other) <= _rank(title) for other in self.titles), widget, title)
        if title in _COUNTED:
            self.tabBar().setTabButton(self.indexOf(widget), QTabBar.ButtonPosition.RightSide, _badge(""))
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
            bar.setTabButton(place, side, _badge(words) if words or bar.tabText(place) in _COUNTED else None)
            bar.setAccessibleTabName(place, f"{bar.tabText(place)} {words}".strip())
            self._arrange(self.tabText(self.currentIndex()))

    def badge(self, widget: QWidget | None) -> str:
        badge = widget and self.tabBar().tabButton(self.indexOf(widget), QTabBar.ButtonPosition.RightSide)
        return str(badge.property("text")) if badge else ""

    def _arrange(self, current: str) -> None:
        counted = [title for place, title in enumerate(self.titles) if self.badge(self.widget(place))]
        open_now = [each for each in self._asked_for if each in self._on_demand]
        ranked = dict.fromkeys([current, *self._asked_for[:1], *counted, *self._asked_for])
        added = [each for each in ranked if each not in (*self._workspace, *open_now)][:_MOST_ADDED]
        joined = [
            each for each in dict.fromkeys([*self.shown, *added, *open_now]) if each in (*added, *open_now)
        ]
        wanted = [*dict.fromkeys([*sorted(self._workspace, key=_rank), *joined])]
        if wanted != self.shown:
            for place, title in enumerate(wanted):
                self.tabBar().moveTab(self.titles.index(title), place)
        titles = self.titles
        self.setTabVisible(titles.index(current), True)
        self.setCurrentIndex(titles.index(current))
        for place, title in enumerate(titles):
            if badge := self.tabBar().tabButton(place, QTabBar.ButtonPosition.RightSide):
                badge.setVisible(title in wanted)
            if self.isTabVisible(place) != (title in wanted):
                self.setTabVisible(place, title in wanted)


def _badge(words: str) -> QWidget:
    badge = label(words, "badge" if words else "")
    badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
    badge.setFixedWidth(max(_BADGE_WIDTH, badge.sizeHint().width()))
    return badge


def _rank(title: str) -> int:
    return _ORDER.index(title) if title in _ORDER else len(_ORDER)
