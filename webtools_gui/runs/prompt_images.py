"""Keeping secrets out of the images in a run's requests to a model."""

import base64
import re
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache

from webtools_gui.browser.observe.visible import shows_secret
from webtools_gui.model.decision import Decision
from webtools_gui.model.doings import operation_of
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.placeholders import SECRET
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.pictures.painting import blanked, painted_over, shows_viewport
from webtools_gui.redaction.base64_text import IMAGE

_IMAGE = re.compile(rf"{IMAGE}=*")
_SHORTEST_IMAGE = 60
_MOST_PAGES = 20


class PromptImages:
    """A chat's history repeats its images, so what became of each is remembered."""

    def __init__(self) -> None:
        self._pages: deque[Snapshot] = deque(maxlen=_MOST_PAGES)
        self._known: set[int] = set()
        self._replacements: dict[int, str] = {}

    def note_page(self, page: Snapshot) -> None:
        """A program does not say when it took a picture, so it may show any page since its last call."""
        if not (self._pages and self._pages[-1] is page):
            self._pages.append(page)

    def note_typing(self, before: Snapshot, decision: Decision) -> None:
        """A field that was given a secret shows it, even if the page closed before it was read again."""
        holders = operation.holders if (operation := operation_of(decision)) else ()
        fields = (before.element(each.element_index) for each in holders if SECRET.search(each.value or ""))
        if boxes := [field.box for field in fields if field and field.box and field.type != "password"]:
            self.note_page(before.model_copy(update={"secret_boxes": (*before.secret_boxes, *boxes)}))

    def mask_pages(self, mask: Callable[[Snapshot], Snapshot]) -> None:
        """Take in a secret that was learnt after the pages were read."""
        self._pages = deque(map(mask, list(self._pages)), maxlen=_MOST_PAGES)

    def masked(self, calls: Sequence[ModelCall], *, are_painted: bool) -> list[ModelCall]:
        """The calls of a step, as they may be stored. Our own brains' images `are_painted` already."""
        pages, self._pages = list(self._pages), deque(maxlen=_MOST_PAGES)

        @cache
        def with_secrets() -> list[Snapshot]:
            return [page for page in pages if page.secret_boxes or shows_secret(page)]

        def paint(picture: bytes) -> bytes:
            if not (showing := with_secrets()):
                return picture
            if not all(page.screenshot for page in showing):  # Then the places are not known.
                return blanked(picture)
            if are_painted:
                return picture
            viewport = showing[-1].viewport
            if not shows_viewport(picture, viewport) or any(page.viewport != viewport for page in showing):
                return blanked(picture)
            boxes = {box for page in showing for box in page.secret_boxes}
            return painted_over(picture, boxes, viewport) if boxes else picture

        return [self._changed(call, self._known, paint) for call in calls]

    def scrubbed(self, call: ModelCall, known: set[int], *, showed_secret: bool) -> ModelCall:
        """A stored call. If its page showed a secret, its images that are not yet `known` go blank."""
        return self._changed(call, known, blanked if showed_secret else None)

    def _changed(
        self, call: ModelCall, known: set[int], change: Callable[[bytes], bytes] | None
    ) -> ModelCall:
        def replace(found: re.Match[str]) -> str:
            encoded = found[0]
            is_new = hash(encoded) not in known and len(encoded) >= _SHORTEST_IMAGE
            if change and is_new and (changed := _recoded(encoded, change)) != encoded:
                self._replacements[hash(encoded)] = changed
            known.add(hash(encoded))
            # One that was painted over may have gone blank since.
            encoded = self._replacements.get(hash(encoded), encoded)
            return self._replacements.get(hash(encoded), encoded)

        return call.model_copy(update={"request": _IMAGE.sub(replace, call.request)})


def _recoded(encoded: str, change: Callable[[bytes], bytes]) -> str:
    from PIL.Image import DecompressionBombError

    try:
        picture = base64.b64decode(encoded.replace("\\", "") + "==", altchars=b"-_")
        changed = change(picture)
    except (OSError, ValueError, SyntaxError, DecompressionBombError):  # What cannot be read is not kept.
        return ""
    return encoded if changed == picture else base64.b64encode(changed).decode()
