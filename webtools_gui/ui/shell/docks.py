"""The docks and the tabs below them."""

from functools import partial
from itertools import pairwise

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStyle, QTabWidget, QWidget

from webtools_gui.ui.shell.tool_tabs import ToolTabs
from webtools_gui.ui.widgets.basics import column, framed

_SHARES = {"Steps": 17, "Screenshot": 47, "Content": 19, "Elements": 17}
_OTHER_SHARE = 20
_LEAST_TABS_HEIGHT = 228
_VERSION = 1
_SEPARATOR = QStyle.PixelMetric.PM_DockWidgetSeparatorExtent


class DockArea(QMainWindow):
    """Lays itself out when it is first shown, since only then does it know its size."""

    def __init__(self) -> None:
        super().__init__(dockNestingEnabled=True, animated=False)
        self.setDockOptions(self.dockOptions() | QMainWindow.DockOption.GroupedDragging)
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.tabs = ToolTabs()
        self.docks: dict[str, QDockWidget] = {}
        self._behind: dict[str, str] = {}
        self._strips = column(gap=0)
        self._chosen_height = 0
        self._with_all: QByteArray | None = None
        self._tools = self._dock("Tools", framed(column(self._strips, self.tabs, gap=0, grow=self.tabs)))
        self._tools.setTitleBarWidget(QWidget())
        self._tools.installEventFilter(self)
        self._tools.toggleViewAction().setVisible(False)
        self._to_restore: QByteArray | None = QByteArray()

    def add_dock(self, title: str, widget: QWidget, *, behind: str | None = None) -> QDockWidget:
        """Add a dock to the upper row or, with `behind`, as a tab behind the dock of that title."""
        self.docks[title] = self._dock(title, widget)
        self.docks[title].visibilityChanged.connect(self._hide_tabbed_title_bars)
        self.docks[title].topLevelChanged.connect(self._hide_tabbed_title_bars)
        if behind:
            self._behind[title] = behind
        return self.docks[title]

    def add_tab(self, title: str, widget: QWidget, *, on_demand: bool = False) -> None:
        """A tab that is `on_demand` is hidden until it is brought forward."""
        self.tabs.add(title, widget, on_demand=on_demand)

    def add_above_tabs(self, strip: QWidget) -> None:
        """Add a strip that stays visible whichever tab is open."""
        self._strips.addWidget(strip)
        strip.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Restore the height of the tabs. A strip may push the tabs' dock open, and Qt would leave it so."""
        if watched is self._tools and event.type() == QEvent.Type.Resize:
            is_pushed = (
                not self._strips.isEmpty() and self._tools.height() <= self._tools.minimumSizeHint().height()
            )
            if not is_pushed:
                self._chosen_height = self._tools.height()
        elif watched is not self._tools and event.type() == QEvent.Type.HideToParent:
            QTimer.singleShot(0, self, partial(self._restore_height, self._chosen_height))
        return False

    def _restore_height(self, height: int) -> None:
        if self._tools.isVisible() and height:
            self._lay_out_now()
            self._share_height(height)

    def _share_height(self, lower: int) -> None:
        docks = [dock for dock in self.docks.values() if not (dock.isFloating() or dock.isHidden())]
        docks = [dock for dock in docks if dock.geometry().right() > self._tools.x()]
        upper = self.height() - lower - self.style().pixelMetric(_SEPARATOR, None, self)
        self.resizeDocks([*docks, self._tools], [upper] * len(docks) + [lower], Qt.Orientation.Vertical)

    @property
    def has_maximised_dock(self) -> bool:
        return self._with_all is not None

    def toggle_maximised(self, title: str) -> None:
        """Give one dock all the room, or put the others back."""
        focused = self.focusWidget()
        if self._with_all is None:
            self._with_all = self.saveState(_VERSION)
            for dock in (*self.docks.values(), self._tools):
                dock.setVisible(dock.objectName() == title)
        else:
            self.restoreState(self._with_all, _VERSION)
            self._with_all = None  # Not sooner: a dock that is behind another shows for a moment.
        if focused and focused.isVisible():  # Or the keys that are meant for the page would press a button.
            focused.setFocus()

    def _lay_out_now(self) -> None:
        for widget in (self._tools.widget(), self._tools, self):
            if widget and (layout := widget.layout()):
                layout.activate()

    def hide_tab(self, widget: QWidget) -> None:
        self.tabs.dismiss(widget)

    def set_badge(self, widget: QWidget, words: str) -> None:
        """Put a count, or nothing, beside the title of the tab that is `widget`."""
        self.tabs.set_badge(widget, words)

    def badge(self, widget: QWidget) -> str:
        return self.tabs.badge(widget)

    def bring_forward(self, widget: QWidget) -> None:
        if self.has_maximised_dock and not widget.isVisible():
            self.toggle_maximised("")
        for place in range(self.tabs.count()):
            if (tab := self.tabs.widget(place)) and tab.isAncestorOf(widget):
                self.tabs.open(self.tabs.tabText(place))
        for dock in (*self.docks.values(), self._tools):
            if dock.isAncestorOf(widget):
                dock.show()
                dock.raise_()

    def reset_layout(self) -> None:
        """Put every dock where it is at the first start."""
        self._with_all = None
        upper = {title: dock for title, dock in self.docks.items() if title not in self._behind}
        for dock in (*self.docks.values(), self._tools):
            dock.setFloating(False)
            self.removeDockWidget(dock)
        # Docks in one area keep their proportions when the window is resized.
        first, *above_tabs = upper.values()
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, first)
        self.splitDockWidget(first, above_tabs[0], Qt.Orientation.Horizontal)
        self.splitDockWidget(above_tabs[0], self._tools, Qt.Orientation.Vertical)
        for left, right in pairwise(above_tabs):
            self.splitDockWidget(left, right, Qt.Orientation.Horizontal)
        for title, front in self._behind.items():
            self.tabifyDockWidget(self.docks[front], self.docks[title])
        for dock in (*self.docks.values(), self._tools):
            dock.show()
        for dock in upper.values():
            dock.raise_()
        self._hide_tabbed_title_bars()
        self._size_docks(upper)

    def save_layout(self) -> QByteArray:
        if self._with_all is not None:
            return self._with_all
        return self.saveState(_VERSION) if self._to_restore is None else self._to_restore

    def restore_layout(self, saved: QByteArray) -> None:
        """Begin with a layout from `save_layout`. Qt ignores one that is damaged."""
        self._to_restore = saved

    def showEvent(self, event: QShowEvent) -> None:
        saved, self._to_restore = self._to_restore, None
        if saved is not None:
            self.reset_layout()
            self.restoreState(saved, _VERSION)
            self._place_new_docks(saved)
        QTimer.singleShot(
            0, self, self._hide_tabbed_title_bars
        )  # Only then does Qt know which docks have tabs.

    def _place_new_docks(self, saved: QByteArray) -> None:
        """Qt gives a dock that a layout does not know a place of its own, which squeezes the others."""
        for title, front in self._behind.items():
            is_known = saved.isEmpty() or title.encode("utf-16-be") in bytes(saved.data())
            if not is_known and not self.docks[front].isFloating():
                self.tabifyDockWidget(self.docks[front], self.docks[title])
                self.docks[front].raise_()

    def _hide_tabbed_title_bars(self) -> None:
        """A dock that has a tab needs no title bar to repeat its name."""
        for dock in self.docks.values():
            has_tab = not dock.isFloating() and any(not d.isHidden() for d in self.tabifiedDockWidgets(dock))
            if has_tab and not dock.titleBarWidget():
                dock.setTitleBarWidget(framed(column()))
            elif not has_tab and (bare := dock.titleBarWidget()):
                dock.setTitleBarWidget(None)  # type: ignore[arg-type]
                bare.deleteLater()

    def _size_docks(self, upper: dict[str, QDockWidget]) -> None:
        self._lay_out_now()
        docks, shares = list(upper.values()), [_SHARES.get(title, _OTHER_SHARE) for title in upper]
        widths = [self.width() * share // sum(shares) for share in shares]
        self.resizeDocks([docks[0], self._tools], [widths[0], sum(widths[1:])], Qt.Orientation.Horizontal)
        self._lay_out_now()
        self.resizeDocks(docks[1:], widths[1:], Qt.Orientation.Horizontal)
        self._share_height(max(self.height() * 3 // 10, _LEAST_TABS_HEIGHT))

    def _dock(self, title: str, widget: QWidget) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setWidget(widget)
        return dock
