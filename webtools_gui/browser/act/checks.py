"""WaitFor and Expect. The page's half is js/checks.js."""

import asyncio

from webtools_gui.browser.act.finding import POLL_SECONDS, Finder
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.markdown import render
from webtools_gui.model.operation import TRUE_WORDS, BrowserOperation, Check
from webtools_gui.model.snapshot import ContentFormat
from webtools_gui.model.text import quote, shorten


async def wait_for(context: WatchedContext, finder: Finder, selector: str) -> None:
    async def is_shown() -> bool:
        answers = (document.world.call("showsSelector", selector) for document in context.observer.documents)
        return any(await asyncio.gather(*answers))

    await finder.until(is_shown, f"the selector {quote(selector)}")


async def expect(context: WatchedContext, finder: Finder, operation: BrowserOperation, value: str) -> None:
    check = operation.checks
    wanted = "visible" if check is Check.ELEMENT else context.secrets.mask(_one_line(value))
    subject = finder.name(operation) if operation.has_element else "the page"
    expectation = {
        Check.TEXT: f"{subject} to show {quote(wanted)}",
        Check.URL: f"the URL to contain {quote(wanted)}",
        Check.ELEMENT: f"{subject} to be visible",
        Check.VALUE: f"{subject} to hold {quote(wanted)}",
    }[check]

    async def holds() -> bool:
        seen, is_ticked = await _actual_value(context, finder, operation)
        if operation.has_element or check is Check.URL:
            finder.waiting_for = f"{expectation}, but it is {quote(shorten(seen, 200))}"
        if check is Check.TEXT:  # A style sheet may change its case, which a script does not see.
            return wanted.lower() in seen.lower()
        if is_ticked:
            return (seen == "true") == (wanted.lower() in TRUE_WORDS)
        return wanted in seen if check is Check.URL else seen == wanted

    if operation.element_index is None or check is Check.URL:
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
    if check is Check.URL:
        return snapshot.url, False
    if not operation.has_element:
        return _one_line(await asyncio.to_thread(render, snapshot.html, ContentFormat.PLAIN_TEXT)), False
    state = await (await finder.handle(operation)).call("inspect")
    if check is Check.ELEMENT:
        return "visible" if state["visible"] else "hidden", False
    seen = context.secrets.mask(_one_line(state["text" if check is Check.TEXT else "value"]))
    is_unknown_password = check is Check.VALUE and state["secret"] and not seen.startswith("{{secret:")
    return "something else" if seen and is_unknown_password else seen, state["ticks"]


def _one_line(text: str) -> str:
    return " ".join(text.split())
