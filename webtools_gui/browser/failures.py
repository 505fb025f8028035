"""The ways in which an operation fails, and the words for them."""

import re

from playwright.async_api import Error as PlaywrightError

_NETWORK_CAUSES = {
    "ConnectionRefused": "connection refused (net::ERR_CONNECTION_REFUSED)",
    "ConnectionReset": "connection reset (net::ERR_CONNECTION_RESET)",
    "ConnectionClosed": "connection closed (net::ERR_CONNECTION_CLOSED)",
    "NameNotResolved": "the host's name was not found (net::ERR_NAME_NOT_RESOLVED)",
    "AddressUnreachable": "the address is unreachable (net::ERR_ADDRESS_UNREACHABLE)",
    "InternetDisconnected": "there is no network (net::ERR_INTERNET_DISCONNECTED)",
    "TimedOut": "the connection timed out (net::ERR_TIMED_OUT)",
}
NAMED_NETWORK_FAILURES = frozenset(_NETWORK_CAUSES)
PAGE_CLOSED = "The page was closed. Navigate opens a new one"


class OperationError(Exception):
    """An operation failed. The message becomes `snapshot.error`."""


class RefusalError(OperationError):
    """An element cannot do what was asked. The message goes after its name: `is disabled`."""

    def __init__(self, cause: str, *, may_pass: bool = False) -> None:
        super().__init__(cause)
        self.may_pass = may_pass


class DocumentGoneError(RefusalError):
    """The document was navigated away from, or its frame or tab was closed."""

    def __init__(self) -> None:
        super().__init__("is gone: the page has been replaced since the snapshot")


def cause_of(error: PlaywrightError) -> str:
    """Playwright's message, without the name of the call and the log that follows it."""
    return re.sub(r"^\w+\.\w+: ", "", error.message.partition("\n")[0])


def could_not_open(url: str, reason: str) -> str:
    return f"Could not open {url}: {_NETWORK_CAUSES.get(reason, reason)}"
