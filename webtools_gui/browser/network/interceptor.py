"""What an interceptor is, and what it is handed."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.observe.tabs import Tabs


class Scope(Enum):
    """Where requests are paused. No one place suits every purpose."""

    BROWSER = auto()
    """Sees redirects and a pop-up's first request, but other sessions' requests too."""
    TAB = auto()
    """Holds up no other session, but misses the frames of other sites."""
    CONTEXT = auto()
    """Playwright's route. It sees all frames and workers of this session alone, but no redirect."""


@dataclass
class PausedRequest:
    """A request that goes on when the chain is done with it, unless it is aborted."""

    url: str
    method: str
    headers: dict[str, str]
    _abort: Callable[[], Awaitable[object]]
    _tabs: Tabs
    _cdp: CDPSession | None = None
    event: dict[str, Any] = field(default_factory=dict)
    """The DevTools event that paused it, if one did."""
    new_headers: dict[str, str] | None = None
    """Set it to have these sent in place of `headers`."""
    is_aborted: bool = False

    @property
    def frame_id(self) -> str:
        return str(self.event.get("frameId", ""))

    async def abort(self) -> None:
        self.is_aborted = True
        await self._abort()

    async def is_ours(self) -> bool:
        """Return whether it comes from this session, and not from another on the same browser."""
        if self._cdp is None or any(self.frame_id in tab.frame_ids for tab in self._tabs.open):
            return True
        context_id = (await self.target()).get("browserContextId")
        return any(tab.context_id == context_id for tab in self._tabs.open)

    async def target(self) -> dict[str, Any]:
        """Return the `TargetInfo` of its frame. A frame in its parent's process has none."""
        try:
            found = self._cdp and await self._cdp.send("Target.getTargetInfo", {"targetId": self.frame_id})
        except PlaywrightError:
            return {}
        return dict(found["targetInfo"]) if found else {}

    async def close_target(self) -> None:
        if self._cdp:
            await self._cdp.send("Target.closeTarget", {"targetId": self.frame_id})


class Interceptor(ABC):
    """One link of the chain. It is also handed the requests that others of its scope have asked for."""

    scope = Scope.BROWSER
    answers_challenges = False

    def patterns(self) -> list[dict[str, str]]:
        """Return the `Fetch.RequestPattern`s to pause. `Scope.CONTEXT` pauses every request."""
        return []

    @abstractmethod
    async def intercept(self, request: PausedRequest) -> None: ...

    async def authenticate(self, request: PausedRequest) -> dict[str, str] | None:
        """Return the `AuthChallengeResponse` to a challenge, or None to leave it to others."""
        return None
