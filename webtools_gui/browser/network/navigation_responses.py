"""Reading the response to a navigation before the tab shows it."""

from collections.abc import Callable

from webtools_gui.browser.failures import NAMED_NETWORK_FAILURES, could_not_open
from webtools_gui.browser.network.interceptor import Interceptor, PausedRequest, Scope
from webtools_gui.browser.observe.tabs import Tabs
from webtools_gui.model.snapshot import Effect

_BINARY_TYPES = ("application/octet-stream", "application/zip", "text/csv")


class DownloadsAndErrorPages(Interceptor):
    """Announces a download, and aborts a navigation that cannot connect, so that no error page shows."""

    scope = Scope.TAB

    def __init__(self, tabs: Tabs, on_failure: Callable[[str, str], None] | None) -> None:
        """`on_failure` hears a request's id and why it failed, which the abort hides from all others."""
        self._tabs = tabs
        self._on_failure = on_failure

    def patterns(self) -> list[dict[str, str]]:
        return [{"resourceType": "Document", "requestStage": "Response"}]

    async def intercept(self, request: PausedRequest) -> None:
        reason = request.event.get("responseErrorReason")
        if reason in NAMED_NETWORK_FAILURES and any(
            tab.frame_id == request.frame_id for tab in self._tabs.open
        ):
            self._tabs.events.fail(could_not_open(request.url, reason))
            if self._on_failure:
                self._on_failure(request.event.get("networkId", ""), reason)
            await request.abort()
            return
        headers = {each["name"].lower(): each["value"] for each in request.event.get("responseHeaders", ())}
        is_attachment = headers.get("content-disposition", "").startswith("attachment")
        if is_attachment or headers.get("content-type", "").startswith(_BINARY_TYPES):
            self._tabs.events.expect(Effect.DOWNLOAD)
