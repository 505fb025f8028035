"""From an element to a target that outlives its index, and back. js/target.js proposes the locators."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, cast

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import FrameLocator, Page
from playwright.async_api import Locator as PlaywrightLocator

from webtools_gui.browser.failures import DocumentGoneError
from webtools_gui.browser.observe.observer import Observer
from webtools_gui.browser.observe.reading import Document, Handle
from webtools_gui.matching import healing
from webtools_gui.matching.elements import find_again, place_among_copies
from webtools_gui.matching.labels import lookalikes
from webtools_gui.model.target import Fingerprint, Locator, LocatorKind, Target
from webtools_gui.redaction.secrets import Secrets

_KEPT_LOCATORS = 3
_MOST_PLACES = 4
_HUGE_PAGE_NODES = 30_000
_MARK_TIMEOUT_MS = 3000
_MARK_FIRST = "all => (all[0]?.dispatchEvent(new Event('webtools:mark0', { composed: true })), all.length)"


def to_playwright(locator: Locator, root: Page | FrameLocator) -> PlaywrightLocator:
    scope = to_playwright(locator.within, root) if locator.within else root
    match locator.kind:
        case LocatorKind.TEST_ID:
            found = scope.get_by_test_id(locator.value)
        case LocatorKind.ROLE:
            found = scope.get_by_role(cast(Any, locator.value), name=locator.name, exact=not locator.loose)
        case LocatorKind.LABEL:
            found = scope.get_by_label(locator.value, exact=not locator.loose)
        case LocatorKind.PLACEHOLDER:
            found = scope.get_by_placeholder(locator.value, exact=not locator.loose)
        case LocatorKind.TEXT:
            found = scope.get_by_text(locator.value, exact=not locator.loose)
        case LocatorKind.CSS | LocatorKind.XPATH:
            found = scope.locator(f"{locator.kind.lower()}={locator.value}")
    found = found.filter(has=to_playwright(locator.has, root)) if locator.has else found
    return found.nth(locator.place[0] - 1) if locator.place else found


def root_within(page: Page, frames: Sequence[str]) -> Page | FrameLocator:
    root: Page | FrameLocator = page
    for selector in frames:
        root = root.frame_locator(f"css={selector}")
    return root


class Targets:
    """Makes targets of elements, and finds elements by targets. It works on the observer's latest reading."""

    def __init__(self, page: Page, observer: Observer, secrets: Secrets) -> None:
        self._page = page
        self._observer = observer
        self._secrets = secrets

    async def target_of(self, handle: Handle) -> Target:
        """Return an element's target.

        Only locators that Playwright itself resolves to this element alone are kept.
        """
        frames = await frames_around(handle.document)
        is_huge = handle.document.world.nodes > _HUGE_PAGE_NODES
        checked = await self._quick_locators(handle, frames) if is_huge else []
        checked = checked or await self._usual_locators(handle, frames)
        mark = await self.fingerprint_of(handle)
        return Target(locators=tuple(checked[:_KEPT_LOCATORS]), frames=frames, fingerprint=mark)

    async def by_its_words(self, handle: Handle, target: Target) -> Target:
        """Return the target with locators that match only while the element has its words.

        A check that `#main` is visible would otherwise hold without the words that it is named after.
        """
        words = target.fingerprint.text.removesuffix("…").split() if target.fingerprint else []
        saying = [each for each in target.locators if each.words and each.kind is not LocatorKind.TEST_ID]
        if words and target.locators and not saying:
            # A name may be joined from several blocks, or be an icon's, which no text locator matches.
            starts = dict.fromkeys(" ".join(words[: max(1, len(words) // share)]) for share in (1, 2, 4))
            texts = [Locator(kind=LocatorKind.TEXT, value=start, loose=True) for start in starts]
            narrowed = [text.model_copy(update={"within": target.locators[0]}) for text in texts]
            narrowed += [target.locators[0].model_copy(update={"has": text}) for text in texts]
            saying = (await self._reaching(handle, narrowed, target.frames))[:1]
        return target.model_copy(update={"locators": tuple(saying)}) if saying else target

    async def fingerprint_of(self, handle: Handle) -> Fingerprint | None:
        if (
            index := self._observer.index_of(handle)
        ) is None:  # Healing must not take a listed element for it.
            return None
        mark = self._fingerprint(await handle.call("fingerprint"))
        page = self._observer.snapshot
        own = page.elements[index - 1]
        others = [e.text for e in page.elements if (e.text, e.tag, e.role) != (own.text, own.tag, own.role)]
        mark = mark.model_copy(update={"lookalikes": lookalikes(mark.text, others), "container": ""})
        if mark.twins:
            mark = mark.model_copy(
                update={"among_copies": place_among_copies(await self.fingerprints(), index)}
            )
        return mark

    async def fingerprints(self) -> list[Fingerprint]:
        marks = {doc: await doc.world.call("fingerprints", doc.serial) for doc in self._observer.documents}
        return [
            self._fingerprint(marks[handle.document][handle.position]) for handle in self._observer.handles
        ]

    async def matches(self, target: Target) -> list[Handle | None]:
        """What each of the target's locators matches, if that is one node."""
        return await self._match(target.locators, target.frames)

    async def count(self, target: Target) -> int:
        """How many nodes the first of its locators that matches any does match."""
        for locator in target.locators:
            with suppress(PlaywrightError):
                if count := await to_playwright(locator, self._root(target.frames)).count():
                    return count
        return 0

    async def count_first(self, target: Target, *, only_visible: bool = False) -> int:
        """How many nodes its first locator matches."""
        found = to_playwright(target.locators[0], self._root(target.frames))
        return await (found.filter(visible=True) if only_visible else found).count()

    async def find(self, target: Target, *, exact: bool = False) -> Handle | None:
        """The element that holds the target's node or, if `exact`, the node itself."""
        matches = await self._match(target.locators, target.frames, exact=exact)
        if target.imported and len(set(filter(None, matches))) > 1:  # Its selectors disagree.
            hits = [match and self._observer.index_of(match) for match in matches]
            if any(hits):
                best = healing.find(target, await self.fingerprints(), hits)
                return self._observer.handle(best.index) if isinstance(best, healing.Found) else None
        if found := next(filter(None, matches), None):
            return found
        if target.locators or not target.fingerprint:
            return None
        index = find_again(target.fingerprint, await self.fingerprints())
        return self._observer.handle(index) if index else None

    async def first_match(
        self, locator: PlaywrightLocator, *, exact: bool = False
    ) -> tuple[Handle | None, int]:
        """Return the first node that another program's locator matches now, and how many it matches."""
        documents = self._observer.documents
        await asyncio.gather(*(document.world.call("expectMarks", 1) for document in documents))
        count = await locator.evaluate_all(_MARK_FIRST)
        marked = [
            (each, (await each.world.call("markedPositions", each.serial, exact))[0]) for each in documents
        ]
        return next((Handle(document, at) for document, at in marked if at is not None), None), count

    async def _proposed(self, handle: Handle, command: str) -> list[Locator]:
        proposed = map(Locator.model_validate, await handle.call(command))
        return [locator for locator in proposed if self._secrets.mask_value(locator) == locator]

    async def _quick_locators(self, handle: Handle, frames: Sequence[str]) -> list[Locator]:
        """Return the locators that are cheap to check.

        The last goes by place alone, and is wanted only if no other reaches the element.
        """
        proposed = await self._proposed(handle, "quickLocators")
        named = await self._reaching(handle, proposed[:-1], frames)
        return named or await self._reaching(handle, proposed[-1:], frames)

    async def _usual_locators(self, handle: Handle, frames: Sequence[str]) -> list[Locator]:
        proposed = await self._proposed(handle, "proposeLocators")
        # The last is CSS, which is wanted only if nothing reads better.
        worded, path = proposed[:-1], proposed[-1:]
        checked = await self._reaching(handle, [*worded[:_KEPT_LOCATORS], *path], frames)
        if checked in ([], path):
            checked[:0] = await self._reaching(handle, worded[_KEPT_LOCATORS:], frames)
        if len(checked) > 1 and checked[-1:] == path and ":nth-" in path[0].value:
            checked.pop()
        if (
            self._observer.index_of(handle) is not None
            and len(checked) == 1
            and checked[0].kind is LocatorKind.CSS
            and ":nth-" in checked[0].value
        ):
            in_row = await self._reaching(handle, await self._proposed(handle, "locatorsInRow"), frames)
            checked = in_row[:1] or [*await self._by_place(handle, frames), *checked]
        return checked

    async def _by_place(self, handle: Handle, frames: Sequence[str]) -> list[Locator]:
        """Return locators by position.

        For one of a few twins that no scope tells apart, "the first Search" reads better than a path.
        """
        for words in map(Locator.model_validate, await handle.call("locatorsByWords")):
            count = await to_playwright(words, self._root(frames)).count()
            if 1 < count <= _MOST_PLACES and self._secrets.mask_value(words) == words:
                places = [words.model_copy(update={"place": (at + 1, count)}) for at in range(count)]
                if found := await self._reaching(handle, places, frames):
                    return found[:1]
        return []

    async def _reaching(
        self, handle: Handle, locators: list[Locator], frames: Sequence[str]
    ) -> list[Locator]:
        matches = await self._match(locators, frames)
        return [locator for locator, match in zip(locators, matches, strict=True) if match == handle]

    def _root(self, frames: Sequence[str]) -> Page | FrameLocator:
        return root_within(self._page, frames)

    def _fingerprint(self, facts: dict[str, Any]) -> Fingerprint:
        return self._secrets.mask_value(Fingerprint.model_validate(facts))

    async def _match(
        self, locators: Sequence[Locator], frames: Sequence[str], *, exact: bool = False
    ) -> list[Handle | None]:
        found: list[Handle | None] = [None] * len(locators)
        if not locators:
            return found
        root = self._root(frames)
        documents = self._observer.documents if frames else self._observer.documents[:1]
        with suppress(DocumentGoneError):
            await asyncio.gather(
                *(document.world.call("expectMarks", len(locators)) for document in documents)
            )
            await asyncio.gather(*(_mark(each, root, at) for at, each in enumerate(locators)))
            for document in documents:
                positions = await document.world.call("markedPositions", document.serial, exact)
                for at, position in enumerate(positions):
                    if position is not None:
                        found[at] = Handle(document, position)
        return found


async def _mark(locator: Locator, root: Page | FrameLocator, number: int) -> None:
    every = to_playwright(locator.model_copy(update={"place": None}), root)
    with suppress(PlaywrightError):  # a selector from a file may be malformed
        if await every.count() == (locator.place[1] if locator.place else 1):
            await to_playwright(locator, root).dispatch_event(
                f"webtools:mark{number}", {"bubbles": False}, timeout=_MARK_TIMEOUT_MS
            )


async def frames_around(document: Document) -> tuple[str, ...]:
    if (parent := document.parent) is None:
        return ()
    return *await frames_around(parent), await parent.world.call(
        "frameSelector", parent.serial, document.number
    )
