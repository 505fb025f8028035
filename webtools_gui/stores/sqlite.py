"""`sqlite:///relative.db` and `sqlite:////absolute.db`: one table, which processes can share."""

import contextlib
import sqlite3
import time
from collections.abc import Sequence

from webtools_gui.stores.addresses import local_path, make_private_folder
from webtools_gui.stores.backend import HEADER, HOLDER, Blocking, Entries, in_thread

_BUSY_S = 10.0
_QUICKLY_REWRITTEN_BYTES = 100_000_000
"""A rewrite keeps other writers out, and one of this size ends well within their wait."""
_PAGES_AT_ONCE = 2000
_SETUP = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS webtools (
    run TEXT NOT NULL, name TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (run, name)
);
CREATE INDEX IF NOT EXISTS webtools_headers ON webtools (name) WHERE name = '{HEADER}';
"""


class SqliteBackend(Blocking):
    _connection: sqlite3.Connection

    def __init__(self, url: str) -> None:
        super().__init__()
        rest = url.partition(":")[2]
        if not rest.startswith("///"):
            raise ValueError("write sqlite:///relative.db or sqlite:////absolute.db")
        self._path = rest[3:] if rest[3:] == ":memory:" else local_path(rest[3:])

    @in_thread
    def is_there(self) -> bool:
        return isinstance(self._path, str) or self._path.exists()

    @in_thread
    def open(self) -> None:
        if not isinstance(self._path, str):
            make_private_folder(self._path.parent)
            # Only a new file is touched: closing one that exists would drop this process's locks on it.
            with contextlib.suppress(FileExistsError):
                self._path.touch(mode=0o600, exist_ok=False)
            if self._path.is_file() and not self._path.stat().st_size:
                self._path.chmod(0o600)
        self._connection = sqlite3.connect(self._path, timeout=_BUSY_S, isolation_level=None)
        deadline = time.monotonic() + _BUSY_S
        while True:
            try:
                if not self._pragma("page_count"):  # Later it takes a rewrite of the file.
                    self._connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
                self._connection.executescript(_SETUP)
                return
            except sqlite3.OperationalError as error:
                # SQLite does not wait when two processes switch a new file to WAL at once.
                if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    @in_thread
    def read(self, run: str, names: Sequence[str]) -> Entries:
        return dict(self._select("name, data", run, names))

    @in_thread
    def existing(self, run: str, names: Sequence[str]) -> set[str]:
        return {name for (name,) in self._select("name", run, names)}

    @in_thread
    def write(self, run: str, entries: Entries, holder: bytes) -> bool:
        with self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            if dict(self._select("name, data", run, [HOLDER])).get(HOLDER, b"") != holder:
                return False
            # A row that is replaced gets the highest rowid, by which the latest runs are found.
            self._connection.executemany(
                "INSERT OR REPLACE INTO webtools VALUES (?, ?, ?)",
                [(run, name, data) for name, data in entries.items()],
            )
        return True

    @in_thread
    def purge(self, run: str, names: Sequence[str]) -> None:
        self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @in_thread
    def headers(self) -> Entries:
        return dict(self._connection.execute(f"SELECT run, data FROM webtools WHERE name = '{HEADER}'"))

    @in_thread
    def latest_headers(self, count: int) -> Entries:
        rows = f"webtools INDEXED BY webtools_headers WHERE name = '{HEADER}'"
        return dict(
            self._connection.execute(f"SELECT run, data FROM {rows} ORDER BY rowid DESC LIMIT ?", [count])
        )

    @in_thread
    def drop(self, run: str) -> bool:
        # In parts, so that other processes can write in between.
        some = "SELECT rowid FROM webtools WHERE run = ? AND name NOT IN (?, ?) LIMIT 500"
        if self._connection.execute(
            f"DELETE FROM webtools WHERE rowid IN ({some})", [run, HEADER, HOLDER]
        ).rowcount:
            return False
        self._connection.execute("DELETE FROM webtools WHERE run = ?", [run])
        return True

    @in_thread
    def compact(self, is_in_use: bool) -> bool:
        free = self._pragma("freelist_count")
        if self._pragma("auto_vacuum"):
            for _ in range(0, free, _PAGES_AT_ONCE):
                self._connection.executescript(f"PRAGMA incremental_vacuum({_PAGES_AT_ONCE})")
                time.sleep(0.02 if is_in_use else 0)  # A writer that waits only looks now and then.
        elif free:  # The first release's files can shrink only by a rewrite, which is needed once.
            kept_bytes = (self._pragma("page_count") - free) * self._pragma("page_size")
            if is_in_use and kept_bytes > _QUICKLY_REWRITTEN_BYTES:
                return False
            self._connection.executescript("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
        self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return True

    @in_thread
    def close(self) -> None:
        self.thread.shutdown(wait=False)
        self._connection.close()

    def _pragma(self, name: str) -> int:
        return int(self._connection.execute(f"PRAGMA {name}").fetchall()[0][0])

    def _select(self, columns: str, run: str, names: Sequence[str]) -> sqlite3.Cursor:
        query = f"SELECT {columns} FROM webtools WHERE run = ? AND name IN ({','.join('?' * len(names))})"
        return self._connection.execute(query, [run, *names])
