"""What a locator matches on a rebuilt page, each with locators that match it alone there."""

from contextlib import suppress
from dataclasses import dataclass

from webtools_gui.analysis.past_pages import inspect_past
from webtools_gui.browser.live.inspector import Inspection, Node, try_locator
from webtools_gui.browser.live.locator_text import LocatorTextError
from webtools_gui.browser.session import BrowserSession
from webtools_gui.exchange.exporters.script import CannotExportError
from webtools_gui.exchange.exporters.snippets import snippets_of
from webtools_gui.model.snapshot import Snapshot

PYTHON, TYPESCRIPT = "Playwright (Python)", "Playwright (TypeScript)"


@dataclass(frozen=True)
class PastMatch:
    seen: Inspection
    locators: tuple[str, ...]
    """As code, best first."""

    @property
    def is_hidden(self) -> bool:
        return self.seen.standing == "hidden"


async def past_match(
    session: BrowserSession, recorded: Snapshot, which: Node | int, language: str = PYTHON
) -> PastMatch | None:
    """Describe a node, or the element that had an index. None if the rebuilt page lacks it."""
    if (seen := await inspect_past(session, recorded, which)) is None:
        return None
    checked = []
    with suppress(CannotExportError):
        for code in snippets_of(seen.target, language):
            with suppress(LocatorTextError):  # What is offered is the code, so the code is what is tried.
                found = await try_locator(session, code)
                checked += [code] if found and found.count == 1 else []
    return PastMatch(seen, tuple(checked))
