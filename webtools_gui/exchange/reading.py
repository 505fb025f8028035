"""What every reader of a file needs: JSON with clear errors, and the check of a version."""

import json
import re
from typing import Any

from webtools_gui.model.errors import FileFormatError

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
        raise FileFormatError(f"It is not valid JSON: {error.msg.removesuffix(' at')} at {place}") from None
    except RecursionError:
        raise FileFormatError("Its JSON is nested too deeply") from None
    except FileFormatError:
        raise
    except ValueError:
        raise FileFormatError("Its JSON holds a number with too many digits") from None
    if not values:
        raise FileFormatError("It is empty")
    return values[0] if len(values) == 1 else values


def check_version(version: Any, newest: int, kind: str) -> None:
    """Refuse a version that this program does not know, before its content is judged."""
    number = float(version) if re.fullmatch(r"\d{1,9}(\.\d+)?", str(version)) else 0
    if number > newest:
        raise FileFormatError(
            f"This {kind} has version {version}, newer than the version {newest} that this WebTools reads. "
            "Update WebTools to open it"
        )
    if number < 1:
        raise FileFormatError(f"Version must be a whole number, such as {newest}")


def _values_in(text: str) -> list[Any]:
    decoder = json.JSONDecoder(object_pairs_hook=_refuse_repeats)
    values: list[Any] = []
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        value, position = decoder.raw_decode(text, space.end())
        values.append(value)
    return values


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for key, value in pairs:
        if merged.setdefault(key, value) is not value and merged[key] != value:
            raise FileFormatError(f"{json.dumps(key)} is given twice in one object")
    return merged
