"""Opening, choosing and rescuing tabs."""

import asyncio
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.failures import OperationError
from webtools_gui.browser.launch.tabs import MAX_TABS
from webtools_gui.browser.observe.page_events import PageEvents
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.browser.observe.tabs import Tabs
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.text import quote

_ANSWER_SECONDS = 1.5
_LAYOUT_SECONDS = 5
_TOO_LARGE = "The page is so large that the browser was still laying it out or reading it"


async def active_or_new(tabs: Tabs) -> LiveTab:
    return tabs.active or await open_tab(tabs)


async def open_tab(tabs: Tabs) -> LiveTab:
    if len(tabs.open) >= MAX_TABS:
        raise OperationError(f"{MAX_TABS} tabs are open: close one first", FailureKind.LIMIT)
    tabs.is_opening_own = True
    try:
        return await tabs.adopt(await tabs.context.new_page())
    finally:
        tabs.is_opening_own = False


async def close_tab(tabs: Tabs, tab: LiveTab) -> None:
    if tabs.open == [tab]:
        raise OperationError("The only tab cannot be closed", FailureKind.REFUSED)
    tabs.forget(tab)
    await tab.page.close()
    await tabs.require_active().page.bring_to_front()


async def switch(tabs: Tabs, wanted: str) -> None:
    tabs.activate(tab := tab_named(tabs, wanted))
    await tab.page.bring_to_front()


def tab_named(tabs: Tabs, wanted: str) -> LiveTab:
    """The tab with this number, or the only one with these words in its title or URL."""
    wanted = wanted.strip()
    if wanted.isdecimal():
        found = tabs.open[int(wanted) - 1 : int(wanted)]
    else:
        found = [tab for tab in tabs.open if wanted.lower() in f"{tab.title}\n{tab.page.url}".lower()]
    if len(found) != 1:
        listing = ", ".join(f"{tab.number}: {quote(tab.title)} {tab.url}" for tab in tabs.describe())
        raise OperationError(
            f"{'Several tabs match' if found else 'No tab matches'} {quote(wanted)} ({listing})",
            FailureKind.AMBIGUOUS if found else FailureKind.NOT_FOUND,
        )
    return found[0]


async def go_to(tab: LiveTab, events: PageEvents, url: str) -> None:
    tab.loading.clear()
    commits = tab.commits
    try:
        if await tab.page.goto(url, wait_until="commit", timeout=0) and tab.commits == commits:
            tab.forget_worlds()  # Playwright has heard of the new document before us.
    except asyncio.CancelledError:
        # Its request may be on its way and not yet reported, so `stop_loading` would not know of it.
        events.spawn(tab.cdp.send("Page.stopLoading"))
        raise


async def go_back(tab: LiveTab, events: PageEvents) -> None:
    history = await tab.cdp.send("Page.getNavigationHistory")
    earlier = history["entries"][: history["currentIndex"]]
    if not earlier or [entry["url"] for entry in earlier] == ["about:blank"]:
        raise OperationError("There is no earlier page to go back to")
    await _arrive(tab, events, "Page.navigateToHistoryEntry", entryId=earlier[-1]["id"])


async def go_forward(tab: LiveTab, events: PageEvents) -> None:
    history = await tab.cdp.send("Page.getNavigationHistory")
    if not (later := history["entries"][history["currentIndex"] + 1 :]):
        raise OperationError("There is no later page to go forward to")
    await _arrive(tab, events, "Page.navigateToHistoryEntry", entryId=later[0]["id"])


async def reload(tab: LiveTab, events: PageEvents) -> None:
    await _arrive(tab, events, "Page.reload")


async def _arrive(tab: LiveTab, events: PageEvents, command: str, **parameters: object) -> None:
    commits = tab.commits
    await tab.cdp.send(command, parameters)
    await events.until(lambda: tab.commits > commits or events.failure)


async def stop_loading(tab: LiveTab) -> None:
    """Give up a navigation that hangs: until then, the browser holds back every call to the page."""
    if tab.navigation:
        tab.navigation = None
        with suppress(PlaywrightError):
            await tab.cdp.send("Page.stopLoading")


async def revive(tabs: Tabs) -> None:
    """After a timeout, make the active tab answer again, by the mildest means that works."""
    if (tab := tabs.active) is None or tab.dialog:
        return
    await stop_loading(tab)
    if await responds(tab):
        return
    is_in_script = await _is_in_script(tab)
    if is_in_script:
        await _stop_script(tab)
    if await responds(tab, _ANSWER_SECONDS if is_in_script else _LAYOUT_SECONDS):
        is_pages_script = is_in_script and not await _was_our_script(tab)
        tabs.events.note("A script that did not end was stopped" if is_pages_script else _TOO_LARGE)
        return
    abandon_tab(tabs, tab, "The page did not answer, and was closed")


def abandon_tab(tabs: Tabs, tab: LiveTab, notice: str) -> None:
    tabs.events.note(notice)
    tabs.forget(tab)
    tabs.events.spawn(tab.page.close())


async def responds(tab: LiveTab, seconds: float = _ANSWER_SECONDS) -> bool:
    try:
        await asyncio.wait_for(tab.cdp.send("Runtime.evaluate", {"expression": "0"}), seconds)
    except (TimeoutError, PlaywrightError):
        return False
    return True


async def _is_in_script(tab: LiveTab) -> bool:
    """Return whether the tab is stuck in a script.

    This call interrupts a script, which `responds` does not. Neither interrupts a layout.
    """
    try:
        await asyncio.wait_for(tab.cdp.send("Performance.getMetrics"), _ANSWER_SECONDS)
    except (TimeoutError, PlaywrightError):
        return False
    return not await responds(tab, _ANSWER_SECONDS / 3)


async def _was_our_script(tab: LiveTab) -> bool:
    """Return whether the script that was stopped was our own walk of the page."""
    with suppress(TimeoutError, OperationError, PlaywrightError):
        async with asyncio.timeout(_ANSWER_SECONDS):
            return bool(await (await tab.main_world()).call("wasWalking"))
    return False


async def _stop_script(tab: LiveTab) -> None:
    with suppress(TimeoutError, PlaywrightError):
        await asyncio.wait_for(tab.cdp.send("Runtime.terminateExecution"), _ANSWER_SECONDS)
