"""Amazon's binary event stream: two lengths and a checksum, headers, a payload and another checksum."""

import struct
import zlib
from collections.abc import Iterator

_STRING = 7


def read(body: bytes) -> Iterator[tuple[str, bytes]]:
    """Yield the type and payload of each whole message."""
    start = 0
    while start + 16 <= len(body):
        size, headers_size = struct.unpack_from(">II", body, start)
        if size < 16 or start + size > len(body):
            return
        at, end, headers = start + 12, start + 12 + headers_size, {}
        while at < end and body[(name_end := at + 1 + body[at])] == _STRING:
            value_end = name_end + 3 + int.from_bytes(body[name_end + 1 : name_end + 3])
            headers[body[at + 1 : name_end]], at = body[name_end + 3 : value_end].decode(), value_end
        yield headers.get(b":exception-type") or headers[b":event-type"], body[end : start + size - 4]
        start += size


def write(kind: str, payload: bytes) -> bytes:
    sort = "exception" if kind.endswith("Exception") else "event"
    named = {f":{sort}-type": kind, ":content-type": "application/json", ":message-type": sort}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", _STRING, len(value.encode())) + value.encode()
        for name, value in named.items()
    )
    return _checked(
        _checked(struct.pack(">II", 16 + len(headers) + len(payload), len(headers))) + headers + payload
    )


def _checked(data: bytes) -> bytes:
    return data + zlib.crc32(data).to_bytes(4)
