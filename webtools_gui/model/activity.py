"""What the page did behind the scenes during a step."""

from webtools_gui.model.base import Value

ERROR_LEVELS = ("error", "pageerror", "assert")
READING_METHODS = ("GET", "HEAD", "OPTIONS")


class ConsoleEntry(Value):
    """A console message, or an uncaught exception with the level `pageerror`."""

    level: str
    text: str


class RequestEntry(Value):
    """A request, with credentials masked. Headers and bodies are never kept."""

    method: str
    url: str
    kind: str = ""
    """Such as `document`, `fetch`, `xhr` or `image`."""
    status: int | None = None
    failure: str | None = None
    duration_ms: float | None = None
    """None while it was still under way."""

    @property
    def failed(self) -> bool:
        return self.failure is not None or (self.status or 0) >= 400


class Activity(Value):
    """Console messages and requests, up to a bound."""

    console: tuple[ConsoleEntry, ...] = ()
    requests: tuple[RequestEntry, ...] = ()
    dropped: int = 0
    """How many entries were past the bound."""

    def __add__(self, later: "Activity") -> "Activity":
        """A request that was under way is listed once, as it ended."""
        ended = {(each.method, each.url) for each in later.requests}
        kept = [
            each
            for each in self.requests
            if each.status or each.failure or (each.method, each.url) not in ended
        ]
        return Activity(
            console=self.console + later.console,
            requests=(*kept, *later.requests),
            dropped=self.dropped + later.dropped,
        )
