"""Files that the package writes and ships."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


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


def manual_folder() -> Path:
    """The folder that holds `README.md` and `docs/`."""
    return resource("").parent
