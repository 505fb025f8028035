"""Collecting console messages and requests."""

import asyncio
import re
from contextlib import suppress
from weakref import WeakSet

from playwright.async_api import BrowserContext, ConsoleMessage, Request, Response
from playwright.async_api import Error as PlaywrightError

from webtools_gui.model.activity import ERROR_LEVELS, Activity, ConsoleEntry, RequestEntry
from webtools_gui.redaction.credentials import mask_credentials
from webtools_gui.redaction.secrets import Secrets

MAX_ENTRIES = 200
MAX_LENGTH = 2000
_QUIET_SECONDS = 0.15
_LEFT_OUT = re.compile(r"WebTools left out ([0-9]{1,12}) messages of this page, which floods the console")
"""How js/hooks.js reports the messages that never left the page."""


class ActivityLog:
    """Keeps the first entries of each kind. Past the bound only failures get in, up to as many again."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._console: list[ConsoleEntry] = []
        self._requests: dict[Request, int | None] = {}
        self._dropped = 0
        self._dropped_requests = WeakSet[Request]()
        self._followed = WeakSet[Request]()
        self._aside: Activity | None = None

    def watch(self, context: BrowserContext) -> None:
        context.on("console", self._add_console_message)
        context.on(
            "weberror", lambda event: self._add_message("pageerror", event.error.stack or event.error.message)
        )
        context.on("request", self._add_request)
        context.on("requestfailed", lambda request: self._add_request(request, failed=True))
        context.on("response", self._add_response)

    async def until_quiet(self) -> None:
        """Return when the requests since the last `take` have ended, and no other has followed at once."""
        while True:
            count = len(self._requests)
            await asyncio.sleep(_QUIET_SECONDS)
            is_open = any(each.timing["responseEnd"] < 0 and not each.failure for each in self._requests)
            if not is_open and count == len(self._requests):
                return

    def freeze(self) -> Activity:
        """Return what the next `take` will. All that comes in between waits for the one after."""
        self._aside = self.take()
        return self._aside

    def put_back(self, activity: Activity) -> None:
        """Have the next `take` return this."""
        self._aside = activity

    def take(self) -> Activity:
        """A request that is still under way is listed again once it has its answer."""
        if self._aside:
            aside, self._aside = self._aside, None
            return aside
        activity = Activity(
            console=self._secrets.mask_value(tuple(self._console)),
            requests=tuple(self._entry_of(request, status) for request, status in self._requests.items()),
            dropped=self._dropped,
        )
        self._followed.update(request for request, status in self._requests.items() if status is None)
        self._console, self._requests, self._dropped = [], {}, 0
        self._dropped_requests.clear()
        return activity

    def _has_room(self, count: int, *, failed: bool) -> bool:
        has_room = count < MAX_ENTRIES * (1 + failed)
        self._dropped += not has_room
        return has_room

    def _add_console_message(self, message: ConsoleMessage) -> None:
        # A browser asks every site for this icon. Playwright leaves out the request, but not its failure.
        if not message.location["url"].endswith("/favicon.ico"):
            self._add_message(message.type, message.text)

    def _add_message(self, level: str, text: str) -> None:
        if level == "debug" and (left_out := _LEFT_OUT.fullmatch(text)):
            self._dropped += int(left_out[1])
        elif self._has_room(len(self._console), failed=level in ERROR_LEVELS):
            self._console.append(ConsoleEntry(level=level, text=self._clean(text)))

    def _add_request(self, request: Request, *, failed: bool = False) -> None:
        if request in self._requests:
            return
        if _opens_page(request):  # A redirect's address is never read as a page's, but a link may hold it.
            self._secrets.learn_address(request.url)
        self._dropped -= request in self._dropped_requests  # It has failed since, and counts once.
        if self._has_room(len(self._requests), failed=failed):
            self._requests[request] = None
        else:
            self._dropped_requests.add(request)

    def _add_response(self, response: Response) -> None:
        if response.status >= 400 or response.request in self._followed:
            self._add_request(response.request, failed=response.status >= 400)
        if response.request in self._requests:
            self._requests[response.request] = response.status

    def _entry_of(self, request: Request, status: int | None) -> RequestEntry:
        ended = request.timing["responseEnd"]
        return RequestEntry(
            method=request.method,
            url=self._clean(request.url),
            kind=request.resource_type,
            status=status,
            failure=None if status else request.failure,  # a download or a 204 "fails" after its response
            duration_ms=ended if ended >= 0 else None,
        )

    def _clean(self, text: str) -> str:
        # Masked before it is cut, or half of a secret could stay.
        masked = mask_credentials(self._secrets.mask(text[: MAX_LENGTH * 2]))[:MAX_LENGTH]
        return masked.encode(errors="replace").decode()


def _opens_page(request: Request) -> bool:
    if request.resource_type != "document":
        return False
    with suppress(PlaywrightError):  # A new tab's first request has no frame yet.
        return request.frame.parent_frame is None
    return True
