"""A session that watches while another program acts. The page's half is js/watched.js."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Locator as PlaywrightLocator

from webtools_gui.browser.act import running
from webtools_gui.browser.act.preparing import typed_secret, with_placeholders
from webtools_gui.browser.failures import OperationError, failure_of
from webtools_gui.browser.observe import settling
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.hit_testing import focus_in, hit_at
from webtools_gui.browser.observe.observer import Observer
from webtools_gui.browser.observe.reading import Document, Handle, without_frames
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.browser.observe.tabs import TAB_CLOSED
from webtools_gui.browser.observe.targets import frames_around
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.activity import Activity
from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.operation import BrowserOperation, OperationType, Point
from webtools_gui.model.program import LATE_POPUP, ActionTarget
from webtools_gui.model.snapshot import Effect, Snapshot, Tab
from webtools_gui.model.target import Fingerprint, Target
from webtools_gui.redaction.fields import kind_of_typed
from webtools_gui.waiting import first_of

_LAG_SECONDS = 1.0
"""How long news of a dialog may take to reach us after it has reached the program."""
_NEW_TAB_SECONDS = 3.0
_LOAD_SECONDS = 2.0
_READ_SECONDS = 10
_PICTURE_SECONDS = 1.0
"""A program that is in a hurry waits for a screenshot of one document no more often than this."""
_PICTURE_SHARE = 0.05
"""On a large page, nor for more than this share of its time."""
_QUICKLY_COPIED_NODES = 3000
_EARLIER_PICTURE = "The screenshot is from a moment earlier, as the program went on before another was taken"
_NO_PICTURE = "There is no screenshot, as the program went on before one was taken"
_HUNG = Failure(
    f"The page did not answer within {_READ_SECONDS} s, so it is shown as it was", FailureKind.TIMEOUT
)
_MOST_MATCHES = 5
_TROUBLE = (OperationError, PlaywrightError, TimeoutError)


@dataclass(frozen=True)
class LocatedNode:
    """A node of the latest snapshot. One that is not listed has no index."""

    handle: Handle
    index: int | None
    is_secret: bool
    is_only_match: bool = False
    offset: Point | None = None


class _Picture(NamedTuple):
    page: Snapshot
    document: object
    next_due: float


class WatchedSession(BrowserSession):
    """Its browser comes from `BrowserSessionFactory.watch`. It acts only if it is asked to `execute`."""

    picture_notices: tuple[str, ...] = ()
    """What the latest snapshot has to say of its screenshot."""
    _picture: _Picture | None = None
    _last_read: running.StartState | None = None

    async def tab_of(self, target: ActionTarget, *, has_dialog: bool = False) -> LiveTab | None:
        """Return the tab that the target names now. It stays that tab, wherever the user then takes it."""
        context = await self._open()
        tabs = context.tabs
        if not target.tab_id:
            return tabs.active

        def wanted() -> LiveTab | None:
            return next((tab for tab in tabs.open if tab.frame_id == target.tab_id), None)

        found = None
        with suppress(TimeoutError):
            async with asyncio.timeout(_NEW_TAB_SECONDS):
                await context.events.until(wanted)
            found = wanted()
            async with asyncio.timeout(_LAG_SECONDS):
                await context.events.until(lambda: not (has_dialog and found) or found.dialog)
        return found

    @property
    def active_tab(self) -> LiveTab | None:
        return self._context.tabs.active if self._context and self._is_usable else None

    @property
    def is_read(self) -> bool:
        """Whether the latest snapshot is of the active tab."""
        return self._last_read is not None and self._last_read.tab is self.active_tab

    def is_away_from(self, tab: LiveTab | None) -> bool:
        """Whether `tab` is open, and another is the active one."""
        return bool(self._context and tab in self._context.tabs.open and tab is not self._context.tabs.active)

    def turn_to(self, tab: LiveTab | None) -> None:
        if self._context and tab and self.is_away_from(tab):
            self._context.tabs.activate(tab)

    async def has_browser(self) -> bool:
        await self._browser.check_connection()
        return self._browser.is_connected

    @property
    def tabs(self) -> tuple[Tab, ...]:
        return self._context.tabs.describe() if self._context else ()

    @property
    def used_tabs(self) -> list[Tab]:
        live = self._context.tabs.open if self._context else ()
        return [tab for tab, each in zip(self.tabs, live, strict=True) if each.is_used]

    @property
    def dialog_type(self) -> str | None:
        return self._context.tabs.dialog.type if self._context and self._context.tabs.dialog else None

    def mark(self) -> running.StartState | None:
        """Return the moment of the latest reading, for a later `read`."""
        return self._last_read

    async def read(
        self, since: running.StartState | None = None, *, is_hurried: bool = False, is_awaited: bool = True
    ) -> Snapshot:
        """Read the page as it is, with what has happened `since` a mark, or since the last reading.

        A hurried reading `is_awaited` unless the program has turned to its model.
        """
        context = await self._open()
        await _await_arrival(context, is_hurried)
        async with self._lock:
            if not self._is_usable:
                return self._failed(self._why_unusable)
            start, failure = since or self._last_read or running.capture_start_state(context), None
            context.observer.takes_screenshots = False
            try:
                async with asyncio.timeout(_READ_SECONDS):
                    notices = await self._look(context, is_hurried, is_awaited)
            except _TROUBLE as error:
                is_hung = isinstance(error, TimeoutError)
                failure, notices = _HUNG if is_hung else failure_of(error), []  # type: ignore[arg-type]
            finally:
                context.observer.takes_screenshots = self.options.include_screenshot
            self._last_read = running.capture_start_state(context)
            self.snapshot = page = running.page_since(context, start, failure)
            if Effect.CLOSED_TAB in page.effects and not context.tabs.open:
                # The program has closed its browser, which is no doing of its last action.
                notices_left = (each for each in page.notices if not each.startswith(TAB_CLOSED))
                effects = (each for each in page.effects if each is not Effect.CLOSED_TAB)
                self.snapshot = page.with_result(page.failure, notices_left, effects)
            self.picture_notices = tuple(notices)
            return self.snapshot

    async def page_from(self, facts: dict[str, Any]) -> Snapshot:
        """Return the page listener's reading as a snapshot: the latest one, if that says the same."""
        self.secrets.learn_address(facts["url"])
        page = await asyncio.to_thread(
            Observer(self.options, self.secrets).snapshot_of, without_frames(facts)
        )
        known = self.snapshot
        is_known = (known.url, known.html, known.elements) == (page.url, page.html, page.elements)
        return known.with_result() if is_known else page.with_result(notices=(_NO_PICTURE,))

    async def settle(self, hurry: asyncio.Event) -> None:
        """Wait until the page has answered the program's action, unless we must `hurry`."""
        if not hurry.is_set():
            await first_of(_answer(await self._open()), hurry.wait())

    def take_activity(self) -> Activity:
        return self._context.activity.take() if self._context else Activity()

    def keep_activity(self, activity: Activity) -> None:
        if self._context:
            self._context.activity.put_back(activity)

    async def locate(self, target: ActionTarget) -> LocatedNode | None:
        """Return what a selector matches now. A strict one must match nothing else."""

        async def find(context: WatchedContext) -> LocatedNode | None:
            handle, count = await context.targets().first_match(_locator_of(context, target))
            if handle is None or (count > 1 and target.is_strict):
                return None
            return await self._located(context, handle, is_only_match=count == 1)

        return await self._query(find, None)

    async def locate_point(self, point: Point) -> LocatedNode | None:
        async def find(context: WatchedContext) -> LocatedNode | None:
            hit = await hit_at(context.observer.documents, point)
            return await self._located(context, hit.handle, offset=hit.offset) if hit else None

        return await self._query(find, None)

    async def locate_focus(self) -> LocatedNode | None:
        async def find(context: WatchedContext) -> LocatedNode | None:
            focus = await focus_in(context.observer.documents)
            return await self._located(context, focus.handle) if focus else None

        return await self._query(find, None)

    async def count_matches(self, target: ActionTarget) -> int:
        with suppress(*_TROUBLE):
            return await _locator_of(await self._open(), target).count()
        return 0

    async def fingerprint_of(self, node: LocatedNode) -> Fingerprint | None:
        return await self._query(lambda context: context.targets().fingerprint_of(node.handle), None)

    async def target_of(self, node: LocatedNode) -> Target | None:
        return await self._query(lambda context: context.targets().target_of(node.handle), None)

    async def checked_target(self, check: BrowserOperation, at: ActionTarget) -> Target | None:
        """Return a target of our own for the very node that an Expect names, or else the one that it has."""

        async def find(context: WatchedContext) -> Target | None:
            targets = context.targets()
            handle, _ = await targets.first_match(_locator_of(context, at), exact=True)
            if handle is None:
                return None
            own = await targets.target_of(handle)
            return await targets.by_its_words(handle, own) if check.expects_element else own

        own = await self._query(find, None)
        return own if own and own.locators else check.target

    async def matched_by(self, target: ActionTarget) -> tuple[int, ...]:
        """Return the first few listed elements that the target's selector matches."""

        async def find(context: WatchedContext) -> tuple[int, ...]:
            matches = (await _locator_of(context, target).all())[:_MOST_MATCHES]
            handles = [(await context.targets().first_match(each))[0] for each in matches]
            return tuple(filter(None, (context.observer.index_of(each) for each in handles if each)))

        return await self._query(find, ())

    async def value_of(self, node: LocatedNode) -> str | None:
        """Return what a field holds now, unmasked, or None if it is gone."""
        held = await self._query(lambda _: node.handle.call("heldValue"), None)
        return str(held["text"]) if held else None

    def masked(self, operation: BrowserOperation) -> BrowserOperation:
        """Like `prepare`, for an operation that has its targets."""
        return with_placeholders(self._context, self.secrets, operation, was_sought=True)

    def masked_typing(
        self, typing: BrowserOperation, before: Snapshot, *, is_secret: bool
    ) -> BrowserOperation:
        """The same once the keys are typed, when the latest snapshot may be a later one."""
        if not is_secret:
            self.secrets.learn_typed(typing.value or "")
            return self.secrets.mask_value(typing)
        kind = kind_of_typed(before.element(typing.element_index), typing.value or "")
        return typing.model_copy(update={"value": typed_secret(self.secrets, typing, kind)})

    async def listen_to_script(self) -> Callable[[], Awaitable[list[BrowserOperation]]]:
        """Return a function that stops listening, and returns what a script did to the listed elements."""
        context = await self._open()
        documents = [] if context.tabs.dialog else context.observer.documents
        heard = [asyncio.ensure_future(each.world.call("scriptedEvents", each.serial)) for each in documents]
        for each in heard:
            each.add_done_callback(lambda done: done.cancelled() or done.exception())
        with suppress(*_TROUBLE):  # Once these answer, the listeners are in place.
            await asyncio.wait_for(
                asyncio.gather(*(d.world.call("scrollPosition") for d in documents)), _LAG_SECONDS
            )

        async def stop() -> list[BrowserOperation]:
            for document in documents:
                context.events.spawn(_stop_listening(document))
            done = (await asyncio.wait(heard, timeout=_LAG_SECONDS))[0] if heard else ()
            operations = []
            for document, events in zip(documents, heard, strict=True):
                if events in done and not events.exception():
                    with suppress(*_TROUBLE):
                        operations += [
                            await self._operation_of(context, document, e) for e in events.result()
                        ]
                events.cancel()
            return operations

        return stop

    async def _located(self, context: WatchedContext, handle: Handle, **more: Any) -> LocatedNode:
        index = context.observer.index_of(handle)
        element = self.snapshot.element(index)
        return LocatedNode(
            handle, index, element.secret if element else await handle.call("isSecret"), **more
        )

    async def _look(self, context: WatchedContext, is_hurried: bool, is_awaited: bool) -> list[str]:
        """The program may hear of a pop-up before we do. We have heard once its opener has answered us."""
        while True:
            tab = context.tabs.active
            await context.look()
            await _await_popup(context)
            if tab is context.tabs.active:
                notices = await self._add_picture(context, is_hurried, is_awaited)
                if tab is context.tabs.active:
                    return notices
            await _await_arrival(context, is_hurried)

    async def _add_picture(self, context: WatchedContext, is_hurried: bool, is_awaited: bool) -> list[str]:
        """Give the latest reading a screenshot: a new one, or the last if that will do. Return any notice."""
        observer, tab, last = context.observer, context.tabs.active, self._picture
        if not (self.options.include_screenshot and tab) or tab.dialog:
            return []
        page, document = observer.snapshot, (tab, observer.identity and observer.identity[1])
        if is_hurried and last and last.document == document and last.page.viewport == page.viewport:
            is_same = (page.html, page.elements) == (last.page.html, last.page.elements)
            is_recent = time.monotonic() < last.next_due
            # Where a secret shows is known only with a picture, and prompts' images are painted by that.
            if is_same or (is_recent and not (self.secrets.masker and _may_show_secret(page))):
                names = ("screenshot", "secret_boxes", *(["dom"] if is_same else []))
                shared = {name: getattr(last.page, name) for name in names}
                observer.snapshot = page.model_copy(update=shared)
                return [] if is_same else [_EARLIER_PICTURE]
        began = time.monotonic()
        is_large = sum(each.world.nodes for each in observer.documents) > _QUICKLY_COPIED_NODES
        is_costly = is_large and is_hurried and is_awaited
        observer.keeps_dom = not is_costly
        await context.until_dialog(observer.add_screenshot(tab))
        if observer.snapshot.screenshot:
            pause = max(_PICTURE_SECONDS, (time.monotonic() - began) / _PICTURE_SHARE if is_costly else 0)
            self._picture = _Picture(observer.snapshot, document, time.monotonic() + pause)
        return []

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
        kind, value = (OperationType.CLICK, None) if event["is_click"] else (kind, event["value"])
        if kind is OperationType.FILL and element and element.checked is not None:
            kind, value = OperationType.CHECK if value == "true" else OperationType.UNCHECK, None
        return BrowserOperation(type=kind, element_index=index, value=value, target=target)


