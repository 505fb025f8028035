"""All that a program printed. A run keeps only the start and the end of a long log."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

from webtools_gui.exchange.playwright.calls import plain

_CHUNK = 2**20
_OUR_LINES = re.compile(r"(?m)^WebTools: .*")
_SPACES = re.compile(r"\s+")


def was_printed(text: str, stdout: IO[bytes], stderr: IO[bytes]) -> bool:
    """Return whether either file of `webtools debug` has `text`, in any letter case and spacing."""
    own = (_OUR_LINES.sub("", piece) for piece in _pieces(stderr))
    return _has(_pieces(stdout), text) or _has(own, text)


def _pieces(file: IO[bytes]) -> Iterator[str]:
    """Yield whole lines, or parts of a very long one."""
    file.seek(0)
    lines = iter(partial(_read_lines, file), b"")
    return map(plain, codecs.iterdecode(lines, "utf-8", "replace"))


def _read_lines(file: IO[bytes]) -> bytes:
    return file.read(_CHUNK) + file.readline(_CHUNK)


def _has(pieces: Iterable[str], text: str) -> bool:
    wanted, tail = " ".join(text.split()).casefold(), ""
    for piece in pieces:
        if wanted in (tail := _SPACES.sub(" ", tail + piece.casefold())):
            return True
        tail = tail[-len(wanted) :]
    return False
