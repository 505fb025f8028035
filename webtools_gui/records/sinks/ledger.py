"""Appending to a file once for each key, whenever the process is killed.

The keys are kept in a hidden folder beside the file, so that the file holds nothing but its records.
An append is announced there first. Whoever finds an announcement sees from the file how far it got.
"""

import contextlib
import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from webtools_gui.files import write_atomically

_LOCK_WAIT_S = 30.0


class Ledger:
    def __init__(self, output: Path) -> None:
        self._output = output
        self._folder = output.with_name(f".{output.name}.webtools")
        self._keys = self._folder / "keys.v1"
        self._pending = self._folder / "pending.v1"
        self.draft = self._folder / "draft"
        """Where a replacement for the file can be made."""

    def append_once(self, key: str, make_line: Callable[[], bytes]) -> None:
        """Append a key's line, unless the file has it.

        `make_line` is called under the lock, so it may read the file or replace it.
        """
        mark = hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()[:32].encode()
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self._folder / "lock", timeout=_LOCK_WAIT_S):
            _append(self._output, b"")
            self._settle()
            if not self._output.stat().st_size or not self._keys.exists():
                self._keys.write_bytes(b"")  # The records that the keys stood for are gone.
            if mark in self._keys.read_bytes():
                return
            line = make_line()
            if self._lacks_line_end():
                line = b"\n" + line
            write_atomically(self._pending, b"%s %d %s" % (mark, self._output.stat().st_size, line))
            try:
                _append(self._output, line)
            finally:
                self._settle()

    def _settle(self) -> None:
        """Note the key of an append that got through, and take back one that was cut short."""
        with contextlib.suppress(FileNotFoundError), self._output.open("r+b") as file:
            mark, offset, line = self._pending.read_bytes().split(b" ", 2)
            file.seek(int(offset))
            written = file.read(len(line))
            if written == line:
                _append(self._keys, b"\n" + mark)
            elif written and line.startswith(written):
                file.truncate(int(offset))
            self._pending.unlink()

    def _lacks_line_end(self) -> bool:
        with self._output.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - 1, 0))
            return file.read() not in (b"", b"\n")


def _append(path: Path, data: bytes) -> None:
    with path.open("ab") as file:
        if data:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
