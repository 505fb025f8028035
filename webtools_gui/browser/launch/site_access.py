"""Giving a site its HTTP credentials and extra headers, and no other site."""

from collections import deque
from typing import Any
from urllib.parse import unquote

from playwright.async_api import Browser, CDPSession

from webtools_gui.browser.launch.interception import is_from, target_info
from webtools_gui.browser.observe.tabs import Tabs
from webtools_gui.model.access import LOGIN_IN_ADDRESS, origin_of
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.redaction.secrets import Secrets, variable_of

_REMEMBERED_CHALLENGES = 200


class SiteAccess:
    """Amends each request to those origins, on the whole browser.

    Playwright's own headers go to every site, and those of its routes follow a redirect to another.
    """

    def __init__(
        self, browser: Browser, tabs: Tabs, options: BrowserSessionOptions, secrets: Secrets
    ) -> None:
        self._browser = browser
        self._tabs = tabs
        self.options = options
        self.used: set[str] = set()
        """The origins that have been given something."""
        self._secrets = secrets
        self._cdp: CDPSession | None = None
        self._answered: deque[str] = deque(maxlen=_REMEMBERED_CHALLENGES)

    async def watch(self) -> None:
        """With nothing to give, it intercepts nothing."""
        origins = {*self.options.http_credentials, *self.options.extra_headers, *self._secrets.logins}
        if not origins:
            return
        if self._cdp is None:
            cdp = self._cdp = await self._browser.new_browser_cdp_session()
            cdp.on("Fetch.requestPaused", lambda event: self._tabs.news.spawn(self._amend(cdp, event)))
            cdp.on("Fetch.authRequired", lambda event: self._tabs.news.spawn(self._answer(cdp, event)))
        patterns = [{"urlPattern": f"{origin}/*"} for origin in origins]
        await self._cdp.send("Fetch.enable", {"patterns": patterns, "handleAuthRequests": True})

    async def close(self) -> None:
        if self._cdp:
            await self._cdp.detach()

    async def without_login(self, url: str) -> str:
        """Keep an address's `user:password@` for its origin: left in, it would be in every link."""
        if not (found := LOGIN_IN_ADDRESS.match(url)):
            return url
        self._secrets.mask_login(found[0])
        self._secrets.placeholder_for(unquote(found["password"] or ""))
        await self.watch()
        return found["scheme"] + url[found.start("host") :]

    async def _amend(self, cdp: CDPSession, event: dict[str, Any]) -> None:
        request, answer = event["request"], {"requestId": event["requestId"]}
        wanted = self.options.extra_headers.get(origin := origin_of(request["url"]) or "")
        if wanted and await self._is_ours(cdp, event):
            self.used.add(origin)
            added = {name: await self._filled(value) for name, value in wanted.items()}
            headers = {name.lower(): (name, value) for name, value in request["headers"].items()}
            headers |= {name.lower(): (name, value) for name, value in added.items() if value is not None}
            answer["headers"] = [{"name": name, "value": value} for name, value in headers.values()]
        await cdp.send("Fetch.continueRequest", answer)

    async def _answer(self, cdp: CDPSession, event: dict[str, Any]) -> None:
        challenge, request = event["authChallenge"], event["requestId"]
        origin = origin_of(challenge["origin"]) or ""
        login = self._secrets.logins.get(origin) or self.options.http_credentials.get(origin)
        response = {"response": "Default"}
        if login and challenge["source"] == "Server" and await self._is_ours(cdp, event):
            response = {"response": "CancelAuth"}
            if request in self._answered:
                self._tabs.news.note(f"{origin} refused the HTTP credentials")
            elif login := await self._filled(login):
                self._answered.append(request)
                self.used.add(origin)
                user, _, password = login.partition(":")
                if origin in self._secrets.logins:
                    user, password = unquote(user), unquote(password)
                response = {"response": "ProvideCredentials", "username": user, "password": password}
        await cdp.send("Fetch.continueWithAuth", {"requestId": request, "authChallengeResponse": response})

    async def _is_ours(self, cdp: CDPSession, event: dict[str, Any]) -> bool:
        frame_id = event["frameId"]
        return is_from(self._tabs, frame_id, {}) or is_from(
            self._tabs, frame_id, await target_info(cdp, frame_id)
        )

    async def _filled(self, text: str) -> str | None:
        if missing := await self._secrets.missing(text):
            self._tabs.news.note(f"The secret {missing[0]} has no value: set {variable_of(missing[0])}")
            return None
        return (await self._secrets.fill_known(text)).strip("\r\n")
