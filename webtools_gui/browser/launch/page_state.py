"""Taking a page's state, and putting it back."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

from webtools_gui.browser.launch.context import OwnedContext
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.reading import Handle
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.model.browser_state import BrowserState
from webtools_gui.model.operation import FormField
from webtools_gui.model.target import Fingerprint, Target


async def capture(context: WatchedContext) -> BrowserState:
    """The state as of the latest snapshot, with placeholders for its secrets."""
    secrets, documents = context.secrets, context.observer.documents
    storage: dict[str, Any] = {"cookies": [], "origins": []}
    if isinstance(context, OwnedContext):
        # If that call is cancelled halfway, Playwright's page stays behind as a blank tab.
        storage = await asyncio.shield(context.read_storage())
    state = BrowserState(url=context.observer.snapshot.url, storage=storage)
    if documents:
        world = documents[0].world
        fields = []
        for document in documents:
            for field in await document.world.call("changedFields", document.serial):
                mark = Fingerprint.model_validate(
                    await Handle(document, field["position"]).call("fingerprint")
                )
                value = secrets.placeholder_for(field["value"]) if field["secret"] else field["value"]
                fields.append(FormField(value=value, target=Target(fingerprint=mark)))
        page = {
            "fields": tuple(fields),
            "session_storage": await world.call("sessionItems"),
            "scroll": tuple(await world.call("scrollPosition")),
        }
        size = context.tabs.active.page.viewport_size if context.tabs.active else None
        if size and (viewport := (size["width"], size["height"])) != context.options.viewport:
            page["viewport"] = viewport
        state = state.model_copy(update=page)
    return secrets.mask_state(state)


@asynccontextmanager
async def session_storage(tab: LiveTab, url: str, items: dict[str, str]) -> AsyncIterator[None]:
    """Have `items` in place before the scripts of the page that is opened inside this block."""
    source = (
        f"if (location.host === {json.dumps(urlsplit(url).netloc)} && !sessionStorage.length)"
        f" for (const [key, value] of {json.dumps(list(items.items()))}) sessionStorage.setItem(key, value)"
    )
    added = await tab.cdp.send("Page.addScriptToEvaluateOnNewDocument", {"source": source})
    yield
    await tab.cdp.send("Page.removeScriptToEvaluateOnNewDocument", added)
