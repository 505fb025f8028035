"""Whether two pages say the same."""

import hashlib
import re

from webtools_gui.model.snapshot import Snapshot

_LOCAL_PORT = re.compile(r"(?:localhost|127(?:\.\d+){3}|\[::1\]):\d+")


def without_local_ports(text: str) -> str:
    """Make text from two starts of one local server comparable."""
    return _LOCAL_PORT.sub("localhost", text)


def signature_of(snapshot: Snapshot) -> str:
    """A hash of what a page says."""
    lines = [snapshot.url, snapshot.content, *(element.describe() for element in snapshot.elements)]
    return hashlib.sha256(without_local_ports("\n".join(lines)).encode()).hexdigest()[:16]
