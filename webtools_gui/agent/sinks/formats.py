"""The sinks that write files."""

import asyncio
import codecs
import csv
import io
import json
import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic_core import to_jsonable_python

from webtools_gui.agent.sinks.ledger import Ledger
from webtools_gui.model.decision import Record
from webtools_gui.model.errors import RunError

# Apostrophes are looked past as well, so that two different texts never become one.
_FORMULA = re.compile(r"[\s'\ufeff\0]*[=+\-@＝＋－＠]|'*[\t\r\n]")
_MAX_CELL = 2**31 - 1


class _FileSink(ABC):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().resolve()
        self._ledger = Ledger(self.path)

    async def write(self, key: str, record: Record) -> None:
        """Add the record to the file, unless one with this key is there."""
        try:
            await asyncio.to_thread(self._ledger.append_once, key, lambda: self._line(record))
        except OSError as error:
            raise RunError(f"Cannot write records to {self.path}: {error.strerror or error}") from error

    async def close(self) -> None:  # noqa: B027
        """Nothing is left to do: each record was on the disk when `write` returned."""

    @abstractmethod
    def _line(self, record: Record) -> bytes: ...


class JsonLinesSink(_FileSink):
    """Adds a line of JSON to a file for each record."""

    def _line(self, record: Record) -> bytes:
        return _encode(_json(record) + "\n")


class CsvSink(_FileSink):
    """Adds a row to a CSV file for each record, and a column for each new key."""

    def _line(self, record: Record) -> bytes:
        cells = {_cell(str(key)): _cell(value) for key, value in record.items()}
        header = next(self._rows(), [])
        if new := [name for name in cells if name not in header]:
            header = self._add_columns(header, new)
        return _encode(_row(cells.get(name, "") for name in header)) if header else b""

    def _rows(self) -> Iterator[list[str]]:
        csv.field_size_limit(_MAX_CELL)
        with self.path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            yield from filter(None, csv.reader(file))

    def _add_columns(self, header: list[str], new: list[str]) -> list[str]:
        """Replace the file with a wider one, and return its header."""
        header = _padded(header, max(map(len, self._rows()), default=0)) + new
        with self.path.open("rb") as file:
            encoding = "utf-8-sig" if file.read(3) == codecs.BOM_UTF8 else "utf-8"
        rows = self._rows()
        next(rows, None)
        draft = self._ledger.draft
        with draft.open("w", encoding=encoding, errors="surrogateescape", newline="") as wider:
            wider.write(_row(header))
            wider.writelines(_row(_padded(row, len(header))) for row in rows)
            wider.flush()
            os.fsync(wider.fileno())
        shutil.copymode(self.path, draft)
        draft.replace(self.path)
        return header


def _json(value: object) -> str:
    plain = json.dumps(value, default=lambda other: to_jsonable_python(other, fallback=str))
    # Python writes NaN and Infinity, which are not JSON.
    return json.dumps(json.loads(plain, parse_constant=lambda _: None), ensure_ascii=False)


def _cell(value: object) -> str:
    plain = json.loads(_json(value))
    if not isinstance(plain, str):
        return "" if plain is None else _json(plain)
    text = _encode(plain).decode()
    return f"'{text}" if _FORMULA.match(text) else text


def _row(cells: Iterable[str]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue()


def _padded(row: list[str], width: int) -> list[str]:
    return row + [""] * (width - len(row))


def _encode(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
