"""A session that watches while another program acts. The page's half is js/watched.js."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Locator as PlaywrightLocator

from webtools_gui.browser.act import running
from webtools_gui.browser.failures import OperationError
from webtools_gui.browser.observe import settling
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.hit_testing import focus_in, hit_at
from webtools_gui.browser.observe.reading import Document, Handle
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.browser.observe.targets import frames_around
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.program import ActionTarget
from webtools_gui.model.snapshot import Snapshot, Tab
from webtools_gui.model.target import Fingerprint, Target
from webtools_gui.redaction.fields import kind_of_typed
from webtools_gui.waiting import first_of

_LAG_SECONDS = 1.0
"""How long news of a tab or a dialog may take to reach us after it has reached the program."""
_LOAD_SECONDS = 2.0
_MOST_MATCHES = 5
_LOOK = BrowserOperation(type=OperationType.SNAPSHOT, timeout_ms=10_000)
_TROUBLE = (OperationError, PlaywrightError, TimeoutError)


@dataclass(frozen=True)
class LocatedNode:
    """A node of the latest snapshot. One that is not listed has a target in place of an index."""

    handle: Handle
    index: int | None
    target: Target | None
    offset: tuple[float, float] | None = None


class WatchedSession(BrowserSession):
    """Its browser comes from `BrowserSessionFactory.watch`. It acts only if it is asked to `execute`."""

    async def tab_of(self, aim: ActionTarget) -> LiveTab | None:
        """The tab that the aim names now. It stays that tab, wherever the person then takes it."""
        context = await self._open()
        tabs = context.tabs

        def wanted() -> LiveTab | None:
            alike = [tab for tab in tabs.open if aim.tab_id == tab.frame_id or aim.tab_url == tab.page.url]
            return alike[-1 - aim.newer_twins] if aim.newer_twins < len(alike) else None

        found = None
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAG_SECONDS):
                await context.events.until(wanted)
                found = wanted()
                await context.events.until(lambda: not (aim.dialog and found) or found.dialog)
        return found

    def is_away_from(self, tab: LiveTab | None) -> bool:
        """Whether `tab` is open, and another is the active one."""
        return bool(self._context and tab in self._context.tabs.open and tab is not self._context.tabs.active)

    def turn_to(self, tab: LiveTab | None) -> bool:
        """Make `tab` the active one. True if another tab with a page in it was."""
        if not (self._context and tab and self.is_away_from(tab)):
            return False
        earlier = self._context.tabs.require_active()
        self._context.tabs.activate(tab)
        return earlier.page.url != "about:blank"

    async def has_browser(self) -> bool:
        await self._browser.check_connection()
        return self._browser.is_connected

    @property
    def tabs(self) -> tuple[Tab, ...]:
        return self._context.tabs.describe() if self._context else ()

    @property
    def dialog_type(self) -> str | None:
        return self._context.tabs.dialog.type if self._context and self._context.tabs.dialog else None

    async def wait_for(self, aim: ActionTarget, seconds: float) -> None:
        """Until the aim's selector matches something that shows, or several things."""
        with suppress(*_TROUBLE):
            locator = _locator_of(await self._open(), aim)
            async with asyncio.timeout(seconds):
                if not await locator.first.is_visible() and await locator.count() < 2:
                    await locator.first.wait_for(state="visible", timeout=seconds * 1000)

    async def sight(self, aim: ActionTarget, *, strict: bool = False) -> LocatedNode | None:
        """What is aimed at, in the latest snapshot. If `strict`, a selector must match nothing else."""

        async def find(context: WatchedContext) -> LocatedNode | None:
            handle, offset, documents = None, None, context.observer.documents
            if aim.selector:
                count = await (locator := _locator_of(context, aim)).count()
                handle = (
                    await context.targets().handle_of(locator)
                    if count == 1 or (count and not strict)
                    else None
                )
            elif aim.point and (hit := await hit_at(documents, aim.point)):
                handle, offset = hit
            elif aim.is_at_focus and (focus := await focus_in(documents)):
                handle = focus.handle
            if handle is None:
                return None
            index = context.observer.index_of(handle)
            is_named = index or aim.point  # A point gets its target when it is prepared.
            return LocatedNode(
                handle, index, None if is_named else await context.targets().target_of(handle), offset
            )

        return await self._query(find, None)

    async def matched_by(self, aim: ActionTarget) -> tuple[int, ...]:
        """The first few listed elements that the aim's selector matches."""

        async def find(context: WatchedContext) -> tuple[int, ...]:
            matches = (await _locator_of(context, aim).all())[:_MOST_MATCHES]
            handles = [await context.targets().handle_of(each) for each in matches]
            return tuple(filter(None, (context.observer.index_of(each) for each in handles if each)))

        return await self._query(find, ())

    async def learn_if_secret(self, node: LocatedNode, typed: str) -> None:
        """For a field that is not listed, such as a hidden one, so that no snapshot says what it is."""
        if await self._query(lambda _: node.handle.call("isSecret"), False):
            self.secrets.placeholder_for(typed)

    async def value_of(self, sighted: LocatedNode) -> str | None:
        """What a field holds now, with a placeholder for a secret. None if it is gone."""
        held = await self._query(lambda _: sighted.handle.call("heldValue"), None)
        if not held:
            return None
        text: str = held["text"]
        if held["secret"]:
            return self.secrets.placeholder_for(
                text, kind_of_typed(self.snapshot.element(sighted.index), text)
            )
        self.secrets.learn_typed(text)
        return text

    async def observe_after(self, doing: Callable[[], Awaitable[None]], hurry: asyncio.Event) -> Snapshot:
        """The page after the program's `doing`: once it has answered that, or sooner if we must `hurry`."""
        context = await self._open()
        start_state = running.capture_start_state(context)
        if tab := context.tabs.active:
            tab.loading.clear()
        await doing()
        await first_of(_answer(context), hurry.wait())
        with suppress(*_TROUBLE):
            await asyncio.wait_for(context.until_dialog(_arrival(context)), _LOAD_SECONDS)
        async with self._lock:
            if self._is_usable:
                self.snapshot = await running.run_operation(context, _LOOK, since=start_state)
            return self.snapshot

    async def scripted(self, ran: Callable[[], Awaitable[None]]) -> list[BrowserOperation]:
        """What a script did to the latest snapshot's elements. `ran` lets it run, and waits for its end."""
        context = await self._open()
        documents = [] if context.tabs.dialog else context.observer.documents
        heard = [asyncio.ensure_future(each.world.call("scriptedEvents", each.serial)) for each in documents]
        try:
            with suppress(*_TROUBLE):  # Once these answer, the listeners are in place.
                await asyncio.wait_for(
                    asyncio.gather(*(d.world.call("scrollPosition") for d in documents)), _LAG_SECONDS
                )
            await ran()
            for document in documents:
                context.events.spawn(_stop_listening(document))
            done = (await asyncio.wait(heard, timeout=_LAG_SECONDS))[0] if heard else ()
        finally:
            for each in heard:
                each.cancel()
        operations = []
        for document, events in zip(documents, heard, strict=True):
            if events in done and not events.exception():
                with suppress(*_TROUBLE):
                    operations += [
                        await self._operation_of(context, document, each) for each in events.result()
                    ]
        return operations

    async def _operation_of(
        self, context: WatchedContext, document: Document, event: dict[str, Any]
    ) -> BrowserOperation:
        index = context.observer.index_of(Handle(document, event["position"]))
        element = self.snapshot.element(index)
        kind = OperationType.SELECT if element and element.tag == "select" else OperationType.FILL
        target = Target(
            locators=event["locators"],
            frames=await frames_around(document),
            fingerprint=event["fingerprint"] and Fingerprint.model_validate(event["fingerprint"]),
        )
        kind = OperationType.CLICK if event["is_click"] else kind
        return BrowserOperation(type=kind, element_index=index, value=event["value"], target=target)


def _locator_of(context: WatchedContext, aim: ActionTarget) -> PlaywrightLocator:
    page = context.tabs.require_active().page
    frames = (frame for frame in page.frames[1:] if frame.url == aim.frame_url)
    return next(frames, page.main_frame).locator(aim.selector)


async def _stop_listening(document: Document) -> None:
    with suppress(OperationError):
        await document.world.call("stopListening")


async def _answer(context: WatchedContext) -> None:
    """No script of ours is in the page to tell of its timers, so this goes by its requests."""
    with suppress(*_TROUBLE):
        await context.until_dialog(settling.settle(context.tabs, context.events))
        await asyncio.wait_for(context.activity.until_quiet(), _LOAD_SECONDS)


async def _arrival(context: WatchedContext) -> None:
    """A page that is on its way is the one to show."""
    if tab := context.tabs.active:
        with suppress(OperationError):  # A form is sent only in the task after the click.
            await (await tab.main_world()).call("settle", 0)
        await context.events.until(lambda: not tab.navigation or tab is not context.tabs.active)
        await (await context.tabs.require_active().main_world()).call("parsed")
