"""Reading pages of which there is only a DOM, such as a trace's, with the reader of live pages."""

import asyncio
from contextlib import AsyncExitStack, suppress
from typing import NamedTuple, Self

from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.dom.rebuilding import Files, Rebuilder
from webtools_gui.browser.failures import OperationError
from webtools_gui.browser.launch.factory import BrowserSessionFactory
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.dom_copy import copy_dom
from webtools_gui.browser.observe.reading import Handle
from webtools_gui.model.errors import BrowserError
from webtools_gui.model.operation import Point
from webtools_gui.model.snapshot import Dom, Snapshot
from webtools_gui.model.target import Fingerprint

_MOST_MARKED = 20
_MOST_FAILURES = 3
"""In a row. Each may take as long as a page is given."""
_READ_SECONDS = 30


class DomReading(NamedTuple):
    snapshot: Snapshot
    """Its `dom` is a copy of our own, which has no value of a secret field and no hidden token."""
    fingerprints: tuple[Fingerprint, ...] = ()
    """One for each element."""
    marked: tuple[int, ...] = ()
    """The elements that hold a node with the state `marked`."""


class DomReader:
    """Starts a hidden browser when it is first asked, and reads every page in one tab of it."""

    def __init__(self, factory: BrowserSessionFactory | None = None) -> None:
        self._factory = factory or BrowserSessionFactory()
        self._rebuilder: Rebuilder | None = None
        self._files: Files | None = None
        self._failures: list[str] = []
        self._closing = AsyncExitStack()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._closing.aclose()

    async def read(
        self, dom: Dom, viewport: tuple[int, int], pointer: Point | None, files: Files
    ) -> DomReading:
        """Raises `BrowserError` if there is no browser, or the page is too much for it."""
        if len(self._failures) >= _MOST_FAILURES:
            raise BrowserError(self._failures[0])
        self._files = files
        try:
            rebuilder = await self._open()
            await rebuilder.show(dom, viewport, pointer)
            reading = await self._read_shown(rebuilder)
        except BrowserError as error:
            self._failures += [str(error)] * (1 if self._rebuilder else _MOST_FAILURES)
            raise
        self._failures.clear()
        return reading

    async def _open(self) -> Rebuilder:
        async def file_at(url: str) -> tuple[str, bytes] | None:
            return await self._files(url) if self._files else None

        if self._rebuilder is None:
            rebuilder = Rebuilder(await self._closing.enter_async_context(self._factory.create()), file_at)
            await self._closing.enter_async_context(rebuilder.session)
            self._rebuilder = rebuilder
        return self._rebuilder

    async def _read_shown(self, rebuilder: Rebuilder) -> DomReading:
        with suppress(OperationError, PlaywrightError, TimeoutError):
            async with asyncio.timeout(_READ_SECONDS):
                if context := rebuilder.session.open_context:
                    await context.look()  # Nothing runs in the page, so there is nothing to wait for.
                    return await _reading_of(context, rebuilder)
        raise BrowserError("The rebuilt page does not answer")


async def _reading_of(context: WatchedContext, rebuilder: Rebuilder) -> DomReading:
    observer, targets = context.observer, context.targets()
    dom, fingerprints, marked = await asyncio.gather(
        copy_dom(observer.documents, context.secrets.masker),
        targets.fingerprints(),
        _marked(context, rebuilder),
    )
    for index in marked[:1]:  # That of an element which is used has more.
        fingerprints[index - 1] = (
            await targets.fingerprint_of(observer.handle(index)) or fingerprints[index - 1]
        )
    snapshot = observer.snapshot.model_copy(update={"dom": dom, "status_code": None})
    return DomReading(snapshot, tuple(fingerprints), marked)


async def _marked(context: WatchedContext, rebuilder: Rebuilder) -> tuple[int, ...]:
    observer = context.observer
    await asyncio.gather(*(each.world.call("expectMarks", _MOST_MARKED) for each in observer.documents))
    await rebuilder.call("sendMarks", _MOST_MARKED)
    indexes = [
        observer.index_of(Handle(document, position))
        for document in observer.documents
        for position in await document.world.call("markedPositions", document.serial)
        if position is not None
    ]
    return tuple(dict.fromkeys(filter(None, indexes)))
