"""Finding the trace in a zip: at its top, in a folder, or in a zip within it, as CI artifacts have it."""

from collections.abc import Iterator

from webtools_gui.exchange.archive import MAX_BYTES, Archive
from webtools_gui.exchange.reading import check_size
from webtools_gui.model.errors import FileFormatError
from webtools_gui.model.text import shorten

_DEEPEST = 2
"""An artifact may hold a zipped report, which holds the traces."""
_MOST_NAMED = 10


def find_trace(archive: Archive) -> Archive | None:
    """Return the one trace that a zip holds, if any. Raises `FileFormatError` if it holds several."""
    first, names = None, []
    for name, trace in _Search().traces_in(archive):
        first = first or trace
        names.append(name)
    if len(names) > 1:
        listed = ", ".join(shorten(name, 200) for name in names[:_MOST_NAMED])
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        raise FileFormatError(f"It holds {len(names)} traces: {listed}{more}. Unzip it, and open one of them")
    return first


class _Search:
    """One limit holds for all the zips that it unpacks."""

    def __init__(self) -> None:
        self._unpacked = 0

    def traces_in(self, archive: Archive, depth: int = 0) -> Iterator[tuple[str, Archive]]:
        """Yield each trace with its path."""
        names = sorted(name for name in archive.names if "__MACOSX/" not in name)
        folders = dict.fromkeys(name[: name.rfind("/") + 1] for name in names if name.endswith(".trace"))
        if "" in folders:  # What else it holds is its own, such as a zip that a page downloaded.
            yield "", archive
            return
        for folder in folders:
            # Only the first is ever read, and each costs a pass over the entries.
            yield folder.rstrip("/"), archive.folder(folder) if folder == next(iter(folders)) else archive
        own = tuple(f"{folder}resources/" for folder in list(folders)[:_MOST_NAMED])
        for name in names if depth < _DEEPEST else ():
            if name.lower().endswith(".zip") and not name.startswith(own):
                for path, trace in self._traces_within(archive, name, depth + 1):
                    yield f"{name}/{path}".rstrip("/"), trace

    def _traces_within(self, archive: Archive, name: str, depth: int) -> Iterator[tuple[str, Archive]]:
        content = archive.read(name)
        self._unpacked += len(content)
        check_size("Unpacked, it", self._unpacked, MAX_BYTES)
        if content.startswith(b"PK"):
            try:
                inner = Archive(archive.path, content)
            except FileFormatError as error:
                raise FileFormatError(f"{shorten(name, 200)}: {error}") from None
            yield from self.traces_in(inner, depth)
