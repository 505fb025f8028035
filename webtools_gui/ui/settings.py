"""What the window remembers from one start to the next."""

from typing import TYPE_CHECKING, TypeVar

import platformdirs
from PySide6.QtCore import QByteArray, QSettings

if TYPE_CHECKING:
    from pydantic import BaseModel

_VERSION = 1
_Value = TypeVar("_Value", bound="BaseModel")


class Settings:
    """Text and values by key. Whatever is missing or damaged reads as its default."""

    def __init__(self) -> None:
        path = platformdirs.user_config_path("webtools", appauthor=False) / "window.ini"
        self._file = QSettings(str(path), QSettings.Format.IniFormat)

    def text(self, key: str, default: str = "") -> str:
        stored = self._file.value(key)
        return stored if isinstance(stored, str) else default

    def data(self, key: str) -> QByteArray:
        return QByteArray.fromBase64(self.text(key).encode(errors="replace"))

    def value(self, key: str, default: _Value) -> _Value:
        try:
            return type(default).model_validate_json(self.text(key))
        except ValueError:
            return default

    def save(self, key: str, value: "str | QByteArray | BaseModel") -> None:
        if isinstance(value, QByteArray):
            value = bytes(value.toBase64().data()).decode()
        self._file.setValue("version", _VERSION)
        self._file.setValue(key, value if isinstance(value, str) else value.model_dump_json())
        self._file.sync()
