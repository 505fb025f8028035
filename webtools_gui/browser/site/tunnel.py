"""A DevTools connection of our own to a browser that Playwright has reached, with no port opened for it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Self

from playwright.async_api import Browser, CDPSession
from playwright.async_api import Error as PlaywrightError


class Tunnel:
    """A `Peer`. Playwright addresses only its own sessions, so ours is nested in one of those."""

    def __init__(self, cdp: CDPSession, session: str) -> None:
        self._cdp = cdp
        self._session = session
        self._messages: asyncio.Queue[str | None] = asyncio.Queue()
        cdp.on("Target.receivedMessageFromTarget", lambda event: self._messages.put_nowait(event["message"]))

    @classmethod
    async def open(cls, browser: Browser) -> Self:
        cdp = await browser.new_browser_cdp_session()
        itself = (await cdp.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        nested = await cdp.send("Target.attachToTarget", {"targetId": itself, "flatten": False})
        return cls(cdp, nested["sessionId"])

    async def __aiter__(self) -> AsyncIterator[str]:
        while (message := await self._messages.get()) is not None:
            yield message

    async def send(self, message: str) -> None:
        try:
            await self._cdp.send(
                "Target.sendMessageToTarget", {"sessionId": self._session, "message": message}
            )
        except PlaywrightError:
            self._messages.put_nowait(None)

    async def close(self) -> None:
        self._messages.put_nowait(None)
        with suppress(PlaywrightError):
            await self._cdp.detach()
