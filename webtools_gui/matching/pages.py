"""Whether two pages say the same."""

import hashlib
import re

from webtools_gui.model.snapshot import Snapshot

_LOCAL_PORT = re.compile(r"(?:localhost|127(?:\.\d+){3}|\[::1\]):\d+")
UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_ID_OR_TIME = re.compile(
    rf"{UUID}|\d{{4}}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*Z?)?|\b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?"
    r"|(?<![$€£¥.,])\b\d{9,}\b|\b(?=[a-z]{0,64}\d)(?=\d{0,64}[a-z])[a-z\d]{8,}\b",
    re.IGNORECASE,
)


def without_ids_and_times(text: str) -> str:
    """Take out what varies between two visits for no reason. Prices and counts stay, as they are results."""
    return _ID_OR_TIME.sub("#", without_local_ports(text))


def without_local_ports(text: str) -> str:
    """Make text from two starts of one local server comparable."""
    return _LOCAL_PORT.sub("localhost", text)


def signature_of(snapshot: Snapshot) -> str:
    """A hash of what a page says."""
    return _hash(without_local_ports(_words_of(snapshot)))


def steady_signature_of(snapshot: Snapshot) -> str:
    """The same, whatever ids and times it shows."""
    return _hash(without_ids_and_times(_words_of(snapshot)))


def _words_of(snapshot: Snapshot) -> str:
    return "\n".join([snapshot.url, snapshot.content, *(element.describe() for element in snapshot.elements)])


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
