"""Copies a browser's responses as they arrive. It pauses no request."""

import asyncio
import base64
import codecs
import hashlib
import json
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from webtools_gui.browser.devtools_client import Json, Peer, body_sent
from webtools_gui.browser.site.targets import BINDING, TargetFilter, TargetFollower
from webtools_gui.model.access import is_setting, origin_of, without_scheme
from webtools_gui.model.activity import READING_METHODS
from webtools_gui.model.site import (
    MAX_BODY_BYTES,
    MAX_SITE_BYTES,
    STREAM_TYPES,
    DocumentStart,
    Ending,
    Message,
    RecordedSite,
    Site,
    SiteExchange,
)
from webtools_gui.redaction.names import is_secret_header

_LAST_BODIES_SECONDS = 3
_OF_THE_WIRE = {
    "content-length",
    "content-encoding",
    "transfer-encoding",
    "connection",
    "keep-alive",
    "alt-svc",
}
_BUFFERS = {"maxTotalBufferSize": 4 * MAX_BODY_BYTES, "maxResourceBufferSize": MAX_BODY_BYTES}
_LOADED_SCRIPT = {"status": 200, "headers": [("Content-Type", "text/javascript")]}
"""DevTools may miss the response to a worker's own script, which loads only with such a one."""
_HAS_NO_BODY = (101, 204, 205, 304)


@dataclass
class _Hop:
    """One request. A redirect makes another with the same id."""

    tab: str
    began: float
    fields: dict[str, Any]
    cookies: list[str] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    decoder: codecs.IncrementalDecoder | None = None
    """Set for a stream."""
    is_from_worker: bool = False
    """A service worker has answered it, and will again."""


class SiteLog:
    """What all of a run's browsers have got. Bodies wait in a folder, unmasked, until the run ends."""

    def __init__(self, folder: Path, step: Callable[[], int]) -> None:
        self.folder = folder
        self.step = step
        self.hops: list[_Hop] = []
        self.starts: list[tuple[str, DocumentStart]] = []
        self.cookies: list[Json] = []
        self.credentials: set[str] = set()
        """Those that requests carried in their headers."""
        self.writes: Counter[int] = Counter()
        """By step."""
        self.openers: dict[str, str] = {}
        self.failures: dict[str, str] = {}
        """By request id: the true reason, where DevTools will report only an abort."""
        self.reading: set[asyncio.Future[None]] = set()
        self._began = time.time()
        self._size = 0

    def follow(self, seat: Peer, only: TargetFilter | None = None) -> TargetFollower:
        return _Recorder(seat, self, only)

    async def inherit(self, earlier: RecordedSite, last_step: int) -> None:
        """Begin with what a run had got by that step, as its resume or its fork does."""
        for each in earlier.site.exchanges:
            if each.step <= last_step:
                fields = each.model_dump(exclude={"messages"})
                fields["body"] = each.body and self.keep_body(await earlier.body(each.body))
                messages = [message for message in each.messages if message.step <= last_step]
                self.hops.append(_Hop("", 0, fields, messages=messages))
        self.starts += [("", each) for each in earlier.site.starts]
        self.cookies += earlier.site.cookies
        self._began = earlier.site.recorded_at

    def restart_steps(self) -> None:
        """Count all that has come as before the first step, for a new run on the same page."""
        self.writes.clear()
        for hop in self.hops:
            hop.fields["step"] = 0
            hop.messages = [each.model_copy(update={"step": 0, "after_writes": 0}) for each in hop.messages]

    async def settle(self) -> None:
        """Wait for the bodies that are being read, before their page closes."""
        if self.reading:
            await asyncio.wait(self.reading, timeout=_LAST_BODIES_SECONDS)

    def has_room(self, size: int) -> bool:
        is_within = size <= MAX_BODY_BYTES and self._size + size <= MAX_SITE_BYTES
        self._size += size if is_within else 0
        return is_within

    def keep_body(self, body: bytes) -> str | None:
        path = self.folder / (name := hashlib.sha256(body).hexdigest())
        if not path.exists():
            if not self.has_room(len(body)):
                return None
            path.write_bytes(body)
        return name

    def site(self, tabs: Collection[str] | None = None) -> Site:
        """Return what these tabs and their pop-ups got, since a browser's other tabs are private; or all."""
        own = {each.tab for each in self.hops} if tabs is None else set(tabs)
        for tab, opener in self.openers.items():
            own |= {tab} if opener in own else set()
        origins = {origin_of(each.fields["url"]) for each in self.hops if each.tab in own}
        own |= {f"worker {origin}" for origin in origins}
        exchanges = [_exchange_of(each) for each in self.hops if each.tab in own and not each.is_from_worker]
        hosts = {urlsplit(each.url).hostname or "" for each in exchanges}
        return Site(
            exchanges=tuple(exchanges),
            starts=tuple(_with_first_storage(start for tab, start in self.starts if tab in own)),
            cookies=tuple(
                each
                for each in self.cookies
                if any(f".{host}".endswith(f".{each['domain'].lstrip('.')}") for host in hosts)
            ),
            recorded_at=self._began,
        )


