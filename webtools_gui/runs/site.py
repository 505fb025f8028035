"""Storing a run's site with its last step, and reading it again."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from webtools_gui.model.site import Ending, Site
from webtools_gui.model.text import counted
from webtools_gui.redaction.secrets import Secrets
from webtools_gui.redaction.site import SiteMasker
from webtools_gui.runs.view import RunView
from webtools_gui.stores.blobs import Blobs
from webtools_gui.stores.sites import load_body, load_site

INDEX = "site.json"
"""Beside a site's bodies, until they are stored. It may be too large for the link."""
_BINARY_KINDS = ("Image", "Font", "Media")
_LONGEST_SEARCHED = 2**21


def pack_site(bodies: Path, credentials: Iterable[str], known: Secrets, blobs: Blobs) -> tuple[str, ...]:
    """Mask the site in a folder, and return a step's `site`. Call it on a thread."""
    site = Site.model_validate_json((bodies / INDEX).read_bytes())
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
    def __init__(self, view: RunView, site: Site) -> None:
        self.site = site
        self._view = view

    @classmethod
    async def of(cls, view: RunView) -> "StoredSite | None":
        """Return None if it has none to replay. That of an agent's or a test's run is with its parent."""
        if view.run.member_of and await view.reader.load_run(view.run.member_of):
            view = await RunView.open(view.reader, view.run.member_of)
        if not (len(view) and (digests := (await view.step(len(view))).site)):
            return None
        site = await load_site(view.reader, view.run.id, digests[0])
        return None if site.is_only_page_files else cls(view, site)

    async def body(self, digest: str) -> bytes:
        return await load_body(self._view.reader, self._view.run.id, digest)


def summary_of(site: Site) -> str:
    """Say what a file that holds this site gives away: its hosts, and how much of them."""
    hosts = sorted({urlsplit(each.url).netloc for each in site.exchanges})
    size = sum({each.body: each.size for each in site.exchanges}.values())
    amount = f"{size / 2**20:,.1f} MB" if size >= 2**20 else f"{size / 2**10:,.1f} kB"
    said = f"{counted(len(site.exchanges), 'response')}, {amount}"
    said += f", from {', '.join(hosts)}" if hosts else ""
    left_out = sum(each.ending is Ending.LEFT_OUT for each in site.exchanges)
    return said + (f". {counted(left_out, 'response')} without the body" if left_out else "")
