"""Giving a site its HTTP credentials and extra headers, and no other site."""

from collections import deque
from urllib.parse import unquote

from webtools_gui.browser.network.chain import InterceptorChain
from webtools_gui.browser.network.interceptor import Interceptor, PausedRequest
from webtools_gui.browser.observe.tabs import Tabs
from webtools_gui.model.access import LOGIN_IN_ADDRESS, origin_of
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.redaction.secrets import Secrets, variable_of

_REMEMBERED_CHALLENGES = 200


class CredentialsAndHeaders(Interceptor):
    """Amends each request to those origins, on the whole browser.

    Playwright's own headers go to every site, and those of its routes follow a redirect to another.
    """

    answers_challenges = True

    def __init__(
        self, chain: InterceptorChain, tabs: Tabs, options: BrowserSessionOptions, secrets: Secrets
    ) -> None:
        self._chain = chain
        self._tabs = tabs
        self.options = options
        self.used: set[str] = set()
        """The origins that have been given something."""
        self._secrets = secrets
        self._answered: deque[str] = deque(maxlen=_REMEMBERED_CHALLENGES)

    def patterns(self) -> list[dict[str, str]]:
        origins = {*self.options.http_credentials, *self.options.extra_headers, *self._secrets.logins}
        return [{"urlPattern": f"{origin}/*"} for origin in origins]

    async def without_login(self, url: str) -> str:
        """Keep an address's `user:password@` for its origin: left in, it would be in every link."""
        if not (found := LOGIN_IN_ADDRESS.match(url)):
            return url
        self._secrets.mask_login(found[0])
        self._secrets.placeholder_for(unquote(found["password"] or ""))
        await self._chain.update_patterns()
        return found["scheme"] + url[found.start("host") :]

    async def intercept(self, request: PausedRequest) -> None:
        wanted = self.options.extra_headers.get(origin := origin_of(request.url) or "")
        if wanted and await request.is_ours():
            self.used.add(origin)
            added = {name: await self._filled(value) for name, value in wanted.items()}
            headers = {name.lower(): (name, value) for name, value in request.headers.items()}
            headers |= {name.lower(): (name, value) for name, value in added.items() if value is not None}
            request.new_headers = dict(headers.values())

    async def authenticate(self, request: PausedRequest) -> dict[str, str] | None:
        challenge, request_id = request.event["authChallenge"], request.event["requestId"]
        origin = origin_of(challenge["origin"]) or ""
        login = self._secrets.logins.get(origin) or self.options.http_credentials.get(origin)
        if not (login and challenge["source"] == "Server" and await request.is_ours()):
            return None
        if request_id in self._answered:
            self._tabs.events.note(f"{origin} refused the HTTP credentials")
        elif login := await self._filled(login):
            self._answered.append(request_id)
            self.used.add(origin)
            user, _, password = login.partition(":")
            if origin in self._secrets.logins:
                user, password = unquote(user), unquote(password)
            return {"response": "ProvideCredentials", "username": user, "password": password}
        return {"response": "CancelAuth"}

    async def _filled(self, text: str) -> str | None:
        if missing := await self._secrets.missing(text):
            self._tabs.events.note(f"The secret {missing[0]} has no value: set {variable_of(missing[0])}")
            return None
        return (await self._secrets.fill_known(text)).strip("\r\n")
