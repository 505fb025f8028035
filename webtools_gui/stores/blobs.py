"""The large parts of a step, to and from blobs that are named by their hash."""

import base64
import hashlib
import json
from collections.abc import Iterable
from typing import TypeVar

from pydantic import BaseModel

from webtools_gui.matching.pages import signature_of
from webtools_gui.model.activity import Activity
from webtools_gui.model.browser_state import BrowserState
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.program import ProgramCall
from webtools_gui.model.run import PageRef, Step
from webtools_gui.model.snapshot import Dom, Snapshot
from webtools_gui.stores import pieces
from webtools_gui.stores.migrations import with_failure_kind
from webtools_gui.stores.protocol import RunReader

V = TypeVar("V", bound=BaseModel)

PAGE_FIELDS = ("before", "after")
VALUE_FIELDS: dict[str, type[BaseModel]] = {
    "calls": ModelCall,
    "activity": Activity,
    "state": BrowserState,
    "program": ProgramCall,
}
"""The fields of a step that hold one hash or several, with what those name.

Recordings, forks and scrubbing all go by these two lists, so a blob that is kept is also masked.
"""
_REPEATED = {"prompt", "request"}
_LONG_HISTORY, _LONG_CALL = 2**12, 2**17
"""In bytes, for a program's call and for one of ours, which repeats little."""


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digests_of(step: Step) -> set[str]:
    """Every blob to which a step refers."""
    pages = [page for name in PAGE_FIELDS if (page := getattr(step, name))]
    of_pages = [
        digest for page in pages for digest in (page.content, page.snapshot, page.screenshot, *page.dom)
    ]
    held = [getattr(step, name) for name in VALUE_FIELDS]
    of_values = [digest for each in held for digest in (each if isinstance(each, tuple) else [each])]
    return {digest for digest in (*of_pages, *of_values, *step.pieces, *step.site) if digest}


class Blobs(dict[str, bytes]):
    """The blobs that go with one write."""

    def __init__(self) -> None:
        super().__init__()
        self._pieces: dict[str, bytes] = {}

    def add(self, data: bytes) -> str:
        digest = digest_of(data)
        self[digest] = data
        return digest

    def add_value(self, value: BaseModel) -> str:
        """A long model call is cut into pieces, which `keep_pieces` then adds."""
        data = value.model_dump_json().encode()
        if not isinstance(value, ModelCall) or len(data) < (_LONG_HISTORY if value.api else _LONG_CALL):
            return self.add(data)
        long = value.model_dump_json(include=_REPEATED).encode()
        root, depth = pieces.split(long, self._add_piece)
        rest = value.model_dump(mode="json", exclude=_REPEATED) | {"pieces": root, "depth": depth}
        return self.add(json.dumps(rest).encode())

    def keep_pieces(self, earlier: Iterable[Step]) -> tuple[str, ...]:
        """Add the pieces that no earlier step has, and return their hashes."""
        known = {digest for step in earlier for digest in step.pieces} if self._pieces else set()
        new = {digest: data for digest, data in self._pieces.items() if digest not in known}
        self.update(new)
        return tuple(new)

    def _add_piece(self, data: bytes) -> str:
        self._pieces[digest := digest_of(data)] = data
        return digest

    def add_page(self, snapshot: Snapshot) -> PageRef:
        """Split a snapshot, so that content and screenshots that recur are stored once."""
        text = {"content": snapshot.content, "html": snapshot.html}
        rest = snapshot.model_dump_json(exclude={*text, "screenshot"}, exclude_defaults=True)
        return PageRef(
            url=snapshot.url,
            title=snapshot.title,
            status_code=snapshot.status_code,
            content=self.add(json.dumps(text, ensure_ascii=False).encode()),
            snapshot=self.add(rest.encode()),
            screenshot=self.add(base64.b64decode(snapshot.screenshot)) if snapshot.screenshot else None,
            dom=tuple(self.add(text.encode(errors="replace")) for text in (dom.tree, dom.styles))
            if (dom := snapshot.dom)
            else (),
            signature=signature_of(snapshot),
        )


async def load_value(
    reader: RunReader, run_id: str, digest: str, kind: type[V], piece_cache: dict[str, bytes] | None = None
) -> V:
    """Load a value of one of the kinds in `VALUE_FIELDS`."""
    data = await reader.load_blob(run_id, digest)
    if kind is not ModelCall:
        return kind.model_validate_json(data)
    fields = with_failure_kind(json.loads(data))
    if isinstance(fields, dict) and "pieces" in fields:
        root, depth = str(fields.pop("pieces")), int(fields.pop("depth", 0))
        fields |= json.loads(
            await pieces.join(root, depth, lambda piece: reader.load_blob(run_id, piece), piece_cache)
        )
    return kind.model_validate(fields)


async def load_page(reader: RunReader, run_id: str, page: PageRef) -> Snapshot:
    """Put a snapshot together again."""
    parts = json.loads(await reader.load_blob(run_id, page.content))
    if page.screenshot:
        parts["screenshot"] = base64.b64encode(await reader.load_blob(run_id, page.screenshot)).decode()
    return (await load_value(reader, run_id, page.snapshot, Snapshot)).model_copy(update=parts)


async def load_dom(reader: RunReader, run_id: str, page: PageRef) -> Dom | None:
    texts = [(await reader.load_blob(run_id, each)).decode(errors="replace") for each in page.dom]
    return Dom(tree=texts[0], styles=texts[-1]) if texts else None
