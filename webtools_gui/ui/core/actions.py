"""Everything that a person can command, as data. One table feeds the menus, the toolbar and the keys."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence

from webtools_gui.ui.core import theme
from webtools_gui.ui.core.tasks import TaskRunner

_Condition = Callable[[], bool]


@dataclass(frozen=True)
class UserAction:
    """One command."""

    id: str
    """Such as `page.back`. In a menu, a line parts the actions whose first words differ."""
    title: str
    run: Callable[[], object]
    """If it returns a coroutine, that runs as a task."""
    menu: str | None = None
    """Such as `File`, or `Debug/Sequence` for a submenu."""
    toolbar: str | None = None
    """One of the shell's toolbar groups."""
    shortcut: str | None = None
    icon: str | None = None
    enabled: _Condition = lambda: True
    checked: _Condition | None = None
    brief: str | None = None
    """The words on its button, if the title is too long for one."""


class ActionTable(QObject):
    """The window's actions, each with the `QAction` that widgets show."""

    added = Signal(UserAction, QAction)

    def __init__(self, tasks: TaskRunner, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks = tasks
        self._entries: dict[str, tuple[UserAction, QAction]] = {}

    def __getitem__(self, action_id: str) -> QAction:
        return self._entries[action_id][1]

    def __iter__(self) -> Iterator[UserAction]:
        return (action for action, _ in self._entries.values())

    def add(self, *actions: UserAction) -> None:
        for action in actions:
            if action.id in self._entries:
                raise ValueError(f"There is already an action {action.id}")
            shown = self._build(action)
            self._entries[action.id] = action, shown
            _update(action, shown)
            self.added.emit(action, shown)

    def group(
        self, name: str, menu: str, *, toolbar: str | None = None, when: _Condition = lambda: True
    ) -> "_ActionGroup":
        """A function that adds actions with the ids `name.…` to one menu. `when` enables them by default."""
        return _ActionGroup(self, name, menu, toolbar, when)

    def refresh(self) -> None:
        """Ask each action again whether it is enabled and checked."""
        for action, shown in self._entries.values():
            _update(action, shown)

    def _build(self, action: UserAction) -> QAction:
        shown = QAction(action.title, self)
        shown.setObjectName(action.id)
        shown.setIconText(action.brief or "")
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

    def _run(self, action: UserAction) -> None:
        if asyncio.iscoroutine(work := action.run()):
            self._tasks.start(work)
        self.refresh()


@dataclass(frozen=True)
class _ActionGroup:
    table: ActionTable
    name: str
    menu: str
    toolbar: str | None
    when: _Condition

    def __call__(
        self,
        name: str,
        title: str,
        run: Callable[[], object],
        keys: str | None = None,
        icon: str | None = None,
        when: _Condition | None = None,
        checked: _Condition | None = None,
        brief: str | None = None,
    ) -> QAction:
        name, when = f"{self.name}.{name}", when or self.when
        self.table.add(
            UserAction(name, title, run, self.menu, self.toolbar, keys, icon, when, checked, brief)
        )
        return self.table[name]


def _update(action: UserAction, shown: QAction) -> None:
    shown.setEnabled(action.enabled())
    if action.checked:
        shown.setChecked(action.checked())
