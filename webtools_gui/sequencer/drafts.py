"""Unsaved work, kept on disk after each edit so that it survives a crash."""

import logging
import uuid
from pathlib import Path

import filelock
import platformdirs

from webtools_gui.exchange.sequences import dump_sequence, parse_sequence
from webtools_gui.files import write_atomically
from webtools_gui.model.base import Value
from webtools_gui.sequencer.editor import SequenceEditor

_log = logging.getLogger(__name__)


class _Draft(Value):
    path: Path | None
    sequence: str
    """The text of a sequence file, which carries its own version."""


class Autosave:
    """Keeps one editor's draft. A lock, which a crash lets go of, keeps other windows from taking it."""

    def __init__(self, editor: SequenceEditor, folder: Path | None = None) -> None:
        self._editor = editor
        self._folder = folder or platformdirs.user_state_path("webtools", appauthor=False) / "drafts"
        self._file = self._folder / f"{uuid.uuid4().hex}.json"
        self._lock = _lock_of(self._file)
        self._unsubscribe = editor.subscribe(self._write)

    def recover(self) -> bool:
        """Load the latest draft that no open window owns into the editor, if there is one."""
        for file in sorted(self._folder.glob("*.json"), key=lambda file: file.stat().st_mtime, reverse=True):
            lock = _lock_of(file)
            try:
                lock.acquire(blocking=False)
                draft = _Draft.model_validate_json(file.read_bytes())
                sequence = parse_sequence(draft.sequence)
            except filelock.Timeout:
                continue
            except (OSError, ValueError) as error:
                _log.warning("The draft %s cannot be read, and is left as it is: %s", file, error)
                lock.release()
                continue
            self._lock.release()
            self._file, self._lock = file, lock
            self._editor.load(sequence, draft.path, saved=False)
            return True
        return False

    def close(self, *, discard: bool = False) -> None:
        """Stop. Unsaved work is there for the next `recover`, unless it is discarded."""
        self._unsubscribe()
        if discard:
            self._file.unlink(missing_ok=True)
        self._lock.release()
        if not self._file.exists():
            Path(self._lock.lock_file).unlink(missing_ok=True)

    def _write(self) -> None:
        editor = self._editor
        try:
            if not editor.modified:
                self._file.unlink(missing_ok=True)
                return
            self._folder.mkdir(parents=True, exist_ok=True)
            if not self._lock.is_locked:
                self._lock.acquire()
            draft = _Draft(
                path=editor.path and editor.path.absolute(), sequence=dump_sequence(editor.sequence)
            )
            write_atomically(self._file, draft.model_dump_json().encode())
        except OSError as error:
            # A full disk must not stop the editing: the person can still save elsewhere.
            _log.warning("The draft cannot be written to %s: %s", self._folder, error.strerror)


def _lock_of(file: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(file.with_suffix(".lock"))
