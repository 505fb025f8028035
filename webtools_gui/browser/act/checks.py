"""WaitFor and Expect. The page's half is js/checks.js."""

import asyncio

from webtools_gui.browser.act.finding import POLL_SECONDS, Finder
from webtools_gui.browser.failures import DocumentGoneError, OperationError, RefusalError
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.markdown import render
from webtools_gui.model.operation import TRUE_WORDS, BrowserOperation, Check
from webtools_gui.model.snapshot import ContentFormat
from webtools_gui.model.text import has_words, quote, shorten

_STATES = {Check.ELEMENT: "visible", Check.HIDDEN: "hidden"}


async def wait_for(context: WatchedContext, finder: Finder, selector: str) -> None:
    async def is_shown() -> bool:
        answers = (document.world.call("showsSelector", selector) for document in context.observer.documents)
        return any(await asyncio.gather(*answers))

    await finder.until(is_shown, f"the selector {quote(selector)}")


async def expect(context: WatchedContext, finder: Finder, operation: BrowserOperation, value: str) -> None:
    check = operation.checks
    wanted = _STATES.get(check) or context.secrets.mask(_one_line(value))
    subject = finder.name(operation) if operation.has_element else "the page"
    expectation = {
        Check.TEXT: f"{subject} to show {quote(wanted)}",
        Check.NO_TEXT: f"{subject} not to show {quote(wanted)}",
        Check.URL: f"the URL to contain {quote(wanted)}",
        Check.TITLE: f"the title to contain {quote(wanted)}",
        Check.ELEMENT: f"{subject} to be visible",
        Check.HIDDEN: f"{subject} to be hidden",
        Check.VALUE: f"{subject} to hold {quote(wanted)}",
        Check.COUNT: f"the count of {subject} to be {wanted}",
    }[check]
    if check is Check.COUNT and not wanted.isdecimal():
        raise OperationError(f"The Value of a Count is a whole number, not {quote(shorten(wanted, 40))}")

    async def holds() -> bool:
        seen, is_ticked = await _actual_value(context, finder, operation)
        if operation.has_element or not check.takes_element:
            finder.waiting_for = f"{expectation}, but it is {quote(shorten(seen, 200))}"
        if check in (Check.TEXT, Check.NO_TEXT):
            return has_words(seen, wanted) == (check is Check.TEXT)
        if check is Check.COUNT:
            return int(seen) == int(wanted)
        if is_ticked:
            return (seen == "true") == (wanted.lower() in TRUE_WORDS)
        return seen == wanted if check.takes_element else wanted in seen

    if operation.element_index is None or not check.takes_element:
        await finder.until(holds, expectation)
        return
    # An index belongs to the snapshot that the caller holds, so the page is not read again under it.
    finder.waiting_for = expectation
    while not await holds():
        await context.wait_for_change(POLL_SECONDS)


async def _actual_value(
    context: WatchedContext, finder: Finder, operation: BrowserOperation
) -> tuple[str, bool]:
    """What the check looks at, and whether that is the state of a checkbox or its like."""
    snapshot, check = context.observer.snapshot, operation.checks
    if not check.takes_element:
        return snapshot.url if check is Check.URL else _one_line(snapshot.title), False
    if not operation.has_element:
        return _one_line(await asyncio.to_thread(render, snapshot.html, ContentFormat.PLAIN_TEXT)), False
    if check is Check.HIDDEN:
        return "visible" if await _is_visible(context, finder, operation) else "hidden", False
    if check is Check.COUNT:
        target = operation.target or await context.targets().target_of(await finder.handle(operation))
        if not target.locators:
            raise OperationError("A Count needs a Target with a locator")
        return str(await context.targets().count_first(target)), False
    state = await (await finder.handle(operation, exact=check is not Check.VALUE)).call("inspect")
    if check is Check.ELEMENT:
        return "visible" if state["visible"] and not state["isEmptyBox"] else "hidden", False
    seen = context.secrets.mask(_one_line(state["value" if check is Check.VALUE else "text"]))
    is_unknown_password = check is Check.VALUE and state["secret"] and not seen.startswith("{{secret:")
    return "something else" if seen and is_unknown_password else seen, state["ticks"]


async def _is_visible(context: WatchedContext, finder: Finder, operation: BrowserOperation) -> bool:
    """Return whether the element shows now, without waiting for it."""
    target = operation.target if operation.element_index is None else None
    if target and target.locators:
        return await context.targets().count_first(target, only_visible=True) > 0
    try:
        handle = await (context.targets().find(target) if target else finder.handle(operation))
        return handle is not None and bool((await handle.call("inspect"))["visible"])
    except (DocumentGoneError, RefusalError):  # It has gone.
        return False


def _one_line(text: str) -> str:
    return " ".join(text.split())
