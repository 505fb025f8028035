"""The commands that the user has run from the window."""

from PySide6.QtCore import QObject, QStringListModel, Qt
from PySide6.QtWidgets import QCompleter

from webtools_gui.model.base import Value
from webtools_gui.model.run import Run
from webtools_gui.redaction.environment import secrets_in
from webtools_gui.redaction.finding import secrets_in_command, secrets_in_text
from webtools_gui.ui.core.context import WindowContext

_SETTING = "commands"
_KEPT = 12


class TypedCommand(Value):
    typed: str
    folder: str
    words: tuple[str, ...]
    variables: dict[str, str] = {}  # noqa: RUF012 (pydantic copies it)

    @property
    def has_secret(self) -> bool:
        return bool(
            secrets_in(self.variables) or [*secrets_in_command(self.words), *secrets_in_text(self.typed)]
        )


class _Saved(Value):
    commands: tuple[TypedCommand, ...] = ()


def install(context: WindowContext) -> None:
    RememberedCommands(context)


class RememberedCommands(QObject):
    """The latest first. One that holds a secret lasts only until the window closes."""

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context.shell)
        self._settings, self._welcome = context.settings, context.shell.welcome
        self._commands = list(context.settings.value(_SETTING, _Saved()).commands)
        self._offered = QStringListModel([each.typed for each in self._commands], self)
        completer = QCompleter(self._offered, self, filterMode=Qt.MatchFlag.MatchContains)
        completer.activated.connect(self._fill_in)
        if popup := completer.popup():
            popup.setAccessibleName("Earlier commands")
        self._welcome.command.setCompleter(completer)
        if self._commands and not self._welcome.command.text():
            self._fill_in(self._commands[0].typed)
            self._welcome.command.selectAll()

    def add(self, command: TypedCommand) -> None:
        self._commands = [command, *(each for each in self._commands if each.typed != command.typed)][:_KEPT]
        self._offered.setStringList([each.typed for each in self._commands])
        self._settings.save(_SETTING, _Saved(commands=tuple(e for e in self._commands if not e.has_secret)))

    def behind(self, run: Run) -> TypedCommand | None:
        """Return what the user typed to make a run like this, with its variables."""
        return next((e for e in self._commands if (e.words, e.folder) == (run.command, run.folder)), None)

    def _fill_in(self, typed: str) -> None:
        self._welcome.command.setText(typed)
        self._welcome.folder.setText(next(each.folder for each in self._commands if each.typed == typed))
