"""Which of a site's files a recording needs, to draw its past pages."""

import asyncio
import re
from collections.abc import Iterable
from urllib.parse import unquote

from webtools_gui.model.run import Step
from webtools_gui.stores.protocol import RunReader
from webtools_gui.stores.sites import PageFile, PageFiles

_WORD = re.compile(r"""[^/\\"'()\s?#,;]+""")


async def files_used(files: PageFiles, runs: Iterable[tuple[RunReader, str, list[Step]]]) -> list[PageFile]:
    """Return those that a kept DOM names, or a style sheet that it links. `runs` have their ids and steps.

    An address may be relative, so a file goes by its name and its query.
    """
    if not files.all:
        return []
    words: set[str] = set()
    for reader, run_id, steps in runs:
        pages = (page for step in steps for page in (step.before, step.after) if page)
        for digest in {digest for page in pages for digest in page.dom}:
            words |= await asyncio.to_thread(_words_in, await reader.load_blob(run_id, digest))
    used: dict[str, PageFile] = {}
    while new := [each for each in files.all if each.url not in used and _names_of(each) <= words]:
        used |= {each.url: each for each in new}
        for sheet in (each for each in new if each.kind == "Stylesheet"):
            words |= await asyncio.to_thread(_words_in, await files.body_of(sheet))
    return list(used.values())


def _words_in(data: bytes) -> set[str]:
    found = set(_WORD.findall(data.decode(errors="replace")))
    return found | {word for each in found if "%" in each for word in _WORD.findall(unquote(each))}


def _names_of(file: PageFile) -> set[str]:
    path, _, query = file.url.partition("?")
    return {*_WORD.findall(unquote(path))[-1:], *_WORD.findall(unquote(query))}
