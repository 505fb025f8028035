"""Making snapshots, and keeping the handles of the latest."""

import asyncio
import itertools
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from playwright.async_api import Dialog

from webtools_gui.browser.failures import OperationError
from webtools_gui.browser.observe.dom_copy import copy_dom
from webtools_gui.browser.observe.markdown import render
from webtools_gui.browser.observe.reading import Document, Handle, read_tab
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.browser.observe.visible import has_readable_secret_field
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.options import BrowserSessionOptions
from webtools_gui.model.snapshot import Box, Dom, Element, Snapshot
from webtools_gui.model.target import DialogPart
from webtools_gui.model.text import quote
from webtools_gui.redaction.masker import Masker
from webtools_gui.redaction.secrets import Secrets

_Source = TypeVar("_Source")
_Made = TypeVar("_Made")


class _Cached(Generic[_Source, _Made]):
    """Makes a part of a snapshot again only if the page's facts, or the secrets to mask, have changed."""

    def __init__(self, make: Callable[[_Source], _Made]) -> None:
        self._make = make
        self._kept: tuple[_Source, Masker, _Made] | None = None

    def of(self, source: _Source, masker: Masker) -> _Made:
        kept = self._kept
        if kept is None or kept[:2] != (source, masker):
            kept = self._kept = source, masker, self._make(source)
        return kept[2]


