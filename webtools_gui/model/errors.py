"""Failures: those that come back in `snapshot.error`, each of a kind, and those that are raised."""

from enum import StrEnum
from typing import NamedTuple


class FailureKind(StrEnum):
    """Why something failed. Code goes by this, and never by an error's words."""

    MISSING_INDEX = "missing_index"
    """The page had no element with that number."""
    NOT_FOUND = "not_found"
    AMBIGUOUS = "ambiguous"
    """Several elements could be the one."""
    REFUSED = "refused"
    """The element cannot do it: it is disabled, covered or gone, say."""
    TIMEOUT = "timeout"
    NETWORK = "network"
    """A page could not be reached."""
    HTTP = "http"
    """A page came with an error status."""
    CLOSED = "closed"
    """The page or the session is closed."""
    BROWSER_GONE = "browser_gone"
    """The browser has crashed, or was closed or killed."""
    LIMIT = "limit"
    """The session has used up its operations or its time."""
    CANCELLED = "cancelled"
    OTHER = "other"


class Failure(NamedTuple):
    message: str
    kind: FailureKind = FailureKind.OTHER


class WebToolsError(Exception):
    """A failure whose message is written for the user, and is shown with no traceback."""


class BrowserError(WebToolsError):
    """The browser could not be started or reached, or the session is closed."""


class NoBrowserError(BrowserError):
    """The machine has no browser to start."""


class StorageStateError(WebToolsError, ValueError):
    """A storage state file is damaged, cannot be written or is in use."""


class StoreError(WebToolsError):
    """A run store is down, full, damaged or misnamed."""


class StoreUrlError(StoreError):
    """The text names no kind of store."""


class RunError(WebToolsError):
    """A run cannot start or go on as asked."""


class LeftRecordingError(RunError):
    """An offline run has opened a page that its site's recording lacks."""

    def __init__(self, step: int, request: str) -> None:
        super().__init__(f"It left the recorded pages at step {step}, with {request}")


class BrainError(WebToolsError):
    """A brain cannot decide, for a cause such as a wrong key. The run can be resumed."""


class ProviderError(BrainError):
    """The model could not be asked: its server is down, limits the rate or refuses the key."""


class FileFormatError(WebToolsError, ValueError):
    """A file cannot be read as what it should be."""
