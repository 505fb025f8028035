"""Everything that a person can command, as data. One table feeds the menus, the toolbar and the keys."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence

from webtools_gui.ui import theme
from webtools_gui.ui.tasks import Tasks


@dataclass(frozen=True)
class Action:
    """One command."""

    id: str
    """Such as `page.back`. In a menu, a line parts the actions whose first words differ."""
    title: str
    run: Callable[[], object]
    """If it returns a coroutine, that runs as a task."""
    menu: str | None = None
    """Such as `File`, or `File/Export` for a submenu."""
    toolbar: str | None = None
    """One of the shell's toolbar groups."""
    shortcut: str | None = None
    icon: str | None = None
    enabled: Callable[[], bool] = lambda: True
    checked: Callable[[], bool] | None = None


class ActionTable(QObject):
    """The window's actions, each with the `QAction` that widgets show."""

    added = Signal(Action, QAction)

    def __init__(self, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks = tasks
        self._entries: dict[str, tuple[Action, QAction]] = {}

    def __getitem__(self, action_id: str) -> QAction:
        return self._entries[action_id][1]

    def __iter__(self) -> Iterator[Action]:
        return (action for action, _ in self._entries.values())

    def add(self, *actions: Action) -> None:
        for action in actions:
            if action.id in self._entries:
                raise ValueError(f"There is already an action {action.id}")
            shown = self._build(action)
            self._entries[action.id] = action, shown
            _update(action, shown)
            self.added.emit(action, shown)

    def refresh(self) -> None:
        """Ask each action again whether it is enabled and checked."""
        for action, shown in self._entries.values():
            _update(action, shown)

    def _build(self, action: Action) -> QAction:
        shown = QAction(action.title, self)
        shown.setObjectName(action.id)
        shown.setCheckable(action.checked is not None)
        if action.icon:
            shown.setIcon(theme.icon(action.icon))
            shown.setIconVisibleInMenu(action.checked is None)
        if action.shortcut:
            keys = QKeySequence(action.shortcut)
            shown.setShortcut(keys)
            shown.setToolTip(f"{action.title} ({keys.toString(QKeySequence.SequenceFormat.NativeText)})")
        shown.triggered.connect(lambda: self._run(action))
        return shown

    def _run(self, action: Action) -> None:
        if asyncio.iscoroutine(work := action.run()):
            self._tasks.start(work)
        self.refresh()


def _update(action: Action, shown: QAction) -> None:
    shown.setEnabled(action.enabled())
    if action.checked:
        shown.setChecked(action.checked())
