"""The window's frame: menus, toolbar, banner, docks and status bar. Features fill it."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QPaintEvent
from PySide6.QtWidgets import (
    QFrame,
    QLineEdit,
    QMainWindow,
    QMenu,
    QProgressBar,
    QStackedWidget,
    QWidget,
)

from webtools_gui.files import resource
from webtools_gui.ui.core import theme
from webtools_gui.ui.core.settings import Settings
from webtools_gui.ui.shell.docks import DockArea
from webtools_gui.ui.shell.welcome import Welcome
from webtools_gui.ui.widgets.basics import action_button, column, framed, row
from webtools_gui.ui.widgets.messages import Banner

if TYPE_CHECKING:
    from webtools_gui.ui.core.actions import UserAction

MENUS = ("File", "Edit", "View", "Page", "Debug", "Demo", "Help")
TOOLBAR_GROUPS = ("page", "run", "record", "export")
_FRAME = QSize(8, 40)  # The desktop adds it, and tells its size only once the window is shown.


class Shell(QMainWindow):
    """Has a place for each kind of thing, and no knowledge of what is put there."""

    closed = Signal()
    dropped = Signal(Path)
    """A file was dragged onto the window."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.theme = theme.Theme(self)  # Before any widget, which keeps the font that it is made with.
        self.settings_banner = Banner("Settings")
        settings.troubled.connect(lambda words: self.settings_banner.show_message(words, "warning"))
        self.theme.choose(settings.text("theme"))
        self.setWindowTitle("WebTools")
        self.setWindowIcon(QIcon(str(resource("icon.svg"))))
        room = self.screen().availableSize() - _FRAME
        self.resize(QSize(1440, 900).boundedTo(room.expandedTo(QSize(1280, 0))))
        self.restoreGeometry(settings.data("geometry"))
        self.setAcceptDrops(True)
        self.banner = Banner("Message")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Progress")
        self.dock_area = DockArea()
        self._menus = {name: self.menuBar().addMenu(f"&{name}") for name in MENUS}
        for menu in list(self._menus.values())[1:]:  # File holds the bar's place while the features load.
            menu.menuAction().setVisible(False)
        self._groups = {name: framed(row(gap=theme.TIGHT // 2), "group") for name in TOOLBAR_GROUPS}
        self._screens = QStackedWidget()
        self._screens.addWidget(self.dock_area)
        self.welcome = Welcome(self.windowIcon())
        self.show_screen(self.welcome)
        self._banners = column(self.settings_banner, self.banner, gap=0)
        layout = column(
            self._toolbar(), self.progress, self._banners, self._screens, gap=0, grow=self._screens
        )
        self.setCentralWidget(framed(layout))
        self.statusBar().setSizeGripEnabled(False)
        self.welcome.command.setFocus()
        self._painted = asyncio.Event()

    async def first_paint(self) -> None:
        """Wait until the window is on the screen, or for a moment: one that is covered is never painted."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._painted.wait(), 0.5)

    def add_banner(self, banner: Banner) -> None:
        self._banners.addWidget(banner)

    def menu(self, path: str) -> QMenu:
        """The menu at a path such as `File/Export`, made on first use."""
        if path not in self._menus:
            above, _, title = path.rpartition("/")
            self._menus[path] = self.menu(above).addMenu(title)
        self._menus[path].menuAction().setVisible(True)
        return self._menus[path]

    def place_action(self, action: "UserAction", shown: QAction) -> None:
        self.addAction(shown)
        if action.menu:
            menu = self.menu(action.menu)
            if menu.actions() and _group(menu.actions()[-1]) != _group(shown):
                menu.addSeparator()
            menu.addAction(shown)
        if action.toolbar:
            self.add_to_toolbar(action.toolbar, action_button(shown, text=action.toolbar != "page"))

    def add_to_toolbar(self, group: str, widget: QWidget) -> None:
        layout = self._groups[group].layout()
        assert layout is not None
        layout.addWidget(widget)
        self._groups[group].show()

    def reveal(self, widget: QWidget) -> None:
        """Bring forward the tab or dock that holds `widget`."""
        self.show_screen(None)
        self.dock_area.bring_forward(widget)

    def start_typing(self, field: QLineEdit) -> None:
        self.reveal(field)
        field.setFocus()
        field.selectAll()

    @property
    def front_screen(self) -> QWidget | None:
        """What stands in place of the docks."""
        return None if self._screens.currentWidget() is self.dock_area else self._screens.currentWidget()

    def show_screen(self, screen: QWidget | None) -> None:
        """Show `screen` in place of the docks or, with None, the docks."""
        if screen and self._screens.indexOf(screen) < 0:
            self._screens.addWidget(screen)
        had_focus = self.welcome.isAncestorOf(self.focusWidget())
        self._screens.setCurrentWidget(screen or self.dock_area)
        if had_focus and not screen:
            # Qt would choose the first control that was made, even one in a dock that is out of sight.
            self.dock_area.tabs.tabBar().setFocus()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._painted.set()
        super().paintEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.settings.save("geometry", self.saveGeometry())
        self.closed.emit()
        super().closeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.dropped.emit(next(Path(u.toLocalFile()) for u in event.mimeData().urls() if u.isLocalFile()))

    def _toolbar(self) -> QFrame:
        page, *others = self._groups.values()
        page.setProperty("tone", "")
        layout = row(page, *others, margin=theme.TIGHT, grow=page)
        for group in others:
            group.hide()
        toolbar = framed(layout)
        toolbar.setMinimumHeight(theme.ROW + 3 * theme.TIGHT)
        return toolbar


def _group(action: QAction) -> str:
    return action.objectName().partition(".")[0]
