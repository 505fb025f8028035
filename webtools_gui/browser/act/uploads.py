"""Giving a page a file."""

import asyncio
import base64
import mimetypes
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.act import pointer
from webtools_gui.browser.failures import OperationError, RefusalError
from webtools_gui.browser.launch import tab_control
from webtools_gui.browser.observe.isolated_world import IsolatedWorld
from webtools_gui.browser.observe.reading import Handle
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.text import quote

_TAKES_ONE = "takes only one file"
_CHOOSER_MS = 2000
_PIECE_BYTES = 2**19
_HEAD_BYTES = 256
_MOST_SENT_MB = 50  # as in Playwright, which sends a chooser's file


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


async def give(tab: LiveTab, handle: Handle, paths: list[Path], *, is_remote: bool) -> None:
    """Put the files into a file field, or into the chooser that a click on the element opens.

    A browser that cannot read the path would give the page an empty file, so it is sent the bytes.
    """
    world = handle.document.world
    if await handle.call("isFileField"):
        await pointer.aim(handle)
        if len(paths) > 1 and not await handle.call("takesSeveralFiles"):
            raise RefusalError(_TAKES_ONE)
        # The protocol's own command does not empty a field.
        if paths and (not is_remote or all([await _is_readable_in(world, path) for path in paths])):
            await world.set_files(handle.reference, list(map(str, paths)))
            return
        for number, path in enumerate(paths):
            await _send(world, path, number)
        await handle.call("giveFiles", len(paths))
        return
    for path in paths if is_remote else ():
        await _require_sendable(path)
    try:
        async with tab.page.expect_file_chooser(timeout=_CHOOSER_MS) as opening:
            await tab_control.responds(tab)  # a round trip, in which the interception begins
            await pointer.click(tab, handle)
        chooser = await opening.value
    except PlaywrightError:
        raise RefusalError("is not a file field, and a click on it opens no file chooser") from None
    if len(paths) > 1 and not chooser.is_multiple():
        raise RefusalError(_TAKES_ONE)
    await chooser.set_files(paths)  # Playwright itself sends the bytes over CDP.


async def _is_readable_in(world: IsolatedWorld, path: Path) -> bool:
    """Return whether the browser finds this very file at the path."""

    def facts() -> list[object] | None:
        with suppress(OSError), path.open("rb") as file:
            return [path.stat().st_size, int(path.stat().st_mtime), list(file.read(_HEAD_BYTES))]
        return None

    await world.set_files(None, [str(path)])
    found = await world.call("triedFile", _HEAD_BYTES)
    return bool(found) and found == await asyncio.to_thread(facts)


async def _require_sendable(path: Path) -> None:
    if (await asyncio.to_thread(path.stat)).st_size >= _MOST_SENT_MB * 2**20:
        raise OperationError(
            f"{quote(path.name)} is too large: a file that is sent to a browser over CDP must be under "
            f"{_MOST_SENT_MB} MB",
            FailureKind.REFUSED,
        )


async def _send(world: IsolatedWorld, path: Path, number: int) -> None:
    await _require_sendable(path)
    count = 0
    try:
        with await asyncio.to_thread(path.open, "rb") as file:
            while piece := await asyncio.to_thread(file.read, _PIECE_BYTES):
                await world.call("takeFilePiece", count, base64.b64encode(piece).decode())
                count += 1
        changed_ms = (await asyncio.to_thread(path.stat)).st_mtime * 1000
    except OSError as error:
        raise OperationError(f"The file {quote(path.name)} cannot be read: {error.strerror}") from None
    await world.call("endFile", number, count, path.name, mimetypes.guess_type(path)[0] or "", changed_ms)
