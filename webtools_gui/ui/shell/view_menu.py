"""The View menu's theme and panels, and remembering the layout."""

from functools import partial

from PySide6.QtWidgets import QDockWidget, QTabBar, QWidget

from webtools_gui.ui.core import theme
from webtools_gui.ui.core.actions import UserAction
from webtools_gui.ui.core.context import WindowContext

_THEMES = dict(zip(theme.CHOICES, ("Follow the System", "Light", "Dark"), strict=True))


def install(context: WindowContext) -> None:
    """Comes after every feature that adds a dock or a tab."""
    shell = context.shell

    def choose(choice: str) -> None:
        context.theme.choose(choice)
        context.settings.save("theme", choice)

    def is_chosen(choice: str) -> bool:
        return context.theme.choice == choice

    def is_open(dock: QDockWidget) -> bool:
        return not dock.isHidden()

    def toggle(dock: QDockWidget) -> None:
        dock.setVisible(dock.isHidden())
        dock.raise_()

    def open_tab(tab: QWidget) -> None:
        shell.reveal(tab)
        shell.dock_area.tabs.tabBar().setFocus()

    def name_tab_bars() -> None:
        """Qt makes one, with no name, wherever docks are stacked."""
        for bar in shell.dock_area.findChildren(QTabBar):
            bar.setAccessibleName(bar.accessibleName() or "Panels")

    shell.menu("View").addSeparator()
    for choice, title in _THEMES.items():
        run, checked = partial(choose, choice), partial(is_chosen, choice)
        context.actions.add(UserAction(f"theme.{choice}", title, run, "View/Theme", checked=checked))
    for title, dock in shell.dock_area.docks.items():
        run, checked = partial(toggle, dock), partial(is_open, dock)
        context.actions.add(UserAction(f"dock.{title.lower()}", title, run, "View/Panels", checked=checked))
        dock.visibilityChanged.connect(context.actions.refresh)
        dock.visibilityChanged.connect(name_tab_bars)
    add_tab = context.actions.group("tab", "View/Panels")
    for place in range(shell.dock_area.tabs.count()):
        title, keys = shell.dock_area.tabs.tabText(place), f"Ctrl+{place + 1}" if place < 9 else None
        if tab := shell.dock_area.tabs.widget(place):
            add_tab(title.lower(), title, partial(open_tab, tab), keys, when=tab.isEnabled)
    context.actions.add(UserAction("layout.reset", "Reset the Layout", shell.dock_area.reset_layout, "View"))
    shell.dock_area.restore_layout(context.settings.data("layout"))
    shell.closed.connect(lambda: context.settings.save("layout", shell.dock_area.save_layout()))
