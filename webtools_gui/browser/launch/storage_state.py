"""The file in which a session keeps its cookies and local storage."""

import hashlib
import json
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from platformdirs import user_state_path
from pydantic import BaseModel, ValidationError

from webtools_gui.files import write_atomically
from webtools_gui.model.errors import StorageStateError
from webtools_gui.model.text import explain


class _Shape(BaseModel):
    """Enough of Playwright's format to tell it from another file. Playwright checks the rest."""

    cookies: list[dict[str, Any]]
    origins: list[dict[str, Any]] | None = None


class StorageStateFile:
    """A session's storage state on disk.

    One live session at a time may use a path, or the last to close would undo the other's login.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().resolve()
        name = hashlib.sha256(bytes(self.path)).hexdigest()[:32]
        self._lock = FileLock(user_state_path("webtools") / "locks" / name, timeout=0, thread_local=False)

    def claim(self) -> None:
        try:
            self._lock.acquire()
        except Timeout:
            raise StorageStateError(f"The storage state {self.path} is in use by another session") from None

    def release(self) -> None:
        self._lock.release(force=True)

    def load(self) -> dict[str, Any] | None:
        """The state, or None if nothing has been saved yet."""
        try:
            state: dict[str, Any] = json.loads(self.path.read_bytes())
            _Shape.model_validate(state)
        except FileNotFoundError:
            return None
        except ValidationError as error:
            raise self.damaged(explain(error)) from None
        except (ValueError, RecursionError) as error:
            raise self.damaged(f"it is not JSON ({error})") from None
        except OSError as error:
            raise StorageStateError(
                f"The storage state {self.path} cannot be read: {error.strerror}"
            ) from error
        return state

    def save(self, state: dict[str, Any]) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, json.dumps(state, indent=2).encode())
        except OSError as error:
            raise StorageStateError(
                f"The storage state {self.path} cannot be saved: {error.strerror}"
            ) from error

    def damaged(self, cause: str) -> StorageStateError:
        return StorageStateError(f"The storage state {self.path} is damaged, and was left as it is: {cause}")
