"""Keeping a session's pages on its allowed hosts."""

from collections.abc import Sequence

from webtools_gui.browser.addresses import objection_to
from webtools_gui.browser.network.interceptor import Interceptor, PausedRequest
from webtools_gui.browser.observe.tabs import Tabs
from webtools_gui.model.errors import Failure


class HostGuard(Interceptor):
    """Aborts the request for another host's document before it is sent."""

    def __init__(self, allowed_hosts: Sequence[str], tabs: Tabs) -> None:
        self._allowed_hosts = allowed_hosts
        self._tabs = tabs

    def patterns(self) -> list[dict[str, str]]:
        return [{"resourceType": "Document"}]

    async def intercept(self, request: PausedRequest) -> None:
        if request.event["resourceType"] != "Document":
            return
        if not (objection := objection_to(request.url, self._allowed_hosts)):
            return
        is_page, tabs = (await request.target()).get("type") == "page", self._tabs.open
        if not await request.is_ours():
            return
        if is_page:
            self._tabs.events.fail(Failure(objection))
        else:
            self._tabs.events.note(f"A frame was not loaded. {objection}")
        await request.abort()
        if is_page and all(tab.frame_id != request.frame_id for tab in tabs):
            await request.close_target()