def _with_first_storage(starts: Iterable[DocumentStart]) -> Iterator[DocumentStart]:
    """What an origin's later documents find, its first has put there."""
    known: set[str | None] = set()
    for start in starts:
        yield start.model_copy(update={"storage": None}) if origin_of(start.url) in known else start
        known |= set() if start.storage is None else {origin_of(start.url)}


def _exchange_of(hop: _Hop) -> SiteExchange:
    headers = (*hop.fields.get("headers", ()), *(("Set-Cookie", each) for each in hop.cookies))
    return SiteExchange(**hop.fields | {"headers": headers, "messages": hop.messages})


class _Recorder(TargetFollower):
    # With durable messages, a body outlives its page.
    network = (("Network.enable", _BUFFERS | {"enableDurableMessages": True}),)

    def __init__(self, seat: Peer, log: SiteLog, only: TargetFilter | None) -> None:
        super().__init__(seat, only)
        self._log = log
        self._hops: defaultdict[str, list[_Hop]] = defaultdict(list)
        self._cookies: defaultdict[str, list[list[str]]] = defaultdict(list)
        """By request id: the cookies that each hop set. They may come before or after its response."""
        self._origins: set[tuple[str, str | None]] = set()
        self.client.on(
            {
                "Runtime.bindingCalled": self._on_start,
                "Network.requestWillBeSent": self._on_request,
                "Network.requestWillBeSentExtraInfo": lambda sent, _: self._note_credentials(sent["headers"]),
                "Network.responseReceived": self._on_response,
                "Network.responseReceivedExtraInfo": self._on_cookies,
                "Network.dataReceived": self._on_data,
                "Network.loadingFinished": self._on_end,
                "Network.loadingFailed": self._on_failure,
                "Network.webSocketCreated": self._on_socket,
                "Network.webSocketHandshakeResponseReceived": self._on_response,
                "Network.webSocketFrameSent": lambda frame, _: self._on_frame(frame, is_sent=True),
                "Network.webSocketFrameReceived": lambda frame, _: self._on_frame(frame, is_sent=False),
            }
        )

    def offline_facts(self) -> None:
        return None

    async def on_context(self, context: str, session: str) -> None:
        self._log.cookies += (await self.client.send("Network.getAllCookies", {}, session)).get("cookies", ())

    def _tab_of(self, session: str | None) -> str:
        """A service worker has no tab, so it counts as one."""
        target = self.targets.get(session, {})
        if opener := target.get("openerId"):
            self._log.openers[target["tab"]] = opener
        return str(target.get("tab") or f"worker {origin_of(target.get('url', ''))}")

    def _on_start(self, called: Json, session: str | None) -> None:
        if called["name"] == BINDING and session in self.targets:
            start = DocumentStart.model_validate(json.loads(called["payload"]))
            origin = self._tab_of(session), origin_of(start.url)
            is_first = start.storage is not None and origin not in self._origins
            self._origins |= {origin} if is_first else set()
            self._log.starts.append(
                (self._tab_of(session), start if is_first else start.model_copy(update={"storage": None}))
            )

    def _begin(self, name: str, session: str | None, **fields: Any) -> _Hop:
        hop = _Hop(self._tab_of(session), time.monotonic(), fields | {"step": self._log.step()})
        self._hops[name].append(hop)
        self._log.hops.append(hop)
        self._log.writes[self._log.step()] += fields["method"] not in READING_METHODS
        self._place_cookies(name)
        return hop

    def _latest(self, event: Json) -> _Hop | None:
        return hops[-1] if (hops := self._hops.get(event["requestId"])) else None

    def _on_request(self, event: Json, session: str | None) -> None:
        request, earlier = event["request"], self._latest(event)
        if not request["url"].startswith("http") or (earlier and "redirectResponse" not in event):
            return
        if earlier:
            _note_response(earlier, event["redirectResponse"])
            earlier.fields["ending"] = Ending.WHOLE
        self._note_credentials(request["headers"])
        sent = body_sent(request)
        text = sent.decode(errors="replace") if self._log.has_room(len(sent)) else ""
        self._begin(
            event["requestId"],
            session,
            method=request["method"],
            url=request["url"],
            kind=event.get("type", ""),
            sent=text,
        )

    def _note_credentials(self, headers: dict[str, str]) -> None:
        for name, value in headers.items():
            if is_secret_header(name) and not (
                name.lower().startswith(("cookie", "sec-", "access-control", ":")) or is_setting(name, value)
            ):
                self._log.credentials.add(without_scheme(value))

    def _on_response(self, event: Json, session: str | None) -> Awaitable[None] | None:
        if not (hop := self._latest(event)):
            return None
        _note_response(hop, event["response"])
        if event["response"].get("mimeType") not in STREAM_TYPES:
            return None
        hop.decoder = codecs.getincrementaldecoder("utf-8")("replace")
        return self._stream(hop, event["requestId"], session)

    async def _stream(self, hop: _Hop, name: str, session: str | None) -> None:
        """A stream may never end, so it is copied piece by piece."""
        early = await self.client.send("Network.streamResourceContent", {"requestId": name}, session)
        if "bufferedData" in early:
            self._on_data({"requestId": name, "data": early["bufferedData"], "dataLength": 0}, session)
        else:  # It has ended already.
            hop.decoder = None
            await self._read_body(hop, name, session)

    def _on_data(self, event: Json, _: str | None) -> None:
        if (hop := self._latest(event)) and not hop.decoder:
            hop.fields["size"] = hop.fields.get("size", 0) + event["dataLength"]
        elif hop and hop.decoder and event.get("data"):
            self._add_message(hop, text=hop.decoder.decode(base64.b64decode(event["data"])))

    def _on_cookies(self, event: Json, _: str | None) -> None:
        lines = [value for name, value in event["headers"].items() if name.lower() == "set-cookie"]
        self._cookies[event["requestId"]].append("\n".join(lines).splitlines())
        self._place_cookies(event["requestId"])

    def _place_cookies(self, name: str) -> None:
        for hop, cookies in zip(self._hops.get(name, ()), self._cookies.get(name, ()), strict=False):
            hop.cookies = cookies

    def _on_end(self, event: Json, session: str | None) -> asyncio.Future[None] | None:
        if not (hop := self._latest(event)) or hop.is_from_worker:
            return None
        if "status" not in hop.fields and hop.fields["kind"] == "Script":
            hop.fields |= _LOADED_SCRIPT
        hop.fields |= {"ending": Ending.WHOLE, "seconds": time.monotonic() - hop.began}
        if (
            hop.decoder
            or hop.fields.get("status") in _HAS_NO_BODY
            or hop.fields["method"] in ("HEAD", "OPTIONS")
        ):
            return None
        self._log.reading.add(
            reading := asyncio.ensure_future(self._read_body(hop, event["requestId"], session))
        )
        reading.add_done_callback(self._log.reading.discard)
        return reading

    async def _read_body(self, hop: _Hop, name: str, session: str | None) -> None:
        hop.fields["ending"] = Ending.LEFT_OUT
        if not (read := await self.client.send("Network.getResponseBody", {"requestId": name}, session)):
            return
        body = (
            base64.b64decode(read["body"]) if read["base64Encoded"] else read["body"].encode(errors="replace")
        )
        if not read["base64Encoded"]:  # The browser has decoded it.
            hop.fields["headers"] = _as_utf8(hop.fields.get("headers", ()))
        with suppress(OSError):
            if kept := self._log.keep_body(body):
                hop.fields |= {"ending": Ending.WHOLE, "body": kept, "size": len(body)}

    def _on_failure(self, event: Json, _: str | None) -> None:
        if not (hop := self._latest(event)):
            return
        reason = self._log.failures.pop(event["requestId"], None)
        if event.get("canceled") and not reason:  # The page gave it up, or it was a download or had no body.
            is_answered = hop.fields.get("status") and not hop.decoder
            has_body = hop.fields.get("status") not in _HAS_NO_BODY
            hop.fields["ending"] = (
                (Ending.LEFT_OUT if has_body else Ending.WHOLE) if is_answered else Ending.OPEN
            )
        else:
            hop.fields |= {
                "ending": Ending.FAILED,
                "error": reason or event["errorText"],
                "seconds": time.monotonic() - hop.began,
            }

    def _on_socket(self, event: Json, session: str | None) -> None:
        self._begin(event["requestId"], session, method="GET", url=event["url"], kind="WebSocket")

    def _on_frame(self, event: Json, *, is_sent: bool) -> None:
        if (hop := self._latest(event)) and (frame := event["response"])["opcode"] in (1, 2):
            self._add_message(hop, text=frame["payloadData"], is_sent=is_sent, is_binary=frame["opcode"] == 2)

    def _add_message(self, hop: _Hop, **fields: Any) -> None:
        if self._log.has_room(len(fields["text"])):
            step, seconds = self._log.step(), time.monotonic() - hop.began
            hop.messages.append(
                Message(step=step, seconds=seconds, after_writes=self._log.writes[step], **fields)
            )
        else:
            hop.fields["ending"] = Ending.LEFT_OUT


def _note_response(hop: _Hop, response: Json) -> None:
    headers = [
        (name, line)
        for name, value in response["headers"].items()
        for line in value.split("\n")
        if name.lower() not in (*_OF_THE_WIRE, "set-cookie")
    ]
    hop.fields |= {"status": response["status"], "headers": headers, "seconds": time.monotonic() - hop.began}
    hop.is_from_worker = bool(response.get("fromServiceWorker"))


def _as_utf8(headers: Collection[tuple[str, str]]) -> list[tuple[str, str]]:
    return [
        (name, f"{value.partition(';')[0]}; charset=utf-8" if name.lower() == "content-type" else value)
        for name, value in headers
    ]
