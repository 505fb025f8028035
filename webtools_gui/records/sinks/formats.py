"""The sinks that write files."""

import asyncio
import codecs
import contextlib
import csv
import io
import itertools
import json
import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pydantic_core import to_jsonable_python

from webtools_gui.model.decision import Record
from webtools_gui.model.errors import RunError
from webtools_gui.records.sinks.ledger import Ledger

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
            await asyncio.to_thread(self._write, key, record)
        except OSError as error:
            raise RunError(f"Cannot write records to {self.path}: {error.strerror or error}") from error

    async def close(self) -> None:
        """Leave an empty file if there was no record. Each record was on the disk when `write` returned."""
        with contextlib.suppress(OSError):
            await asyncio.to_thread(self.path.touch, exist_ok=False)

    def _write(self, key: str, record: Record) -> None:
        if self.path.exists() and self._starts_with(codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            raise OSError("it is in UTF-16. Save it as UTF-8, or name another file.")
        self._ledger.append_once(key, lambda: self._line(record))

    def _starts_with(self, *marks: bytes) -> bool:
        with self.path.open("rb") as file:
            return file.read(3).startswith(marks)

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
        header, text = next(self._rows(), ([], "\r\n"))
        line_end = "\r\n" if text.endswith("\r\n") else "\n"
        if new := [name for name in cells if name not in header]:
            header = self._add_columns(header, new, line_end)
        return _encode(_row(cells.get(name, "") for name in header) + line_end) if header else b""

    def _rows(self) -> Iterator[tuple[list[str], str]]:
        """The cells of each row that is not blank, and its text."""
        csv.field_size_limit(_MAX_CELL)
        with self.path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            lines, same_lines = itertools.tee(file)
            reader, done = csv.reader(lines), 0
            for cells in reader:
                text = "".join(itertools.islice(same_lines, reader.line_num - done))
                done = reader.line_num
                if cells:
                    yield cells, text

    def _add_columns(self, header: list[str], new: list[str], line_end: str) -> list[str]:
        """Replace the file with one whose rows are the same text and more commas. Return its header."""
        width = max((len(cells) for cells, _ in self._rows()), default=0)
        added = [""] * (width - len(header)) + new
        rows = ((cells, text.rstrip("\r\n")) for cells, text in self._rows())
        first = f"{next(rows)[1]}," if header else ""
        encoding = "utf-8-sig" if self._starts_with(codecs.BOM_UTF8) else "utf-8"
        draft = self._ledger.draft
        with draft.open("w", encoding=encoding, errors="surrogateescape", newline="") as wider:
            wider.write(first + _row(added) + line_end)
            wider.writelines(text + "," * (width + len(new) - len(cells)) + line_end for cells, text in rows)
            wider.flush()
            os.fsync(wider.fileno())
        shutil.copymode(self.path, draft)
        draft.replace(self.path)
        return header + added


def as_json_lines(records: Sequence[Record]) -> bytes:
    return _encode("".join(f"{_json(record)}\n" for record in records))


def as_csv(records: Sequence[Record]) -> bytes:
    keys = list(dict.fromkeys(key for record in records for key in record))
    rows: list[Sequence[object]] = [keys, *([record.get(key) for key in keys] for record in records)]
    return _encode("".join(f"{_row(map(_cell, row))}\r\n" for row in rows))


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
    return text.getvalue().removesuffix("\r\n")


def _encode(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
