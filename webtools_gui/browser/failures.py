"""The ways in which an operation fails, and the words for them."""

import re

from playwright.async_api import Error as PlaywrightError

from webtools_gui.model.errors import Failure, FailureKind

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
PAGE_CLOSED = Failure("The page was closed. Navigate opens a new one", FailureKind.CLOSED)
SESSION_CLOSED = Failure("The session is closed", FailureKind.CLOSED)
BROWSER_CLOSED = Failure("The browser is closed", FailureKind.BROWSER_GONE)


class OperationError(Exception):
    """An operation failed. The message becomes `snapshot.error`."""

    def __init__(self, message: str, kind: FailureKind = FailureKind.OTHER) -> None:
        super().__init__(message)
        self.kind = kind


class RefusalError(OperationError):
    """An element cannot do what was asked. The message goes after its name: `is disabled`."""

    def __init__(self, cause: str, *, may_pass: bool = False) -> None:
        super().__init__(cause, FailureKind.REFUSED)
        self.may_pass = may_pass


class DocumentGoneError(RefusalError):
    """The document was navigated away from, or its frame or tab was closed."""

    def __init__(self) -> None:
        super().__init__("is gone: the page has been replaced since the snapshot")


def cause_of(error: PlaywrightError) -> str:
    """Playwright's message, without the name of the call and the log that follows it."""
    return re.sub(r"^\w+\.\w+: ", "", error.message.partition("\n")[0])


def failure_of(error: OperationError | PlaywrightError) -> Failure:
    if isinstance(error, OperationError):
        return Failure(str(error), error.kind)
    # Playwright has no public class for a closed page, only these words.
    is_closed = re.search(r"(has been|was|Target|Connection) closed", cause_of(error))
    return PAGE_CLOSED if is_closed else Failure(cause_of(error))


def could_not_open(url: str, reason: str) -> Failure:
    if reason == "net::ERR_INVALID_AUTH_CREDENTIALS":
        return Failure(f"Could not open {url}: it asks for HTTP credentials (HTTP 401)", FailureKind.HTTP)
    # For an error status with no body, Chromium reports a network error of its own.
    kind = FailureKind.HTTP if reason == "net::ERR_HTTP_RESPONSE_CODE_FAILURE" else FailureKind.NETWORK
    return Failure(f"Could not open {url}: {_NETWORK_CAUSES.get(reason, reason)}", kind)
