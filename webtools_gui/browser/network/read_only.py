"""Keeping a session's pages from sending data."""

from webtools_gui.browser.network.interceptor import Interceptor, PausedRequest, Scope
from webtools_gui.model.activity import READING_METHODS
from webtools_gui.redaction.secrets import Secrets


class ReadOnly(Interceptor):
    """Aborts each request that does more than read."""

    scope = Scope.CONTEXT

    def __init__(self, secrets: Secrets) -> None:
        self.blocked: list[str] = []
        """The method and the masked address of each."""
        self._secrets = secrets

    async def intercept(self, request: PausedRequest) -> None:
        if request.method not in READING_METHODS:
            self.blocked.append(f"{request.method} {self._secrets.mask(request.url)}")
            await request.abort()
