"""The browser session: operations in, snapshots out."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractContextManager, asynccontextmanager, suppress
from typing import Any, Self, TypeVar

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

from webtools_gui.browser.act.preparing import (
    with_dialog_target,
    with_focused_password,
    with_placeholders,
    with_targets,
)
from webtools_gui.browser.act.running import run_operation
from webtools_gui.browser.failures import BROWSER_CLOSED, SESSION_CLOSED, OperationError, cause_of
from webtools_gui.browser.launch import page_state, tab_control
from webtools_gui.browser.launch.context import OwnedContext
from webtools_gui.browser.launch.factory import Browser
from webtools_gui.browser.launch.storage_state import StorageStateFile
from webtools_gui.browser.limits import Limits
from webtools_gui.browser.network.interceptor import Interceptor
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.hit_testing import hit_at
from webtools_gui.browser.observe.page_events import PageEvents
from webtools_gui.browser.observe.tabs import WatchedTabs
from webtools_gui.browser.site.run_site import RunSite
from webtools_gui.model.access import Access
from webtools_gui.model.activity import Activity
from webtools_gui.model.browser_state import BrowserState
from webtools_gui.model.emulation import Emulation
from webtools_gui.model.errors import BrowserError, Failure, FailureKind
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.snapshot import Element, Snapshot
from webtools_gui.model.target import Fingerprint, Target
from webtools_gui.redaction.secrets import Secrets, without_parameters

T = TypeVar("T")

_QUERY_SECONDS = 10
_RESTORED_FIELD_MS = 2000
_LOOK = BrowserOperation(type=OperationType.SNAPSHOT)


class BrowserSession:
    """Works a page in a browser context of its own, in a browser that the caller owns.

    One lock serialises all that touches the page, `reset()` and closing too. A failed operation is not
    raised: it is `snapshot.error`.
    """

    def __init__(self, browser: Browser, options: BrowserSessionOptions | None = None) -> None:
        self.options = options or browser.options
        self.secrets = Secrets(self.options.secrets)
        self.snapshot = Snapshot(format=self.options.default_format, viewport=self.options.viewport)
        """The latest snapshot, to which indexes refer."""
        self.site: RunSite | None = None
        """Set before the session opens, for a run that keeps its site and its DOM, or is offline."""
        self._own_device = {"viewport": self.options.viewport, "emulation": self.options.emulation}
        self._browser = browser
        self._history: list[BrowserOperation] = []
        self._limits = Limits(self.options)
        self._lock = asyncio.Lock()
        self._context: WatchedContext | None = None
        self._closing: asyncio.Task[None] | None = None
        self._is_closed = False
        self._state = BrowserState(url=self.snapshot.url, storage={"cookies": [], "origins": []})
        path = self.options.storage_state_path
        self._state_file = StorageStateFile(path) if path else None

    async def __aenter__(self) -> Self:
        await self.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def is_watching(self) -> bool:
        """Whether its pages are another program's: see `BrowserSessionFactory.watch`."""
        return self._browser.is_watched

    @property
    def offline_run(self) -> str | None:
        """The id of the run whose recorded site answers its pages, if one does."""
        return self.site.offline_run if self.site else None

    @property
    def open_context(self) -> WatchedContext | None:
        """The open context, if any.

        Without the lock. It is for the live page, which no operation may wait for.
        """
        return self._context if self._is_usable else None

    @property
    def operation_history(self) -> list[BrowserOperation]:
        """What `execute` was asked since the last reset, with placeholders for secrets."""
        return list(self._history)

    @property
    def access_used(self) -> Access:
        """The HTTP credentials and headers that have gone with a request."""
        used = self._context.access.used if isinstance(self._context, OwnedContext) else None
        return self.options.access.within(used) if used else Access()

    async def add_access(self, access: Access) -> None:
        """Use a run's or a file's HTTP credentials and headers too, where the options have none."""
        spelled: dict[str, str] = {}
        if not access or (both := access.masked(spelled) | self.options.access) == self.options.access:
            return
        for name in spelled.keys() - self.options.secrets.keys():
            self.secrets.add(name, spelled[name])
        async with self._lock:
            self.options = self.options.model_copy(update=dict(both))
            if isinstance(context := self.open_context, OwnedContext):
                context.options = context.access.options = self.options
                await context.interceptors.update_patterns()

    async def emulate(self, emulation: Emulation, viewport: tuple[int, int] | None) -> None:
        """Be a run's or a file's device until the next reset. Any change starts again on a blank page."""
        wanted = {
            "emulation": emulation or self.options.emulation,
            "viewport": viewport or self.options.viewport,
        }
        async with self._lock:
            if not self.is_watching and (options := self.options.model_copy(update=wanted)) != self.options:
                await self._close_context()
                self.options = options
                self.snapshot = (await self._open()).observer.snapshot

    async def add_interceptor(self, interceptor: Interceptor) -> None:
        """Pass the session's requests through `interceptor` too, until it is reset or restored."""
        async with self._lock:
            if not isinstance(context := await self._open(), OwnedContext):
                raise BrowserError("The requests of another program's browser cannot be intercepted")
            await context.interceptors.add(interceptor)

    async def open(self) -> None:
        """What `async with` begins with, for an owner in this package that calls `close` itself."""
        async with self._lock:
            await self._open()

    async def start(self, url: str) -> Snapshot:
        """Open the first page. It does not count as an operation."""
        async with self._lock:
            return await self._run(BrowserOperation(type=OperationType.NAVIGATE, value=url), counted=False)

    async def execute(self, operation: BrowserOperation) -> Snapshot:
        """Run an operation, wait for the page to answer it, and read the page."""
        async with self._lock:
            return await self._run(operation, counted=True)

    async def execute_early(
        self, operation: BrowserOperation, answer: Callable[[Snapshot, Activity], object]
    ) -> Snapshot:
        """`execute` for this package: `answer` has the page and its activity before the screenshot."""
        async with self._lock:
            if not self._is_usable:
                return self._failed(self._why_unusable)
            context = await self._open()
            context.observer.takes_screenshots = False
            try:
                page = await self._run(operation, counted=True)
            finally:
                context.observer.takes_screenshots = self.options.include_screenshot
            answer(page, context.activity.freeze())
        if self.options.include_screenshot:
            await self._query(lambda it: it.observer.add_screenshot(it.tabs.require_active()), None)
            if self.snapshot is page:
                # Behind a dialog nothing can be drawn, so the last picture stands.
                read = context.observer.snapshot
                page = self.snapshot = page.model_copy(
                    update={"screenshot": read.screenshot, "secret_boxes": read.secret_boxes, "dom": read.dom}
                )
        return page

    async def observe(self) -> Snapshot:
        """Read the page again, outside the limits and the history."""
        async with self._lock:
            if not self._is_usable:
                return self._failed(self._why_unusable)
            return await self._run_in(await self._open(), _LOOK, None)

    async def prepare(self, operation: BrowserOperation) -> BrowserOperation:
        """The operation as it should be recorded: with targets, and with placeholders for passwords."""
        operation = await self._query(lambda context: with_focused_password(context, operation), operation)
        operation = with_placeholders(
            self._context, self.secrets, with_dialog_target(self._context, operation), was_sought=True
        )
        return await self._query(lambda context: with_targets(context, operation), operation)

    async def fingerprints(self) -> list[Fingerprint]:
        """Return one for each element of the latest snapshot."""
        plain = [Fingerprint(tag=e.tag, type=e.type or "", text=e.text) for e in self.snapshot.elements]
        return await self._query(lambda context: context.targets().fingerprints(), plain)

    async def index_of(self, target: Target) -> list[int | None]:
        """For each of the target's locators, the element of the latest snapshot that it alone matches."""

        async def indexes(context: WatchedContext) -> list[int | None]:
            matches = await context.targets().matches(target)
            return [context.observer.index_of(handle) if handle else None for handle in matches]

        return await self._query(indexes, [None] * len(target.locators))

    async def count_of(self, target: Target) -> int:
        """How many nodes a target's best locator that matches at all matches."""
        return await self._query(lambda context: context.targets().count(target), 0)

    async def is_visible(self, target: Target) -> bool:
        """Return whether the target shows now, even if it is no listed element, as a heading is not."""

        async def shows(context: WatchedContext) -> bool:
            handle = await context.targets().find(target)
            return handle is not None and bool((await handle.call("inspect"))["visible"])

        return await self._query(shows, False)

    async def element_at(self, x: float, y: float) -> Element | None:
        """The element of the latest snapshot that a click at this point of the viewport would reach."""

        async def reached(context: WatchedContext) -> Element | None:
            hit = await hit_at(context.observer.documents, (x, y))
            return self.snapshot.element(context.observer.index_of(hit.handle)) if hit else None

        return await self._query(reached, None)

    async def ask(self, question: Callable[[WatchedContext], Awaitable[T]]) -> T | None:
        """Ask the page a question.

        For the other modules of this package. None if the page is gone, hung or behind a dialog.
        """
        return await self._query(question, None)

    async def wait_for_change(self, timeout_seconds: float) -> None:
        """Return when the page may have changed, or at the timeout."""
        await (self._context.wait_for_change if self._context else asyncio.sleep)(timeout_seconds)

    def take_activity(self) -> Activity:
        """The console messages and requests since the last call."""
        return self._context.activity.take() if self._context else Activity()

    async def capture_state(self) -> BrowserState:
        """The page's state or, if the page cannot answer, the last that was captured."""
        self._state = await self._query(page_state.capture, self._state)
        return self._state

    async def restore_state(self, state: BrowserState) -> Snapshot:
        """Begin again from a captured state. What cannot be put back becomes a notice."""
        async with self._lock:
            await self._close_context()
            context = await self._open(await self.secrets.fill_known(state.storage))
            self._state = state
            if state.viewport:
                await run_operation(context, BrowserOperation(type=OperationType.RESIZE, size=state.viewport))
            items = await self.secrets.fill_known(state.session_storage)
            url = without_parameters(state.url, await self.secrets.missing(state.url))
            async with page_state.session_storage(context.tabs.require_active(), url, items):
                opened = await run_operation(
                    context, BrowserOperation(type=OperationType.NAVIGATE, value=url)
                )
            notices = list(opened.notices)
            for field in () if opened.error else state.fields:
                fill = BrowserOperation(
                    type=OperationType.FILL,
                    target=field.target,
                    value=field.value,
                    timeout_ms=_RESTORED_FIELD_MS,
                )
                if error := (await run_operation(context, fill)).error:
                    notices.append(f"A field was not restored: {error}")
            with suppress(OperationError):
                for document in context.observer.documents[:1]:
                    await document.world.call("scrollToPosition", state.scroll)
            self.snapshot = (await run_operation(context, _LOOK)).with_result(opened.failure, notices)
            return self.snapshot

    def paused(self) -> AbstractContextManager[None]:
        """Time inside this block does not count against `max_duration`."""
        return self._limits.paused()

    @asynccontextmanager
    async def borrow_page(self) -> AsyncIterator[Page]:
        """Playwright's page, under the lock. It is for the other modules of this package."""
        async with self._lock:
            try:
                tab = await tab_control.active_or_new((await self._open()).tabs)
            except PlaywrightError as error:
                raise BrowserError(f"The browser could not open a page: {cause_of(error)}") from error
            yield tab.page

    async def reset(self) -> None:
        """Start again: a blank page, no history, full limits. Only a storage state file carries over."""
        async with self._lock:
            await self._close_context()
            self.options = self.options.model_copy(update=self._own_device)
            self._history.clear()
            self._limits.reset()
            self.snapshot = (await self._open()).observer.snapshot

    async def close(self) -> None:
        """Wait for an operation in flight, save the storage state and close. The browser stays open."""
        async with self._lock:
            self._is_closed = True
            await self._close_context()

    @property
    def _is_usable(self) -> bool:
        return not self._is_closed and self._browser.is_connected

    @property
    def _why_unusable(self) -> Failure:
        return SESSION_CLOSED if self._is_closed else BROWSER_CLOSED

    def _failed(self, failure: Failure) -> Snapshot:
        self.snapshot = self.snapshot.with_result(failure)
        return self.snapshot

    async def _run(self, operation: BrowserOperation, *, counted: bool) -> Snapshot:
        if not self._is_usable:
            return self._failed(self._why_unusable)
        context = await self._open()
        if refusal := self._limits.admit(counted=counted):
            return self._failed(refusal)
        recorded = with_placeholders(context, self.secrets, await with_focused_password(context, operation))
        if counted:
            self._history.append(recorded)
        return await self._run_in(context, operation, self._limits)

    async def _run_in(
        self, context: WatchedContext, operation: BrowserOperation, limits: Limits | None
    ) -> Snapshot:
        self.snapshot = await run_operation(context, operation, limits)
        if self.snapshot.error_kind is FailureKind.CLOSED:
            await self._browser.check_connection()
            if not self._browser.is_connected:
                self.snapshot = self.snapshot.model_copy(update={"error_kind": FailureKind.BROWSER_GONE})
        return self.snapshot

    async def _query(self, ask: Callable[[WatchedContext], Awaitable[T]], default: T) -> T:
        """Ask the page something. One that is gone, hung or behind a dialog returns `default`."""
        async with self._lock:
            if (context := self._context) and self._is_usable and not context.tabs.dialog:
                with suppress(OperationError, PlaywrightError, TimeoutError):
                    return await asyncio.wait_for(ask(context), _QUERY_SECONDS)
            return default

    async def _open(self, storage: dict[str, Any] | None = None) -> WatchedContext:
        if self._context:
            return self._context
        if self._is_closed:
            raise BrowserError(SESSION_CLOSED.message)
        await self._close_context()
        if self._browser.is_watched:
            tabs = WatchedTabs(self._browser.playwright_browser.contexts[0], PageEvents())
            self._context = WatchedContext(tabs, self.options, self.secrets)
            for page in tabs.context.pages:
                await tabs.adopt(page)
            return self._context
        file = self._state_file
        if file:
            file.claim()
        try:
            saved = await asyncio.to_thread(file.load) if file else None
            self._context = await OwnedContext.open(
                self._browser.playwright_browser,
                self.options,
                self.secrets,
                storage or saved,
                is_remote=self._browser.is_remote,
                site=self.site,
            )
        except PlaywrightError as error:
            if file and saved and self._browser.is_connected:
                raise file.damaged(cause_of(error)) from error
            raise BrowserError(f"The browser could not open a page: {cause_of(error)}") from error
        finally:
            if file and not self._context:
                file.release()
        return self._context

    async def _close_context(self) -> None:
        """A cancelled closing goes on, or its pages would run unseen. The next call waits for it."""
        if context := self._context:
            self._context, self._closing = None, asyncio.create_task(self._save_and_close(context))
        if closing := self._closing:
            await asyncio.wait([closing])
            self._closing = None
            closing.result()

    async def _save_and_close(self, context: WatchedContext) -> None:
        try:
            if (
                self._state_file
                and isinstance(context, OwnedContext)
                and (storage := await context.storage())
            ):
                await asyncio.to_thread(self._state_file.save, storage)
        finally:
            if self._state_file:
                self._state_file.release()
            await context.close()
