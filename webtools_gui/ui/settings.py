"""What the window remembers from one start to the next."""

from typing import TypeVar

import platformdirs
from pydantic import BaseModel, ValidationError
from PySide6.QtCore import QSettings

_VERSION = 1
_Value = TypeVar("_Value", bound=BaseModel)


class Settings:
    """Text and values by key. Whatever is missing or damaged reads as its default."""

    def __init__(self) -> None:
        path = platformdirs.user_config_path("webtools", appauthor=False) / "window.ini"
        self._file = QSettings(str(path), QSettings.Format.IniFormat)

    def text(self, key: str, default: str = "") -> str:
        stored = self._file.value(key)
        return stored if isinstance(stored, str) else default

    def value(self, key: str, default: _Value) -> _Value:
        try:
            return type(default).model_validate_json(self.text(key))
        except ValidationError:
            return default

    def save(self, key: str, value: str | BaseModel) -> None:
        self._file.setValue("version", _VERSION)
        self._file.setValue(key, value if isinstance(value, str) else value.model_dump_json())
        self._file.sync()
