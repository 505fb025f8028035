"""Answers a browser's requests from a recorded site. None of them reaches a host."""

import asyncio
import base64
import json
import re
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from email.utils import formatdate, parsedate_to_datetime
from http.client import responses
from typing import Any

from aiohttp import web

from webtools_gui.browser.devtools_client import Json, Peer, body_sent
from webtools_gui.browser.site.matching import SiteMatcher
from webtools_gui.browser.site.messages import MessageTiming, RecordedSocket
from webtools_gui.browser.site.targets import BINDING, DOCUMENTS, TargetFilter, TargetFollower
from webtools_gui.model.site import Ending, RecordedSite, SiteExchange
from webtools_gui.model.text import shorten
from webtools_gui.redaction.masker import map_text

_SLOW_SECONDS = 0.5
"""An answer that took this long takes as long again."""
_MAY_REACH_LOOPBACK = re.compile(r"https:|http://(localhost|127\.0\.0\.1)[:/]")
"""On any other site, a stream comes all at once."""
_EXPIRES = re.compile(r"(?<=expires=)[^;]+", re.I)
_COOKIE_KEYS = ("name", "value", "domain", "path", "secure", "httpOnly", "sameSite")
_PAUSE_ALL = "Fetch.enable", {"patterns": [{"urlPattern": "http*"}]}
_SOCKETS = [
    {
        "urlPattern": f"{scheme}://*:*",
        "latency": 0,
        "downloadThroughput": -1,
        "uploadThroughput": -1,
        "offline": True,
    }
    for scheme in ("ws", "wss")
]
_REASONS = {
    "TIMED_OUT": "TimedOut",
    "CONNECTION_CLOSED": "ConnectionClosed",
    "CONNECTION_RESET": "ConnectionReset",
    "CONNECTION_REFUSED": "ConnectionRefused",
    "NAME_NOT_RESOLVED": "NameNotResolved",
    "INTERNET_DISCONNECTED": "InternetDisconnected",
    "ADDRESS_UNREACHABLE": "AddressUnreachable",
    "BLOCKED_BY_CLIENT": "BlockedByClient",
    "CONNECTION_ABORTED": "ConnectionAborted",
    "CONNECTION_FAILED": "ConnectionFailed",
}
_REASONS |= {reason: reason for reason in _REASONS.values()}


class OfflineSite:
    """Serves all of a run's browsers."""

    def __init__(
        self,
        stored: RecordedSite,
        matcher: SiteMatcher,
        step: Callable[[], int],
        notice: Callable[[str], None],
        on_leaving: Callable[[str], None],
        *,
        keeps_steps: bool,
    ) -> None:
        """`on_leaving` hears of a page that was not recorded. With `keeps_steps`, so were the actions."""
        self.site = stored.site
        self.matcher = matcher
        self.starts = dict(enumerate(stored.site.starts))
        self.shift = time.time() - stored.site.recorded_at
        self.streams_url = ""
        self.timing = MessageTiming(step, keeps_steps=keeps_steps)
        self._stored = stored
        self._notice = notice
        self._on_leaving = on_leaving
        self._streams: dict[str, SiteExchange] = {}

    def follow(self, seat: Peer, only: TargetFilter | None = None) -> TargetFollower:
        return _Answerer(seat, self, only)

    def find(self, method: str, url: str, sent: str, *, is_page: bool = False) -> SiteExchange | None:
        match, name = (
            self.matcher.find(method, url, sent, self.timing.step()),
            f"{method} {shorten(url, 200)}",
        )
        if match is None:
            if not url.endswith("/favicon.ico"):
                self._notice(f"Offline: the recording has no answer to {name}")
            if is_page:
                self._on_leaving(name)
            return None
        if match.exchange.ending is Ending.LEFT_OUT:
            self._notice(f"Offline: the recording lacks the body of the answer to {name}")
        elif match.is_loose:
            self._notice(f"Offline: {name} got the answer to a request with other ids or times")
        return match.exchange

    def headers_of(self, exchange: SiteExchange) -> list[tuple[str, str]]:
        def later(date: re.Match[str]) -> str:
            with suppress(ValueError):
                return formatdate(parsedate_to_datetime(date[0]).timestamp() + self.shift, usegmt=True)
            return date[0]

        headers = ((name, self.matcher.as_of_today(value)) for name, value in exchange.headers)
        return [
            (name, _EXPIRES.sub(later, value) if name == "Set-Cookie" else value) for name, value in headers
        ]

    async def body_of(self, exchange: SiteExchange) -> bytes:
        body = (
            await self._stored.body(exchange.body)
            if exchange.body
            else "".join(each.text for each in exchange.messages).encode()
        )
        if exchange.is_static and b"{{secret:" not in body:
            return body
        body = map_text(body, self.matcher.as_of_today)
        if not exchange.is_static:
            self.matcher.note_answer(body.decode(errors="replace"))
        return body

    def offer_stream(self, exchange: SiteExchange) -> str:
        """DevTools can give only a whole body, so a stream comes from a server of ours."""
        self._streams[name := secrets.token_hex(8)] = exchange
        return f"{self.streams_url}/{name}"

    async def serve_stream(self, request: web.BaseRequest, name: str) -> web.StreamResponse:
        if (exchange := self._streams.pop(name, None)) is None:
            raise web.HTTPNotFound
        response = web.StreamResponse(status=exchange.status or 200, headers=self.headers_of(exchange))
        await response.prepare(request)
        for earlier, message in zip((None, *exchange.messages), exchange.messages, strict=False):
            await self.timing.until_due(message, earlier)
            await response.write(self.matcher.as_of_today(message.text).encode())
        if exchange.ending is Ending.OPEN:
            await asyncio.Event().wait()
        return response


