"""Following every page, frame and worker of a browser, from before its first request."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from webtools_gui.browser.devtools_client import AUTO_ATTACH, DevToolsClient, Json, Peer
from webtools_gui.files import resource_text

BINDING = "webtoolsSite"
DOCUMENTS = ("page", "iframe")
_WORKERS = ("worker", "service_worker", "shared_worker")
_NOT_A_SITE = ("chrome-extension:", "devtools:", "chrome-untrusted:")

TargetFilter = Callable[[Json], bool]
"""Says whether a page or a service worker is to be followed, by its `TargetInfo`."""


class TargetFollower(ABC):
    """One for each browser or, with a filter, for each context."""

    network: Sequence[tuple[str, Json]]
    """The commands that each target gets first."""

    def __init__(self, seat: Peer, only: TargetFilter | None) -> None:
        self.only = only
        self.client = DevToolsClient(seat)
        self.targets: dict[str | None, Json] = {}
        """By session. A frame's or a worker's `tab` is that of its page."""
        self._contexts: set[str] = set()
        self._preparing: set[asyncio.Future[Any]] = set()
        self.client.on(
            {"Target.attachedToTarget": self._on_attach, "Target.detachedFromTarget": self._on_detach}
        )

    async def start(self) -> None:
        """Return when the pages that are open are followed."""
        await self.client.send("Target.setAutoAttach", AUTO_ATTACH)
        if self._preparing:  # A page behind a dialog answers nothing.
            await asyncio.wait(self._preparing, timeout=2)

    @abstractmethod
    def offline_facts(self) -> Json | None:
        """Return what resources/hooks/site.js is handed."""

    @abstractmethod
    async def on_context(self, context: str, session: str) -> None:
        """Hear of a browser context's first page."""

    async def add_script(self, session: str) -> None:
        """It replaces the one that was added before."""
        arguments = json.dumps([BINDING, self.offline_facts()])
        source = f"({resource_text('hooks/site.js')}\n)(...{arguments})"
        target = self.targets[session]
        added = await self.client.send("Page.addScriptToEvaluateOnNewDocument", {"source": source}, session)
        earlier, target["script"] = target.get("script"), added
        if earlier:
            await self.client.send("Page.removeScriptToEvaluateOnNewDocument", earlier, session)

    def _on_attach(self, attached: Json, parent: str | None) -> asyncio.Future[Any]:
        session, target, send = attached["sessionId"], attached["targetInfo"], self.client.send
        is_followed = any(each["targetId"] == target["targetId"] for each in self.targets.values())
        work: list[Awaitable[object]] = []
        if self.only and parent is None and not self.only(target):
            return asyncio.ensure_future(self._leave(session))
        if target["type"] in (*DOCUMENTS, *_WORKERS) and not (
            is_followed or target["url"].startswith(_NOT_A_SITE)
        ):
            own_tab = target["targetId"] if target["type"] == "page" else ""
            self.targets[session] = target | {"tab": self.targets.get(parent, {}).get("tab", own_tab)}
            if own_tab and (context := target.get("browserContextId", "")) not in self._contexts:
                self._contexts.add(context)
                work.append(self.on_context(context, session))
            work += [send(*each, session) for each in self.network]
            if target["type"] in DOCUMENTS:  # Code that runs in a worker before its own script can crash it.
                work += [send("Runtime.enable", {}, session), send("Page.enable", {}, session)]
                work += [send("Runtime.addBinding", {"name": BINDING}, session), self.add_script(session)]
            work.append(send("Target.setAutoAttach", AUTO_ATTACH, session))
        # A target that waits answers some commands only once it runs, so none is waited for before that.
        preparing = asyncio.gather(*work, send("Runtime.runIfWaitingForDebugger", {}, session))
        self._preparing.add(preparing)
        preparing.add_done_callback(self._preparing.discard)
        return preparing

    async def _leave(self, session: str) -> None:
        resuming = self.client.send("Runtime.runIfWaitingForDebugger", {}, session)
        await asyncio.gather(resuming, self.client.send("Target.detachFromTarget", {"sessionId": session}))

    def _on_detach(self, detached: Json, _: str | None) -> None:
        self.targets.pop(detached["sessionId"], None)
