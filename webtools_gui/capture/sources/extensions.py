"""A client that runs as a browser extension, as Stagehand 4 does.

The program hands it the browser's address. It then opens a socket of its own, and calls the model itself.
"""

import asyncio
import base64
import re
from collections.abc import AsyncIterator

from yarl import URL

from webtools_gui.browser.devtools_client import DevToolsClient, Json, Peer, body_sent
from webtools_gui.capture.sources.sharing import SharedBrowser, attachment_in
from webtools_gui.model.model_call import ReplyEnding
from webtools_gui.model_calls.exchanges import Exchange, broken_reply
from webtools_gui.model_calls.recorder import CallRecorder, Delivery
from webtools_gui.model_calls.replies import Reply, lower_cased

_HANDS_OVER = re.compile(r"browser_?cdp_?url", re.I)
_OF_THE_WIRE = {"content-length", "content-encoding", "transfer-encoding"}


class ExtensionHost:
    """The program's seat in a browser. An extension gets the gateway's address for the browser's."""

    def __init__(self, shared: SharedBrowser, address: str, detour: str, calls: CallRecorder) -> None:
        self._shared = shared
        self._address = address
        self._detour = detour
        self._calls = calls
        self._workers: dict[str, str] = {}
        """The target of each session in an extension's service worker."""
        self._listening: dict[str, asyncio.Task[None]] = {}

    async def __aiter__(self) -> AsyncIterator[str]:
        async for message in self._shared.first_seat:
            target = attached["targetInfo"] if (attached := attachment_in(message)) else {}
            if (
                attached
                and target["type"] == "service_worker"
                and target["url"].startswith("chrome-extension:")
            ):
                self._workers[attached["sessionId"]] = target["targetId"]
            yield message

    async def send(self, message: str) -> None:
        if self._workers and self._address in message and _HANDS_OVER.search(message):
            for target in {target for session, target in self._workers.items() if session in message}:
                message = message.replace(self._address, self._detour)
                if target not in self._listening:
                    calls = _WorkerCalls(await self._shared.another_seat(only_looks=False), self._calls)
                    self._listening[target] = asyncio.ensure_future(calls.client.run())
                    await calls.listen_to(target)
        await self._shared.first_seat.send(message)

    async def close(self) -> None:
        for task in self._listening.values():
            task.cancel()
        await asyncio.gather(*self._listening.values(), return_exceptions=True)


class _WorkerCalls:
    """Records, holds and replays a service worker's model calls."""

    def __init__(self, seat: Peer, calls: CallRecorder) -> None:
        self.client = DevToolsClient(seat)
        self.client.on({"Fetch.requestPaused": self._on_pause})
        self._calls = calls
        self._sent: dict[str, tuple[Exchange, Delivery | None]] = {}

    async def listen_to(self, target: str) -> None:
        attached = await self.client.send("Target.attachToTarget", {"targetId": target, "flatten": True})
        await self.client.send(
            "Fetch.enable", {"patterns": [{"urlPattern": "http*"}]}, attached.get("sessionId")
        )

    async def _on_pause(self, paused: Json, session: str | None) -> None:
        name, request = {"requestId": paused["requestId"]}, paused["request"]
        if sent := self._sent.pop(paused["requestId"], None):
            exchange, delivery = sent
            exchange.end(await self._reply_of(paused, session, exchange.url))
            await (
                self._deliver(name, session, delivery)
                if delivery
                else self.client.send("Fetch.continueRequest", name, session)
            )
            return
        body = body_sent(request)
        if not (call := Exchange.of(URL(request["url"]), lower_cased(request["headers"].items()), body)):
            await self.client.send("Fetch.continueRequest", name, session)
            return
        is_sent, delivery = await self._calls.intercept(call)
        if is_sent:
            self._sent[paused["requestId"]] = call, delivery
            await self.client.send("Fetch.continueRequest", name | {"interceptResponse": True}, session)
        elif delivery:
            await self._deliver(name, session, delivery)

    async def _reply_of(self, paused: Json, session: str | None, url: URL) -> Reply:
        asked = {"requestId": paused["requestId"]}
        cause = paused.get("responseErrorReason")
        if cause or not (read := await self.client.send("Fetch.getResponseBody", asked, session)):
            return broken_reply(url, ReplyEnding.DROPPED, cause or "")
        return Reply(
            status=paused["responseStatusCode"],
            headers=lower_cased((each["name"], each["value"]) for each in paused.get("responseHeaders", ())),
            body=base64.b64decode(read["body"]) if read["base64Encoded"] else read["body"].encode(),
        )

    async def _deliver(self, name: Json, session: str | None, delivery: Delivery) -> None:
        await delivery.released
        if (reply := delivery.exchange.reply).status is None or reply.ending.is_broken:
            await self.client.send("Fetch.failRequest", name | {"errorReason": "ConnectionReset"}, session)
            return
        headers = [
            {"name": key, "value": value} for key, value in reply.headers.items() if key not in _OF_THE_WIRE
        ]
        answer = {
            "responseCode": reply.status,
            "responseHeaders": headers,
            "body": base64.b64encode(reply.body).decode(),
        }
        await self.client.send("Fetch.fulfillRequest", name | answer, session)
