"""Saving all of a run's records at once, in a sink's format."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from webtools_gui.files import write_atomically
from webtools_gui.model.decision import Record
from webtools_gui.model.errors import FileFormatError
from webtools_gui.records.sinks.formats import as_csv, as_json_lines

_FORMATS = {".csv": as_csv, ".jsonl": as_json_lines, ".ndjson": as_json_lines}


async def save_records(records: Sequence[Record], path: Path) -> None:
    """Unlike a sink, which adds to a file, this replaces it."""
    if (encode := _FORMATS.get(path.suffix.lower())) is None:
        raise FileFormatError(f"Cannot write records to {path}: the name must end in .jsonl or .csv.")
    await asyncio.to_thread(lambda: write_atomically(path, encode(records)))
