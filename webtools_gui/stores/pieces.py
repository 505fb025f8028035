"""Storing a long text so that one which repeats most of it, as a chat's next request does, adds little.

The text is cut where its content says, not at fixed offsets, so the same passage gives the same pieces. The
list of their hashes is cut in the same way, until one hash is left.
"""

import re
import zlib
from collections.abc import Awaitable, Callable, Iterable, Iterator

from webtools_gui.model.errors import StoreError

MAX_BYTES = 2**30

_PASSAGE_END = re.compile(rb"\},|\\n")
_SMALLEST, _LARGEST = 1024, 2**18
_ONE_IN = 16
_DEEPEST = 12
_CACHED_BYTES = 2**27


def split(data: bytes, add: Callable[[bytes], str]) -> tuple[str, int]:
    """Give each piece to `add`, which returns its hash. Return the root's hash, and the levels below it."""
    depth, hashes = 0, [*map(add, _grouped(_passages(data), _SMALLEST))]
    while len(hashes) > 1:
        depth, hashes = depth + 1, [*map(add, _grouped((f"{each}\n".encode() for each in hashes), 130))]
    return hashes[0], depth


async def join(
    root: str, depth: int, load: Callable[[str], Awaitable[bytes]], loaded: dict[str, bytes] | None = None
) -> bytes:
    """`loaded` keeps the pieces for the next call, which is made of most of them."""
    if depth > _DEEPEST:
        raise StoreError("A model call is damaged: its pieces are nested too deeply")
    hashes, cache = [root], {} if loaded is None else loaded
    if sum(map(len, cache.values())) > _CACHED_BYTES:
        cache.clear()
    for level in reversed(range(depth + 1)):
        known = {each: cache.get(each) or await load(each) for each in dict.fromkeys(hashes)}
        cache |= known
        # A damaged file could name the same pieces without end.
        if sum(len(known[each]) for each in hashes) > (MAX_BYTES // 16 if level else MAX_BYTES):
            raise StoreError(f"A model call is over the limit of {MAX_BYTES // 2**20:,} MB")
        data = b"".join(known[each] for each in hashes)
        hashes = data.decode(errors="replace").split() if level else []
    return data


def _passages(data: bytes) -> Iterator[bytes]:
    start = 0
    for end in (*(found.end() for found in _PASSAGE_END.finditer(data)), len(data)):
        yield from (data[at : min(end, at + _LARGEST)] for at in range(start, end, _LARGEST))
        start = end


def _grouped(passages: Iterable[bytes], smallest: int) -> Iterator[bytes]:
    piece = bytearray()
    for passage in passages:
        piece += passage
        is_boundary = len(passage) >= _SMALLEST or zlib.crc32(passage) % _ONE_IN == 0
        if (is_boundary and len(piece) >= smallest) or len(piece) >= _LARGEST:
            yield bytes(piece)
            piece.clear()
    if piece:
        yield bytes(piece)
