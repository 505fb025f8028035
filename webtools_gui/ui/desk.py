"""The docks and the tabs below them."""

from itertools import pairwise

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar, QTabWidget, QWidget

from webtools_gui.ui.widgets.basics import column, framed, label

TAB_ORDER = (
    *("Operation", "Agent", "Sequence", "Outside", "Breakpoints"),
    *("Program", "Diagnosis", "Prompt", "Changes", "Records", "Console", "Network", "Chart", "Script"),
)
"""What drives a run, then what explains it. Other tabs follow these."""
_SHARES = {"Steps": 19, "Screenshot": 41, "Content": 21, "Elements": 19}
_OTHER_SHARE = 20
_LEAST_TABS_HEIGHT = 228
_VERSION = 1


class Desk(QMainWindow):
    """Lays itself out when it is first shown, since only then does it know its size."""

    def __init__(self) -> None:
        super().__init__(dockNestingEnabled=True, animated=False)
        self.setDockOptions(self.dockOptions() | QMainWindow.DockOption.GroupedDragging)
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.tabBar().setAccessibleName("Tools")
        self.docks: dict[str, QDockWidget] = {}
        self._behind: dict[str, str] = {}
        self._strips = column(gap=0)
        self._tools = self._dock("Tools", framed(column(self._strips, self.tabs, gap=0, grow=self.tabs)))
        self._tools.setTitleBarWidget(QWidget())
        self._tools.toggleViewAction().setVisible(False)
        self._to_restore: QByteArray | None = QByteArray()

    def add_dock(self, title: str, widget: QWidget, *, behind: str | None = None) -> QDockWidget:
        """Add a dock to the upper row or, with `behind`, as a tab behind the dock of that title."""
        self.docks[title] = self._dock(title, widget)
        self.docks[title].visibilityChanged.connect(self._bare_tabbed_docks)
        self.docks[title].topLevelChanged.connect(self._bare_tabbed_docks)
        if behind:
            self._behind[title] = behind
        return self.docks[title]

    def add_tab(self, title: str, widget: QWidget, *, on_demand: bool = False) -> None:
        """A tab that is `on_demand` is hidden until it is brought forward."""
        titles = [self.tabs.tabText(place) for place in range(self.tabs.count())]
        place = self.tabs.insertTab(sum(_rank(other) <= _rank(title) for other in titles), widget, title)
        self.tabs.setTabVisible(place, not on_demand)

    def add_above_tabs(self, strip: QWidget) -> None:
        """Add a strip that stays in sight whichever tab is open."""
        self._strips.addWidget(strip)

    def hide_tab(self, widget: QWidget) -> None:
        self.tabs.setTabVisible(self.tabs.indexOf(widget), False)

    def set_badge(self, widget: QWidget, words: str) -> None:
        """Put a count, or nothing, beside the title of the tab that is `widget`."""
        bar, place, side = self.tabs.tabBar(), self.tabs.indexOf(widget), QTabBar.ButtonPosition.RightSide
        if words != self.badge(widget):
            if earlier := bar.tabButton(place, side):
                earlier.deleteLater()
            badge = label(words, "badge") if words else None
            bar.setTabButton(place, side, badge)
            bar.setAccessibleTabName(place, f"{bar.tabText(place)} {words}".strip())

    def badge(self, widget: QWidget) -> str:
        badge = self.tabs.tabBar().tabButton(self.tabs.indexOf(widget), QTabBar.ButtonPosition.RightSide)
        return str(badge.property("text")) if badge else ""

    def bring_forward(self, widget: QWidget) -> None:
        for place in range(self.tabs.count()):
            if (tab := self.tabs.widget(place)) and tab.isAncestorOf(widget):
                self.tabs.setTabVisible(place, True)
                self.tabs.setCurrentIndex(place)
        for dock in (*self.docks.values(), self._tools):
            if dock.isAncestorOf(widget):
                dock.show()
                dock.raise_()

    def reset_layout(self) -> None:
        """Put every dock where it is at the first start."""
        upper = {title: dock for title, dock in self.docks.items() if title not in self._behind}
        for dock in (*self.docks.values(), self._tools):
            dock.setFloating(False)
            self.removeDockWidget(dock)
        # Docks in one area keep their proportions when the window is resized.
        first = next(iter(upper.values()))
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, first)
        self.splitDockWidget(first, self._tools, Qt.Orientation.Vertical)
        for left, right in pairwise(upper.values()):
            self.splitDockWidget(left, right, Qt.Orientation.Horizontal)
        for title, front in self._behind.items():
            self.tabifyDockWidget(self.docks[front], self.docks[title])
        for dock in (*self.docks.values(), self._tools):
            dock.show()
        for dock in upper.values():
            dock.raise_()
        self._bare_tabbed_docks()
        self._share_room(upper)

    def save_layout(self) -> QByteArray:
        return self.saveState(_VERSION) if self._to_restore is None else self._to_restore

    def restore_layout(self, saved: QByteArray) -> None:
        """Begin with a layout from `save_layout`. Qt ignores one that is damaged."""
        self._to_restore = saved

    def showEvent(self, event: QShowEvent) -> None:
        saved, self._to_restore = self._to_restore, None
        if saved is not None:
            self.reset_layout()
            self.restoreState(saved, _VERSION)

    def _bare_tabbed_docks(self) -> None:
        """A dock that has a tab needs no title bar to repeat its name."""
        for dock in self.docks.values():
            has_tab = not dock.isFloating() and any(not d.isHidden() for d in self.tabifiedDockWidgets(dock))
            if has_tab and not dock.titleBarWidget():
                dock.setTitleBarWidget(framed(column()))
            elif not has_tab and (bare := dock.titleBarWidget()):
                dock.setTitleBarWidget(None)  # type: ignore[arg-type]
                bare.deleteLater()

    def _share_room(self, upper: dict[str, QDockWidget]) -> None:
        if layout := self.layout():
            layout.activate()
        docks, shares = list(upper.values()), [_SHARES.get(title, _OTHER_SHARE) for title in upper]
        self.resizeDocks(docks, [self.width() * s // sum(shares) for s in shares], Qt.Orientation.Horizontal)
        lower = max(self.height() * 3 // 10, _LEAST_TABS_HEIGHT)
        heights = [self.height() - lower] * len(docks) + [lower]
        self.resizeDocks([*docks, self._tools], heights, Qt.Orientation.Vertical)

    def _dock(self, title: str, widget: QWidget) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setWidget(widget)
        return dock


def _rank(title: str) -> int:
    return TAB_ORDER.index(title) if title in TAB_ORDER else len(TAB_ORDER)
