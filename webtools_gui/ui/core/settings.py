"""What the window remembers from one start to the next."""

import asyncio
import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import platformdirs
from PySide6.QtCore import QByteArray, QCoreApplication, QEvent, QObject, QSettings, Signal

if TYPE_CHECKING:
    from pydantic import BaseModel

_VERSION = 3
_Value = TypeVar("_Value", bound="BaseModel")


class Settings(QObject):
    """Text and values by key. Whatever is missing or damaged reads as its default.

    The file is read once. A thread writes each change at once and in order, so a slow disk holds nothing up.
    """

    troubled = Signal(str)
    """The file is damaged or cannot be written. The words are for the person."""
    _refused = Signal(str)
    """Carries the writing thread's words to the window's thread."""

    def __init__(self) -> None:
        super().__init__()
        self.path = platformdirs.user_config_path("webtools", appauthor=False) / "window.ini"
        file = self._open()
        self._stored = {key: file.value(key) for key in file.allKeys()}
        self._is_malformed = file.status() is QSettings.Status.FormatError
        self._writer = ThreadPoolExecutor(1, "settings")
        self._last_write: Future[None] | None = None
        self._said: set[str] = set()
        self._refused.connect(self._say)

    def text(self, key: str, default: str = "") -> str:
        stored = self._stored.get(key)
        if self._is_malformed or not isinstance(stored, str | None):
            self._repair(None if isinstance(stored, str) else key)
        return stored if isinstance(stored, str) else default

    def data(self, key: str) -> QByteArray:
        return QByteArray.fromBase64(self.text(key).encode(errors="replace"))

    def value(self, key: str, default: _Value) -> _Value:
        try:
            return type(default).model_validate_json(stored) if (stored := self.text(key)) else default
        except ValueError:
            self._repair(key)
            return default

    def save(self, key: str, value: "str | QByteArray | BaseModel") -> None:
        if isinstance(value, QByteArray):
            value = bytes(value.toBase64().data()).decode()
        text = self._stored[key] = value if isinstance(value, str) else value.model_dump_json()
        self._last_write = self._writer.submit(self._write, key, text)

    async def until_written(self) -> None:
        if self._last_write:
            await asyncio.shield(asyncio.wrap_future(self._last_write))

    def _open(self) -> QSettings:
        return QSettings(str(self.path), QSettings.Format.IniFormat)

    def _write(self, key: str | None, text: str | None) -> None:
        """Save one setting.

        Only this key changes, so what another window has saved stays. With no text, it is removed.
        """
        file = self._open()
        file.setValue("version", _VERSION)
        if key and text is None:
            file.remove(key)
        elif key:
            file.setValue(key, text)
        # This makes Qt write. `sync()` would hold the interpreter's lock meanwhile, and so stop the window.
        QCoreApplication.sendEvent(file, QEvent(QEvent.Type.UpdateRequest))
        if file.status() is QSettings.Status.AccessError:
            self._refused.emit(
                f"The settings could not be saved to {self.path}. They last until the window closes."
            )

    def _copy_to(self, kept: Path) -> None:
        with suppress(OSError):
            shutil.copy(self.path, kept)

    def _repair(self, key: str | None) -> None:
        """Write the file again without what cannot be read, and keep it as it was beside it."""
        kept = self.path.with_suffix(".ini.damaged")
        words = f"Some settings were damaged, and are back at their defaults. The old file is {kept}."
        if words not in self._said:
            self._writer.submit(self._copy_to, kept)
        self._stored.pop(key or "", None)
        self._is_malformed = False
        self._last_write = self._writer.submit(self._write, key, None)
        self._say(words)

    def _say(self, words: str) -> None:
        if words not in self._said:
            self._said.add(words)
            self.troubled.emit(words)
