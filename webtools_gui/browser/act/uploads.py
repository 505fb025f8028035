"""Giving a page a file."""

import asyncio
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.act import pointer
from webtools_gui.browser.failures import OperationError, RefusalError
from webtools_gui.browser.launch import steering
from webtools_gui.browser.observe.reading import Handle
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.model.text import quote

_CHOOSER_MS = 2000


async def file_named(name: str, folder: Path | None) -> Path:
    """The file that an Upload means. With a `folder`, it is relative to that and must lie inside it."""

    def find() -> Path:
        with suppress(OSError, ValueError, RuntimeError):
            path = ((folder or Path()) / Path(name).expanduser()).resolve()
            if folder and not path.is_relative_to(folder.resolve()):
                raise OperationError(f"Uploads may come only from {folder}")
            if path.is_file():
                return path
        raise OperationError(f"There is no file {quote(name)} to upload")

    return await asyncio.to_thread(find)


async def give(tab: LiveTab, handle: Handle, path: Path) -> None:
    """Put the file into a file field, or into the chooser that a click on the element opens."""
    if await handle.call("isFileField"):
        await pointer.aim(handle)
        await handle.document.world.set_files(handle.reference, [str(path)])
        return
    try:
        async with tab.page.expect_file_chooser(timeout=_CHOOSER_MS) as opening:
            await steering.answers(tab)  # a round trip, in which the interception begins
            await pointer.click(tab, handle)
        await (await opening.value).set_files(path)
    except PlaywrightError:
        raise RefusalError("is not a file field, and a click on it opens no file chooser") from None
