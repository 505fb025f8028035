"""The one place where requests are paused, passed from interceptor to interceptor, and sent on."""

from functools import partial
from typing import Any

from playwright.async_api import Browser, CDPSession, Route

from webtools_gui.browser.network.interceptor import Interceptor, PausedRequest, Scope
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.browser.observe.tabs import Tabs


class InterceptorChain:
    """A context's interceptors, in the order in which they were added. It pauses only what they ask for."""

    def __init__(self, browser: Browser, tabs: Tabs) -> None:
        self._browser = browser
        self._tabs = tabs
        self._interceptors: dict[Scope, list[Interceptor]] = {scope: [] for scope in Scope}
        self._browser_session: CDPSession | None = None

    async def add(self, interceptor: Interceptor) -> None:
        """Append an interceptor. One of `Scope.TAB` must be added before the first tab opens."""
        self._interceptors[interceptor.scope].append(interceptor)
        if interceptor.scope is Scope.BROWSER:
            await self.update_patterns()
        elif self._interceptors[Scope.CONTEXT] == [interceptor]:
            await self._tabs.context.route("**/*", self._on_route)

    async def update_patterns(self) -> None:
        """Ask the interceptors of `Scope.BROWSER` for their patterns again."""
        if not (settings := self._settings(Scope.BROWSER))["patterns"]:
            return
        if self._browser_session is None:
            self._browser_session = await self._browser.new_browser_cdp_session()
            self._listen(self._browser_session, Scope.BROWSER)
        await self._browser_session.send("Fetch.enable", settings)

    def attach(self, tab: LiveTab) -> None:
        self._listen(tab.cdp, Scope.TAB)
        self._tabs.events.spawn(tab.cdp.send("Fetch.enable", self._settings(Scope.TAB)))

    async def close(self) -> None:
        if self._browser_session:
            await self._browser_session.detach()

    def _settings(self, scope: Scope) -> dict[str, Any]:
        wanted = [(each, pattern) for each in self._interceptors[scope] for pattern in each.patterns()]
        return {
            "patterns": [pattern for _, pattern in wanted],
            "handleAuthRequests": any(each.answers_challenges for each, _ in wanted),
        }

    def _listen(self, cdp: CDPSession, scope: Scope) -> None:
        spawn = self._tabs.events.spawn
        cdp.on("Fetch.requestPaused", lambda event: spawn(self._on_paused(cdp, scope, event)))
        cdp.on("Fetch.authRequired", lambda event: spawn(self._on_challenge(cdp, scope, event)))

    async def _passes(self, scope: Scope, request: PausedRequest) -> bool:
        for interceptor in self._interceptors[scope]:
            await interceptor.intercept(request)
            if request.is_aborted:
                return False
        return True

    async def _on_paused(self, cdp: CDPSession, scope: Scope, event: dict[str, Any]) -> None:
        request, reply = self._request_of(cdp, event), {"requestId": event["requestId"]}
        if await self._passes(scope, request):
            if request.new_headers is not None:
                reply["headers"] = [
                    {"name": name, "value": each} for name, each in request.new_headers.items()
                ]
            await cdp.send("Fetch.continueRequest", reply)

    async def _on_route(self, route: Route) -> None:
        sent = route.request
        request = PausedRequest(
            sent.url, sent.method, sent.headers, partial(route.abort, "aborted"), self._tabs
        )
        if await self._passes(Scope.CONTEXT, request):
            await route.fallback(headers=request.new_headers)

    async def _on_challenge(self, cdp: CDPSession, scope: Scope, event: dict[str, Any]) -> None:
        request, response = self._request_of(cdp, event), None
        for interceptor in self._interceptors[scope]:
            response = response or await interceptor.authenticate(request)
        reply = {
            "requestId": event["requestId"],
            "authChallengeResponse": response or {"response": "Default"},
        }
        await cdp.send("Fetch.continueWithAuth", reply)

    def _request_of(self, cdp: CDPSession, event: dict[str, Any]) -> PausedRequest:
        sent, failure = event["request"], {"requestId": event["requestId"], "errorReason": "Aborted"}
        abort = partial(cdp.send, "Fetch.failRequest", failure)
        return PausedRequest(sent["url"], sent["method"], sent["headers"], abort, self._tabs, cdp, event)
