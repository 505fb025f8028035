"""Opening a stored page in a browser, to inspect it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from webtools_gui.browser.dom.rebuilding import rebuilt
from webtools_gui.browser.launch.factory import Browser
from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.errors import RunError
from webtools_gui.model.run import PageRef
from webtools_gui.model.snapshot import Box, Snapshot
from webtools_gui.runs.site import StoredSite
from webtools_gui.runs.view import RunView
from webtools_gui.stores.blobs import load_dom

NOT_KEPT = "This page's DOM was not kept. A program's page has it, unless the program went on at once."
_SLACK_PIXELS = 3


@asynccontextmanager
async def past_page(browser: Browser, view: RunView, page: PageRef) -> AsyncIterator[BrowserSession]:
    """Its pictures and fonts come from the run's site, if that was kept."""
    if (dom := await load_dom(view.reader, view.run.id, page)) is None:
        raise RunError(NOT_KEPT)
    stored = await StoredSite.of(view)
    exchanges = {
        each.url: each for each in (stored.site.exchanges if stored else ()) if each.body and each.is_static
    }

    async def file_at(url: str) -> tuple[str, bytes] | None:
        if not (stored and (found := exchanges.get(url)) and found.body):
            return None
        kinds = (value for name, value in found.headers if name.lower() == "content-type")
        return next(kinds, ""), await stored.body(found.body)

    async with rebuilt(browser, await view.snapshot(page), dom, file_at) as session:
        yield session


def recorded_index(page: Snapshot, tag: str, box: Box | None) -> int | None:
    """Return the number that a node of the rebuilt page had when it was recorded, if it was listed."""
    alike = [
        each.index
        for each in page.elements
        if box and each.box and each.tag == tag
        if all(abs(one - other) <= _SLACK_PIXELS for one, other in zip(box, each.box, strict=True))
    ]
    return alike[0] if len(alike) == 1 else None
