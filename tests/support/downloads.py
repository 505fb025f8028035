"""A machine with no browser, and a server on loopback in place of Playwright's downloads."""

import io
import os
import shlex
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import pytest

from tests.support.site import Site

_ASK = "from playwright.sync_api import sync_playwright as p; print(p().start().chromium.executable_path)"


class Downloads(Site):
    """Its Chromium is a script that starts the real one. `status` fails it, and `open` holds it back."""

    def __init__(self, member, script):
        super().__init__()
        self.status, self.open = 200, threading.Event()
        self.open.set()
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as zipped:
            for name in (member, "ffmpeg-linux", "ffmpeg-mac"):
                zipped.writestr(name, script)
            zipped.writestr("ballast", bytes(2_000_000))
        self._archive = archive.getvalue()

    def answer(self, request):
        self.requests.append(request)
        self.open.wait()
        return self.status, {}, self._archive if self.status == 200 else b"No"


@pytest.fixture
def downloads(monkeypatch, tmp_path):
    def python(*arguments):
        return subprocess.check_output([sys.executable, *arguments], text=True).strip()

    real = python("-m", "webtools_gui.browser.launch.executable")
    script = f'#!/bin/sh\nPATH={shlex.quote(os.environ["PATH"])} exec {shlex.quote(real)} "$@"\n'
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(folder := tmp_path / "browsers"))
    member = "/".join(Path(python("-c", _ASK)).relative_to(folder).parts[1:])
    with Downloads(member, script) as server:
        monkeypatch.setenv("PATH", str(tmp_path / "no programs"))
        monkeypatch.setenv("PLAYWRIGHT_DOWNLOAD_HOST", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name in ("WEBTOOLS_BROWSER", "PLAYWRIGHT_CHROMIUM_DOWNLOAD_HOST"):
            monkeypatch.delenv(name, raising=False)
        yield server
        server.open.set()
