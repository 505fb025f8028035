"""Reading a zip that may be damaged, or far larger than it looks."""

import copy
import io
import zipfile
import zlib
from collections.abc import Iterator, KeysView
from contextlib import contextmanager
from pathlib import Path

from webtools_gui.exchange.reading import MAX_JSON_BYTES, check_size
from webtools_gui.model.errors import FileFormatError
from webtools_gui.model.text import shorten

MAX_BYTES = 2048 * 2**20
"""For the file, and for all that it holds once unpacked."""

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OSError)


class Archive:
    def __init__(self, path: Path, content: bytes | None = None) -> None:
        """With `content`, it is a zip that lay within the file at `path`."""
        self.path = path
        check_size("It", path.stat().st_size, MAX_BYTES)
        with _unzipping():
            self._zip = zipfile.ZipFile(path if content is None else io.BytesIO(content))
        self._entries = self._zip.NameToInfo
        try:
            check_sizes(self._zip)
        except BaseException:
            self.close()
            raise

    @property
    def names(self) -> KeysView[str]:
        return self._entries.keys()

    def folder(self, prefix: str) -> "Archive":
        """Return the entries whose names begin with `prefix`, without it. Both close together."""
        inside = copy.copy(self)
        entries = self._entries.items()
        inside._entries = {name.removeprefix(prefix): it for name, it in entries if name.startswith(prefix)}
        return inside

    def read(self, name: str) -> bytes:
        if not (entry := self._entries.get(name)):
            raise FileFormatError(f"It is damaged: it lacks {shorten(name, 80)}")
        # Only for these two methods does zipfile stop unpacking at the size that was asked for.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise FileFormatError(f"{name} is packed by a method other than Deflate")
        with _unzipping(), self._zip.open(entry) as file:
            return file.read(entry.file_size + 1)

    def close(self) -> None:
        self._zip.close()


def check_sizes(zip_: zipfile.ZipFile) -> None:
    sizes = [entry.file_size for entry in zip_.infolist()]
    check_size("One of its entries", max(sizes, default=0), MAX_JSON_BYTES)
    check_size("Unpacked, it", sum(sizes), MAX_BYTES)


@contextmanager
def _unzipping() -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise
    except _DAMAGE:
        raise FileFormatError("The zip is cut off or damaged. Copy or download it again") from None
