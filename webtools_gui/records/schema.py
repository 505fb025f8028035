"""The schema of a record as a person gives it: a file, JSON text, or the names of the fields."""

import json
from pathlib import Path
from typing import Any

from webtools_gui.model.errors import FileFormatError, RunError
from webtools_gui.model.text import quote, shorten

_LARGEST = 1_000_000
_TYPES = ("string", "number", "integer", "boolean", "array")


def read_schema(text: str) -> dict[str, Any] | None:
    """Parse a record's schema.

    From JSON, or from names such as `name, price: number`. Blank text is no schema.
    """
    if text.lstrip().startswith(("{", "[")):
        return _checked(text)
    properties: dict[str, dict[str, Any]] = {}
    for field in filter(str.strip, text.split(",")):
        name, _, kind = (part.strip() for part in field.partition(":"))
        if not name or kind.lower() not in ("", *_TYPES):
            raise RunError(f"Write {quote(shorten(field, 40))} as name or name: {' | '.join(_TYPES)}")
        properties[name] = {"type": [kind.lower() or "string", "null"]}
        properties[name] |= {"items": {}} if kind.lower() == "array" else {}
    return {"type": "object", "properties": properties, "required": list(properties)} if properties else None


def load_schema(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            return _checked(file.read(_LARGEST + 1))
    except (OSError, RunError) as error:
        raise FileFormatError(f"The schema in {path} cannot be used. {error}") from error


def _checked(text: str | bytes) -> dict[str, Any]:
    from webtools_gui.records.extraction import json_schema_of

    if len(text) > _LARGEST:
        raise RunError("A schema may be at most 1 MB")
    try:
        schema = json.loads(text)
        if not isinstance(schema, dict):
            raise RunError("A JSON Schema is an object that describes one record")
        json_schema_of(schema)
    except (ValueError, RecursionError) as error:
        raise RunError(f"The schema is not JSON: {error}") from None
    return schema
