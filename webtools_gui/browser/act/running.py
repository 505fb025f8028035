"""Running one operation against the clock, and turning however it ends into a snapshot."""

import asyncio
import math

from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.act.actions import Action
from webtools_gui.browser.addresses import BLANK, objection_to
from webtools_gui.browser.failures import PAGE_CLOSED, OperationError, cause_of
from webtools_gui.browser.launch.context import Context
from webtools_gui.browser.limits import Limits
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.snapshot import Effect, Snapshot

_EXPECT_TIMEOUT_MS = 5000
_LAST_LOOK_SECONDS = 10


async def run_operation(
    context: Context, operation: BrowserOperation, limits: Limits | None = None
) -> Snapshot:
    journal, observer = context.journal, context.observer
    journal.begin()
    earlier, earlier_tab = observer.identity, context.tabs.active
    try:
        error = await _attempt(context, operation, limits)
    except asyncio.CancelledError:
        if tab := context.tabs.active:
            journal.spawn(tab.stop_loading())
        raise
    error = await _leave_forbidden_page(context) or error
    snapshot = observer.snapshot
    if observer.identity != earlier and context.tabs.active is earlier_tab:
        journal.note(effect=Effect.NAVIGATED)
    has_moved = observer.identity != earlier or operation.type is OperationType.NAVIGATE
    status = snapshot.status_code or 0
    # For an error status with no body, the browser reports a failure of its own.
    failure = None if "HTTP_RESPONSE_CODE" in (journal.failure or "") and status else journal.failure
    error = failure or error or (f"HTTP {status}" if has_moved and status >= 400 else None)
    notices, effects = journal.take()
    told = {"error": error, "notices": (*notices, *observer.notices), "tabs": context.tabs.describe()}
    return snapshot.model_copy(update={**context.secrets.mask_value(told), "effects": effects})


async def _attempt(context: Context, operation: BrowserOperation, limits: Limits | None) -> str | None:
    """Act, then look. After a failure the page is looked at all the same."""
    usual = context.options.timeout_ms
    timeout_ms = operation.timeout_ms or (
        min(usual, _EXPECT_TIMEOUT_MS) if operation.type is OperationType.EXPECT else usual
    )
    seconds_left = limits.seconds_left if limits else math.inf
    action = Action(context, operation)
    try:
        async with asyncio.timeout(min(timeout_ms / 1000, seconds_left)):
            await action.run()
            await context.look()
        if context.tabs.active is None:
            context.journal.note(PAGE_CLOSED)
        return None
    except OperationError as failure:
        error = str(failure)
    except PlaywrightError as failure:
        error = PAGE_CLOSED if "closed" in failure.message else cause_of(failure)
    except TimeoutError:
        is_deadline = seconds_left < timeout_ms / 1000
        error = (
            limits.out_of_time
            if limits and is_deadline
            else f"Timeout after {timeout_ms} ms, waiting for {action.finder.waiting_for}"
        )
        await context.tabs.revive()
    try:
        await asyncio.wait_for(context.look(), _LAST_LOOK_SECONDS)
    except TimeoutError:
        await context.tabs.revive()
    except (OperationError, PlaywrightError):
        pass  # the last usable state stands
    return error


async def _leave_forbidden_page(context: Context) -> str | None:
    """A page can be shown with no request for the guard to stop, as a prefetched one is."""
    observer, tab = context.observer, context.tabs.active
    objection = observer.identity and objection_to(observer.identity[0], context.options.allowed_hosts)
    if objection and tab:
        await tab.page.goto(BLANK)
        await context.look()
    return objection or None
