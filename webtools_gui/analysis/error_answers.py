"""What a site answered to the calls of a page that it refused, which the page may never show."""

from collections import defaultdict

from webtools_gui.model.activity import RequestEntry
from webtools_gui.model.run import Step
from webtools_gui.model.text import shorten
from webtools_gui.runs.site import StoredSite
from webtools_gui.runs.view import RunView

_LONGEST = 1000


class ErrorAnswers:
    """The run's site is read when a step first needs it."""

    def __init__(self, view: RunView) -> None:
        self._view = view
        self._site: StoredSite | None = None
        self._digests: dict[tuple[int, int], str | None] | None = None

    async def describe_requests(self, step: Step) -> list[str]:
        """Return a line for each request, with its answer if that is an error whose body was kept."""
        lines = []
        for at, each in enumerate((await self._view.activity(step)).requests):
            line = f"{each.method} {each.url} {each.failure or each.status or 'under way'}"
            lines.append(f"{line} {await self._answer(step, at)}".rstrip() if _is_refused(each) else line)
        return lines

    async def _answer(self, step: Step, at: int) -> str:
        if self._digests is None:
            self._site = await StoredSite.of(self._view)
            self._digests = await self._pair(self._site) if self._site else {}
        if not (self._site and (digest := self._digests.get((step.number, at)))):
            return ""
        text = (await self._site.body(digest))[: 4 * _LONGEST].decode(errors="replace")
        return shorten("".join(each if each.isprintable() else " " for each in text), _LONGEST)

    async def _pair(self, site: StoredSite) -> dict[tuple[int, int], str | None]:
        """Give each request its body, by their order. One that is in doubt gets none."""
        bodies: defaultdict[object, list[str | None]] = defaultdict(list)
        for exchange in site.site.exchanges:
            bodies[exchange.method, exchange.url, exchange.status].append(exchange.body)
        places: defaultdict[object, list[tuple[int, int]]] = defaultdict(list)
        async for step in self._view.scan():
            for at, each in enumerate((await self._view.activity(step)).requests):
                if _is_refused(each):
                    places[each.method, each.url, each.status].append((step.number, at))
        digests: dict[tuple[int, int], str | None] = {}
        for key, found in places.items():
            if len(set(bodies[key])) == 1:
                digests |= dict.fromkeys(found, bodies[key][0])
            elif len(bodies[key]) == len(found) and not self._view.run.offline:
                digests |= zip(found, bodies[key], strict=True)
        return digests


def _is_refused(request: RequestEntry) -> bool:
    return request.kind in ("fetch", "xhr") and (request.status or 0) >= 400
