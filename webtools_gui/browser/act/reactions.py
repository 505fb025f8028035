"""Whether the page answered a drag or typing at all. The page's half is js/reactions.js."""

from collections.abc import Iterable
from contextlib import suppress

from webtools_gui.browser.failures import DocumentGoneError
from webtools_gui.browser.observe.reading import Document


async def watch(documents: Iterable[Document]) -> None:
    for document in documents:
        with suppress(DocumentGoneError):
            await document.world.call("watchReaction")


async def seen(documents: Iterable[Document]) -> set[str]:
    """Which of `changed`, `moved`, `carried` (an HTML drag began), `dropped` and `lostKeys` hold in any."""
    signs: set[str] = set()
    for document in documents:
        try:
            signs |= {sign for sign, holds in (await document.world.call("reactionSeen")).items() if holds}
        except DocumentGoneError:
            signs |= {"changed", "moved"}
    return signs