class _Answerer(TargetFollower):
    network: Sequence[tuple[str, Json]] = (
        ("Network.enable", {}),
        # A worker's WebSocket is the real thing, which no request pause sees.
        ("Network.emulateNetworkConditionsByRule", {"offline": True, "matchedNetworkConditions": _SOCKETS}),
    )

    def __init__(self, seat: Peer, offline: OfflineSite, only: TargetFilter | None) -> None:
        super().__init__(seat, only)
        if only:  # Other contexts' requests must go on, so each target pauses its own.
            self.network = (*self.network, _PAUSE_ALL)
        self._offline = offline
        self._sockets: dict[tuple[str | None, int, int], RecordedSocket] = {}
        self.client.on({"Fetch.requestPaused": self._on_request, "Runtime.bindingCalled": self._on_message})

    async def start(self) -> None:
        if not self.only:
            await self.client.send(*_PAUSE_ALL)
        await super().start()

    def offline_facts(self) -> Json:
        """It has the next start at each address."""
        starts = {
            start.url: start.model_dump() | {"number": at}
            for at, start in reversed(self._offline.starts.items())
        }
        known = map_text(
            sorted(starts.values(), key=lambda each: each["number"]), self._offline.matcher.as_of_today
        )
        return {"starts": known, "shift": -1000 * self._offline.shift}

    async def on_context(self, context: str, session: str) -> None:
        await asyncio.gather(self._set_cookies(session), self._allow_streams(context))

    async def _allow_streams(self, context: str) -> None:
        """A recorded page needs permission to reach that server. The default context goes by no id."""
        for name in ("loopback-network", "local-network-access"):
            for where in ({"browserContextId": context}, {}):
                await self.client.send(
                    "Browser.setPermission", {"permission": {"name": name}, "setting": "granted"} | where
                )

    async def _set_cookies(self, session: str) -> None:
        cookies = [
            {key: each[key] for key in _COOKIE_KEYS if key in each} for each in self._offline.site.cookies
        ]
        await self.client.send(
            "Network.setCookies", {"cookies": map_text(cookies, self._offline.matcher.as_of_today)}, session
        )

    async def _on_request(self, paused: Json, session: str | None) -> None:
        request, name, offline = paused["request"], {"requestId": paused["requestId"]}, self._offline
        if request["headers"].get("Origin", "").startswith("chrome-extension:"):  # A client's model call.
            await self.client.send("Fetch.continueRequest", name, session)
            return
        sent = body_sent(request)
        is_page = paused["resourceType"] == "Document" and any(
            each["tab"] == paused["frameId"] and not each["url"].startswith("chrome:")
            for each in self.targets.values()
        )
        exchange = offline.find(
            request["method"], request["url"], sent.decode(errors="replace"), is_page=is_page
        )
        await self._answer(paused, exchange, session)
        if exchange:
            offline.timing.note_answered(exchange)

    async def _answer(self, paused: Json, exchange: SiteExchange | None, session: str | None) -> None:
        request, name, offline = paused["request"], {"requestId": paused["requestId"]}, self._offline
        is_open = bool(exchange and exchange.ending is Ending.OPEN and not exchange.was_left_unread)
        if (
            exchange
            and (exchange.messages or (is_open and exchange.status))
            and _MAY_REACH_LOOPBACK.match(request["url"])
        ):
            await self.client.send(
                "Fetch.continueRequest", name | {"url": offline.offer_stream(exchange)}, session
            )
            return
        if exchange and is_open and not exchange.messages:
            return
        if exchange and exchange.seconds >= _SLOW_SECONDS:
            await asyncio.sleep(exchange.seconds)
        if exchange is None or exchange.status is None or exchange.ending is Ending.FAILED:
            reason = (
                _REASONS.get(exchange.error.removeprefix("net::ERR_"), "Failed")
                if exchange
                else "InternetDisconnected"
            )
            await self.client.send("Fetch.failRequest", name | {"errorReason": reason}, session)
            return
        answer = {
            "responseCode": exchange.status,
            "responsePhrase": responses.get(exchange.status, "Recorded"),
            "responseHeaders": [{"name": key, "value": value} for key, value in offline.headers_of(exchange)],
            "body": base64.b64encode(await offline.body_of(exchange)).decode(),
        }
        await self.client.send("Fetch.fulfillRequest", name | answer, session)

    async def _on_message(self, called: Json, session: str | None) -> None:
        if called["name"] != BINDING:
            return
        message = json.loads(called["payload"])
        if "started" in message:
            self._offline.starts.pop(message["started"], None)
            documents = [name for name, each in self.targets.items() if name and each["type"] in DOCUMENTS]
            await asyncio.gather(*map(self.add_script, documents))
            return
        key = session, called["executionContextId"], message["socket"]
        if "opens" in message:
            await self._play_socket(message["opens"], key)
        elif socket := self._sockets.get(key):
            await socket.take(message["text"], message["is_binary"])

    async def _play_socket(self, url: str, key: tuple[str | None, int, int]) -> None:
        session, context, number = key

        async def deliver(kind: str, **facts: Any) -> bool:
            expression = (
                f"WebSocket[Symbol.for({json.dumps(BINDING)})](...{json.dumps([number, kind, facts])})"
            )
            answer = await self.client.send(
                "Runtime.evaluate", {"expression": expression, "contextId": context}, session
            )
            return bool(answer.get("result", {}).get("value"))

        if (exchange := self._offline.find("GET", url, "")) is None or exchange.status != 101:
            await deliver("error")
            await deliver("close", code=1006)
            return
        self._sockets[key] = RecordedSocket(exchange, self._offline.matcher, self._offline.timing, deliver)
        await self._sockets[key].play()
