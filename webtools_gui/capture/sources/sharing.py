"""One connection to a browser, shared by a program and our watcher. No port is opened on the browser."""

import asyncio
import itertools
import json
import re
from collections import defaultdict
from collections.abc import AsyncIterator
from typing import Any

from webtools_gui.browser.devtools_client import Peer

FIRST_OWN_ID = 2_100_000_000
"""Our commands are numbered from here, where no client's reach."""

# Chromium writes a message's id or method first and its session last, so a long one need not be parsed.
_SESSION = re.compile(r',"sessionId":"(\w+)"\}$')
_ID = re.compile(r'\{"id":(\d+)')
_ATTACHED = '{"method":"Target.attachedToTarget"'
_DETACHED = '{"method":"Target.detachedFromTarget"'
_DOWNLOAD = '{"method":"Page.downloadWillBegin"'
_ALTERING = re.compile(
    r"Emulation\.|Browser\.set|Page\.(setFontFamilies|setInterceptFileChooser|setBypassCSP)"
)


def session_of(message: str) -> str | None:
    found = _SESSION.search(message[-80:])
    return found[1] if found else None


def id_of(message: str) -> int | None:
    found = _ID.match(message)
    return int(found[1]) if found else None


def attachment_in(message: str) -> dict[str, Any] | None:
    """The parameters of an event that tells of a new session."""
    return dict(json.loads(message)["params"]) if message.startswith(_ATTACHED) else None


class CdpSession:
    """A peer that stands for the whole browser: on the connection itself, or in a session of its own."""

    def __init__(
        self,
        browser: Peer,
        session: str | None,
        *,
        only_looks: bool = False,
        contexts: set[str] | None = None,
    ) -> None:
        """It sees only the targets of `contexts`, if that is given."""
        self.session = session
        self.contexts = contexts
        self.hidden: dict[str, tuple[str, str]] = {}
        """By session: the context of each target that it does not see, and the event that tells of it."""
        self.inbox: asyncio.Queue[str | None] = asyncio.Queue()
        self._browser = browser
        self._only_looks = only_looks
        self._downloads: set[str] = set()

    async def __aiter__(self) -> AsyncIterator[str]:
        while (message := await self.inbox.get()) is not None:
            yield message

    async def send(self, message: str) -> None:
        if self.session:
            command = json.loads(message)
            if self._only_looks and _ALTERING.match(command["method"]):
                done = {key: command[key] for key in ("id", "sessionId") if key in command}
                self.inbox.put_nowait(json.dumps(done | {"result": {}}))
                return
            message = json.dumps({"sessionId": self.session} | command)
        await self._browser.send(message)

    def tell_of_download(self, download: dict[str, str]) -> None:
        """The browser tells only those who have set where downloads go, but a page tells all its sessions."""
        if self._only_looks and download["guid"] not in self._downloads:
            self._downloads.add(download["guid"])
            self.inbox.put_nowait(json.dumps({"method": "Browser.downloadWillBegin", "params": download}))

    async def close(self) -> None:
        self.inbox.put_nowait(None)
        if self.session:
            leaving = {"method": "Target.detachFromTarget", "params": {"sessionId": self.session}}
            await self._browser.send(json.dumps({"id": FIRST_OWN_ID, **leaving}))


class SharedBrowser:
    def __init__(self, browser: Peer) -> None:
        self.first_seat = CdpSession(browser, None)
        """For the program whose connection it is."""
        self._browser = browser
        self._seats: dict[str, CdpSession] = {}
        self._ids = itertools.count(FIRST_OWN_ID + 1)
        self._asked: dict[int, asyncio.Future[str | None]] = {}
        self._contexts: defaultdict[str, set[str]] = defaultdict(set)
        self.has_ended = False

    def show(self, viewer: str, context: str) -> None:
        """Let this viewer's seat see a context, with the pages that it has already."""
        if context not in (shown := self._contexts[viewer]):
            shown.add(context)
            for seat in {each for each in self._seats.values() if each.contexts is shown}:
                for session in [name for name, (owner, _) in seat.hidden.items() if owner == context]:
                    seat.inbox.put_nowait(seat.hidden.pop(session)[1])

    async def another_seat(self, *, only_looks: bool, viewer: str = "") -> CdpSession:
        """A `viewer` sees only what it is shown. Raises `ConnectionError` if the browser has gone."""
        number = next(self._ids)
        self._asked[number] = answer = asyncio.get_running_loop().create_future()
        await self._browser.send(json.dumps({"id": number, "method": "Target.attachToBrowserTarget"}))
        if self.has_ended or (session := await answer) is None:
            raise ConnectionError("The browser gives no second session")
        contexts = self._contexts[viewer] if viewer else None
        self._seats[session] = CdpSession(self._browser, session, only_looks=only_looks, contexts=contexts)
        return self._seats[session]

    async def run(self) -> None:
        """Give each message to the seat that it is for, until the browser has gone."""
        try:
            async for message in self._browser:
                await self._route(message)
        finally:
            self.has_ended = True
            for seat in (self.first_seat, *self._seats.values()):
                seat.inbox.put_nowait(None)
            for answer in self._asked.values():
                answer.set_result(None)

    async def _route(self, message: str) -> None:
        session = session_of(message)
        if seat := self._seats.get(session or ""):
            if attached := attachment_in(message):
                self._seats[attached["sessionId"]] = seat
            if message.startswith(_DOWNLOAD):
                seat.tell_of_download(json.loads(message)["params"])
            if session == seat.session:
                await self._give_root(seat, _SESSION.sub("}", message), attached)
            elif id_of(message) != FIRST_OWN_ID:
                seat.inbox.put_nowait(message)
        elif session or not self._is_ours(message):
            self.first_seat.inbox.put_nowait(message)

    async def _give_root(self, seat: CdpSession, message: str, attached: dict[str, Any] | None) -> None:
        context = attached and attached["targetInfo"].get("browserContextId")
        if attached and context and seat.contexts is not None and context not in seat.contexts:
            seat.hidden[attached["sessionId"]] = context, message
            go_on = {"id": FIRST_OWN_ID, "method": "Runtime.runIfWaitingForDebugger"}
            await self._browser.send(json.dumps(go_on | {"sessionId": attached["sessionId"]}))
        elif (
            message.startswith(_DETACHED)
            and (gone := json.loads(message)["params"]["sessionId"]) in seat.hidden
        ):
            del seat.hidden[gone]
        else:
            seat.inbox.put_nowait(message)

    def _is_ours(self, message: str) -> bool:
        if (number := id_of(message)) is not None:
            if answer := self._asked.pop(number, None):
                answer.set_result(json.loads(message).get("result", {}).get("sessionId"))
            return number >= FIRST_OWN_ID
        if not message.startswith('{"method":"Target.'):
            return False
        told = json.loads(message)["params"]
        is_new_seat = bool(self._asked) and told.get("targetInfo", {}).get("type") == "browser"
        return is_new_seat or told.get("sessionId") in self._seats
