"""What a run in a browser of ours does about its site: it keeps the responses, or is answered by kept ones.

One serves all the sessions of a run.
"""

import asyncio
import tempfile
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from playwright.async_api import Browser

from webtools_gui.browser.devtools_client import Peer
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.site.recording import SiteLog
from webtools_gui.browser.site.targets import TargetFilter, TargetFollower
from webtools_gui.browser.site.tunnel import Tunnel
from webtools_gui.model.site import Site


class RunSite(ABC):
    step = 0
    """How many actions the run has begun."""
    offline_run: str | None = None
    """The id of the run whose responses answer this one."""
    left_with: str | None = None
    """The request for a page that those lack."""

    async def context_options(self) -> dict[str, Any]:
        """Return what Playwright's `new_context` must be given."""
        return {}

    @asynccontextmanager
    async def following(
        self, browser: Browser, context: WatchedContext, only: TargetFilter
    ) -> AsyncIterator[None]:
        tunnel = await Tunnel.open(browser)
        follower = self._follow(tunnel, context, only)
        reading = asyncio.ensure_future(follower.client.run())
        try:
            await follower.start()
            yield
        finally:
            await tunnel.close()
            await reading

    def note_failure(self, request_id: str, reason: str) -> None:  # noqa: B027 (only a recording cares)
        """Hear why a request failed that is then aborted."""

    async def settle(self) -> None:  # noqa: B027
        """Wait for what is under way, before the pages close."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    def _follow(self, peer: Peer, context: WatchedContext, only: TargetFilter) -> TargetFollower: ...


class SiteRecording(RunSite):
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="webtools-site-")
        self.log = SiteLog(Path(self._folder.name), lambda: self.step)
        self.stored: Site | None = None
        """What of it is in the store."""

    def note_failure(self, request_id: str, reason: str) -> None:
        self.log.failures[request_id] = reason

    async def settle(self) -> None:
        await self.log.settle()

    async def close(self) -> None:
        self._folder.cleanup()

    def _follow(self, peer: Peer, context: WatchedContext, only: TargetFilter) -> TargetFollower:
        return self.log.follow(peer, only)
