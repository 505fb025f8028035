"""The text of a PDF, which the browser draws in a viewer that has no DOM to walk."""

import asyncio
import base64
import html
import io
from typing import NamedTuple
from weakref import WeakKeyDictionary

from webtools_gui.browser.observe.isolated_world import IsolatedWorld
from webtools_gui.model.text import counted

MAX_MEGABYTES = 20
MAX_PAGES = 200
_IS_PDF = "This is a PDF"


class PdfText(NamedTuple):
    markup: str
    """As js/outline.js writes it."""
    notice: str


_read: WeakKeyDictionary[IsolatedWorld, PdfText] = WeakKeyDictionary()


async def read_pdf(world: IsolatedWorld) -> PdfText:
    """Return a PDF's text. A document is read once, however often it is looked at."""
    if world not in _read:
        file = await world.call("ownFile", MAX_MEGABYTES * 2**20)
        _read[world] = (
            await asyncio.to_thread(_extract, base64.b64decode(file))
            if file
            else PdfText("", f"{_IS_PDF}, which is over {MAX_MEGABYTES} MB or cannot be fetched again")
        )
    return _read[world]


def _extract(file: bytes) -> PdfText:
    import pypdf  # slow to import, and seldom needed

    try:
        pages = pypdf.PdfReader(io.BytesIO(file)).pages
        texts = [page.extract_text().encode(errors="replace").decode() for page in pages[:MAX_PAGES]]
    except pypdf.errors.FileNotDecryptedError:
        return PdfText("", f"{_IS_PDF} that needs a password")
    except Exception:  # A damaged file fails in any way at all.
        return PdfText("", f"{_IS_PDF} whose text cannot be read")
    what = f"{_IS_PDF} of {counted(len(pages), 'page')}"
    if not any(map(str.strip, texts)):
        return PdfText("", f"{what} with no text, as a scan is")
    blocks = []
    for number, text in enumerate(texts, 1):
        lines = (html.escape(line.strip(), quote=False) for line in text.splitlines() if line.strip())
        blocks += [f"<h2>Page {number}</h2>", f"<p>{'<br>'.join(lines)}</p>"]
    part = f" of the first {MAX_PAGES}" if len(pages) > MAX_PAGES else ""
    return PdfText("\n".join(blocks), f"{what}. The content is the text{part}")