def _may_show_secret(page: Snapshot) -> bool:
    return "{{secret:" in page.html or any(
        each.secret or "{{secret:" in (each.value or "") for each in page.elements
    )


def _locator_of(context: WatchedContext, target: ActionTarget) -> PlaywrightLocator:
    page = context.tabs.require_active().page
    frames = (frame for frame in page.frames[1:] if frame.url == target.frame_url)
    return next(frames, page.main_frame).locator(target.selector)


async def _stop_listening(document: Document) -> None:
    with suppress(OperationError):
        await document.world.call("stopListening")


async def _answer(context: WatchedContext) -> None:
    """No script of ours is in the page to tell of its timers, so this goes by its requests."""
    with suppress(*_TROUBLE):
        await context.until_dialog(settling.settle(context.tabs, context.events))
        await asyncio.wait_for(context.activity.until_quiet(), _LOAD_SECONDS)


async def _await_popup(context: WatchedContext) -> None:
    """A replay goes on in a pop-up, so it must be known with the step that opened it."""
    events = context.events
    if Effect.OPENED_TAB in events.expected:
        try:
            async with asyncio.timeout(_NEW_TAB_SECONDS):
                await events.until(lambda: Effect.OPENED_TAB not in events.expected or context.tabs.dialog)
        except TimeoutError:
            events.note(LATE_POPUP)
        events.expected.discard(Effect.OPENED_TAB)


async def _await_arrival(context: WatchedContext, is_hurried: bool) -> None:
    """A page that is on its way is the one to show."""
    with suppress(*_TROUBLE):
        await asyncio.wait_for(context.until_dialog(_arrival(context, is_hurried)), _LOAD_SECONDS)


async def _arrival(context: WatchedContext, is_hurried: bool) -> None:
    if tab := context.tabs.active:
        if not is_hurried:
            with suppress(OperationError):  # A form is sent only in the task after the click.
                await (await tab.main_world()).call("settle", 0)
        await context.events.until(lambda: not tab.navigation or tab is not context.tabs.active)
        if not (world := await context.tabs.require_active().main_world()).nodes:  # It was never read.
            await world.call("parsed")
