"""The names and the bytes of a run's entries, the same in every store."""

import json
from typing import Any

from pydantic import BaseModel

from webtools_gui.model.errors import StoreError
from webtools_gui.stores.backend import BLOB_PREFIX
from webtools_gui.stores.blobs import digest_of

FORMAT = 3
OWN_KEY = "store"
MARKER = "format"
PIECE_BYTES = 500_000


def key_of(run_id: str) -> str:
    """A name for any id that every database and file system takes."""
    return digest_of(run_id.encode(errors="surrogatepass"))[:32]


def step_name(number: int) -> str:
    return f"step-{number:06}"


def piece_name(digest: str, index: int = 0) -> str:
    return f"{BLOB_PREFIX}{digest}.{index}"


def successor_name(digest: str) -> str:
    """The entry that says that a blob was erased. It holds the hash of what took its place."""
    return f"{BLOB_PREFIX}{digest}.next"


def blob_entries(digest: str, data: bytes) -> dict[str, bytes]:
    """Split a blob into entries.

    The last piece is the only short one. The first is written last, so with it the rest exist.
    """
    return {
        piece_name(digest, index): data[index * PIECE_BYTES : (index + 1) * PIECE_BYTES]
        for index in reversed(range(len(data) // PIECE_BYTES + 1))
    }


def value_entries(name: str, value: BaseModel) -> dict[str, bytes]:
    """Return one entry, which for a large value only points to a blob."""
    data = wrap(value=value.model_dump(mode="json", fallback=str))
    if len(data) <= PIECE_BYTES:
        return {name: data}
    digest = digest_of(data)
    return {**blob_entries(digest, data), name: wrap(blob=digest)}


def wrap(**fields: Any) -> bytes:
    return json.dumps({"format": FORMAT, **fields}, separators=(",", ":")).encode()


def unwrap(data: bytes) -> dict[str, Any]:
    """Decode an entry. Raises `ValueError` for damaged data."""
    fields = json.loads(data)
    if not isinstance(fields, dict) or not isinstance(version := fields.get("format"), int):
        raise ValueError("it has no format version")
    if version > FORMAT:
        raise StoreError(
            f"The store holds data in format {version}, and this WebTools reads up to "
            f"format {FORMAT}. Upgrade WebTools to open it."
        )
    return fields
