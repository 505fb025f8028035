"""One tab: its DevTools session, its documents' worlds, and what it is loading."""

from contextlib import suppress
from typing import Any, Self

from playwright.async_api import CDPSession, Dialog, Frame, Page, Request
from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.addresses import BLANK
from webtools_gui.browser.failures import (
    DocumentGoneError,
    could_not_open,
)
from webtools_gui.browser.observe.isolated_world import IsolatedWorld
from webtools_gui.browser.observe.page_events import PageEvents
from webtools_gui.model.snapshot import Effect

_SCREENSHOT = {"format": "jpeg", "quality": 80}
_SCREENSHOT_ATTEMPTS = 3


class LiveTab:
    def __init__(self, page: Page, cdp: CDPSession, target: dict[str, Any], events: PageEvents) -> None:
        self.page = page
        self.cdp = cdp
        self.frame_id: str = target["targetId"]
        self.context_id: str = target["browserContextId"]
        self.title = ""
        self.is_popup = False
        self.frame_ids = {self.frame_id}
        self.commits = 0
        """How often its address or its document has changed."""
        self.loading: set[Request] = set()
        """The documents, scripts and style sheets asked for since the operation began."""
        self.navigation: Request | None = None
        self.dialog: Dialog | None = None
        self.pointer: dict[str, float] = {"x": 0, "y": 0}
        """Where our last operation left the mouse."""
        self.held_keys: set[str] = set()
        """Those that a KeyDown has pressed."""
        self._events = events
        self._worlds: dict[str, IsolatedWorld] = {}
        self._remote_frames: dict[Frame, tuple[str, CDPSession]] = {}

    @classmethod
    async def attach(cls, page: Page, events: PageEvents) -> Self:
        cdp = await page.context.new_cdp_session(page)
        tab = cls(page, cdp, (await cdp.send("Target.getTargetInfo"))["targetInfo"], events)
        page.on("request", tab._on_request)
        page.on("requestfinished", tab._on_request_end)
        page.on("requestfailed", tab._on_request_end)
        cdp.on("Page.javascriptDialogClosed", lambda _: setattr(tab, "dialog", None))
        cdp.on("Page.navigatedWithinDocument", lambda event: tab._on_commit(event["frameId"]))
        tab._listen(cdp)
        return tab

    @property
    def is_used(self) -> bool:
        """Whether a replay has it too, as it has all but the blank ones that a program has opened itself."""
        return self.is_popup or self.page.url != BLANK

    async def main_world(self) -> IsolatedWorld:
        while True:
            try:
                return await self.world(self.frame_id)
            except DocumentGoneError:
                # Either a navigation replaced the document just now, or this fails too.
                await self.cdp.send("Page.getFrameTree")

    async def world(self, frame_id: str) -> IsolatedWorld:
        """The world of the document that a frame now holds."""
        if (world := self._worlds.get(frame_id)) and not world.is_gone:
            return world
        try:
            world = await IsolatedWorld.create(self.cdp, frame_id)
        except DocumentGoneError:
            if frame_id == self.frame_id:
                raise
            world = await self._remote_world(frame_id)
        self._worlds[frame_id] = world
        return world

    def live_worlds(self) -> list[IsolatedWorld]:
        self._worlds = {frame: world for frame, world in self._worlds.items() if not world.is_gone}
        return list(self._worlds.values())

    def forget_worlds(self) -> None:
        self._worlds.clear()

    async def _remote_world(self, frame_id: str) -> IsolatedWorld:
        """A frame of another site lives in another process, which has a DevTools session of its own."""
        self._remote_frames = {f: remote for f, remote in self._remote_frames.items() if not f.is_detached()}
        for frame in self.page.frames[1:]:
            if frame not in self._remote_frames:
                with suppress(PlaywrightError):  # it shares its parent's process
                    await self._attach_remote(frame)
        for _, cdp in sorted(self._remote_frames.values(), key=lambda remote: remote[0] != frame_id):
            with suppress(DocumentGoneError):
                return await IsolatedWorld.create(cdp, frame_id)
        raise DocumentGoneError

    async def _attach_remote(self, frame: Frame) -> None:
        def forget(_: CDPSession) -> None:
            self._remote_frames.pop(frame, None)

        cdp = await self.page.context.new_cdp_session(frame)
        target = await cdp.send("Target.getTargetInfo")
        self._remote_frames[frame] = target["targetInfo"]["targetId"], cdp
        cdp.once("close", forget)
        self._listen(cdp)

    async def screenshot(self) -> str | None:
        """The viewport as a JPEG in base64, or None if a visible browser's window is not on the screen."""
        # Playwright's own screenshot waits for fonts and restyles the caret, which the page could see.
        for _ in range(_SCREENSHOT_ATTEMPTS):
            try:
                return str((await self.cdp.send("Page.captureScreenshot", _SCREENSHOT))["data"])
            except PlaywrightError as error:
                if "Unable to capture" not in error.message:
                    raise
        return None

    def _listen(self, cdp: CDPSession) -> None:
        cdp.on("Page.windowOpen", lambda _: self._events.expect(Effect.OPENED_TAB))
        cdp.on("Page.frameAttached", lambda event: self.frame_ids.add(event["frameId"]))
        cdp.on("Page.frameDetached", self._on_frame_detached)
        cdp.on("Page.frameNavigated", lambda event: self._on_new_document(event["frame"]["id"]))
        # Not awaited: a pop-up that opens with a dialog answers nothing until the dialog is closed.
        self._events.spawn(cdp.send("Page.enable"))

    def _on_frame_detached(self, event: dict[str, Any]) -> None:
        self._worlds.pop(event["frameId"], None)
        self.frame_ids.discard(event["frameId"])

    def _on_new_document(self, frame_id: str) -> None:
        self._worlds.pop(frame_id, None)
        if frame_id == self.frame_id:
            self.forget_worlds()
            self.loading = {request for request in self.loading if request is self.navigation}
        self._on_commit(frame_id)

    def _on_commit(self, frame_id: str) -> None:
        self.commits += frame_id == self.frame_id
        self._events.wake()

    def _on_request(self, request: Request) -> None:
        is_browsers_own = request.url.startswith("chrome")  # as its PDF viewer's are
        if request.resource_type in ("document", "script", "stylesheet") and not is_browsers_own:
            self.loading.add(request)
        if request.is_navigation_request() and request.frame is self.page.main_frame:
            self.navigation = request

    def _on_request_end(self, request: Request) -> None:
        self.loading.discard(request)
        if request is self.navigation:
            self.navigation = None
            if request.failure and "ERR_ABORTED" not in request.failure:
                self._events.fail(could_not_open(request.url, request.failure))
        self._events.wake()
