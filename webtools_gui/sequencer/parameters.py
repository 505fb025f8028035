"""Values for a sequence's parameters: from `name=value`, or from the rows of a CSV file."""

import csv
import io
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from webtools_gui.model.base import fold
from webtools_gui.model.errors import FileFormatError, RunError
from webtools_gui.model.placeholders import SECRET
from webtools_gui.model.sequence import Sequence
from webtools_gui.model.text import quote, shorten
from webtools_gui.redaction.sequences import mask_sequence

MAX_CSV_BYTES = 20_000_000
_HEADER_WITHIN = 50
_DELIMITERS = ",;\t|"

_Row = tuple[int, list[str]]
"""The number of its last line, and its cells."""


def read_assignments(assignments: Iterable[str], parameters: Collection[str]) -> dict[str, str]:
    """Read `name=value` pairs. A name that the sequence lacks is refused: a typo would run the default."""
    values = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise RunError("--set takes NAME=VALUE")
        if not (known := _parameter_named(name, parameters)):
            raise RunError(f"The sequence has no parameter {quote(name)}. {_listed(parameters)}")
        values[known] = value
    return values


def password_parameters(sequence: Sequence) -> set[str]:
    """The parameters whose values go into password fields."""
    probe = sequence.model_copy(update={"defaults": {name: name for name in sequence.parameters}})
    masked = mask_sequence(probe).defaults
    return {name for name in sequence.parameters if SECRET.fullmatch(masked[name])}


def read_rows(path: Path, parameters: Collection[str]) -> list[dict[str, str]]:
    """The values in each row, as text. The header is the row that names the most parameters."""
    text = _read_text(path)
    try:
        # The header tells the delimiter too: with a wrong one, its cells name no parameter.
        delimiter = max(_DELIMITERS, key=lambda mark: _find_header(_split(text, mark), parameters)[0])
        table = _split(text, delimiter, strict=True)
    except csv.Error as error:
        raise FileFormatError(
            f"{path.name} is not well-formed CSV; look for an open quote: {error}"
        ) from None
    _, start = _find_header(table, parameters)
    if not table or not (columns := _columns(table[start], parameters)):
        raise FileFormatError(f"{path.name} has no header that names a parameter. {_listed(parameters)}")
    header = table[start][1]
    if len(set(columns.values())) < len(columns):
        raise FileFormatError(f"{path.name}, line {table[start][0]}: two columns name the same parameter")
    rows = []
    for line, cells in table[start + 1 :]:
        if extra := [cell for cell in cells[len(header) :] if cell.strip()]:
            raise FileFormatError(
                f"{path.name}, line {line}: {quote(shorten(extra[0], 40))} is under no column. "
                "Put a value that holds the separator in quotes"
            )
        if short := [name for column, name in columns.items() if column >= len(cells)]:
            raise FileFormatError(f"{path.name}, line {line}: the row ends before the column {short[0]}")
        if cells != header or len(header) == 1:  # Joined files repeat their header.
            rows.append({name: cells[column].strip() for column, name in columns.items()})
    if not rows:
        raise FileFormatError(f"{path.name} has no rows under its header")
    if len(rows) > 1 and _is_total(table[-1][1]):
        raise FileFormatError(
            f"{path.name}, line {table[-1][0]}: this looks like a total, not a run. Delete it"
        )
    return rows


def defaults_in_use(row: Mapping[str, str], parameters: Collection[str]) -> str:
    """A warning for the parameters that rows leave out, since a misspelt header would go unnoticed."""
    left_out = ", ".join(name for name in parameters if name not in row)
    return f"No column for {left_out}: each row uses the default." if left_out else ""


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_CSV_BYTES:
            raise FileFormatError(f"{path.name} is larger than {MAX_CSV_BYTES // 1_000_000} MB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise FileFormatError(f"Cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise FileFormatError(f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8"') from None


def _split(text: str, delimiter: str, *, strict: bool = False) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    return [(reader.line_num, cells) for cells in reader if any(cell.strip(" \t\xa0-") for cell in cells)]


def _is_total(cells: list[str]) -> bool:
    words = [fold(cell).rstrip(":") for cell in cells if any(map(str.isalpha, cell))]
    return len(cells) > 1 and len(words) == 1 and words[0] in ("total", "totals", "grandtotal", "sum")


def _find_header(table: list[_Row], parameters: Collection[str]) -> tuple[int, int]:
    """How many parameters the best of the first rows names, and where it is."""
    counts = [len(_columns(row, parameters)) for row in table[:_HEADER_WITHIN]] or [0]
    return max(counts), counts.index(max(counts))


def _columns(row: _Row, parameters: Collection[str]) -> dict[int, str]:
    return {
        column: name for column, cell in enumerate(row[1]) if (name := _parameter_named(cell, parameters))
    }


def _parameter_named(name: str, parameters: Collection[str]) -> str | None:
    if name in parameters:
        return name
    return next((parameter for parameter in parameters if fold(parameter) == fold(name)), None)


def _listed(parameters: Collection[str]) -> str:
    return (
        f"The sequence's parameters are: {', '.join(parameters)}" if parameters else "The sequence has none"
    )
