"""A WebSocket's heartbeats. A page hangs up if one is late, so they cannot wait for a recorded step."""

import re
from dataclasses import dataclass
from typing import Self

from webtools_gui.model.site import SiteExchange

_USUAL = re.compile(
    r'(?:\{\s*"(?:type|event|op|action)":\s*)?"?(?:ping|pong|ka|keep.?alive|heartbeat)(?:".{0,80})?', re.I
)
_ENGINE_IO = re.compile("[23]")
_SIGNALR = '{"type":6}\x1e'


@dataclass(frozen=True)
class Heartbeats:
    pattern: re.Pattern[str] | None = None
    repeated: str | None = None
    """What the server sends by itself."""
    reply: str | None = None
    """What it answers to one of the page's."""

    @classmethod
    def of(cls, socket: SiteExchange) -> Self:
        if version := re.search(r"[?&]EIO=(\d)", socket.url):  # A short run may have had none.
            return cls(_ENGINE_IO, reply="3") if version[1] == "3" else cls(_ENGINE_IO, repeated="2")
        if any(each.text == _SIGNALR for each in socket.messages):
            return cls(re.compile(re.escape(_SIGNALR)), repeated=_SIGNALR)
        beats = [each for each in socket.messages if not each.is_binary and _USUAL.fullmatch(each.text)]
        received = [each.text for each in beats if not each.is_sent]
        if not received:
            return cls()
        return cls(_USUAL, reply=received[0]) if beats[0].is_sent else cls(_USUAL, repeated=received[0])

    def is_one(self, text: str) -> bool:
        return bool(self.pattern and self.pattern.fullmatch(text))
