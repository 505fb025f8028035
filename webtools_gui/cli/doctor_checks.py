"""What `webtools doctor` checks. Each check does the real thing, and says how to fix a failure."""

import asyncio
import ctypes
import importlib
import sys
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Literal, NamedTuple

import platformdirs

from webtools_gui.brains.providers import PROVIDERS, Provider, find_key
from webtools_gui.browser.launch.factory import BrowserSessionFactory
from webtools_gui.browser.session import BrowserSession
from webtools_gui.cli.common import opened_store
from webtools_gui.installation import as_typed, command_line, has_display, how_to_add
from webtools_gui.model.errors import NoBrowserError, WebToolsError
from webtools_gui.model.text import counted
from webtools_gui.redaction.credentials import mask_url
from webtools_gui.stores.addresses import make_private_folder
from webtools_gui.stores.registry import default_store_url

_QT_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libfontconfig1 libxkbcommon-x11-0 libdbus-1-3 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
_EXTRA_MODULES = {"anthropic": "anthropic", "google": "google.genai"}


class CheckResult(NamedTuple):
    verdict: Literal["ok", "note", "FAILED"]
    """A note does not stand in the way of a run."""
    text: str
    remedy: str = ""


async def examine(store: str | None) -> AsyncIterator[tuple[str, CheckResult]]:
    yield "Browser", await _browser()
    yield "Qt", _qt()
    yield "Data folder", _folder(platformdirs.user_data_path("webtools", appauthor=False))
    yield "Settings folder", _folder(platformdirs.user_config_path("webtools", appauthor=False))
    yield "Store", await _store(store or default_store_url())
    for provider in PROVIDERS.values():
        if provider.needs_key:
            yield provider.title, await asyncio.to_thread(_key, provider)


async def _browser() -> CheckResult:
    fetch = as_typed(command_line(), "doctor", "--fetch-browser")
    try:
        async with BrowserSessionFactory().create() as browser, BrowserSession(browser) as session:
            if error := (await session.start("about:blank")).error:
                raise WebToolsError(error)
            return CheckResult("ok", f"Chromium {browser.playwright_browser.version} starts and reads a page")
    except NoBrowserError:
        return CheckResult("FAILED", "none was found", f"Install Chromium, Chrome or Edge, or run: {fetch}")
    except WebToolsError as error:
        remedy = (
            "Install Chromium, Chrome or Edge from the system's packages, and name it in WEBTOOLS_BROWSER."
        )
        return CheckResult("FAILED", str(error), remedy)


def _qt() -> CheckResult:
    try:
        # By name, since the command line itself must run where Qt cannot.
        importlib.import_module("PySide6.QtWidgets")
        core = importlib.import_module("PySide6.QtCore")
        if sys.platform == "linux":
            # Qt aborts the process if this plug-in lacks a library.
            plugins = core.QLibraryInfo.path(core.QLibraryInfo.LibraryPath.PluginsPath)
            ctypes.CDLL(f"{plugins}/platforms/libqxcb.so")
    except (ImportError, OSError) as error:
        on_linux = f"On Debian or Ubuntu: sudo apt-get install {_QT_PACKAGES}"
        return CheckResult(
            "FAILED", str(error), on_linux if sys.platform == "linux" else "Install WebTools again."
        )
    loads = f"{core.qVersion()} and its libraries load"
    if has_display():
        return CheckResult("ok", loads)
    return CheckResult("note", f"{loads}, but there is no display", "The window needs a desktop or xvfb-run.")


def _folder(folder: Path) -> CheckResult:
    """Check the data folder.

    Only a note: the store has a check of its own, and the window runs without saved settings.
    """
    try:
        make_private_folder(folder)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(bytes(4096))
    except OSError as error:
        remedy = "Make it a folder that you can write to, on a disk with room."
        return CheckResult("note", f"{folder} cannot be written: {error.strerror or error}", remedy)
    return CheckResult("ok", str(folder))


async def _store(url: str) -> CheckResult:
    try:
        async with opened_store(url, create=True) as store:
            count = len(await store.list_runs())
    except WebToolsError as error:
        return CheckResult("FAILED", str(error), "Fix it, or name another store in WEBTOOLS_STORE.")
    return CheckResult("ok", f"{mask_url(url)} holds {counted(count, 'run')}")


def _key(provider: Provider) -> CheckResult:
    if find_key(provider) is None:
        return CheckResult(
            "note", f"no key: to use it, set {provider.key_variable} or save one in the Agent tab"
        )
    try:
        importlib.import_module(_EXTRA_MODULES.get(provider.id, "openai"))
    except ImportError:
        return CheckResult("note", "has a key, but not its extra", f"Run: {how_to_add(provider.id)}")
    return CheckResult("ok", "has a key, which was not tried")
