"""Files that the package writes and ships."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

_LONGEST_SOURCE = 5 * 2**20


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Replace `path` whole or not at all, with a file that only its owner can read."""
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".tmp")
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def resource(name: str) -> Path:
    """A file or folder of `resources/`, which a wheel holds inside the package and a checkout beside it."""
    package = Path(__file__).parent
    return (package if (package / "resources").is_dir() else package.parent) / "resources" / name


@cache
def resource_text(name: str) -> str:
    return resource(name).read_text("utf-8")


def manual_folder() -> Path:
    """The folder that holds `README.md` and `docs/`."""
    return resource("").parent


def read_source(file: str) -> str:
    """A program's source file. Empty if it cannot be read, or is too long to be one."""
    with suppress(OSError, ValueError):
        if Path(file).is_file() and Path(file).stat().st_size <= _LONGEST_SOURCE:
            return Path(file).read_text("utf-8-sig", "replace")
    return ""
