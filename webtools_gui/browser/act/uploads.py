"""Giving a page a file."""

import asyncio
import base64
import mimetypes
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.act import pointer
from webtools_gui.browser.failures import OperationError, RefusalError
from webtools_gui.browser.launch import steering
from webtools_gui.browser.observe.reading import Handle
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.text import quote

_CHOOSER_MS = 2000
_PIECE_BYTES = 4 * 2**20
_MOST_SENT_MB = 500
_MOST_SENT_TO_CHOOSER_MB = 50  # Playwright's limit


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


async def give(tab: LiveTab, handle: Handle, path: Path, *, is_remote: bool) -> None:
    """Put the file into a file field, or into the chooser that a click on the element opens.

    A remote browser would look for the path on its own machine, so it is sent the bytes.
    """
    is_field = await handle.call("isFileField")
    most = _MOST_SENT_MB if is_field else _MOST_SENT_TO_CHOOSER_MB
    if is_remote and (await asyncio.to_thread(path.stat)).st_size >= most * 2**20:
        raise OperationError(
            f"{quote(path.name)} is too large: a browser that is reached over CDP takes under {most} MB here",
            FailureKind.REFUSED,
        )
    if is_field:
        await pointer.aim(handle)
        await (
            _send(handle, path)
            if is_remote
            else handle.document.world.set_files(handle.reference, [str(path)])
        )
        return
    try:
        async with tab.page.expect_file_chooser(timeout=_CHOOSER_MS) as opening:
            await steering.answers(tab)  # a round trip, in which the interception begins
            await pointer.click(tab, handle)
        chooser = await opening.value
    except PlaywrightError:
        raise RefusalError("is not a file field, and a click on it opens no file chooser") from None
    await chooser.set_files(path)  # Playwright itself sends the bytes over CDP.


async def _send(handle: Handle, path: Path) -> None:
    count = 0
    try:
        with await asyncio.to_thread(path.open, "rb") as file:
            while piece := await asyncio.to_thread(file.read, _PIECE_BYTES):
                await handle.document.world.call("takeFilePiece", count, base64.b64encode(piece).decode())
                count += 1
        changed_ms = (await asyncio.to_thread(path.stat)).st_mtime * 1000
    except OSError as error:
        raise OperationError(f"The file {quote(path.name)} cannot be read: {error.strerror}") from None
    await handle.call("giveFile", count, path.name, mimetypes.guess_type(path)[0] or "", changed_ms)
