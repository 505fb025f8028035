"""A run's site as blobs: an index, and each body. They are listed in its last step."""

import asyncio
import zlib
from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from pydantic import ValidationError

from webtools_gui.model.doings import resolve
from webtools_gui.model.errors import FileFormatError
from webtools_gui.model.run import Run
from webtools_gui.model.site import MAX_BODY_BYTES, MAX_SITE_BYTES, Ending, Site, SiteExchange
from webtools_gui.stores.blobs import Blobs
from webtools_gui.stores.protocol import RunReader

pack = zlib.compress

_DRAWN_KINDS = ("Stylesheet", "Image", "Font")
_MOST_REDIRECTS = 10


class PageFile(NamedTuple):
    """A picture, a font or a style sheet."""

    url: str
    kind: str
    content_type: str
    digest: str
    size: int


class PageFiles:
    """What a run keeps to draw its pages with."""

    def __init__(self, reader: RunReader, run_id: str, site: Site) -> None:
        self.run_id = run_id
        """Of the run that has the blobs."""
        self._reader = reader
        self._files = {_key_of(each.url): each for each in _files_in(site)}
        self.all = list(self._files.values())

    @classmethod
    async def of(cls, reader: RunReader, run: Run) -> "PageFiles":
        """Those of an agent's or a test's run are with its parent, unless it was saved alone."""
        parent = await reader.load_run(run.member_of) if run.member_of else None
        for holder in filter(None, (run, parent)):
            # The header of a run that is under way may be behind its steps.
            last = (await reader.load_steps(holder.id, max(holder.steps, 1)))[-1:]
            if last and last[0].site:
                return cls(reader, holder.id, await load_site(reader, holder.id, last[0].site[0]))
        return cls(reader, run.id, Site())

    async def body_of(self, file: PageFile) -> bytes:
        return await load_body(self._reader, self.run_id, file.digest)

    async def file_at(self, url: str) -> tuple[str, bytes] | None:
        file = self._files.get(_key_of(url))
        return (file.content_type, await self.body_of(file)) if file else None


def add_page_files(files: Iterable[PageFile], blobs: Blobs) -> tuple[str, ...]:
    """Add the index of a site that has only these, and return a step's `site`. It cannot be replayed."""
    exchanges = tuple(
        SiteExchange(
            step=0,
            method="GET",
            url=each.url,
            kind=each.kind,
            status=200,
            headers=(("Content-Type", each.content_type),),
            body=each.digest,
            size=each.size,
            ending=Ending.WHOLE,
        )
        for each in files
    )
    if not exchanges:
        return ()
    index = Site(exchanges=exchanges, is_only_page_files=True).model_dump_json(exclude_defaults=True)
    return blobs.add(pack(index.encode())), *dict.fromkeys(each.body for each in exchanges if each.body)


async def load_site(reader: RunReader, run_id: str, digest: str) -> Site:
    data = await reader.load_blob(run_id, digest)
    try:
        return await asyncio.to_thread(lambda: Site.model_validate_json(_unpacked(data, MAX_SITE_BYTES)))
    except ValidationError:
        raise FileFormatError("The run's site is damaged") from None


async def load_body(reader: RunReader, run_id: str, digest: str) -> bytes:
    return await unpack_body(await reader.load_blob(run_id, digest))


async def unpack_body(data: bytes) -> bytes:
    return await asyncio.to_thread(_unpacked, data, 2 * MAX_BODY_BYTES)


def _files_in(site: Site) -> Iterable[PageFile]:
    """A file that a redirect led to goes by both addresses."""
    drawn = [each for each in site.exchanges if each.kind in _DRAWN_KINDS]
    answers = {each.url: each for each in drawn if each.body and each.status == 200}
    moved = {each.url: resolve(each.url, to) for each in drawn if (to := each.header("location"))}
    for url in answers | moved:
        if (found := answers.get(after_redirects(url, moved, answers))) and found.body:
            yield PageFile(url, found.kind, found.header("content-type"), found.body, found.size)


def after_redirects(url: str, moved: Mapping[str, str], answered: Container[str]) -> str:
    """Follow `moved` to the first address that has an answer, or as far as it leads."""
    for _ in range(_MOST_REDIRECTS):
        url = url if url in answered else moved.get(url, url)
    return url


def _key_of(url: str) -> str:
    """A browser escapes the braces of a secret's placeholder."""
    return unquote(url.partition("#")[0])


def _unpacked(data: bytes, limit: int) -> bytes:
    try:
        unpacked = (reading := zlib.decompressobj()).decompress(data, limit)
    except zlib.error:
        raise FileFormatError("The run's site is damaged") from None
    if reading.unconsumed_tail:
        raise FileFormatError(f"A part of the run's site unpacks to more than {limit // 2**20} MB")
    return unpacked
