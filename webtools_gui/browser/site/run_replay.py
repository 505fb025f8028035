"""Answers the sessions of a run from a recorded site, while others on the same browser stay online."""

from typing import Any

from aiohttp import web

from webtools_gui.browser.devtools_client import Peer
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.site.answering import OfflineSite
from webtools_gui.browser.site.matching import SiteMatcher
from webtools_gui.browser.site.run_site import RunSite
from webtools_gui.browser.site.targets import TargetFilter, TargetFollower
from webtools_gui.model.site import RecordedSite

_HOST = "127.0.0.1"


class SiteReplay(RunSite):
    _context: WatchedContext

    def __init__(self, recorded: RecordedSite, *, keeps_steps: bool) -> None:
        """With `keeps_steps`, the actions will be the recorded ones."""
        self.offline_run = recorded.run_id
        self._server = web.ServerRunner(web.Server(self._serve, access_log=None), shutdown_timeout=0.01)
        self._offline = OfflineSite(
            recorded,
            SiteMatcher(
                recorded.site.exchanges, {}, lambda name: self._context.secrets.value_or_stand_in(name)
            ),
            lambda: self.step,
            lambda notice: self._context.events.note(notice),
            self._note_leaving,
            keeps_steps=keeps_steps,
        )

    async def context_options(self) -> dict[str, Any]:
        """The streams' server is the context's proxy too, so a request that nothing has paused ends there."""
        if not self._offline.streams_url:
            await self._server.setup()
            await web.TCPSite(self._server, _HOST, 0).start()
            self._offline.streams_url = f"http://{_HOST}:{self._server.addresses[0][1]}"
        return {"proxy": {"server": self._offline.streams_url, "bypass": "<-loopback>"}}

    async def close(self) -> None:
        if self._offline.streams_url:
            await self._server.cleanup()

    def _follow(self, peer: Peer, context: WatchedContext, only: TargetFilter) -> TargetFollower:
        self._context = context
        return self._offline.follow(peer, only)

    def _note_leaving(self, request: str) -> None:
        self.left_with = request

    async def _serve(self, request: web.BaseRequest) -> web.StreamResponse:
        try:
            return await self._offline.serve_stream(request, request.path.removeprefix("/"))
        except web.HTTPNotFound:
            if request.transport:  # A page must not take a 404 for its site's answer.
                request.transport.close()
            raise
