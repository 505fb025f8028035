"""Waiting for what an operation caused, and no more. The page's half is js/hooks.js and js/settle.js."""

import asyncio
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.failures import DocumentGoneError
from webtools_gui.browser.observe.isolated_world import IsolatedWorld
from webtools_gui.browser.observe.page_events import PageEvents
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.browser.observe.tabs import Tabs
from webtools_gui.model.snapshot import Effect

ACTION_CAP_SECONDS = 5.0
LOAD_CAP_SECONDS = 2.0  # lower, because the requests of a new page cannot be told from its long polls
FRAME_ANSWER_SECONDS = 1.0


async def begin(tab: LiveTab) -> None:
    """Mark what is under way as background."""
    tab.loading.clear()
    main = await tab.main_world()

    async def mark(world: IsolatedWorld) -> None:
        with suppress(DocumentGoneError, TimeoutError):
            await asyncio.wait_for(world.call("begin"), None if world is main else FRAME_ANSWER_SECONDS)

    await asyncio.gather(*map(mark, tab.live_worlds()))


async def settle(tabs: Tabs, events: PageEvents) -> None:
    """Follow the operation through navigations and tabs, until the page that it ends on has answered."""
    while tab := tabs.active:
        commits = tab.commits
        try:
            world = await tab.main_world()
            cap = ACTION_CAP_SECONDS if world.has_settled else LOAD_CAP_SECONDS
            is_quiet = await _settle_document(tab, world, events, cap)
        except DocumentGoneError:
            continue
        except PlaywrightError:
            if await tabs.is_alive(tab):
                raise
            continue
        if tab.navigation and tab.commits == commits:
            await events.until(lambda: not tab.navigation or tab.commits > commits or tab is not tabs.active)  # noqa: B023
        elif tab is tabs.active and world in tab.live_worlds():
            if not is_quiet:
                events.is_busy = True
                events.note(
                    f"The page was still busy after {cap:g} s, so this snapshot may not be its last word"
                )
            return


async def _settle_document(tab: LiveTab, world: IsolatedWorld, events: PageEvents, cap: float) -> bool:
    if not world.has_settled:
        world.nodes = await world.call("parsed")
    world.has_settled = True
    deadline = asyncio.get_running_loop().time() + cap
    while True:
        frames = [settle_frame(other, deadline) for other in tab.live_worlds() if other is not world]
        state, *frames_are_quiet = await asyncio.gather(world.call("settle", _ms_until(deadline)), *frames)
        if state["download"]:
            events.expect(Effect.DOWNLOAD)
        if not (tab.loading or events.expected) or not state["quiet"]:
            return state["quiet"] and all(frames_are_quiet)
        try:
            async with asyncio.timeout_at(deadline):
                await events.until(lambda: not (tab.loading or events.expected) or tab.page.is_closed())
        except TimeoutError:
            events.expected.clear()
            return False


async def settle_frame(world: IsolatedWorld, deadline: float) -> bool:
    """A frame that hangs or goes must not hold up its page."""
    world.has_settled = True
    try:
        async with asyncio.timeout_at(deadline):
            return bool((await world.call("settle", _ms_until(deadline)))["quiet"])
    except DocumentGoneError:
        return True
    except TimeoutError:
        return False


def _ms_until(deadline: float) -> float:
    return (deadline - asyncio.get_running_loop().time()) * 1000
