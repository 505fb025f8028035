"""Running one operation against the clock, and turning however it ends into a snapshot."""

import asyncio
import math
from http import HTTPStatus
from typing import NamedTuple

from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.act.actions import Execution
from webtools_gui.browser.addresses import BLANK, objection_to
from webtools_gui.browser.failures import PAGE_CLOSED, OperationError, failure_of
from webtools_gui.browser.launch import tab_control
from webtools_gui.browser.launch.context import OwnedContext
from webtools_gui.browser.limits import Limits
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.model.access import origin_of
from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.snapshot import Effect, Snapshot

_EXPECT_TIMEOUT_MS = 5000
_LAST_LOOK_SECONDS = 10


class StartState(NamedTuple):
    document: tuple[str, float] | None
    tab: LiveTab | None


def capture_start_state(context: WatchedContext) -> StartState:
    return StartState(context.observer.identity, context.tabs.active)


async def run_operation(
    context: WatchedContext,
    operation: BrowserOperation,
    limits: Limits | None = None,
) -> Snapshot:
    """Run an operation, and return the page after it."""
    context.events.begin()
    start = capture_start_state(context)
    try:
        failure = await _attempt(context, operation, limits)
    except asyncio.CancelledError:
        if isinstance(context, OwnedContext) and (tab := context.tabs.active):
            context.events.spawn(tab_control.stop_loading(tab))
        raise
    return page_since(context, start, await _leave_forbidden_page(context) or failure, operation.type)


def page_since(
    context: WatchedContext, start: StartState, failure: Failure | None, kind: OperationType | None = None
) -> Snapshot:
    """Return the page as last read, with what has happened from `start` on."""
    events, observer, (earlier, earlier_tab) = context.events, context.observer, start
    snapshot = observer.snapshot
    if observer.identity != earlier and context.tabs.active is earlier_tab:
        events.note(effect=Effect.NAVIGATED)
    has_moved = observer.identity != earlier or kind is OperationType.NAVIGATE
    has_moved &= kind is not OperationType.CLOSE_TAB  # The tab behind it was there already.
    status = snapshot.status_code or 0
    if events.failure and not (events.failure.kind is FailureKind.HTTP and status):
        failure = events.failure
    elif failure is None and has_moved and status >= 400:
        failure = Failure(f"HTTP {status}", FailureKind.HTTP)
    if failure and failure.kind is FailureKind.HTTP and status == HTTPStatus.UNAUTHORIZED:
        events.note(_about_logging_in(context, snapshot.url))
    notices, effects = events.take()
    mask = context.secrets.mask
    page = snapshot.with_result(
        failure and Failure(mask(failure.message), failure.kind),
        map(mask, (*notices, *observer.notices)),
        effects,
    )
    return page.model_copy(
        update={"tabs": context.secrets.mask_value(context.tabs.describe()), "is_busy": events.is_busy}
    )


def _about_logging_in(context: WatchedContext, url: str) -> str | None:
    origin, options = origin_of(url), context.options
    if origin is None or origin in (
        *options.http_credentials,
        *options.extra_headers,
        *context.secrets.logins,
    ):
        return None
    return (
        f"{origin} wants a login, and was given none. For HTTP authentication, set the option "
        f"http_credentials (--http-credentials {origin}=USER:PASSWORD). "
        "For a token, set extra_headers (--header)"
    )


async def _attempt(
    context: WatchedContext, operation: BrowserOperation, limits: Limits | None
) -> Failure | None:
    """Act, then look. After a failure the page is looked at all the same."""
    usual = context.options.timeout_ms
    timeout_ms = operation.timeout_ms or (
        min(usual, _EXPECT_TIMEOUT_MS) if operation.type is OperationType.EXPECT else usual
    )
    seconds_left = limits.seconds_left if limits else math.inf
    execution = Execution(context, operation)
    try:
        async with asyncio.timeout(min(timeout_ms / 1000, seconds_left)):
            await execution.run()
            await context.look()
        if context.tabs.active is None:
            context.events.note(PAGE_CLOSED.message)
        return None
    except (OperationError, PlaywrightError) as error:
        failure = failure_of(error)
    except TimeoutError:
        is_deadline = seconds_left < timeout_ms / 1000
        failure = (
            limits.out_of_time
            if limits and is_deadline
            else Failure(
                f"Timeout after {timeout_ms} ms, waiting for {execution.finder.waiting_for}",
                FailureKind.TIMEOUT,
            )
        )
        await _revive(context)
    try:
        await asyncio.wait_for(context.look(), _LAST_LOOK_SECONDS)
    except TimeoutError:
        await _revive(context)
    except (OperationError, PlaywrightError):
        pass  # the last usable state stands
    return failure


async def _revive(context: WatchedContext) -> None:
    """Another program's page is left as it is, even if it hangs."""
    if isinstance(context, OwnedContext):
        await tab_control.revive(context.tabs)


async def _leave_forbidden_page(context: WatchedContext) -> Failure | None:
    """Leave a page whose host is not allowed.

    A page can be shown with no request for the guard to stop, as a prefetched one is.
    """
    if not isinstance(context, OwnedContext):
        return None
    observer, tab = context.observer, context.tabs.active
    objection = observer.identity and objection_to(observer.identity[0], context.options.allowed_hosts)
    if objection and tab:
        await tab.page.goto(BLANK)
        await context.look()
    return Failure(objection) if objection else None
