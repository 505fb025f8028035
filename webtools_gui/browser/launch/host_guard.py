"""Keeping a session's pages on its allowed hosts."""

from collections.abc import Sequence
from typing import Any

from playwright.async_api import Browser, CDPSession

from webtools_gui.browser.addresses import objection_to
from webtools_gui.browser.launch.interception import is_from, target_info
from webtools_gui.browser.observe.page_events import PageEvents
from webtools_gui.browser.observe.tabs import Tabs
from webtools_gui.model.errors import Failure


class HostGuard:
    """Stops a document's request before it is sent.

    It listens on the whole browser: Playwright's routes miss redirects, and a tab's own session misses the
    first request of a pop-up.
    """

    def __init__(self, allowed_hosts: Sequence[str], tabs: Tabs, news: PageEvents) -> None:
        self._allowed_hosts = allowed_hosts
        self._tabs = tabs
        self._news = news

    async def watch(self, browser: Browser) -> CDPSession:
        """Guard until the session that this returns is detached."""
        cdp = await browser.new_browser_cdp_session()
        cdp.on("Fetch.requestPaused", lambda event: self._news.spawn(self._judge(cdp, event)))
        await cdp.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]})
        return cdp

    async def _judge(self, cdp: CDPSession, event: dict[str, Any]) -> None:
        request, frame_id = {"requestId": event["requestId"]}, event["frameId"]
        objection = objection_to(event["request"]["url"], self._allowed_hosts)
        target = await target_info(cdp, frame_id) if objection else {}
        tabs = self._tabs.open
        if not objection or not is_from(self._tabs, frame_id, target):
            await cdp.send("Fetch.continueRequest", request)
            return
        if target.get("type") == "page":
            self._news.fail(Failure(objection))
        else:
            self._news.note(f"A frame was not loaded. {objection}")
        await cdp.send("Fetch.failRequest", request | {"errorReason": "Aborted"})
        if target.get("type") == "page" and all(tab.frame_id != frame_id for tab in tabs):
            await cdp.send("Target.closeTarget", {"targetId": frame_id})
