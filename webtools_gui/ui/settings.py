"""What the window remembers from one start to the next."""

import shutil
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

import platformdirs
from PySide6.QtCore import QByteArray, QObject, QSettings, Signal

if TYPE_CHECKING:
    from pydantic import BaseModel

_VERSION = 2
_Value = TypeVar("_Value", bound="BaseModel")


class Settings(QObject):
    """Text and values by key. Whatever is missing or damaged reads as its default."""

    troubled = Signal(str)
    """The file is damaged or cannot be written. The words are for the person."""

    def __init__(self) -> None:
        super().__init__()
        self.path = platformdirs.user_config_path("webtools", appauthor=False) / "window.ini"
        self._file = self._open()
        self._said: set[str] = set()

    def text(self, key: str, default: str = "") -> str:
        stored = self._file.value(key)
        if self._file.status() is QSettings.Status.FormatError or not isinstance(stored, str | None):
            self._mend(None if isinstance(stored, str) else key)
        return stored if isinstance(stored, str) else default

    def data(self, key: str) -> QByteArray:
        return QByteArray.fromBase64(self.text(key).encode(errors="replace"))

    def value(self, key: str, default: _Value) -> _Value:
        try:
            return type(default).model_validate_json(stored) if (stored := self.text(key)) else default
        except ValueError:
            self._mend(key)
            return default

    def save(self, key: str, value: "str | QByteArray | BaseModel") -> None:
        if isinstance(value, QByteArray):
            value = bytes(value.toBase64().data()).decode()
        self._file.setValue("version", _VERSION)
        self._file.setValue(key, value if isinstance(value, str) else value.model_dump_json())
        self._file.sync()
        if self._file.status() is QSettings.Status.AccessError:
            self._say(f"The settings could not be saved to {self.path}. They last until the window closes.")

    def _open(self) -> QSettings:
        return QSettings(str(self.path), QSettings.Format.IniFormat)

    def _mend(self, key: str | None) -> None:
        """Write the file again without what cannot be read, and keep it as it was beside it."""
        kept = self.path.with_suffix(".ini.damaged")
        words = f"Some settings were damaged, and are back at their defaults. The old file is {kept}."
        if words not in self._said:
            with suppress(OSError):
                shutil.copy(self.path, kept)
        if key:
            self._file.remove(key)
        self._file.setValue("version", _VERSION)
        self._file.sync()
        self._file = self._open()  # A QSettings never forgets its first error.
        self._say(words)

    def _say(self, words: str) -> None:
        if words not in self._said:
            self._said.add(words)
            self.troubled.emit(words)
