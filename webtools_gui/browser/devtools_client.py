"""A DevTools client for what Playwright hides: workers, and each target from before its first request."""

import asyncio
import base64
import itertools
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, Protocol

AUTO_ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}

Json = dict[str, Any]
Handler = Callable[[Json, str | None], Awaitable[object] | None]
"""It takes an event's parameters and its session."""


class Peer(Protocol):
    def __aiter__(self) -> AsyncIterator[str]:
        """Its messages, until it has gone."""

    async def send(self, message: str) -> None:
        """It is no failure if the peer has gone."""

    async def close(self) -> None: ...


class DevToolsClient:
    def __init__(self, browser: Peer) -> None:
        self._browser = browser
        self._ids = itertools.count(1)
        self._answers: dict[int, tuple[str | None, asyncio.Future[Json]]] = {}
        self._handlers: dict[str, Handler] = {}
        self._has_ended = False

    def on(self, handlers: dict[str, Handler]) -> None:
        """Handlers are called in the order of their events. What they return is awaited beside the rest."""
        self._handlers |= handlers

    async def send(self, method: str, params: Json | None = None, session: str | None = None) -> Json:
        """Return the result. It is empty if the command failed, as when its target has gone."""
        if self._has_ended:
            return {}
        answer: asyncio.Future[Json] = asyncio.Future()
        self._answers[number := next(self._ids)] = session, answer
        command = {"id": number, "method": method, "params": params or {}}
        await self._browser.send(json.dumps(command | ({"sessionId": session} if session else {})))
        return await answer

    async def run(self) -> None:
        """Read its messages until the browser has gone."""
        waiting: set[asyncio.Task[None]] = set()
        async with asyncio.TaskGroup() as group:
            try:
                async for text in self._browser:
                    message = json.loads(text)
                    if asked := self._answers.pop(message.get("id"), None):
                        _settle(asked[1], message.get("result", {}))
                    elif message.get("method") == "Target.detachedFromTarget":
                        self._give_up(message["params"]["sessionId"])
                    handle = self._handlers.get(message.get("method"))
                    if handle and (work := handle(message["params"], message.get("sessionId"))):
                        waiting.add(task := group.create_task(_awaited(work)))
                        task.add_done_callback(waiting.discard)
            finally:
                self._has_ended = True
                for _, answer in self._answers.values():
                    _settle(answer, {})
                for task in waiting:
                    task.cancel()

    def _give_up(self, session: str) -> None:
        for number in [number for number, (asked, _) in self._answers.items() if asked == session]:
            _settle(self._answers.pop(number)[1], {})


def body_sent(request: Json) -> bytes:
    """Return the body of a DevTools `Network.Request`."""
    return b"".join(base64.b64decode(each.get("bytes", "")) for each in request.get("postDataEntries", ()))


def _settle(answer: asyncio.Future[Json], result: Json) -> None:
    if not answer.done():
        answer.set_result(result)


async def _awaited(work: Awaitable[object]) -> None:
    await work
