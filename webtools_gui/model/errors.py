"""Failures that are raised, as opposed to those that come back in `snapshot.error`."""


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


class BrainError(WebToolsError):
    """A brain cannot decide, for a cause such as a wrong key. The run can be resumed."""


class FileFormatError(WebToolsError, ValueError):
    """A file cannot be read as what it should be."""
