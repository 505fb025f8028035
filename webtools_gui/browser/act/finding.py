"""Finding the element that an operation names, waiting for it, and naming it in a failure."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple, TypeVar

from webtools_gui.browser.failures import DocumentGoneError, OperationError, RefusalError
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.hit_testing import hit_at
from webtools_gui.browser.observe.reading import Handle
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.operation import FormField, Holder, Placed, Point
from webtools_gui.model.target import Target
from webtools_gui.model.text import quote, shorten

T = TypeVar("T")

POLL_SECONDS = 0.1  # for a change that no mutation announces, such as a field's value


class LiveTarget(NamedTuple):
    """A place on the live page. With no offset, any part of the element will do."""

    handle: Handle
    offset: Point | None


class Finder:
    """Finds an operation's elements. It serves one operation, whose timeout ends any wait."""

    def __init__(self, context: WatchedContext) -> None:
        self.waiting_for = "the page to answer"
        """What a timeout would be about."""
        self.is_waiting = False
        self._context = context
        self._observer = context.observer
        self._has_looked = False
        self._found: set[Target] = set()

    async def handle(self, named: Holder, *, exact: bool = False) -> Handle:
        """If `exact`, a target's own node, and not the listed element around it."""
        if named.element_index is not None:
            handle = self._observer.handle(named.element_index)
            if self._observer.documents[0].world not in self._context.tabs.require_active().live_worlds():
                raise DocumentGoneError
            return handle
        if point := _bare_point(named):
            return (await self._under(point)).handle
        target = named.target
        assert target is not None
        if target.dialog:
            raise OperationError("No dialog is open")
        missing = f"{target.describe()} to appear"

        async def find() -> Handle | None:
            if not (handle := await self._context.targets().find(target, exact=exact)):
                self.waiting_for = missing
            return handle

        # An Expect searches again at each poll, and its timeout must not blame an element that is there.
        handle = await self.until(find, self.waiting_for if target in self._found else missing)
        self._found.add(target)
        return handle

    async def spots(self, places: Sequence[Placed]) -> list[LiveTarget]:
        handles = await self.handles(places)
        return [
            await self._under(point) if (point := _bare_point(place)) else LiveTarget(handle, place.offset)
            for place, handle in zip(places, handles, strict=True)
        ]

    async def _under(self, point: Point) -> LiveTarget:
        tab, documents = self._context.tabs.require_active(), self._observer.documents
        if not documents or documents[0].world not in tab.live_worlds():
            raise OperationError("The page has been replaced since the snapshot", FailureKind.REFUSED)
        if hit := await hit_at(documents, point):
            return LiveTarget(*hit)
        width, height = self._observer.snapshot.viewport
        raise OperationError(
            f"The point ({point[0]:g}, {point[1]:g}) is outside the viewport, which is {width} by {height}",
            FailureKind.REFUSED,
        )

    async def handles(self, fields: Sequence[Holder]) -> list[Handle]:
        """The elements of several fields. Indexes go first: a search for a target reads the page again."""
        found: dict[int, Handle] = {}
        by_target = [at for at, named in enumerate(fields) if named.element_index is None]
        pending = [at for at in range(len(fields)) if at not in by_target] + by_target
        while pending:
            for at in pending:
                with self.naming(fields[at]):
                    found[at] = await self.handle(fields[at])
            # The wait for one target outdates those that were found before it.
            pending = [at for at in by_target if found[at].document not in self._observer.documents]
        return [found[at] for at in range(len(fields))]

    async def until(self, find: Callable[[], Awaitable[T | None]], what: str) -> T:
        """Read the page, and again after each change, until `find` returns something."""
        earlier, self.waiting_for = self.waiting_for, what
        self.is_waiting = True
        while True:
            if not self._has_looked:
                await self._observer.look(self._context.tabs.require_active(), with_screenshot=False)
                self._has_looked = True
            with suppress(DocumentGoneError):
                if found := await find():
                    self.waiting_for, self.is_waiting = earlier, False
                    return found
            await self._context.wait_for_change(POLL_SECONDS)
            self._has_looked = False

    def name(self, named: Holder) -> str:
        if named.element_index is None and named.target:
            return f"Element {named.target.describe()}"
        if point := _bare_point(named):
            return f"The element at ({point[0]:g}, {point[1]:g})"
        element = self._observer.snapshot.element(named.element_index)
        words = element and (element.text or element.placeholder or element.name)
        return f"Element {named.element_index}" + (f" ({quote(shorten(words, 60))})" if words else "")

    @contextmanager
    def naming(self, named: Holder) -> Iterator[None]:
        """Put the element's name before the cause of a refusal."""
        try:
            yield
        except RefusalError as refusal:
            if named.element_index is None and named.target is None and not _bare_point(named):
                raise
            raise OperationError(f"{self.name(named)} {refusal}", refusal.kind) from None


def _bare_point(named: Holder) -> Point | None:
    """The point that says where it is, which one that has an index does not."""
    return None if isinstance(named, FormField) or named.element_index is not None else named.point
