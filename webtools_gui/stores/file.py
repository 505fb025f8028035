"""`file:///dir`: a folder for each run, and a file for each entry.

A blob is written whole or not at all. Any other file gains a line for each version, and the last complete
line counts. So a half-written outcome still leaves the decision that it was to replace.
"""

import contextlib
import itertools
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from webtools_gui.files import write_atomically
from webtools_gui.stores.addresses import local_path, make_private_folder
from webtools_gui.stores.backend import BLOB_PREFIX, HEADER, HOLDER, Blocking, Entries, in_thread

_RUN_FOLDER = re.compile("[0-9a-f]{32}")
_LATEST, _MOST_LATEST = "latest.txt", 500
_LOCK_WAIT_S = 10.0
_COMPACT_AT_BYTES = 32_000


class FileBackend(Blocking):
    def __init__(self, url: str) -> None:
        super().__init__()
        self._root = local_path(re.sub("^//(localhost(?=/))?", "", url.partition(":")[2]))
        self._lock = FileLock(self._root / "write.lock", timeout=_LOCK_WAIT_S, mode=0o600)

    @in_thread
    def is_there(self) -> bool:
        return self._root.exists()

    @in_thread
    def open(self) -> None:
        make_private_folder(self._root)

    @in_thread
    def read(self, run: str, names: Sequence[str]) -> Entries:
        return {name: data for name in names if (data := self._read(run, name)) is not None}

    @in_thread
    def existing(self, run: str, names: Sequence[str]) -> set[str]:
        return {name for name in names if self._path(run, name).exists()}

    @in_thread
    def write(self, run: str, entries: Entries, holder: bytes) -> bool:
        with self._lock:
            if (self._read(run, HOLDER) or b"") != holder:
                return False
            for name, data in entries.items():
                path = self._path(run, name)
                is_new = not path.exists()
                make_private_folder(path.parent)
                if name.startswith(BLOB_PREFIX):
                    write_atomically(path, data)
                else:
                    _add_version(path, data)
                if is_new:
                    _sync_folder(path.parent)
            if HEADER in entries:
                self._note_latest(run)
        return True

    @in_thread
    def purge(self, run: str, names: Sequence[str]) -> None:
        with self._lock:
            for name in names:
                if (latest := self._read(run, name)) is not None:
                    write_atomically(self._path(run, name), latest + b"\n")

    @in_thread
    def headers(self) -> Entries:
        runs = [folder.name for folder in self._root.iterdir() if _RUN_FOLDER.fullmatch(folder.name)]
        return {run: data for run in runs if (data := self._read(run, HEADER))}

    @in_thread
    def latest_headers(self, count: int) -> Entries:
        headers = ((run, data) for run in reversed(self._latest()) if (data := self._read(run, HEADER)))
        return dict(itertools.islice(headers, count))

    def _latest(self) -> list[str]:
        with contextlib.suppress(FileNotFoundError):
            return _RUN_FOLDER.findall((self._root / _LATEST).read_text("ascii", "replace"))
        return []

    def _note_latest(self, run: str) -> None:
        """Note which run was written last.

        Only a help for listing, so it is not worth a wait for the disk.
        """
        if (latest := self._latest())[-1:] != [run]:
            kept = [*(other for other in latest[-_MOST_LATEST:] if other != run), run]
            (draft := self._root / f".{_LATEST}").touch(0o600)
            draft.write_text("\n".join(kept), "ascii")
            draft.replace(self._root / _LATEST)

    @in_thread
    def drop(self, run: str) -> bool:
        if some := list(itertools.islice((self._root / run).glob("*/*"), 5000)):
            for path in some:
                path.unlink()
            return False
        with self._lock, contextlib.suppress(FileNotFoundError):
            shutil.rmtree(self._root / run)
        return True

    async def close(self) -> None:
        self.thread.shutdown(wait=False)

    def _path(self, run: str, name: str) -> Path:
        kind, dash, rest = name.partition("-")
        path = self._root / run / (f"{kind}s/{rest}" if dash else name)
        return path if name.startswith(BLOB_PREFIX) else path.with_suffix(".jsonl")

    def _read(self, run: str, name: str) -> bytes | None:
        try:
            data = self._path(run, name).read_bytes()
        except FileNotFoundError:
            return None
        return data if name.startswith(BLOB_PREFIX) else next(reversed(_versions(data)), None)


def _versions(data: bytes) -> list[bytes]:
    return data[: data.rfind(b"\n") + 1].splitlines()


def _add_version(path: Path, version: bytes) -> None:
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.seek(0)
        data = file.read()
        versions = _versions(data)
        if len(data) < _COMPACT_AT_BYTES or len(versions) < 2:
            if data and not data.endswith(b"\n"):
                file.truncate(data.rfind(b"\n") + 1)
            file.write(version + b"\n")
            file.flush()
            os.fsync(file.fileno())
            return
    write_atomically(path, b"%s\n%s\n" % (versions[-1], version))
    _sync_folder(path.parent)


def _sync_folder(folder: Path) -> None:
    """Make a new file's name outlast a power cut. Windows cannot open a folder, and journals names itself."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