class Observer:
    def __init__(self, options: BrowserSessionOptions, secrets: Secrets) -> None:
        self.snapshot = Snapshot(format=options.default_format, viewport=options.viewport)
        """The page as last read, with no error and no notices."""
        self.notices: list[str] = []
        """What that reading has to say about itself."""
        self.documents: list[Document] = []
        self.identity: tuple[str, float] | None = None
        """The address, and the moment at which the document was created."""
        self.dialog_parts: list[DialogPart] = []
        self.dialog_text: str | None = None
        """What has been typed into an open prompt."""
        self.takes_screenshots = options.include_screenshot
        self.keeps_dom = False
        """Whether a copy of the DOM goes with each screenshot."""
        self._origins: dict[Document, tuple[int, int]] = {}
        self._options = options
        self._secrets = secrets
        self._handles: list[Handle] = []
        self._serials = itertools.count(1)
        self._content = _Cached(self._content_of)
        self._elements = _Cached(self._elements_of)

    def handle(self, index: int) -> Handle:
        if not 0 < index <= len(self._handles):
            raise OperationError(f"Element index {index} not found", FailureKind.MISSING_INDEX)
        return self._handles[index - 1]

    def index_of(self, handle: Handle) -> int | None:
        return self._handles.index(handle) + 1 if handle in self._handles else None

    @property
    def handles(self) -> list[Handle]:
        return self._handles

    async def look(self, tab: LiveTab, *, with_screenshot: bool = True) -> None:
        if tab.dialog:
            self._show_dialog(tab.dialog)
            return
        held = self.documents[0].serial if self.documents else 0
        reading = await read_tab(tab, next(self._serials), held)
        self._origins = reading.origins
        self._secrets.learn_address(reading.page["url"])
        making = asyncio.to_thread(self.snapshot_of, reading.page)
        if with_screenshot and self.takes_screenshots:
            snapshot, jpeg, dom = await asyncio.gather(
                making, tab.screenshot(), self._dom_of(reading.documents)
            )
            if jpeg is None:
                reading.notices.append("There is no screenshot: the browser's window has not been drawn")
            snapshot = snapshot.model_copy(update=await self._painted_over(jpeg, snapshot) | {"dom": dom})
        else:
            snapshot = await making
        tab.title = snapshot.title
        self.snapshot, self.documents, self._handles = snapshot, reading.documents, reading.handles
        self.identity = reading.page["url"], reading.page["created"]
        self.notices = reading.notices + _notices_of(reading.page, self._secrets)
        self.dialog_parts, self.dialog_text = [], None

    def forget_elements(self) -> None:
        """Drop the elements' handles.

        The page is gone, though its content is still the last that was seen.
        """
        self.snapshot = self.snapshot.model_copy(update={"elements": ()})
        self.documents, self._handles, self.dialog_parts, self.notices = [], [], [], []

    def snapshot_of(self, page: dict[str, Any]) -> Snapshot:
        markup, content = self._content.of(page["html"], self._secrets.masker)
        return Snapshot(
            url=self._secrets.mask(page["url"]),
            title=self._secrets.mask(page["title"]),
            html=markup,
            content=content,
            format=self._options.default_format,
            elements=self._elements.of(page["elements"], self._secrets.masker),
            status_code=page["status"] or None,
            has_more_content=page["more"],
            viewport=page["viewport"],
        )

    def _content_of(self, outline: str) -> tuple[str, str]:
        markup = self._secrets.masker.mask_html(outline)
        return markup, render(markup, self._options.default_format)

    def _elements_of(self, listing: list[dict[str, Any]]) -> tuple[Element, ...]:
        masked = map(self._masked, listing) if self._secrets.masker else listing
        return tuple(Element(index=index, **facts) for index, facts in enumerate(masked, 1))

    def _masked(self, facts: dict[str, Any]) -> dict[str, Any]:
        # A password such as "password" must not rename the field's type.
        return self._secrets.mask_value(facts) | {
            key: facts[key] for key in ("tag", "type", "role") if key in facts
        }

    async def add_screenshot(self, tab: LiveTab) -> None:
        """Take a screenshot of the page that was last read, with its secrets painted over."""
        read = self.snapshot
        jpeg, dom = await asyncio.gather(tab.screenshot(), self._dom_of(self.documents))
        added = await self._painted_over(jpeg, read) | {"dom": dom}
        if self.snapshot is read:
            self.snapshot = read.model_copy(update=added)

    async def _dom_of(self, documents: list[Document]) -> Dom | None:
        with suppress(OperationError):  # It has gone on to another page.
            return await copy_dom(documents, self._secrets.masker) if self.keeps_dom else None
        return None

    async def _painted_over(self, jpeg: str | None, page: Snapshot) -> dict[str, Any]:
        """The fields of a snapshot that a screenshot gives."""
        if jpeg is None:
            return {}
        masker = self._secrets.masker
        boxes = [
            Box(x + left, y + top, width, height)
            for document, (left, top) in self._origins.items()
            if masker or has_readable_secret_field(page)
            for x, y, width, height in await document.world.call("secretBoxes", masker.pattern)
        ]
        if boxes:
            jpeg = await next(iter(self._origins)).world.call("paintOver", jpeg, boxes)
        return {"screenshot": jpeg, "secret_boxes": tuple(boxes)}

    def _show_dialog(self, dialog: Dialog) -> None:
        text = dialog.default_value if self.dialog_text is None else self.dialog_text
        controls: dict[DialogPart, dict[str, Any]] = {
            DialogPart.FIELD: {"tag": "input", "type": "text", "text": dialog.message, "value": text or None},
            DialogPart.ACCEPT: {"tag": "button", "text": "OK"},
            DialogPart.DISMISS: {"tag": "button", "text": "Cancel"},
        }
        if dialog.type != "prompt":
            del controls[DialogPart.FIELD]
        elements = tuple(Element(index=index, **facts) for index, facts in enumerate(controls.values(), 1))
        self.snapshot = self.snapshot.model_copy(update={"elements": self._secrets.mask_value(elements)})
        self.notices = [
            f"A {dialog.type} dialog is open, and waits for OK or Cancel: {quote(dialog.message)}"
        ]
        self.dialog_parts, self._handles = list(controls), []


def _notices_of(page: dict[str, Any], secrets: Secrets) -> list[str]:
    notices = [f"A message came and went: {quote(secrets.mask(text))}" for text in page["gone"]]
    if page["cut"]:
        notices.append(
            "The page was cut: a snapshot holds at most 250,000 nodes and 10 million characters a frame"
        )
    if count := page["behind_modal"]:
        notices.append(f"A dialog or an overlay covers the page; elements behind it are not listed ({count})")
    return notices
