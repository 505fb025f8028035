"""A browser that is reached over CDP, and so may be on another machine, with files of its own."""

import asyncio
import base64
import ipaddress
import secrets
import shutil
import socket
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from playwright.async_api import Browser, CDPSession, Download

_PROBE_SECONDS = 5
_PIECE_BYTES = 4 * 2**20
_READ_PIECE = """(field, [start, size]) => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve(reader.result.split(',')[1] ?? '');
  reader.onerror = () => reject(reader.error);
  reader.readAsDataURL(field.files[0].slice(start, start + size));
})"""


async def accepted_address(cdp_url: str) -> str:
    """Chromium answers 500 to a Host that is a name other than localhost, so then it is given the number.

    A name that is answered stays, since a proxy may route by it.
    """
    with suppress(ValueError, OSError):  # Connecting will say what is wrong.
        parts = urlsplit(cdp_url)
        if parts.scheme not in ("http", "ws") or not _is_name(host := parts.hostname or "localhost"):
            return cdp_url
        port = parts.port or 80
        if await _status_at(f"{host}:{port}") != HTTPStatus.INTERNAL_SERVER_ERROR:
            return cdp_url
        for *_, place in await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM):
            number = f"[{place[0]}]:{port}" if ":" in str(place[0]) else f"{place[0]}:{port}"
            if await _status_at(number) == HTTPStatus.OK:
                return parts._replace(netloc=number).geturl()
    return cdp_url


def _is_name(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return host != "localhost"
    return False


async def _status_at(authority: str) -> int | None:
    import aiohttp  # It is slow to import, and seldom needed here.

    with suppress(aiohttp.ClientError, TimeoutError):
        async with (
            asyncio.timeout(_PROBE_SECONDS),
            aiohttp.request("GET", f"http://{authority}/json/version", allow_redirects=False) as reply,
        ):
            return reply.status
    return None


class RemoteDownloads:
    """Has a context download into a folder that the browser can write, and fetches the files from there."""

    def __init__(self, browser: Browser, cdp: CDPSession, folder: str) -> None:
        self._browser = browser
        self._cdp = cdp
        self._folder = folder

    @classmethod
    async def begin(cls, browser: Browser, context_id: str) -> Self:
        """Playwright's folder is a path of this machine, which the browser may have no right to make."""
        cdp = await browser.new_browser_cdp_session()
        is_windows = "Windows" in (await cdp.send("Browser.getVersion"))["userAgent"]
        name = f"webtools-downloads-{secrets.token_hex(8)}"
        folder = f"C:\\Windows\\Temp\\{name}\\" if is_windows else f"/tmp/{name}/"
        behavior = {"behavior": "allowAndName", "browserContextId": context_id, "downloadPath": folder}
        await cdp.send("Browser.setDownloadBehavior", behavior)
        return cls(browser, cdp, folder)

    async def save(self, download: Download, path: Path) -> None:
        source = self._folder + (await download.path()).name
        await asyncio.to_thread(path.parent.mkdir, parents=True, exist_ok=True)
        try:
            await asyncio.to_thread(shutil.copyfile, source, path)
        except (FileNotFoundError, PermissionError):
            await self._fetch(source, path)

    async def _fetch(self, source: str, path: Path) -> None:
        """Copy a download from the browser's machine.

        The protocol cannot read a file, but it can put one into a field, on a blank page of our own.
        """
        async with await self._browser.new_context() as context:
            page = await context.new_page()
            await page.set_content("<input type=file>")
            cdp = await context.new_cdp_session(page)
            field = await cdp.send("Runtime.evaluate", {"expression": "document.querySelector('input')"})
            await cdp.send(
                "DOM.setFileInputFiles", {"objectId": field["result"]["objectId"], "files": [source]}
            )
            with await asyncio.to_thread(path.open, "wb") as file:
                while piece := await page.locator("input").evaluate(_READ_PIECE, [file.tell(), _PIECE_BYTES]):
                    await asyncio.to_thread(file.write, base64.b64decode(piece))

    async def close(self) -> None:
        """Clean up the download folder. The folder can be removed only if it is on this machine."""
        await asyncio.to_thread(shutil.rmtree, self._folder, ignore_errors=True)
        await self._cdp.detach()
