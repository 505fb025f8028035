"""What every reader of a file needs: JSON, limits and versions, each with clear errors."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from webtools_gui.model.errors import FileFormatError, RunError
from webtools_gui.model.run import Run
from webtools_gui.stores.protocol import RunReader

MAX_JSON_BYTES = 128 * 2**20
MAX_OPERATIONS = 100_000
MAX_JSON_VALUES = 8_000_000
"""Parsed, a tiny value takes some thirty times its bytes."""

_SPACE = re.compile(r"\s*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def parse_json(source: str | bytes) -> Any:
    """Parse one JSON value, or JSON Lines as a list."""
    try:
        text = source if isinstance(source, str) else source.decode(json.detect_encoding(source))
        values = _values_in(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
        if _SURROGATE_ESCAPE.search(text):
            # Half an emoji is valid JSON, but no file or browser can take it.
            values = json.loads(json.dumps(values, ensure_ascii=False).encode(errors="replace"))
    except UnicodeDecodeError:
        raise FileFormatError("It is not text in UTF-8. If it is a sequence, save it as UTF-8") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise FileFormatError(f"It is not valid JSON: {_common_mistake_in(error)} at {place}") from None
    except RecursionError:
        raise FileFormatError("Its JSON is nested too deeply") from None
    except FileFormatError:
        raise
    except ValueError:
        raise FileFormatError("Its JSON holds a number with too many digits") from None
    if not values:
        raise FileFormatError("It is empty")
    return values[0] if len(values) == 1 else values


@contextmanager
def naming_file(path: Path, verb: str = "read") -> Iterator[None]:
    """Put a file's name before whatever goes wrong with it."""
    try:
        yield
    except OSError as error:
        raise FileFormatError(f"Cannot {verb} {path}: {error.strerror or error}") from None
    except FileFormatError as error:
        raise FileFormatError(f"Cannot {verb} {path}: {error}") from None


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise FileFormatError(f"{what} is too large: the limit is {limit // 2**20:,} MB")


def check_count(entries: list[Any]) -> None:
    if len(entries) > MAX_OPERATIONS:
        raise FileFormatError(f"It is too long: the limit is {MAX_OPERATIONS:,} steps")


def check_version(version: Any, newest: int, kind: str) -> int:
    """Refuse a version that this program does not know, before its content is judged."""
    number = float(version) if re.fullmatch(r"\d{1,9}(\.\d+)?", str(version)) else 0
    if number > newest:
        raise FileFormatError(
            f"This {kind} has version {version}, newer than the version {newest} that this WebTools reads. "
            "Update WebTools to open it"
        )
    if number < 1:
        raise FileFormatError(f"Version must be a whole number, such as {newest}")
    return int(number)


async def require_run(reader: RunReader, run_id: str) -> Run:
    if run := await reader.load_run(run_id):
        return run
    raise RunError(f"There is no run {run_id}")


def _common_mistake_in(error: json.JSONDecodeError) -> str:
    """Name the slips that people make, for which the parser only says what it expected."""
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if before.endswith(",") and rest.startswith(("]", "}")):
        return "There is a comma too many before the bracket"
    if rest.startswith(("//", "/*", "#")):
        return "JSON allows no comments, but one starts"
    return "Remove the Markdown fence" if rest.startswith("```") else error.msg.removesuffix(" at")


def _values_in(text: str) -> list[Any]:
    if sum(map(text.count, "[{,")) > MAX_JSON_VALUES:
        raise FileFormatError(f"It is too large: the limit is {MAX_JSON_VALUES:,} JSON values")
    decoder = json.JSONDecoder(object_pairs_hook=_refuse_repeats)
    values: list[Any] = []
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        value, position = decoder.raw_decode(text, space.end())
        values.append(value)
        check_count(values)
    return values


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for key, value in pairs:
        if merged.setdefault(key, value) is not value and merged[key] != value:
            raise FileFormatError(f"{json.dumps(key)} is given twice in one object")
    return merged
