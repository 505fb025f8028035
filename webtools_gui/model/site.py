"""What a run's pages got from their sites, so that they can run again without them.

A `step` here is the number of clicks, keys and navigations that the run had begun.
"""

from enum import StrEnum
from typing import Any, Protocol

from webtools_gui.model.base import Value

MAX_BODY_BYTES = 25 * 2**20
MAX_SITE_BYTES = 250 * 2**20
STREAM_TYPES = ("text/event-stream", "application/x-ndjson")
_STATIC_KINDS = ("Script", "Stylesheet", "Image", "Font", "Media", "Manifest")


class Ending(StrEnum):
    WHOLE = "whole"
    FAILED = "failed"
    OPEN = "open"
    """It had not ended when its page gave it up or closed."""
    LEFT_OUT = "left_out"
    """Its body was past a limit, or the browser no longer had it."""


class Message(Value):
    """A WebSocket's frame, or a piece of an event stream."""

    text: str
    step: int
    seconds: float
    """Since the request began."""
    is_sent: bool = False
    is_binary: bool = False
    """Then `text` is base64."""
    after_writes: int = 0
    """How many requests of its step had sent data by then."""


class SiteExchange(Value):
    """A request with its answer. A request's headers are not kept."""

    step: int
    method: str
    url: str
    kind: str = ""
    """DevTools' resource type, such as `Document`, `Fetch` or `WebSocket`."""
    sent: str = ""
    status: int | None = None
    headers: tuple[tuple[str, str], ...] = ()
    body: str | None = None
    """The hash of its blob."""
    size: int = 0
    messages: tuple[Message, ...] = ()
    ending: Ending = Ending.OPEN
    error: str = ""
    """Chromium's, such as `net::ERR_CONNECTION_RESET`, or DevTools' `ConnectionReset`."""
    seconds: float = 0

    def header(self, wanted: str) -> str:
        """Return the first value of a response header, named in small letters, or nothing."""
        return next((value for name, value in self.headers if name.lower() == wanted), "")

    @property
    def was_left_unread(self) -> bool:
        """Whether it is a `fetch` whose page took only the status. The browser then reports no end."""
        is_stream = self.header("content-type").startswith(STREAM_TYPES)
        return (
            (self.ending, self.kind, self.size) == (Ending.OPEN, "Fetch", 0)
            and bool(self.status)
            and not is_stream
        )

    @property
    def is_static(self) -> bool:
        """Whether it is a file that is the same for everybody, and so holds no one's login."""
        return self.kind in _STATIC_KINDS


class DocumentStart(Value):
    """What a document began with."""

    url: str
    time: float
    """In milliseconds of Unix time."""
    seed: int
    """Of `Math.random`."""
    storage: dict[str, str] | None = None
    """Its local storage, if it was its origin's first."""


class Site(Value):
    exchanges: tuple[SiteExchange, ...] = ()
    starts: tuple[DocumentStart, ...] = ()
    cookies: tuple[dict[str, Any], ...] = ()
    """Those that the browser began with, as DevTools gives them."""
    recorded_at: float = 0
    is_only_page_files: bool = False
    """It has just the pictures, fonts and style sheets of the past pages, and cannot be replayed."""


class RecordedSite(Protocol):
    """A site with its bodies."""

    site: Site
    run_id: str
    """Of the run that got it from the real hosts."""

    async def blobs(self) -> dict[str, bytes]:
        """Return it as it is stored, in the order of a step's `site`."""
        ...

    async def body(self, digest: str) -> bytes: ...
