"""Storing a run's site with its last step, and reading it again."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from webtools_gui.model.errors import RunError
from webtools_gui.model.site import Ending, Site
from webtools_gui.model.text import counted
from webtools_gui.redaction.secrets import Secrets
from webtools_gui.redaction.site import SiteMasker
from webtools_gui.runs.view import RunView
from webtools_gui.stores.blobs import Blobs
from webtools_gui.stores.sites import load_site, unpack_body

INDEX = "site.json"
"""Beside a site's bodies, until they are stored. It may be too large for the link."""
_BINARY_KINDS = ("Image", "Font", "Media")
_LONGEST_SEARCHED = 2**21


def pack_site(
    site: Site, bodies: Path, credentials: Iterable[str], known: Secrets, blobs: Blobs
) -> tuple[str, ...]:
    """Mask a site whose bodies are in a folder, and return a step's `site`. Call it on a thread."""
    masker = SiteMasker(known)
    masker.learn(credentials)
    masker.learn_site(site)
    # A body that was once an answer of the server's own is masked as one.
    uses = {
        each.body: each for each in sorted(site.exchanges, key=lambda each: not each.is_static) if each.body
    }
    for name, exchange in uses.items():
        if not exchange.is_static and exchange.size <= _LONGEST_SEARCHED:
            masker.learn_text((bodies / name).read_bytes().decode(errors="replace"))
    digests: dict[str | None, str] = {}
    for name, exchange in uses.items():
        body = (bodies / name).read_bytes()
        masked = (
            body if exchange.kind in _BINARY_KINDS else masker.mask_body(body, is_static=exchange.is_static)
        )
        digests[name] = blobs.add(zlib.compress(masked))
    site = masker.mask_site(site)
    exchanges = tuple(each.model_copy(update={"body": digests.get(each.body)}) for each in site.exchanges)
    index = site.model_copy(update={"exchanges": exchanges}).model_dump_json(exclude_defaults=True)
    return blobs.add(zlib.compress(index.encode())), *dict.fromkeys(digests.values())


class StoredSite:
    def __init__(self, view: RunView, site: Site, digests: tuple[str, ...]) -> None:
        self.site = site
        self.run_id = view.run.offline or view.run.id
        self._view = view
        self._digests = digests
        self._held: dict[str, bytes] = {}

    @classmethod
    async def of(cls, view: RunView) -> "StoredSite | None":
        """Return None if it has none to replay. That of an agent's or a test's run is with its parent."""
        if view.run.member_of and await view.reader.load_run(view.run.member_of):
            view = await RunView.open(view.reader, view.run.member_of)
        if not (len(view) and (digests := (await view.step(len(view))).site)):
            return None
        site = await load_site(view.reader, view.run.id, digests[0])
        return None if site.is_only_page_files else cls(view, site, digests)

    @classmethod
    async def require(cls, view: RunView) -> "StoredSite":
        if stored := await cls.of(view):
            return stored
        raise RunError(
            "This run has no responses of its site. A store has them if the run took screenshots, "
            "and a recording only if it was saved with its site (--with-site)"
        )

    async def held(self) -> Self:
        """Read all its bodies now, so that it outlives its file or its store."""
        self._held = await self.blobs()
        return self

    async def blobs(self) -> dict[str, bytes]:
        return {digest: await self._blob(digest) for digest in self._digests}

    async def body(self, digest: str) -> bytes:
        return await unpack_body(await self._blob(digest))

    async def _blob(self, digest: str) -> bytes:
        return self._held.get(digest) or await self._view.reader.load_blob(self._view.run.id, digest)


def summary_of(site: Site) -> str:
    """Say what a file that holds this site gives away: its hosts, and how much of them."""
    hosts = sorted({urlsplit(each.url).netloc for each in site.exchanges})
    size = sum({each.body: each.size for each in site.exchanges}.values())
    amount = f"{size / 2**20:,.1f} MB" if size >= 2**20 else f"{size / 2**10:,.1f} kB"
    said = f"{counted(len(site.exchanges), 'response')}, {amount}"
    said += f", from {', '.join(hosts)}" if hosts else ""
    left_out = sum(each.ending is Ending.LEFT_OUT for each in site.exchanges)
    return said + (f". {counted(left_out, 'response')} without the body" if left_out else "")
