"""Which browser to launch."""

import os
import shutil
from pathlib import Path

from webtools_gui.model.errors import BrowserError, NoBrowserError

_INSTALLED = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)


def choose_browser(playwrights_own: str) -> str:
    """Return `WEBTOOLS_BROWSER`, else Playwright's own, else a Chromium, Chrome or Edge that is installed."""
    if named := os.environ.get("WEBTOOLS_BROWSER"):
        if path := shutil.which(named):
            return path
        raise BrowserError(f"WEBTOOLS_BROWSER names {named}, which is not a program")
    if Path(playwrights_own).is_file():
        return playwrights_own
    for name in _INSTALLED:
        if path := shutil.which(os.path.expandvars(name)):
            return path
    raise NoBrowserError(
        "No browser was found. Install Chromium, Chrome or Edge, run `webtools doctor --fetch-browser`, "
        "or set WEBTOOLS_BROWSER to a browser's path"
    )


def find_browser() -> str:
    """The browser that a session would launch. It blocks, so it cannot run on an event loop."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        return choose_browser(playwright.chromium.executable_path)


if __name__ == "__main__":
    print(find_browser())
